"""The commands that take objects as they are: MitoJ Skeleton and MitoJ Classify."""

from collections import Counter

import numpy as np

from mitoj.commands import marks, orders
from mitoj.commands.delivery import Delivery, classified
from mitoj.commands.job import Job
from mitoj.commands.messages import Message
from mitoj.commands.objects import Objects
from mitoj.commands.options import ClassifyOptions, ObjectOptions, SkeletonOptions
from mitoj.commands.orders import Shapes, Styles
from mitoj.commands.pictures import Skeletons
from mitoj.commands.request import Listed, Reply, Request
from mitoj.pipeline import Analysis
from mitoj.settings import Settings
from mitoj.subtype import ensemble
from mitoj.subtype.names import group_of


def skeleton(request: Request, settings: Settings, options: SkeletonOptions) -> Reply:
    """A skeleton image, and a row and a polyline for each branch."""
    objects = Objects(request, settings, options.objects)
    job, delivery = objects.job, _delivery(request, objects, options)
    picture = Skeletons(objects.window.title, job.frames)
    for analysis, _ in objects.analyses():
        branches = analysis.branches.copy(deep=False)
        owners = delivery.new_names(branches["object"].to_numpy())
        names = list(map(marks.of_branch, owners, branches["branch"].tolist()))
        branches.insert(0, "roi", names)
        delivery.add_rows(branches)
        if delivery.place:
            delivery.add(_polylines(delivery.place, job, analysis, names))
        picture.take(analysis)
    shown = delivery.reply(_projection(objects))
    closing = job.closing(len(delivery.rows()), "branches")
    return [*shown, *picture.reply(objects.window.id), *closing]


def _polylines(place: str, job: Job, analysis: Analysis, names: list[str]) -> Message:
    """A volume's branch is seen from above, on the slice of its middle."""
    paths, positions = analysis.scene.skeleton.paths, job.positions(analysis.plane)
    points = paths.points / analysis.scene.spacing
    slices = np.zeros(len(paths), int)
    if points.shape[1] == 3:
        slices = points[paths.ends.sum(axis=1) // 2, 0].astype(int).clip(0, len(positions) - 1)
    shapes = Shapes.through("line", points[:, -2:], paths.starts)
    styles = Styles.plain(names, orders.CYAN)
    return orders.rois(place, shapes, styles, [positions[z] for z in slices.tolist()])


def classify(request: Request, settings: Settings, options: ClassifyOptions) -> Reply:
    """A row for each object and each cell. ROIs that are the objects get their colours in place."""
    objects = Objects(request, settings, options.objects)
    job, delivery = objects.job, _delivery(request, objects, options)
    uses = Counter(roi.name for roi in objects.listed)
    for analysis, rois in objects.analyses():
        by_hand = [] if options.reclassify else _keep_groups(analysis, rois)
        if by_hand:
            job.notes.append(f"{len(by_hand)} ROIs keep the group that they were given by hand.")
        rows = analysis.objects
        names = delivery.new_names(rows["object"].to_numpy())
        in_place = bool(rois) and delivery.place in (None, rois[0][0].place)
        for row, own in enumerate(rois if in_place else ()):
            if own[0].name and (uses[own[0].name] == 1 or analysis.plane.z == "3d"):
                names[row] = marks.object_name(own[0].name)
        styles = classified(names, rows["subtype"].tolist(), job.title(analysis.plane), by_hand)
        if not in_place:
            job.deliver_rois(delivery, analysis.plane, analysis.scene, styles)
        elif delivery.place:
            delivery.restyle(rois, styles, keep_names=analysis.plane.z == "3d")
        delivery.add_tables(rows, None, analysis.cells, names)

    plots = orders.histograms(delivery.rows(), job.window.title) if options.histograms else []
    back = [Message("select")] if plots else []
    shown = delivery.reply(_projection(objects))
    return [*shown, *plots, *back, *job.closing(len(delivery.rows()))]


def _keep_groups(analysis: Analysis, rois: list[list[Listed]]) -> list[int]:
    """Put groups set by hand in place of the model's subtypes, and give those objects' rows.

    This must come before the cells' shares are measured.
    """
    measured = analysis.scene.objects
    classes = {
        group_of(name): name for name in ensemble.load(analysis.scene.settings.model).classes
    }
    rows = []
    for row, own in enumerate(rois):
        # Where an ROI has a group but no tag, only a difference tells.
        given = group_of(measured["subtype"][row])
        changed = (r for r in own if marks.is_regrouped(r) and (r.tag or r.group != given))
        for group in {roi.group for roi in changed}:
            measured["subtype"][row] = classes.get(group, f"group_{group}")
            measured["confidence"][row] = np.nan
            rows.append(row)
    return rows


def _delivery(request: Request, objects: Objects, options: ObjectOptions) -> Delivery:
    spare = objects.job.regions.used
    if objects.listed:
        # The user is working on these ROIs by hand, so only earlier branches go.
        every = request.rois(objects.listed[0].place)
        spare = [*spare, *(roi for roi in every if roi.kind != "line" or not marks.is_ours(roi))]
    return Delivery(request, options, spare)


def _projection(objects: Objects) -> Reply:
    """Segment has opened the projection of the image that it read."""
    return [] if objects.is_followed else objects.job.projection.reply()
