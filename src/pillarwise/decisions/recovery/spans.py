"""Open circles: how wide each may be, which pillars together would open a wider one, and the widest."""

from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from pillarwise.assessment.checks.roof import roof_check
from pillarwise.assessment.rating import Ratings
from pillarwise.assessment.site import Site
from pillarwise.panel.plan import Plan
from pillarwise.progress import listener
from pillarwise.rock.arrays import Flags, Floats, Indices, filled

Group = tuple[int, ...]
"""Pillars of which at least one must stay."""

WIDEST = 8
"""Pitches: no wider opening is looked for, whatever the roof would bear."""
_HALVINGS = 24
_LONGEST_SPAN = 2000.0  # m
_DISTANCES = 60_000  # that are measured round each pillar, about
_FEWEST_PLACES = 180  # of the circle that is rolled round it
_MOST_PLACES = 1440


def roof_spans(ratings: Ratings, site: Site) -> Floats:
    """The widest circle that the roof beside each pillar allows; its cover, if that is not checked."""
    pillars = ratings.pillars
    low, high = np.zeros(len(pillars)), np.full(len(pillars), _LONGEST_SPAN)
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        failing = roof_check(pillars, replace(ratings.loads, span=middle), site).at_high_risk(site)
        low, high = np.where(failing, low, middle), np.where(failing, middle, high)
    return np.where(ratings.checks.roof.ran, low, np.minimum(low, filled(pillars.cover, np.inf)))


def spans_among(plan: Plan, stands: Flags) -> Floats:
    """The widest circle that touches each pillar that stands; 0 for the others."""
    spans = np.zeros(len(plan))
    if stands.any():
        spans[stands] = (plan if stands.all() else Plan(plan.outlines[stands], plan.boundary)).spans
    return spans


def groups_too_wide(plan: Plan, stands: Flags, free: Flags, limits: Floats) -> list[Group]:
    """Roll a circle as wide as its limit round each pillar. Wherever only `free` pillars are in its way,
    they are a group. It is a little smaller, so that no opening slips between two of its places."""
    radii = np.minimum(limits, WIDEST * plan.pitch) / 2
    fineness = float(radii[stands].min()) / 8
    rock = np.append(np.where(stands, plan.outlines, np.array(None)), plan.boundary.boundary)
    walls, owners = shapely.get_coordinates(
        shapely.segmentize(shapely.simplify(rock, fineness / 100), fineness), return_index=True
    )
    tree = KDTree(walls)
    fixed = np.append(~free, True)
    sizes = shapely.hausdorff_distance(plan.outlines, shapely.points(plan.centres))
    shapely.prepare(plan.boundary)
    groups: dict[Group, None] = {}
    for i in listener().track(np.flatnonzero(stands).tolist(), stands.sum(), "Measuring spans"):
        near = np.array(tree.query_ball_point(plan.centres[i], sizes[i] + 2 * radii[i]), np.intp)
        near = np.sort(near[owners[near] != i])
        if not len(near):
            continue
        count = np.clip(
            _DISTANCES * max(1, 1000 / len(plan)) / len(near), _FEWEST_PLACES, _MOST_PLACES
        )
        stride = (plan.outlines[i].length + 2 * np.pi * radii[i]) / count
        radius = max(radii[i] - stride / 2, radii[i] / 2)
        track = plan.outlines[i].buffer(radius).boundary.segmentize(stride)
        places = shapely.get_coordinates(track)
        places = places[shapely.contains_xy(plan.boundary, *places.T)]
        others, firsts = np.unique(owners[near], return_index=True)
        inside = cdist(places, walls[near], "sqeuclidean") < radius**2
        in_the_way = np.logical_or.reduceat(inside, firsts, axis=1)
        only_free = in_the_way.any(1) & ~in_the_way[:, fixed[others]].any(1)
        for row in _least(in_the_way[only_free]):
            groups[tuple(others[row].tolist())] = None
    return list(groups)


def _least(rows: Flags) -> Flags:
    """Without the rows that hold all of a row beside them, since those forbid nothing more."""
    if len(rows) < 2:
        return rows
    rows = rows[np.append(True, (rows[1:] != rows[:-1]).any(1))]
    holds_last, holds_next = (rows[1:] >= rows[:-1]).all(1), (rows[:-1] >= rows[1:]).all(1)
    return np.asarray(rows[~(np.append(False, holds_last) | np.append(holds_next, False))])


def widest_by_step(plan: Plan, stands: Flags, widest: float, order: Indices) -> Floats:
    """The widest circle on the plan after each step, from the `widest` before them. A wider one must take
    in the pillar that has just gone, so only the ground near that is searched."""
    stands = stands.copy()
    tree = shapely.STRtree(plan.outlines)
    spans = []
    for j in listener().track(order.tolist(), len(order), "Measuring the steps"):
        stands[j] = False
        reach = widest + 2 * shapely.minimum_bounding_radius(plan.outlines[j])
        window: Any = plan.outlines[j].buffer(reach, quad_segs=4)
        near = tree.query(window, "intersects")
        rock = shapely.union_all(plan.outlines[near[stands[near]]])
        ground = plan.boundary.intersection(window).difference(rock).buffer(0)
        widest = max(widest, 2 * shapely.maximum_inscribed_circle(ground, reach / 2000).length)
        spans.append(widest)
    return np.array(spans)
