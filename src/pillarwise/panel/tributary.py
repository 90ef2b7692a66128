"""Tributary areas: each pillar carries the ground that is nearer to it than to any other rock.

Walls are sampled as points, so the nearest rock is the owner of the nearest point.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import shapely

from pillarwise.rock.arrays import Flags, Floats, Indices
from pillarwise.threads import thread_count

_POINTS_A_GAP = 3  # along a wall, in a length equal to the gap in front of it
_FINEST = 1 / 20  # of the usual gap: the least spacing of points, for rock that touches
_MOST_POINTS = 2000  # round one pillar
_MANY_POINTS = 30_000
_FAR = 10  # in squares of half a pillar's ground
_SPAN_PATCHES = 10_000
_GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Patches:
    """Small pieces of ground: where each lies, its area, and the pillar whose ground it is.

    `to_abutment` is the distance from each to the nearest wall of the mined area.
    """

    points: Floats
    areas: Floats
    owners: Indices
    to_abutment: Floats


@dataclass(frozen=True)
class Circles:
    """For each pillar, the centre of an open circle on the plan, and the owners (pillars, 3) of the
    rock that it touches."""

    centres: Floats
    touched: Indices


@dataclass(frozen=True)
class Tributary:
    """The ground of each pillar while all of them stand.

    `walls` are points (count, 2), and `owners` their pillars; the abutment's have the number after
    the last pillar. `areas` are in m2, and `boxes` (pillars, 2, 2) are the low and high corners of
    that ground. `spans` are the diameters of the widest open circle that touches each pillar's points.
    `neighbours` are the pairs (2, count) of pillars that face each other across a room.
    """

    walls: Floats
    owners: Indices
    areas: Floats
    boxes: Floats
    spans: Floats
    neighbours: Indices
    widest: "Circles | None" = None

    @staticmethod
    def of(outlines: Any, boundary: Any, gaps: Floats) -> "Tributary":
        """Sum the Voronoi cells of the walls' points, by the cotangent rule on their Delaunay
        triangles. That needs no clipping, and a regular grid cannot upset it."""
        from scipy.spatial import Delaunay

        count = len(outlines)
        walls, owners, origin = _wall_points(outlines, boundary, gaps)
        triangles = Delaunay(
            walls, qhull_options="Qbb Qc Qz Q12 Q5"
        ).simplices  # Q5 skips a slow check
        corners = (walls @ [1, 1j])[triangles]
        corner_owners = owners[triangles]
        to_next = np.roll(corners, -1, 1) - corners
        to_last = np.roll(corners, 1, 1) - corners
        turn = to_last * to_next.conj()
        # Each end of the side opposite a corner gets a share of the triangle.
        shares = np.abs(to_next - to_last) ** 2 * turn.real / np.abs(turn.imag) / 8
        ends = [np.roll(corner_owners, step, 1).ravel() for step in (1, -1)]
        areas = sum(np.bincount(end, shares.ravel(), count + 1) for end in ends)

        low, high = np.minimum(*ends), np.maximum(*ends)
        facing = np.unique((low * count + high)[(low < high) & (high < count)])
        side, other_side = to_next[:, 0], to_last[:, 0]
        circumcentres = corners[:, 0] + (
            np.abs(other_side) ** 2 * side - np.abs(side) ** 2 * other_side
        ) / (-2j * turn[:, 0].imag)
        spans = np.zeros(count + 1)
        in_the_open = np.ptp(corner_owners, axis=1) > 0
        diameters = 2 * np.abs(circumcentres - corners[:, 0])
        np.maximum.at(spans, corner_owners[in_the_open], diameters[in_the_open, None])
        widest = np.zeros(count + 1, dtype=np.intp)
        triangle, corner = np.nonzero(diameters[:, None] == spans[corner_owners])
        widest[corner_owners[triangle, corner]] = triangle
        centres = circumcentres[widest[:count]]
        return Tributary(
            walls=walls,
            owners=owners,
            areas=np.maximum(np.asarray(areas)[:count], shapely.area(outlines)),
            boxes=_boxes(np.repeat(circumcentres, 3), corner_owners.ravel(), count),
            spans=spans[:count],
            neighbours=np.array(np.divmod(facing, count)),
            widest=Circles(
                np.column_stack([centres.real, centres.imag]) + origin,
                corner_owners[widest[:count]],
            ),
        )

    def beside(self, pillars: Flags) -> Flags:
        """The other pillars that face any of these."""
        facing = np.zeros(len(pillars), dtype=bool)
        facing[self.neighbours[::-1][pillars[self.neighbours]]] = True
        return facing & ~pillars

    def patches(self, pillars: Indices, count: int) -> Patches:
        """The ground of some pillars, each cut into about `count` patches on a golden lattice."""
        step = np.arange(count)
        lattice = np.column_stack([(step + 0.5) / count, (step * _GOLDEN + 0.5) % 1])
        low, high = self.boxes[pillars, :1], self.boxes[pillars, 1:]
        points = low + lattice * (high - low)
        owned = self.owners[self._all_walls.query(points)[1]] == pillars[:, None]
        owned[:, count // 2] |= ~owned.any(1)  # a sliver's ground may slip through the lattice
        counts = owned.sum(1)
        return Patches(
            points=points[owned],
            areas=np.repeat(self.areas[pillars] / counts, counts),
            owners=np.repeat(pillars, counts),
            to_abutment=self._abutment.query(points[owned])[0],
        )

    def nearest(self, points: Floats, to_abutment: Floats, gone: Flags) -> tuple[Indices, Floats]:
        """The rock that is nearest to points in the ground of pillars that are `gone`, and how far."""
        abutment = len(gone)
        candidates = np.append(self.beside(gone), False)[self.owners]
        if not candidates.any():
            return np.full(len(points), abutment), to_abutment
        distances, found = _nearest(self.walls[candidates], points, self._square)
        rock = np.where(distances < to_abutment, self.owners[candidates][found], abutment)
        return rock, np.minimum(distances, to_abutment)

    def spans_without(self, gone: Flags) -> Floats:
        """The widest open circle that touches each pillar, once some others are gone."""
        spans = np.append(self.spans, 0)
        if gone.any():
            count = int(np.clip(_SPAN_PATCHES // gone.sum(), 13, 2584))
            patches = self.patches(np.flatnonzero(gone), count)
            rock, distances = self.nearest(patches.points, patches.to_abutment, gone)
            np.maximum.at(spans, rock, 2 * distances)
        return spans[:-1]

    @cached_property
    def _square(self) -> float:
        return float(np.median(np.ptp(self.boxes, axis=1).max(axis=1))) / 2

    @cached_property
    def _all_walls(self) -> Any:
        return _tree(self.walls)

    @cached_property
    def _abutment(self) -> Any:
        return _tree(self.walls[self.owners == len(self.areas)])


class SectionTributary(Tributary):
    """The same for endless ribs, whose ground is divided along a line across them."""

    @staticmethod
    def along(section: Any, outlines: Any, boundary: Any) -> "SectionTributary":
        count = len(outlines)
        crossings = shapely.intersection(section, shapely.boundary([*outlines, boundary]))
        points, owners = shapely.get_coordinates(crossings, return_index=True)
        places = shapely.line_locate_point(section, shapely.points(points))
        order = np.argsort(places)
        places, owners = places[order], owners[order]
        first, last = (np.flatnonzero(owners < count)[end::2] for end in (0, 1))
        ribs = np.argsort(owners[first])
        first, last = first[ribs], last[ribs]
        start = (places[first] + places[first - 1]) / 2
        end = (places[last] + places[last + 1]) / 2
        lengths = shapely.area(outlines) / (places[last] - places[first])
        on_line = np.zeros(count)
        facing = np.array([np.arange(count), owners[last + 1]])
        return SectionTributary(
            walls=np.column_stack([places, np.zeros(len(places))]),
            owners=owners,
            areas=(end - start) * lengths,
            boxes=np.array([[start, on_line], [end, on_line]]).transpose(2, 0, 1),
            spans=np.maximum(places[first] - places[first - 1], places[last + 1] - places[last]),
            neighbours=facing[:, facing[1] < count],
        )


def _nearest(walls: Floats, points: Floats, square: float) -> tuple[Floats, Indices]:
    """A search from far off is slow, so among many points the far ones in a `square` share one."""
    tree = _tree(walls)
    if len(points) < _MANY_POINTS:
        return tuple(tree.query(points))
    x, y = np.ascontiguousarray((points // square).T, np.intp)
    group = pd.factorize(x * (y.max() - y.min() + 1) + y)[0]
    middles = np.transpose([np.bincount(group, axis) / np.bincount(group) for axis in points.T])
    distances, found = (part[group] for part in tree.query(middles, workers=thread_count()))
    near = distances < _FAR * square
    distances[near], found[near] = tree.query(points[near], workers=thread_count())
    return distances, found


def _tree(points: Floats) -> Any:
    from scipy.spatial import KDTree

    return KDTree(points, balanced_tree=False, compact_nodes=False)


def _wall_points(outlines: Any, boundary: Any, gaps: Floats) -> tuple[Floats, Indices, Floats]:
    """Points along every wall, from a corner of the plan; their owners; and that corner.

    They are closer where other rock is near, since a wall seems further off than it is from between
    two of its points. A frame round everything closes the outer cells.
    """
    count = len(outlines)
    size = float(np.median(shapely.area(outlines))) ** 0.5
    usual_gap = float(np.median(np.nan_to_num(gaps, nan=size)))
    finest = _FINEST * max(min(usual_gap, size), size / 5)
    abutment = _abutment_pieces(outlines, boundary, finest, size + usual_gap)
    (piece, pillar), distances = shapely.STRtree(outlines).query_nearest(
        abutment, return_distance=True, all_matches=True
    )
    gaps = np.append(np.nan_to_num(gaps, nan=size), np.zeros(len(abutment)))
    gaps[count + piece] = distances
    np.minimum.at(gaps, pillar, distances)
    walls = np.append(outlines, abutment)
    spacing = np.maximum(gaps / _POINTS_A_GAP, finest)
    spacing[:count] = np.clip(spacing[:count], shapely.length(outlines) / _MOST_POINTS, None)
    points, owners = shapely.get_coordinates(shapely.segmentize(walls, spacing), return_index=True)

    low, high = points.min(0), points.max(0)
    reach = (high - low).max()
    frame = shapely.get_coordinates(shapely.box(*(low - reach), *(high + reach)))[:4]
    points = np.concatenate([points, frame]) - low
    owners = np.minimum(np.append(owners, [count] * 4), count)
    distinct = np.unique((points @ [1, 1j]).round(4), return_index=True)[1]
    jitter = np.random.default_rng(0).uniform(-1e-5, 1e-5, (len(distinct), 2))  # spares Qhull ties
    return points[distinct] + jitter, owners[distinct], low


def _abutment_pieces(outlines: Any, boundary: Any, clearance: float, longest: float) -> Any:
    """The walls of the mined area as short lines, set back from any pillar that touches them."""
    shapely.prepare(edge := boundary.boundary)
    touching = outlines[shapely.dwithin(edge, outlines, clearance / 2)]
    if len(touching):
        cleared = shapely.buffer(touching, clearance, join_style="mitre")
        edge = shapely.union_all([boundary, *cleared]).boundary
    longest = max(longest, edge.length / (10_000 + len(outlines)))
    points, ring = shapely.get_coordinates(
        shapely.get_parts(edge.segmentize(longest)), return_index=True
    )
    pieces = np.stack([points[:-1], points[1:]], axis=1)
    return shapely.linestrings(pieces[ring[:-1] == ring[1:]])


def _boxes(points: Any, owners: Indices, count: int) -> Floats:
    """The low and high corners round each pillar's points, which are complex.

    One of two outlines that coincide has no points, and gets a box of no size.
    """
    low, high = np.full((2, count + 1), np.inf), np.full((2, count + 1), -np.inf)
    for axis, values in enumerate((points.real, points.imag)):
        np.minimum.at(low[axis], owners, values)
        np.maximum.at(high[axis], owners, values)
    boxes = np.stack([low.T, high.T], axis=1)[:count]
    return np.where(np.isfinite(boxes), boxes, 0.0)
