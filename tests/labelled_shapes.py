"""Results folders of generated shapes."""

from pathlib import Path

import numpy as np
import tifffile

from mitoj.batch.options import BatchOptions
from mitoj.batch.run import run_batch
from mitoj.io.label_files import write_labels
from mitoj.settings import Settings

TINY = Path(__file__).parent / "fixtures" / "subtypes-format-1"


def results_of(folder, images, pixel_size=0.08, **options):
    """Analyse label images, by file name, into `folder`/results.

    `px` in a name leaves that image uncalibrated.
    """
    (folder / "raw").mkdir(parents=True)
    for name, labels in images.items():
        if "px" in name:
            tifffile.imwrite(folder / "raw" / name, labels.astype(np.uint16))
        else:
            write_labels(folder / "raw" / name, labels, (pixel_size,) * labels.ndim)
    settings, out = Settings(method="mask", **options), folder / "results"
    assert not run_batch([folder / "raw"], out, settings, BatchOptions(workers=1)).failures
    return out
