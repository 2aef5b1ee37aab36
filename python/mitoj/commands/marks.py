"""How MitoJ names its ROIs in ImageJ, and knows them again.

`mito3-0012` is object 12 of the third plane or volume analysed. In a volume its ROI on slice 5 is
`mito3-0012-z005`, and its branch 40 is `mito3-0012-b0040`.
"""

import re
from collections.abc import Iterable

from mitoj.commands.request import Listed
from mitoj.io.rois import roi_name

_RUN = re.compile(r"mito([0-9]{1,9})-")
_SLICE = re.compile(r"-z[0-9]{3,}$")


def name(run: int, number: int) -> str:
    return f"mito{run}-{roi_name(number)}"


def on_slice(name: str, slice: int) -> str:
    return f"{name}-z{slice:03}"


def of_branch(name: str, branch: int) -> str:
    return f"{name}-b{branch:04}"


def run_of(name: str) -> int | None:
    match = _RUN.match(name)
    return int(match[1]) if match else None


def next_run(names: Iterable[str]) -> int:
    """A run that none of these names belongs to."""
    stems = {name.partition("-")[0] for name in names}
    return 1 + max((run_of(f"{stem}-") or 0 for stem in stems), default=0)


def object_name(name: str) -> str:
    """The name that the ROIs on a volume's slices share."""
    return _SLICE.sub("", name)


def tag(title: str, group: int) -> str:
    """What an ROI is told of its image and of the group that MitoJ gave it.

    One from a results folder has the group alone.
    """
    return f"{group} {title}"


def title_of(roi: Listed) -> str:
    return roi.tag.partition(" ")[2]


def is_regrouped(roi: Listed) -> bool:
    """Whether it has a group that MitoJ did not give it."""
    return roi.group != 0 and roi.tag.partition(" ")[0] != str(roi.group)


def is_ours(roi: Listed) -> bool:
    """Whether a command made or styled it. One opened from a results folder is the user's."""
    return " " in roi.tag or run_of(roi.name) is not None


def is_drawn(roi: Listed) -> bool:
    """Whether the user drew it, even if MitoJ has classified it since."""
    return run_of(roi.name) is None
