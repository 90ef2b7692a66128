"""The pillars among a drawing's outlines: each once, without marks, and less what was cut from them."""

from dataclasses import replace

import numpy as np
import shapely
from shapely.affinity import translate

from pillarwise.errors import InputError
from pillarwise.files.plans.drawing import EXTRACTED, LEFT, Drawing, place_of
from pillarwise.files.plans.layer_names import PICK_UPS
from pillarwise.files.plans.names import name_of, own_names
from pillarwise.files.plans.nesting import doubles, holdings, largest_part, shared
from pillarwise.files.plans.rings import Outline, shapes_of
from pillarwise.wording import counted, listed, setting

_MARK_SIZE = 1.0  # m
_MARK_SHARE = 0.05  # of a pillar's area
_SLACK = 0.02  # of a pillar's area: a smaller difference is the draughtsman's
_LEAST_REMNANT = 0.3  # m wide: less is what two drawings of one edge leave between them


def without_marks(outlines: list[Outline], drawing: Drawing, unit: float) -> list[Outline]:
    """Survey marks and symbols: tiny, and unnamed or circles; or small and inside a pillar."""
    if not outlines:
        return []
    shapes = shapes_of(outlines)
    areas, bounds = shapely.area(shapes), shapely.bounds(shapes)
    marks = (bounds[:, 2:] - bounds[:, :2]).max(1) * unit <= _MARK_SIZE
    if marks.all():
        return outlines  # then it is the unit that is wrong
    marks &= (areas < _MARK_SHARE * np.median(areas[~marks])) & [
        not o.labels or o.figures[0].kind == "CIRCLE" for o in outlines
    ]
    holder, held = holdings(shapes, shapes)
    taken = np.bincount(holder, areas[held], len(shapes))
    lightly = (taken > 0) & (taken < _MARK_SHARE * areas)
    lightly &= np.bincount(holder, minlength=len(shapes)) <= 3
    marks[
        held[lightly[holder] & (areas[holder] < 0.4 * areas[taken < _MARK_SHARE * areas].sum())]
    ] = True
    for i in np.flatnonzero(marks):
        outlines[i].read_as(LEFT + "a mark")
    if marks.any():
        places = listed([place_of(shape) for shape in shapes[marks]], 3)
        drawing.warnings.append(
            f"Taken as marks, not pillars: {counted(int(marks.sum()), 'small outline')}, at {places}."
        )
    return [outline for outline, mark in zip(outlines, marks, strict=True) if not mark]


def each_once(outlines: list[Outline], drawing: Drawing, told: bool) -> list[Outline]:
    """A pillar that is drawn more than once is the rock that all its outlines share.

    Layers that disagree are a question, unless they are floor and roof or the site was `told` them.
    """
    pillars, differing = [], 0
    for first, *others in doubles(outlines):
        if others:
            group = [first, *others]
            named = [each for each in group if own_names(each)]
            if drawing.has_ids and len({own_names(each)[0] for each in named}) > 1:
                rival = next(o for o in named if own_names(o)[0] != own_names(named[0])[0])
                if max(each.elevation for each in named) == min(each.elevation for each in named):
                    raise InputError(f"{name_of(named[0])} overlaps {name_of(rival)}")
            first = _merged(group)
            if first.shape.area < (1 - _SLACK) * max(each.shape.area for each in group):
                differing += 1
                layers = sorted({each.layer for each in group})
                if len(layers) > 1 and not (told or any(map(PICK_UPS.search, layers))):
                    raise InputError(
                        f"{name_of(first)} is drawn differently on the layers {listed(layers)}. Name the one "
                        f"that is true today, or both for floor and roof, {setting('plan', 'pillar_layers')}"
                    )
        pillars.append(first)
    if differing:
        drawing.warnings.append(
            f"Drawn more than once, as at floor and roof: {counted(differing, 'pillar')}. Each is taken "
            "as the rock that lies within all its outlines."
        )
    return pillars


def _merged(group: list[Outline]) -> Outline:
    """A flat copy at elevation 0 of a hatch or of the same outline says nothing of levels."""
    surveyed = [each for each in group if not each.figures[0].filled or each.elevation] or group
    lowest = min(surveyed, key=lambda each: each.elevation)
    shape = shapely.intersection_all(shapes_of(group))
    span = max(o.elevation for o in surveyed) - lowest.elevation
    if span and np.ptp(lowest.points[:, 2]):
        # On a dip, a pillar may be cut square to the seam; its roof then lies downhill of its floor.
        offsets = lowest.points - lowest.points.mean(0)
        slope = np.linalg.lstsq(offsets[:, :2], offsets[:, 2])[0]
        moved = [translate(o.shape, *slope * (o.elevation - lowest.elevation)) for o in surveyed]
        if (leaning := shapely.intersection_all(moved)).area > (1 + _SLACK) * shape.area:
            shape, span = leaning, span * float(np.hypot(1, np.hypot(*slope)))
    return Outline(
        largest_part(shape),
        lowest.points,
        [figure for each in group for figure in each.figures],
        span=span,
        failed=any(each.failed for each in group),
        labels=list(dict.fromkeys(label for each in group for label in each.labels)),
    )


def cut(
    pillars: list[Outline], voids: list[Outline], drawing: Drawing, unit: float
) -> list[Outline]:
    """What stands of the pillars. The parts of one that is cut in two are told apart by a letter."""
    shapes, holes = shapes_of(pillars), shapes_of(voids)
    void, pillar, areas = shared(holes, shapes)
    bites = areas > _SLACK * shapely.area(shapes)[pillar]
    cuts: dict[int, list[int]] = {}
    for i, j in zip(pillar[bites].tolist(), void[bites].tolist(), strict=True):
        cuts.setdefault(i, []).append(j)
        voids[j].read_as(EXTRACTED)
    standing, trimmed, gone = list[Outline](), list[str](), list[str]()
    for i, whole in enumerate(pillars):
        if i not in cuts:
            standing.append(whole)
            continue
        parts = shapely.get_parts(shapes[i].difference(shapely.union_all(holes[cuts[i]])))
        cores = shapely.buffer(parts, -_LEAST_REMNANT / unit / 2)
        parts = sorted(parts[~shapely.is_empty(cores)], key=lambda part: part.bounds)
        (trimmed if parts else gone).append(
            whole.labels[0] if whole.labels else place_of(shapes[i])
        )
        if not parts:
            whole.read_as(EXTRACTED)
        standing += [
            replace(whole, shape=part, part=part_name(k) if len(parts) > 1 else "")
            for k, part in enumerate(parts)
        ]
    if trimmed:
        drawing.warnings.append(
            f"Cuts that are drawn over {listed(trimmed, 10)} are taken as mined."
        )
    if gone:
        drawing.warnings.append(
            f"Taken as extracted, by the outlines over them: {listed(gone, 10)}."
        )
    return standing


def part_name(k: int) -> str:
    return f" ({chr(ord('a') + k)})" if k < 26 else f" ({k + 1})"
