"""The greatest movement of the surface over workings that close: anywhere, or on what stands there.

The surface is searched with probes, each a square or a piece of a line. A probe is split until the
movement changes little across it, and then further only while it may hold a peak.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely

from pillarwise.panel.plan import Shapes
from pillarwise.panel.trough import Edges, Places, Trough, ranges
from pillarwise.rock.arrays import ByPillar, Flags, Floats, Indices

# Openings of the tree: to find an area's peak, to find the lesser peak on a shape, and to measure one.
_ROUGH = 0.3
_FAIR = 0.2
_FINE = 0.08
# A probe's reach, as a share of the distance over which movement changes: the most that can be
# judged by its centre, and the least that is worth splitting.
_COARSEST = 0.5
_FINEST = 0.05
_CURVATURE = 2.5  # a peak falls by up to this times the square of that share
# Where many probes may hold a peak, so many are followed, and a share of all those tried.
_FOLLOWED_IN_AREA = 8
_FOLLOWED_ON_SHAPE = 3
_SHARE_FOLLOWED = 0.03
_RIM_SPACING = 2  # depths
_LEAST_VOLUME = 1e-6  # m3
_SHAPES_AT_ONCE = 250


@dataclass(frozen=True)
class Void:
    """Cells that close: polygons, the closure of each [m], and each one's own depth [m]."""

    cells: Shapes
    closures: Floats
    depths: Floats


@dataclass(frozen=True)
class Movement:
    """One element for each thing asked about. Each movement is greatest at a place of its own.

    `subsidence` [m] is downwards, and `tilt` [m/m] is the magnitude of its gradient. `strain` [m/m]
    is the larger magnitude of the principal horizontal strains, and `displacement` [m] the magnitude
    of horizontal movement.
    """

    subsidence: Floats
    tilt: Floats
    strain: Floats
    displacement: Floats


@dataclass(frozen=True)
class _Probes(ByPillar):
    """Pieces of the surface. `reaches` run from the centres to a square's corner or a line's end.

    Each is tried with one of the `areas` closed, and counts towards one of the `targets`.
    """

    centres: Places
    reaches: Places
    square: Flags
    areas: Indices
    targets: Indices

    def split(self) -> "_Probes":
        """The quarters of each square, and the halves of each line."""
        counts = np.where(self.square, 4, 2)
        parent, child = ranges(np.zeros_like(counts), counts)
        parts = self.take(parent)
        reaches = parts.reaches / 2 * np.array([1, -1, 1j, -1j])[child]
        return replace(parts, centres=parts.centres + reaches, reaches=reaches)


def greatest_by_area(void: Void, areas: Indices) -> Movement:
    """The greatest of each movement anywhere, for each area if it alone closes.

    `areas` numbers the cells from 0.
    """
    greatest = np.zeros((4, areas.max(initial=-1) + 1))
    closing = _closing(void)
    if closing.any():
        numbers, renumbered = np.unique(areas[closing], return_inverse=True)
        trough = _trough(void, closing, renumbered)
        probes = _likely_squares(trough)
        greatest[:, numbers] = _search(trough, probes, np.zeros((4, len(numbers))))
    return Movement(*greatest)


def worst_on(void: Void, areas: Indices, shapes: Shapes) -> Movement:
    """The greatest of each movement anywhere on each point, line or polygon.

    It is the worse of all the areas closing together and any one closing alone: a house over the
    middle of a mine tilts little if everything goes, but a lot if only the next panel does.
    """
    worst = np.zeros((4, len(shapes)))
    closing = _closing(void)
    present = np.flatnonzero(shapely.get_num_coordinates(shapes))
    if not closing.any() or not len(present):
        return Movement(*worst)
    renumbered = np.unique(areas[closing], return_inverse=True)[1]
    together = _trough(void, closing, np.zeros_like(renumbered))
    apart = _trough(void, closing, renumbered) if renumbered.any() else None
    for start in range(0, len(present), _SHAPES_AT_ONCE):
        batch = present[start : start + _SHAPES_AT_ONCE]
        worst[:, batch] = _worst_of(together, apart, shapes[batch])
    return Movement(*worst)


def _closing(void: Void) -> Flags:
    """The cells that lose volume. An unknown closure is refused, or it would pass for none."""
    if not (void.closures >= 0).all():
        raise ValueError("closures must be known, and not negative")
    closing = void.closures * shapely.area(void.cells) > _LEAST_VOLUME
    if not (void.depths[closing] > 0).all():
        raise ValueError("a cell that closes must have a depth above zero")
    return np.asarray(closing)


def _trough(void: Void, closing: Flags, areas: Indices) -> Trough:
    return Trough(void.cells[closing], void.closures[closing], void.depths[closing], areas)


def _worst_of(together: Trough, apart: Trough | None, shapes: Shapes) -> Floats:
    """Close all the areas, then the likeliest one for each shape, then any that could be worse."""
    shapely.prepare(shapes)
    probes = _covering(shapes)
    worst = _search(together, probes, np.zeros((4, len(shapes))), shapes)
    if apart is None:
        return worst
    firsts = np.searchsorted(probes.targets, np.arange(len(shapes) + 1))
    limits = _limits(apart, shapes)
    likeliest = limits[0].argmax(1)[:, None] == np.arange(limits.shape[2])
    for turn in (likeliest, ~likeliest):
        shape, area = np.nonzero(turn & (limits > worst[1:, :, None]).any(0))
        pair, probe = ranges(firsts[shape], firsts[shape + 1])
        worst = _search(apart, replace(probes.take(probe), areas=area[pair]), worst, shapes)
    return worst


def _limits(trough: Trough, shapes: Shapes) -> Floats:
    """Upper bounds (3, shapes, areas) on tilt, strain and displacement.

    They put an area's whole volume at the worst place that its bounding box allows. Subsidence needs
    none, since it is greatest when everything closes.
    """
    cells = np.flatnonzero(np.diff(trough.areas, prepend=-1))
    edges = np.searchsorted(trough.edges.cells, cells)
    corners = np.column_stack([trough.edges.starts.real, trough.edges.starts.imag])
    bounds = shapely.bounds(shapes)[:, None]
    before = np.minimum.reduceat(corners, edges) - bounds[..., 2:]
    after = bounds[..., :2] - np.maximum.reduceat(corners, edges)
    gaps = np.linalg.norm(np.maximum(before, after).clip(0), axis=2)
    least = np.minimum.reduceat(trough.depths, cells)
    most = np.maximum.reduceat(trough.depths, cells)
    # Each kernel falls away beyond its peak.
    r = np.maximum(gaps, least / 6**0.5)
    tilt = 5 * most * r / np.hypot(r, least) ** 7
    r = np.maximum(gaps, least / 20**0.5)
    strain = (4 * r**2 + least**2) / np.hypot(r, least) ** 7
    r = np.maximum(gaps, least / 2)
    displacement = r / np.hypot(r, least) ** 5
    strength = 3 * np.add.reduceat(trough.volumes, cells) * most**2 / (2 * np.pi)
    return np.asarray(strength * np.array([tilt, strain, displacement]))


def _covering(shapes: Shapes) -> _Probes:
    """Probes for the shapes in order: every vertex, every side, and a square over each polygon."""
    parts = shapes
    owners = np.arange(len(shapes))
    while (shapely.get_type_id(parts) >= shapely.GeometryType.MULTIPOINT).any():
        parts, whole = shapely.get_parts(parts, return_index=True)
        owners = owners[whole]
    points, part = shapely.get_coordinates(parts, return_index=True)
    rings, polygon = shapely.get_rings(parts, return_index=True)
    is_line = shapely.get_dimensions(parts) == 1
    lines = np.append(parts[is_line], rings)
    sides = Edges.along(lines, np.append(owners[is_line], owners[polygon]))
    filled = shapely.area(parts) > 0
    low, high = shapely.bounds(parts[filled]).reshape(-1, 2, 2).transpose(1, 0, 2)
    centres = [points @ [1, 1j], (sides.starts + sides.ends) / 2, (low + high) @ [0.5, 0.5j]]
    reaches = [
        np.zeros(len(points)),
        (sides.ends - sides.starts) / 2,
        (high - low).max(1) * (0.5 + 0.5j),
    ]
    targets = np.concatenate([owners[part], sides.cells, owners[filled]])
    probes = _Probes(
        centres=np.concatenate(centres),
        reaches=np.concatenate(reaches),
        square=np.arange(len(targets)) >= len(targets) - len(low),
        areas=np.zeros_like(targets),
        targets=targets,
    )
    return probes.take(np.argsort(targets, kind="stable"))


def _likely_squares(trough: Trough) -> _Probes:
    """Squares round the places where each area moves most, of those that peaks keep near.

    Those are the cells' centres, corners and mid-sides, and places beside the area's rim. Trying
    every square would take too long under thin cover.
    """
    edges = trough.edges
    middles = (edges.starts + edges.ends) / 2
    places = np.concatenate([trough.centres, edges.starts, middles])
    cells = np.concatenate([np.arange(len(trough.centres)), edges.cells, edges.cells])
    # Squares are about half the depth across, in a few sizes so that those of neighbours coincide.
    sizes = 0.55 * 2 ** (np.round(2 * np.log2(trough.depths)) / 2)
    kept = _distinct(places, sizes[cells], trough.areas[cells])
    rim_places, rim_cells = _beside_rims(trough, middles)
    rim_kept = _distinct(rim_places, sizes[rim_cells] / 2, trough.areas[rim_cells])
    places = np.append(places[kept], rim_places[rim_kept])
    cells = np.append(cells[kept], rim_cells[rim_kept])
    areas = trough.areas[cells]

    values = trough.at(places, areas, _ROUGH)[0]
    sizes = sizes[cells]
    quota = _FOLLOWED_IN_AREA + _SHARE_FOLLOWED * np.bincount(areas)
    chosen = np.flatnonzero(_leading(values, areas, 3 * quota))
    around = (np.arange(-1, 2) + 1j * np.arange(-1, 2)[:, None]).ravel()
    seed = np.repeat(chosen, len(around))
    centres = (np.round(places[seed] / sizes[seed]) + np.tile(around, len(chosen))) * sizes[seed]
    kept = _distinct(centres, sizes[seed], areas[seed])
    # A ridge between the lattice's rows would lose to a lower one on them, so the best places also
    # get squares of their own.
    best = np.flatnonzero(_leading(values, areas, quota / 2))
    seed = np.append(seed[kept], best)
    return _Probes(
        centres=np.append(centres[kept], places[best]),
        reaches=sizes[seed] * (0.5 + 0.5j),
        square=np.full(len(seed), True),
        areas=areas[seed],
        targets=areas[seed],
    )


def _beside_rims(trough: Trough, middles: Places) -> tuple[Places, Indices]:
    """Rows of places half a depth to either side of each area's rim, and the cell of each.

    Strain peaks there, and most of all over a narrow strip that does not close. The rim is the edges
    that no two cells of an area share, which their `middles` tell.
    """
    edges = trough.edges
    keys = np.array([middles.real, middles.imag, trough.areas[edges.cells]])
    order = np.lexsort(keys)
    differs = np.asarray(np.diff(keys[:, order], prepend=np.nan, append=np.nan).any(0))
    rim = order[differs[1:] & differs[:-1]]
    sides = edges.ends[rim] - edges.starts[rim]
    depths = trough.depths[edges.cells[rim]]
    counts = np.ceil(np.abs(sides) / (_RIM_SPACING * depths)).astype(np.intp)
    side, step = ranges(np.zeros_like(counts), counts)
    along = edges.starts[rim[side]] + sides[side] * (step + 0.5) / counts[side]
    across = (0.5j * depths * sides / np.abs(sides))[side]
    return np.append(along + across, along - across), np.tile(edges.cells[rim[side]], 2)


def _distinct(places: Places, sizes: Floats, areas: Indices) -> Indices:
    """For each area and size, the first of the places in each square of a lattice of that size."""
    lattice = np.round(places / sizes)
    keys = np.array([lattice.real, lattice.imag, sizes, areas])
    order = np.lexsort(keys)
    return np.asarray(order[np.diff(keys[:, order], prepend=np.nan).any(0)])


def _leading(values: Floats, targets: Indices, quota: Floats) -> Flags:
    """Which probes are within their target's quota of the greatest values above 0, in any row."""
    leading = np.full(len(targets), False)
    for row in values:
        order = np.flatnonzero(row > 0)
        order = order[np.lexsort([-row[order], targets[order]])]
        ranks = np.arange(len(order)) - np.searchsorted(targets[order], targets[order])
        leading[order[ranks < quota[targets[order]]]] = True
    return leading


def _search(trough: Trough, probes: _Probes, known: Floats, shapes: Any = None) -> Floats:
    """The greatest movements (4, targets) within the probes, or those `known` if they are greater.

    With `shapes`, a square counts only where it is on its target's shape.
    """
    count = known.shape[1]
    best = np.zeros(known.shape)
    best_places = np.zeros(known.shape, dtype=complex)
    best_areas = np.full(known.shape, -1)
    tried = np.zeros(count, dtype=np.intp)
    opening = _ROUGH if shapes is None else _FAIR
    followed = _FOLLOWED_IN_AREA if shapes is None else _FOLLOWED_ON_SHAPE
    while len(probes.centres):
        counted = np.full(len(probes.centres), True)
        if shapes is not None:
            probes, counted = _on_shapes(probes, shapes)
        targets = probes.targets
        values, scales = trough.at(probes.centres, probes.areas, opening)
        for movement, row in enumerate(values * counted):
            np.maximum.at(best[movement], targets, row)
            top = counted & (row == best[movement, targets])
            best_places[movement, targets[top]] = probes.centres[top]
            best_areas[movement, targets[top]] = probes.areas[top]
        shares = np.abs(probes.reaches) / scales
        coarse = shares > _COARSEST
        hopes = values * (1 + _CURVATURE * shares**2)
        hopeful = (hopes > np.maximum(best, known)[:, targets]) & (shares > _FINEST) & ~coarse
        tried += np.bincount(targets, minlength=count)
        quota = followed + _SHARE_FOLLOWED * tried
        probes = probes.take(coarse | _leading(hopes * hopeful, targets, quota)).split()

    found = (best_areas >= 0) & (best > 0.9 * known)
    measured = trough.at(best_places[found], best_areas[found], _FINE)[0]
    greatest = known.copy()
    np.maximum.at(greatest.T, np.nonzero(found)[1], measured.T)
    return greatest


def _on_shapes(probes: _Probes, shapes: Shapes) -> tuple[_Probes, Flags]:
    """The probes that reach their shapes, and which of those have their centres on them."""
    centres = probes.centres
    own = shapes[probes.targets]
    inside = ~probes.square
    inside[~inside] = shapely.intersects_xy(
        own[~inside], centres.real[~inside], centres.imag[~inside]
    )
    near = inside.copy()
    points = shapely.points(centres.real[~inside], centres.imag[~inside])
    near[~inside] = shapely.dwithin(own[~inside], points, np.abs(probes.reaches[~inside]))
    return probes.take(near), inside[near]
