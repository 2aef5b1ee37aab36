"""A GAU-Net as the `network` part of a model: ONNX to run it, and its weights to train it on."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import safetensors.torch
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from mitoj.learn.gaunet import Architecture, GaborLayer, GAUNet, ThresholdedAttention
from mitoj.models import Part
from mitoj.segment.network import GRAPH

WEIGHTS = "network.safetensors"


def to_part(network: GAUNet, training: Mapping[str, Any]) -> Part:
    """Pack a network, with a record of its `training`."""
    weights = {name: value.contiguous() for name, value in network.state_dict().items()}
    return Part(
        {GRAPH: to_onnx(network), WEIGHTS: safetensors.torch.save(weights)},
        {"architecture": asdict(network.shape), "training": training},
    )


def from_part(part: Part) -> GAUNet:
    """Unpack a network."""
    stored = part.settings["architecture"]
    network = GAUNet(Architecture(**stored | {"widths": tuple(stored["widths"])}))
    network.load_state_dict(safetensors.torch.load(part.files[WEIGHTS]))
    return network.eval()


@torch.no_grad()
def to_onnx(network: GAUNet) -> bytes:
    """The network's graph, with Gabor kernels and batch statistics folded into constants.

    It is written node by node, so that ONNX Runtime runs every convolution in its fast blocked
    layout.
    """
    graph, x, skips = _Graph(), "image", []
    encoder: Any = network.encoder
    decoder: Any = network.decoder
    for block in encoder:
        x = graph.convolutions(graph.gabor_layer(x, block.gabor), block.convolutions)
        x = x if block.attention is None else graph.attention(x, block.attention)
        skips.append(x)
    for block, skip in zip(decoder, skips[-2::-1], strict=True):
        x = graph.convolve(x, block.narrow.weight, block.narrow.bias)
        scales = graph.constant(torch.tensor([1.0, 1.0, 2.0, 2.0]))
        x = graph.node(
            "Resize",
            x,
            "",
            scales,
            coordinate_transformation_mode="asymmetric",
            nearest_mode="floor",
        )
        x = graph.convolutions(graph.node("Add", x, skip), block.convolutions)
    x = graph.convolve(x, network.head.weight, network.head.bias)
    x = graph.node("DepthToSpace", x, blocksize=network.shape.first_stride)
    image, logits = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, 1, "y", "x"])]
        for name in ("image", x)
    )
    whole = helper.make_graph(graph.nodes, "GAU-Net", image, logits, graph.constants)
    model = helper.make_model(whole, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    return bytes(model.SerializeToString())


class _Graph:
    """Each method adds nodes, and returns the name of their output."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def constant(self, value: Tensor) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value.detach().contiguous().numpy(), name))
        return name

    def convolve(self, x: str, weight: Tensor, bias: Tensor | None = None, stride: int = 1) -> str:
        constants = [self.constant(value) for value in (weight, bias) if value is not None]
        pads = [weight.shape[-1] // 2] * 4
        return self.node("Conv", x, *constants, pads=pads, strides=[stride] * 2)

    def convolutions(self, x: str, layers: Any) -> str:
        for convolution, norm, _ in layers:
            scale, shift = _folded(norm)
            x = self.node("Relu", self.convolve(x, convolution.weight * scale, shift))
        return x

    def gabor_layer(self, x: str, layer: GaborLayer) -> str:
        scale, shift = _folded(layer.norm)
        weight, stride = layer.free.weight * scale, layer.free.stride[0]
        if layer.bank is not None and layer.blend is None:
            weight = weight + layer.bank() * scale
        y = self.convolve(x, weight, shift, stride)
        if layer.bank is not None and layer.blend is not None:
            blend = self.convolve(x, layer.blend.weight)
            y = self.node("Add", y, self.convolve(blend, layer.bank() * scale, stride=stride))
        return self.node("Relu", y)

    def attention(self, x: str, gate: ThresholdedAttention) -> str:
        score = self.convolve(x, gate.score.weight, gate.score.bias)
        kept = self.node("ThresholdedRelu", self.node("Sigmoid", score), alpha=gate.threshold)
        copies = torch.ones(gate.score.in_channels, 1, 1, 1)
        return self.node("Mul", x, self.convolve(kept, copies))


def _folded(norm: nn.BatchNorm2d) -> tuple[Tensor, Tensor]:
    """The factor on a convolution's weights, and the bias, that stand for its batch norm."""
    assert norm.running_var is not None and norm.running_mean is not None
    scale = norm.weight / (norm.running_var + norm.eps).sqrt()
    return scale[:, None, None, None], norm.bias - norm.running_mean * scale
