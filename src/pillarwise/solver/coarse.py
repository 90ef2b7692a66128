"""A coarse grid over the mesh, on which relaxation also descends.

A node moves only its neighbours in one iteration, so smooth errors take as many iterations as the mesh has
lines. Descending on every third line as well removes them several times as fast, and changes no equilibrium.
"""

import itertools
from typing import NamedTuple

import numpy as np

from pillarwise.rock.arrays import Flags, Floats, Indices
from pillarwise.solver.jit import routine
from pillarwise.solver.masses import zone_masses
from pillarwise.solver.mesh import Mesh
from pillarwise.solver.packets import Array

_SPACING = 3  # zones of the mesh to one of the coarse grid


class CoarseGrid(NamedTuple):
    """`boxes` has for each box of the mesh its first node, its first grid lines, and its counts of nodes.

    By axis and line of the mesh, `cells` has the coarse line below, and `shares` the weight of the one
    above. `mobility` is (3, z, y, x). `moves` is room for one axis of that, and `planes` and `rows` for
    one box on its way between the grids.
    """

    boxes: Array
    cells: Array
    shares: Array
    mobility: Array
    moves: Array
    planes: Array
    rows: Array


def coarse_grid(mesh: Mesh, mobility: Floats, held: Flags) -> CoarseGrid:
    """`mobility` is that of the mesh's nodes if all were free, and `held` says which are not; (3, nodes)."""
    kept = [_kept_lines(mesh, axis) for axis in range(3)]
    cells = np.zeros((3, max(map(len, mesh.lines))), dtype=np.intp)
    shares = np.zeros(cells.shape, dtype=np.float32)
    for axis, (lines, coarse) in enumerate(zip(mesh.lines, kept, strict=True)):
        place = np.interp(lines, lines[coarse], np.arange(len(coarse)))
        cells[axis, : len(lines)] = below = np.minimum(place.astype(int), len(coarse) - 2)
        shares[axis, : len(lines)] = place - below
    shape = tuple(len(coarse) for coarse in reversed(kept))
    of_zones = np.take_along_axis(cells, mesh.zone_lines, axis=1)
    sizes = np.array([np.diff(mesh.lines[a][kept[a]])[of_zones[a]] for a in range(3)])
    by_zone = zone_masses(mesh, sizes)
    of_nodes = np.take_along_axis(cells, mesh.node_lines, axis=1)
    above = np.take_along_axis(shares, mesh.node_lines, axis=1)
    fine_mass = np.divide(1, mobility, out=np.zeros_like(mobility), where=mobility > 0)
    mass, gathered, touches_support = np.zeros((3, 3, np.prod(shape)))
    for corner in itertools.product((0, 1), repeat=3):
        offset = np.array(corner)[:, None]
        if mesh.plane:
            offset[1] = 0
        at_zones, at_nodes = (
            np.ravel_multi_index(tuple((lines + offset)[::-1]), shape)
            for lines in (of_zones, of_nodes)
        )
        weights = np.where(np.array(corner)[:, None], above, 1 - above).prod(0)
        for axis in range(3):
            mass[axis] += np.bincount(at_zones, by_zone[axis], mass.shape[1])
            gathered[axis] += np.bincount(at_nodes, weights * fine_mass[axis], mass.shape[1])
            touches_support[axis] += np.bincount(at_nodes, weights * held[axis], mass.shape[1])
    # Where the two grids are alike they would take the same step twice, and a third of it is stable.
    free = (mass > 0) & (gathered > 0) & (touches_support == 0)
    coarse_mobility = np.zeros(mass.shape, dtype=np.float32)
    coarse_mobility[free] = 1 / (mass[free] * (1 + 2 * mass[free] / gathered[free]))
    boxes = []
    first = 0
    for box in mesh.boxes:
        nx, ny, nz = (count + 1 for count in box.shape)
        boxes.append((first, *box.start, nx, 1 if mesh.plane else ny, nz))
        first += int(np.prod(boxes[-1][4:]))
    return CoarseGrid(
        boxes=np.array(boxes, dtype=np.intp),
        cells=cells,
        shares=shares,
        mobility=coarse_mobility.reshape(3, *shape),
        moves=np.zeros(shape, dtype=np.float32),
        planes=np.zeros((shape[0], len(mesh.lines[0]) * len(mesh.lines[1])), dtype=np.float32),
        rows=np.zeros((shape[1], len(mesh.lines[0])), dtype=np.float32),
    )


def _kept_lines(mesh: Mesh, axis: int) -> Indices:
    """The faces of every box, and lines evenly between them."""
    faces = sorted({line for box in mesh.boxes for line in (box.start[axis], box.stop[axis])})
    between = [
        np.linspace(low, high, max(1, round((high - low) / _SPACING)) + 1)
        for low, high in itertools.pairwise(faces)
    ]
    return np.unique(np.concatenate(between).round().astype(np.intp))


@routine
def gather(grid: CoarseGrid, force: Array, axis: int) -> None:
    """Set the grid's `moves` from one axis's nodal `force`.

    The force is gathered along z, then y, then x, so that most of the work is on whole planes.
    """
    cells = grid.cells
    shares = grid.shares
    planes = grid.planes
    rows = grid.rows
    moves = grid.moves
    for k in range(len(moves)):
        for j in range(moves.shape[1]):
            _clear(moves[k, j], moves.shape[2])
    for b in range(len(grid.boxes)):
        first, x0, y0, z0, nx, ny, nz = _box(grid.boxes, b)
        layers = range(cells[2, z0], cells[2, z0 + nz - 1] + 2)
        strips = range(cells[1, y0], cells[1, y0 + ny - 1] + 2)
        for k in layers:
            _clear(planes[k], nx * ny)
        for z in range(nz):
            k = cells[2, z0 + z]
            start = first + z * nx * ny
            _split(force[start : start + nx * ny], shares[2, z0 + z], planes[k], planes[k + 1])
        for k in layers:
            for j in strips:
                _clear(rows[j], nx)
            for y in range(ny):
                j = cells[1, y0 + y]
                _split(planes[k, y * nx : (y + 1) * nx], shares[1, y0 + y], rows[j], rows[j + 1])
            for j in strips:
                for x in range(nx):
                    i = cells[0, x0 + x]
                    upper = rows[j, x] * shares[0, x0 + x]
                    moves[k, j, i] += rows[j, x] - upper
                    moves[k, j, i + 1] += upper
    for k in range(len(moves)):
        for j in range(moves.shape[1]):
            for i in range(moves.shape[2]):
                moves[k, j, i] *= grid.mobility[axis, k, j, i]


@routine
def spread(grid: CoarseGrid, move: Array) -> None:
    """Interpolate the grid's `moves` to the nodes."""
    cells = grid.cells
    shares = grid.shares
    planes = grid.planes
    rows = grid.rows
    moves = grid.moves
    for b in range(len(grid.boxes)):
        first, x0, y0, z0, nx, ny, nz = _box(grid.boxes, b)
        for k in range(cells[2, z0], cells[2, z0 + nz - 1] + 2):
            for j in range(cells[1, y0], cells[1, y0 + ny - 1] + 2):
                for x in range(nx):
                    i = cells[0, x0 + x]
                    low, high = moves[k, j, i], moves[k, j, i + 1]
                    rows[j, x] = low + (high - low) * shares[0, x0 + x]
            for y in range(ny):
                j = cells[1, y0 + y]
                _blend(rows[j], rows[j + 1], shares[1, y0 + y], planes[k, y * nx : (y + 1) * nx])
        for z in range(nz):
            k = cells[2, z0 + z]
            start = first + z * nx * ny
            _blend(planes[k], planes[k + 1], shares[2, z0 + z], move[start : start + nx * ny])


@routine
def _box(boxes: Array, b: int) -> tuple[int, ...]:
    row = boxes[b]
    return row[0], row[1], row[2], row[3], row[4], row[5], row[6]


@routine
def _clear(values: Array, count: int) -> None:
    for i in range(count):
        values[i] = 0


@routine
def _split(values: Array, share: float, low: Array, high: Array) -> None:
    for i in range(len(values)):
        upper = values[i] * share
        low[i] += values[i] - upper
        high[i] += upper


@routine
def _blend(low: Array, high: Array, share: float, values: Array) -> None:
    for i in range(len(values)):
        values[i] = low[i] + (high[i] - low[i]) * share
