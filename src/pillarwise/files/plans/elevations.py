"""What elevations tell: the seam's dip, true sizes, and whether a drawing holds several levels.

An elevation of exactly 0 is how most formats say that there is none.
"""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from pillarwise.assessment.site import PlanRules
from pillarwise.errors import InputError
from pillarwise.files.plans.drawing import LEFT, Drawing, Figure, Label
from pillarwise.files.plans.layer_names import PICK_UPS
from pillarwise.files.plans.rings import Outline, shapes_of
from pillarwise.panel.frame import Frame
from pillarwise.rock.arrays import Floats, Indices
from pillarwise.wording import setting

LEVEL = 3.0  # degrees: a gentler slope is that of a floor that drains
_STEEPEST = 75.0  # degrees: beyond, a plan view no longer shows a pillar's size
_NEIGHBOURS = 9
_MISFIT = 0.5  # of the spread in elevation, that a plane may leave
_STAGGERED = 0.25  # of the pillars


@dataclass(frozen=True)
class Elevations:
    """By pillar, in metres and degrees. `dips` is NaN where the seam is level or has no elevations.

    `steps` is how far it lies above or below another pick-up of itself, or the pillars among which
    it stands. More than a pillar's height means another level.
    """

    levels: Floats
    dips: Floats
    steps: Floats


def ask_for_level(cause: str) -> InputError:
    return InputError(
        f"{cause}, so the plan seems to hold several levels. Assess one at a time: choose it "
        f"{setting('plan', 'lowest_elevation and highest_elevation')}, or by its layers. "
        "If it is one level, give all its outlines their elevations, or none"
    )


def keep_level(drawing: Drawing, rules: PlanRules, flat_layers: set[str]) -> None:
    """Leave out what lies outside the site's elevations, but for texts and `flat_layers` without any."""
    low = -np.inf if rules.lowest_elevation is None else rules.lowest_elevation
    high = np.inf if rules.highest_elevation is None else rules.highest_elevation
    if (low, high) == (-np.inf, np.inf):
        return

    def kept(thing: Figure | Label, elevation: float, anywhere: bool) -> bool:
        if low <= elevation <= high or (anywhere and elevation == 0):
            return True
        drawing.left[thing.layer, thing.kind, LEFT + "on another level"] += 1
        return False

    levels = [float(np.median(f.lines[0][:, 2])) if f.lines else 0.0 for f in drawing.figures]
    pairs = list(zip(drawing.figures, levels, strict=True))
    if not any(low <= level <= high for level in levels):
        raise InputError(
            f"nothing lies between those elevations; the plan's run from {min(levels):g} to {max(levels):g}"
        )
    flat_layers = flat_layers - {f.layer for f, level in pairs if level and low <= level <= high}
    drawing.figures = [f for f, level in pairs if kept(f, level, f.layer in flat_layers)]
    drawing.warnings.append(
        f"Left out, as on other levels: {len(pairs) - len(drawing.figures):,} of {len(pairs):,} lines. "
        "What one level sheds on another is not computed."
    )
    has_own = any(label.at[2] and low <= label.at[2] <= high for label in drawing.labels)
    drawing.labels = [label for label in drawing.labels if kept(label, label.at[2], not has_own)]


def measure(pillars: list[Outline], frame: Frame, drawing: Drawing) -> tuple[Elevations, Frame]:
    """The pillars' elevations, and the frame in which to measure them.

    Outlines that are themselves inclined lie in the seam, so the frame lays them flat, at true size.
    """
    count = len(pillars)
    unit = frame.unit
    points = np.concatenate([pillar.points for pillar in pillars]) * unit
    owners = np.repeat(np.arange(count), [len(pillar.points) for pillar in pillars])
    spans = np.array([0 if _floor_and_roof(each) else each.span for each in pillars]) * unit
    if not (surveyed := points[:, 2] != 0).any():
        return Elevations(np.zeros(count), np.full(count, np.nan), spans), frame
    pivot = points[surveyed].mean(0)
    moments = _moments(points[surveyed] - pivot, owners[surveyed], count)
    has_level = moments[:, 3, 3] > 0
    centres = shapely.get_coordinates(shapely.centroid(shapes_of(pillars))) * unit
    near = _neighbours(centres)
    slope = _slopes(moments.sum(0)[None])[0]  # of the whole plan
    own = _slopes(moments[has_level])  # of each outline
    levels = np.where(has_level, pivot[2] + moments[:, 2, 3] / np.maximum(moments[:, 3, 3], 1), 0)
    inclined = np.median(own @ slope) > 0.5 * slope @ slope
    if not inclined:  # each outline is level, so only their steps show the seam
        middles = np.column_stack([centres, levels])[has_level] - pivot
        moments = _moments(middles, np.flatnonzero(has_level), count)
    local = _slopes(moments[near].sum(1))
    # A level outline says nothing of the slope between it and its neighbours.
    trend = np.zeros((count, 2))
    trend[has_level] = own if np.median(np.hypot(*own.T)) > 0.02 else local[has_level]
    offsets = centres[near] - centres[:, None]
    rises = np.abs(levels[near] - levels[:, None] - (offsets * trend[:, None]).sum(2))
    steps = np.quantile(np.median(rises[:, : min(count, 5)], axis=1), 1 - _STAGGERED)
    dips = np.degrees(np.arctan(np.hypot(*local.T)))
    dip = float(np.degrees(np.arctan(np.hypot(*slope))))
    if inclined and dip > _STEEPEST:
        raise InputError(
            f"by its elevations the plan dips at {dip:.0f} degrees. Draw it in the plane of the seam, "
            "and give the dip in the table"
        )
    if inclined and dip >= LEVEL:
        frame = replace(frame, slope=tuple(slope.tolist()), pivot=tuple(pivot[:2].tolist()))
        drawing.notes.append(
            f"by its elevations the seam dips at {dip:.0f} degrees, and sizes, x and y are in its plane"
        )
    steep = has_level & (dips >= LEVEL) & (np.median(dips[has_level]) >= LEVEL or dips > 3 * LEVEL)
    dips = np.where(steep, dips.round(1), np.nan)
    return Elevations(levels, dips, steps=np.maximum(spans, steps)), frame


def dips_among(points: Floats) -> Floats:
    """The dip [degrees] of the floor through each of some points (count, 3) and its neighbours.

    It is NaN where the seam is level, and everywhere if the points lie in no one seam.
    """
    count = len(points)
    points = points - points.mean(0)
    near = _neighbours(points[:, :2])
    slopes = _slopes(_moments(points, np.arange(count), count)[near].sum(1))
    offsets = points[near] - points[near].mean(1, keepdims=True)
    misfit = (offsets[..., 2] - (offsets[..., :2] * slopes[:, None]).sum(2)).std(1)
    dips = np.degrees(np.arctan(np.hypot(*slopes.T))).round(1)
    in_a_seam = misfit < _MISFIT * offsets[..., 2].std(1)
    dipping = in_a_seam & (dips >= LEVEL) & (dips <= _STEEPEST)
    return np.where(dipping & (count > 3) & (dipping.mean() > _STAGGERED), dips, np.nan)


def _neighbours(places: Floats) -> Indices:
    """For each place, a row of the positions of the nearest few, starting with its own."""
    from scipy.spatial import KDTree

    ranks = list(range(1, min(len(places), _NEIGHBOURS) + 1))
    return np.asarray(KDTree(places).query(places, ranks)[1])


def _floor_and_roof(pillar: Outline) -> bool:
    """Whether its layers say that its outlines are of different heights on one pillar."""
    found = (PICK_UPS.search(figure.layer) for figure in pillar.figures if pillar.span)
    return len({word[0].casefold() for word in found if word}) > 1


def _moments(points: Floats, owners: Indices, count: int) -> Floats:
    """For each outline, the sums of the products of x, y, z and 1."""
    terms = np.column_stack([points, np.ones(len(points))])
    sums = [[np.bincount(owners, a * b, count) for a in terms.T] for b in terms.T]
    return np.moveaxis(np.array(sums), 2, 0)


def _slopes(moments: Floats) -> Floats:
    """The rise along x and along y of the plane that best fits each set of `_moments`."""
    means = moments[:, :3, 3] / np.maximum(moments[:, 3, 3:], 1)
    spread = moments[:, :3, :3] - moments[:, :3, 3:] * means[:, None, :]
    return np.asarray((np.linalg.pinv(spread[:, :2, :2], 1e-9) @ spread[:, :2, 2:])[:, :, 0])
