"""The pillars among a drawing's outlines: each once, without marks, and less what was cut from them."""

from dataclasses import replace

import numpy as np
import shapely
from shapely.affinity import translate

from pillarwise.errors import InputError
from pillarwise.files.plans.drawing import EXTRACTED, LEFT, Drawing, place_of
from pillarwise.files.plans.layer_names import PICK_UPS
from pillarwise.files.plans.names import name_of, own_names, short_name_of
from pillarwise.files.plans.nesting import doubles, holdings, largest_part, shared
from pillarwise.files.plans.rings import Outline, shapes_of
from pillarwise.panel.plan import Shapes
from pillarwise.rock.arrays import Indices
from pillarwise.wording import counted, listed, setting

_MARK_SIZE = 1.0  # m
_MARK_SHARE = 0.05  # of a pillar's area
_SLACK = 0.02  # of a pillar's area: a smaller difference is the draughtsman's
_LEAST_REMNANT = 0.3  # m wide: less is what two drawings of one edge leave between them


def without_marks(outlines: list[Outline], drawing: Drawing, unit: float) -> list[Outline]:
    """The outlines, less survey marks and symbols.

    Those are tiny, and unnamed or circles; or else small and inside a pillar.
    """
    if not outlines:
        return []
    shapes = shapes_of(outlines)
    areas = shapely.area(shapes)
    bounds = shapely.bounds(shapes)
    tiny = (bounds[:, 2:] - bounds[:, :2]).max(1) * unit <= _MARK_SIZE
    if tiny.all():
        return outlines  # then it is the unit that is wrong
    like_symbols = [not each.labels or each.figures[0].kind == "CIRCLE" for each in outlines]
    marks = tiny & (areas < _MARK_SHARE * np.median(areas[~tiny])) & like_symbols
    marks[_marks_within(shapes)] = True
    for i in np.flatnonzero(marks):
        outlines[i].read_as(LEFT + "a mark")
    if marks.any():
        places = listed([place_of(shape) for shape in shapes[marks]], 3)
        drawing.warnings.append(
            f"Taken as marks, not pillars: {counted(int(marks.sum()), 'small outline')}, at {places}."
        )
    return [outline for outline, mark in zip(outlines, marks, strict=True) if not mark]


def _marks_within(shapes: Shapes) -> Indices:
    """The shapes that lie, three at most, in a pillar of which they take little.

    An outline with much of the area of all the pillars together is a wall, and what it holds is no mark.
    """
    areas = shapely.area(shapes)
    holder, held = holdings(shapes, shapes)
    mostly_solid = np.bincount(holder, areas[held], len(shapes)) < _MARK_SHARE * areas
    holds_few = np.bincount(holder, minlength=len(shapes)) <= 3
    is_pillar = mostly_solid & holds_few & (areas < 0.4 * areas[mostly_solid].sum())
    return np.asarray(held[is_pillar[holder]])


def each_once(outlines: list[Outline], drawing: Drawing, told: bool) -> list[Outline]:
    """A pillar that is drawn more than once is the rock that all its outlines share.

    Layers that disagree are a question, unless they are floor and roof or the site was `told` them.
    """
    pillars = []
    differing = 0
    for group in doubles(outlines):
        if len(group) == 1:
            pillars += group
            continue
        if drawing.has_ids:
            _refuse_rival_ids(group)
        pillar = _merged(group)
        pillars.append(pillar)
        if pillar.shape.area < (1 - _SLACK) * max(each.shape.area for each in group):
            differing += 1
            layers = sorted({each.layer for each in group})
            if len(layers) > 1 and not (told or any(map(PICK_UPS.search, layers))):
                raise InputError(
                    f"{name_of(pillar)} is drawn differently on the layers {listed(layers)}. Name the one "
                    f"that is true today, or both for floor and roof, {setting('plan', 'pillar_layers')}"
                )
    if differing:
        drawing.warnings.append(
            f"Drawn more than once, as at floor and roof: {counted(differing, 'pillar')}. Each is taken "
            "as the rock that lies within all its outlines."
        )
    return pillars


def _refuse_rival_ids(group: list[Outline]) -> None:
    """Outlines in one place and at one elevation, but with different ids, are not one pillar."""
    named = [each for each in group if own_names(each)]
    rivals = [each for each in named if own_names(each)[0] != own_names(named[0])[0]]
    if rivals and len({each.elevation for each in named}) == 1:
        raise InputError(f"{name_of(named[0])} overlaps {name_of(rivals[0])}")


def _merged(group: list[Outline]) -> Outline:
    """The rock within all the outlines of one pillar. A hatch at elevation 0 says nothing of levels."""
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
            shape = leaning
            span = span * float(np.hypot(1, np.hypot(*slope)))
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
    shapes = shapes_of(pillars)
    holes = shapes_of(voids)
    void, pillar, areas = shared(holes, shapes)
    bites = areas > _SLACK * shapely.area(shapes)[pillar]
    cuts: dict[int, list[int]] = {}
    for i, j in zip(pillar[bites].tolist(), void[bites].tolist(), strict=True):
        cuts.setdefault(i, []).append(j)
        voids[j].read_as(EXTRACTED)
    standing: list[Outline] = []
    trimmed: list[str] = []
    gone: list[str] = []
    for i, whole in enumerate(pillars):
        if i not in cuts:
            standing.append(whole)
            continue
        parts = shapely.get_parts(shapes[i].difference(shapely.union_all(holes[cuts[i]])))
        cores = shapely.buffer(parts, -_LEAST_REMNANT / unit / 2)
        parts = sorted(parts[~shapely.is_empty(cores)], key=lambda part: part.bounds)
        if parts:
            trimmed.append(short_name_of(whole))
        else:
            gone.append(short_name_of(whole))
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
