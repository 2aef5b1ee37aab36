"""Mitochondria, segmented, skeletonised, measured and sorted into six subtypes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mitoj.errors import MitoJError

if TYPE_CHECKING:
    from mitoj.api import Result, analyze, compare

__version__ = "0.5.0"
__all__ = ["MitoJError", "Result", "analyze", "compare"]


def __getattr__(name: str) -> Any:
    """Load the engines on first use, so that `import mitoj` is instant."""
    if name in __all__:
        return getattr(import_module("mitoj.api"), name)
    raise AttributeError(f"module 'mitoj' has no attribute {name!r}")
