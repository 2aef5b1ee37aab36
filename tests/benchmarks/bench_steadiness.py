"""How steady single objects and their subtypes are, on real images. No labels are needed.

`python bench_steadiness.py FOLDER --pixel-size 0.08`, for a folder of single grey planes.
"""

import argparse
from pathlib import Path

import imageio.v3 as iio
import numpy as np
import pandas as pd
from scipy import ndimage

import mitoj
from mitoj.learn.scores import object_f1
from mitoj.measure.scene import Scene
from mitoj.subtype import classify
from mitoj.subtype.mosaic import mosaic


def agreement(first, second):
    counts = [len(np.unique(labels)) - 1 for labels in (first, second)]
    return {
        "object F1": object_f1(first, second),
        "change of count": abs(counts[1] / counts[0] - 1),
    }


def objects(rng, pixels, labels, segment):
    """Agreement after cropping 3 rows and 5 columns, and after doubling the noise's variance."""
    noise = np.diff(pixels, 2).std() / 6**0.5
    return {
        "shifted": agreement(labels[3:, 5:], segment(pixels[3:, 5:])),
        "noisier": agreement(labels, segment(pixels + rng.normal(0, noise, pixels.shape))),
    }


def subtypes(rng, masks, size):
    """The share of the masks that keep their subtype."""

    def found(masks, size):
        return classify.subtypes(Scene(mosaic(masks), (size, size)))["subtype"]

    def rotated(mask):
        turned = ndimage.rotate(np.pad(mask, 2).astype(float), rng.uniform(0, 360), order=1)
        return turned >= min(0.5, turned.max())

    first = found(masks, size)
    changed = {
        "mirrored": found([mask[::-1] for mask in masks], size),
        "rotated": found([rotated(mask) for mask in masks], size),
        "half the pixel size": found([mask.repeat(2, 0).repeat(2, 1) for mask in masks], size / 2),
    }
    return {name: np.mean(other == first) for name, other in changed.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pixel-size", type=float, required=True)
    parser.add_argument("--model", type=Path)
    args, rng = parser.parse_args(), np.random.default_rng(0)

    def segment(pixels):
        return mitoj.analyze(pixels, pixel_size=args.pixel_size, model=args.model).labels

    tables, masks = [], []
    for path in sorted(args.folder.iterdir()):
        pixels = iio.imread(path).astype(np.float32)
        labels = segment(pixels)
        tables.append(pd.DataFrame(objects(rng, pixels, labels, segment)))
        masks += [labels[box] == n for n, box in enumerate(ndimage.find_objects(labels), 1)]
    print(f"{len(masks):,} objects in {len(tables)} images")
    print((sum(tables) / len(tables)).round(3))
    for name, share in subtypes(rng, masks, args.pixel_size).items():
        print(f"The same subtype, {name}: {share:.1%}")


if __name__ == "__main__":
    main()
