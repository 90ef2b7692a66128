"""How the surface of an elastic half-space moves over flat cells that close.

A volume V lost at depth H lowers the surface by 3 V H^3 / (2 pi R^5) at a distance R, and draws it
in by r / H of that, where r is the distance in plan. Near cells are integrated exactly along their
edges. Farther ones are gathered in a quadtree, whose clusters act as four point sources each.

Places and vectors in plan are complex. The kernels give eight rows, each times 2 pi: subsidence,
its gradient (2), displacement (2), and the strains xx + yy, xx - yy and 2 xy.
"""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray

from pillarwise import progress
from pillarwise.panel.plan import Shapes
from pillarwise.rock.arrays import Floats, Indices

Places: TypeAlias = NDArray[np.complex128]

_BATCH = 1024  # places at a time, which keeps their pairs with sources in the cache
_TREE_DEPTH = 16
_WIDEST_OPENING = 0.45  # with much more, point sources come near enough to make false peaks
_TETRAHEDRON = np.array([(1, 1, -1, -1), (1, -1, 1, -1), (1, -1, -1, 1)])  # mean 0, covariance 1


@dataclass(frozen=True)
class Edges:
    """The sides of the cells, in the cells' order. Each has its cell on its left."""

    starts: Places
    ends: Places
    cells: Indices

    @classmethod
    def of(cls, polygons: Shapes) -> "Edges":
        parts, owners = shapely.get_parts(shapely.orient_polygons(polygons), return_index=True)
        rings, part = shapely.get_rings(parts, return_index=True)
        return cls.along(rings, owners[part])

    @classmethod
    def along(cls, lines: Shapes, owners: Indices) -> "Edges":
        points, line = shapely.get_coordinates(lines, return_index=True)
        places = points[:, 0] + 1j * points[:, 1]
        joined = (line[1:] == line[:-1]) & (places[1:] != places[:-1])
        return cls(places[:-1][joined], places[1:][joined], owners[line[1:][joined]])


@dataclass(frozen=True)
class _Level:
    """Clusters of cells. `centres` (3, clusters) and `sources` (3, 4, clusters) are x, y and depth.

    The sources are taken from the centre, and have the cluster's covariance. The members of cluster
    i run from `firsts[i]` to `firsts[i + 1]` on the next level, or among the edges.
    """

    volumes: Floats
    centres: Floats
    radii: Floats
    sources: Any
    firsts: Indices


class Trough:
    """The movement of the surface when any one of several areas closes.

    Every cell must have a volume, and the `areas` must run from 0 with no number left out.
    """

    def __init__(self, cells: Shapes, closures: Floats, depths: Floats, areas: Indices) -> None:
        centres = shapely.get_coordinates(shapely.centroid(cells))
        keys = areas.astype(np.int64) << 2 * _TREE_DEPTH | _morton(centres)
        order = np.argsort(keys, kind="stable")
        self.areas = areas[order]
        self.depths = depths[order]
        self.centres = centres[order] @ [1, 1j]
        self.volumes = (closures * shapely.area(cells))[order]
        self.edges = Edges.of(cells[order])
        sides = self.edges.ends - self.edges.starts
        along = sides / np.abs(sides)
        owners = self.edges.cells
        self._sides = np.array(
            [along.real, along.imag, np.abs(sides), self.depths[owners], closures[order][owners]],
            dtype=np.float32,
        )
        self._levels = self._tree(keys[order])

    def at(self, places: Places, areas: Indices, opening: float) -> tuple[Floats, Floats]:
        """Subsidence, tilt, strain and displacement (4, places), each with its own area closed.

        Also the distance [m] to the nearest edge of a cell, over which the movement can change.
        A cluster is taken whole if its radius is under `opening` times its distance.
        """
        sums = np.zeros((8, len(places)))
        scales = np.full(len(places), np.inf)
        for start in range(0, len(places), _BATCH):
            progress.listener().pulse("Finding how the surface moves")
            batch = slice(start, start + _BATCH)
            self._add(places[batch], areas[batch], opening, sums[:, batch], scales[batch])
        tilt, displacement, shear = np.hypot(sums[[1, 3, 6]], sums[[2, 4, 7]])
        strain = (np.abs(sums[5]) + shear) / 2
        return np.array([sums[0].clip(0), tilt, strain, displacement]) / (2 * np.pi), scales

    def _add(
        self, places: Places, areas: Indices, opening: float, sums: Floats, scales: Floats
    ) -> None:
        """Walk down the tree, with pairs of a place and a cluster that is too near to take whole."""

        def gather(place: Indices, rows: Any, distances: Any) -> None:
            runs = np.flatnonzero(np.append(True, place[1:] != place[:-1]))
            sums[:, place[runs]] += np.add.reduceat(rows, runs, axis=1)
            nearest = np.minimum.reduceat(distances, runs)
            scales[place[runs]] = np.minimum(scales[place[runs]], nearest)

        place = np.arange(len(places))
        member = areas
        widest = min(2.5 * opening, _WIDEST_OPENING)
        for level in self._levels:
            x, y, depth = level.centres.take(member, axis=1)
            x = (places.real[place] - x).astype(np.float32)
            y = (places.imag[place] - y).astype(np.float32)
            depth = depth.astype(np.float32)
            distance = np.sqrt(x * x + y * y + depth * depth)
            # What lies far to one side adds little, and so may be rougher.
            allowed = np.minimum(opening * np.sqrt(distance / depth), widest)
            whole = level.radii[member] < allowed * distance
            far = np.flatnonzero(whole)
            if len(far):
                dx, dy, down = level.sources.take(member[far], axis=2)
                rows = _point_sources(x[far] - dx, y[far] - dy, depth[far] + down)
                gather(place[far], rows * level.volumes[member[far]], distance[far])
            opened = member[~whole]
            pair, member = ranges(level.firsts[opened], level.firsts[opened + 1])
            place = place[~whole][pair]
        if len(place):
            offsets = (self.edges.starts[member] - places[place]).astype(np.complex64)
            gather(place, *_edge_integrals(offsets, self._sides.take(member, axis=1)))

    def _tree(self, keys: Any) -> list[_Level]:
        """The levels from whole areas down to single cells."""
        count = len(keys)
        cell = self.edges.cells
        first_edges = np.searchsorted(cell, np.arange(count + 1))
        start = self.edges.starts - self.centres[cell]
        end = self.edges.ends - self.centres[cell]
        radii = np.maximum.reduceat(np.abs(start), first_edges[:-1])
        # Second moments, from the triangle that each edge makes with the cell's centre.
        triangles = (start.conj() * end).imag
        corners = np.array([start, end, start + end])
        corners = np.array([corners.real, corners.imag])
        moments = np.einsum("ike,jke->ije", corners, corners) * triangles / 12
        spreads = np.zeros((3, 3, count))
        spreads[:2, :2] = np.add.reduceat(moments, first_edges[:-1], axis=2)
        spreads /= np.add.reduceat(triangles, first_edges[:-1])
        centres = np.array([self.centres.real, self.centres.imag, self.depths])

        def level(starts: Indices, firsts: Indices) -> _Level:
            sizes = np.diff(starts, append=count)
            volumes = np.add.reduceat(self.volumes, starts)
            shares = self.volumes / np.repeat(volumes, sizes)
            means = np.add.reduceat(centres * shares, starts, axis=1)
            offsets = centres - np.repeat(means, sizes, axis=1)
            reach = np.maximum.reduceat(np.linalg.norm(offsets, axis=0) + radii, starts)
            spread = np.add.reduceat((spreads + offsets * offsets[:, None]) * shares, starts, 2).T
            roots = np.linalg.cholesky(spread + 1e-8 * np.eye(3) * reach[:, None, None] ** 2)
            sources = (roots @ _TETRAHEDRON).transpose(1, 2, 0).astype(np.float32, order="C")
            return _Level(volumes.astype(np.float32), means, reach, sources, firsts)

        below = np.arange(count)
        levels = [level(below, first_edges)]
        for shift in range(0, 2 * _TREE_DEPTH + 1, 2):
            starts = np.flatnonzero(np.diff(keys >> shift, prepend=-1))
            if len(starts) < len(below):
                levels.append(level(starts, np.searchsorted(below, np.append(starts, count))))
                below = starts
        return levels[::-1]


def ranges(starts: Indices, stops: Indices) -> tuple[Indices, Indices]:
    """Every number of several ranges: which range it is in, and the number."""
    counts = stops - starts
    which = np.repeat(np.arange(len(counts)), counts)
    return which, np.arange(len(which)) + (stops - counts.cumsum())[which]


def _morton(points: Floats) -> Any:
    """Keys that sort points into the squares of a quadtree."""
    extent = max(float(np.ptp(points, axis=0).max()), 1.0)
    x, y = ((points - points.min(0)) / extent * (2**_TREE_DEPTH - 1)).astype(np.int64).T
    return sum(((x >> bit & 1) | (y >> bit & 1) << 1) << 2 * bit for bit in range(_TREE_DEPTH))


def _point_sources(x: Any, y: Any, depth: Any) -> Any:
    """The rows for a unit volume shared by four sources, from which a place lies at (x, y)."""
    xx, yy, hh = x * x, y * y, depth * depth
    inverse = 1 / (xx + yy + hh)
    pull = 0.75 * hh * inverse * inverse * np.sqrt(inverse)
    bend = 5 * pull * inverse
    slope = -bend * depth
    terms = [
        (pull, depth),
        (slope, x),
        (slope, y),
        (pull, -x),
        (pull, -y),
        (bend, 0.6 * (xx + yy) - 0.4 * hh),
        (bend, xx - yy),
        (bend, 2 * x * y),
    ]
    return np.array([np.einsum("ij,ij->j", *term) for term in terms])


def _edge_integrals(offsets: Any, sides: Any) -> tuple[Any, Any]:
    """The rows for edges that start at `offsets` from a place, and the distance to each.

    The divergence theorem turns each integral over a cell into one along its edges. There, s runs
    along the edge from the foot of the perpendicular p, which is positive from within the cell.
    """
    tx, ty, length, depth, closure = sides
    p = offsets.real * ty - offsets.imag * tx
    start = offsets.real * tx + offsets.imag * ty
    s = np.array([start, start + length])
    pp, ss, hh = p * p, s * s, depth * depth
    cc = pp + hh
    r = np.sqrt(ss + cc)
    sine = s / r

    def between(primitive: Any) -> Any:
        return primitive[1] - primitive[0]

    third = between(sine) / cc  # the integral of R^-3
    fifth = between(sine * (3 - sine * sine)) / (cc * cc)  # and of 3 R^-5
    angle = between(np.arctan2(s * p * (r - depth), pp * r + depth * ss))
    weight = -closure * hh
    slope = weight * depth * fifth
    pull = weight * third
    stretch = weight * p * fifth
    shear = -weight * between(1 / (r * r * r))
    cos, sin = ty * ty - tx * tx, -2 * tx * ty  # of twice the outward normal's angle
    rows = [
        closure * (angle + p * depth * third),
        slope * ty,
        -slope * tx,
        pull * ty,
        -pull * tx,
        stretch,
        stretch * cos - shear * sin,
        stretch * sin + shear * cos,
    ]
    past = np.maximum(np.maximum(s[0], -s[1]), 0)
    return np.array(rows), np.sqrt(cc + past * past)
