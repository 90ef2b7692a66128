"""Dynamic relaxation: Nesterov's accelerated descent on the nodes, with adaptive momentum.

Threads never write to the same place, and sums are taken in an order that the mesh alone fixes, so
the result is the same to the last bit on any number of them.
"""

from typing import Any

import numpy as np
from numba import prange

from pillarwise.solver.coarse import CoarseGrid, gather, spread
from pillarwise.solver.element import add_forces
from pillarwise.solver.jit import inline, kernel, routine
from pillarwise.solver.lanes import WIDTH, Lanes, load, splat, store, where
from pillarwise.solver.packets import Array

# The fields of the nodes, each (3, nodes). Neighbouring chunks of zones use different FORCE fields.
DISPLACEMENT, MOMENTUM, MOBILITY, EXTERNAL, FORCE = range(5)
NODE_FIELDS = 6
SEGMENT = 64 * WIDTH  # nodes whose sums are taken together

_PROGRESS_FIELDS = (
    "run",  # iterations of gathering momentum
    "cap",  # on the momentum
    "lowest",  # residual so far
    "stalled",  # iterations since then
    "patience",  # the most of those, before the cap is lowered
    "residual",
    "reaction",
)
PROGRESS = np.dtype([(name, np.float64) for name in _PROGRESS_FIELDS])


@inline
def _force(nodes: Array, i: int) -> Lanes:
    """The whole force at a flat index of (3, nodes)."""
    field = 3 * nodes.shape[2]
    force = load(nodes, FORCE * field + i) + load(nodes, (FORCE + 1) * field + i)
    return force + load(nodes, EXTERNAL * field + i)


@routine
def _move(nodes: Array, sums: Array, momentum: float, first: int, last: int) -> None:
    """Move some segments of nodes, clear their forces, and sum their residual and power."""
    count = nodes.shape[2]
    field = 3 * count
    for segment in range(first, last):
        residual, power = splat(0), splat(0)
        for axis in range(0, field, count):
            end = axis + min((segment + 1) * SEGMENT, count)
            for i in range(axis + segment * SEGMENT, end, WIDTH):
                force = _force(nodes, i)
                store(nodes, FORCE * field + i, splat(0))
                store(nodes, (FORCE + 1) * field + i, splat(0))
                descent = force * load(nodes, MOBILITY * field + i)
                velocity = load(nodes, MOMENTUM * field + i) + descent
                ahead = velocity * momentum
                store(nodes, MOMENTUM * field + i, ahead)
                store(nodes, i, load(nodes, i) + (descent + ahead))
                residual, power = residual + force * descent, power + force * velocity
        store(sums, 2 * WIDTH * segment, residual)
        store(sums, 2 * WIDTH * segment + WIDTH, power)


@routine
def _join(nodes: Array, ties: Array, gauge: Array) -> float:
    """Hand the forces on twin nodes to their originals, and return the gauge's vertical force."""
    for axis in range(3):
        for t in range(len(ties)):
            twin, original = ties[t, 0], ties[t, 1]
            force = nodes[FORCE, axis, twin] + nodes[FORCE + 1, axis, twin]
            nodes[FORCE, axis, original] += force
    reaction = 0.0
    for g in range(len(gauge)):
        reaction += nodes[FORCE, 2, gauge[g]] + nodes[FORCE + 1, 2, gauge[g]]
    return reaction


@routine
def _guide(nodes: Array, guided: Array, direction: Array) -> None:
    """Take from the force on the `guided` nodes its part along a unit `direction`, which holds them."""
    for g in range(len(guided)):
        node = guided[g]
        along = 0.0
        for axis in range(3):
            force = nodes[FORCE, axis, node] + nodes[FORCE + 1, axis, node]
            along += (force + nodes[EXTERNAL, axis, node]) * direction[axis]
        for axis in range(3):
            nodes[FORCE, axis, node] -= along * direction[axis]


@routine
def _shove(nodes: Array, shapes: Array, spare: Array) -> float:
    """Also descend along a few `shapes` (count, 3, nodes) of many nodes at once, and return the
    residual of those. A heavy block on a weak support would otherwise take very long to move.

    Each is scaled by the root of its mobility. `spare` is room for one set of lanes.
    """
    field = 3 * nodes.shape[2]
    residual = 0.0
    for s in range(len(shapes)):
        work = splat(0)
        for i in range(0, field, WIDTH):
            work = work + _force(nodes, i) * load(shapes, s * field + i)
        store(spare, 0, work)
        descent = 0.0
        for lane in range(WIDTH):
            descent += spare[lane]
        for i in range(0, field, WIDTH):
            step = load(shapes, s * field + i) * descent
            store(nodes, i, load(nodes, i) + step)
            store(nodes, MOMENTUM * field + i, load(nodes, MOMENTUM * field + i) + step)
        residual += descent * descent
    return residual


@routine
def _descend_coarsely(nodes: Array, grid: CoarseGrid, spare: Array) -> None:
    """Also descend on the coarse `grid`. `spare` is room for one axis of the nodes."""
    count = nodes.shape[2]
    field = 3 * count
    for axis in range(3):
        start = axis * count
        for i in range(0, count, WIDTH):
            is_free = load(nodes, MOBILITY * field + start + i) > 0
            store(spare, i, where(is_free, _force(nodes, start + i), 0))
        gather(grid, spare, axis)
        spread(grid, spare)
        for i in range(0, count, WIDTH):
            is_free = load(nodes, MOBILITY * field + start + i) > 0
            step = where(is_free, load(spare, i), 0)
            moving = MOMENTUM * field + start + i
            store(nodes, start + i, load(nodes, start + i) + step)
            store(nodes, moving, load(nodes, moving) + step)


@routine
def _follow(nodes: Array, ties: Array) -> None:
    for axis in range(3):
        for t in range(len(ties)):
            nodes[DISPLACEMENT, axis, ties[t, 0]] = nodes[DISPLACEMENT, axis, ties[t, 1]]


@inline
def _steer(progress: Any, sums: Array, residual: float, momentum: float) -> None:
    """Halve the run-up when it overshoots, and cap the momentum when the residual stalls."""
    power = 0.0
    for segment in range(len(sums)):
        for lane in range(WIDTH):
            residual += sums[segment, 0, lane]
            power += sums[segment, 1, lane]
    progress.residual = residual
    progress.run = progress.run / 2 if power < 0 else progress.run + 1
    progress.stalled += 1
    if residual < progress.lowest:
        progress.lowest = residual
        progress.stalled = 0
    elif progress.stalled >= progress.patience:
        progress.cap = max(0.8, 2 * momentum - 1)
        progress.stalled = 0


def _iterate(
    zones: Array,
    flaws: Array,
    sides: Array,
    packets: Array,
    chunks: Array,
    rocks: Array,
    nodes: Array,
    ties: Array,
    gauge: Array,
    guided: Array,
    direction: Array,
    shapes: Array,
    grid: CoarseGrid | None,
    spare: Array,
    sums: Array,
    state: Array,
    shares: Array,
    count: int,
    goal: float,
    accept: bool,
) -> int:
    """Iterate until the residual is under `goal` or is not a number, at most `count` times.

    Thread t takes the chunks from shares[0, t] and the segments from shares[1, t].
    """
    threads = shares.shape[1] - 1
    for done in range(1, count + 1):
        _follow(nodes, ties)
        for t in prange(threads):
            for chunk in range(shares[0, t], shares[0, t + 1]):
                force = nodes[FORCE + chunk % 2]
                first, last = chunks[chunk], chunks[chunk + 1]
                moved = nodes[DISPLACEMENT]
                add_forces(zones, flaws, sides, packets, rocks, moved, force, first, last, accept)
        progress = state[0]
        progress.reaction = _join(nodes, ties, gauge)
        _guide(nodes, guided, direction)
        if grid is not None:
            _descend_coarsely(nodes, grid, spare)
        shoved = _shove(nodes, shapes, sums[0, 0])
        momentum = min(progress.run / (progress.run + 3), progress.cap)
        for t in prange(threads):
            _move(nodes, sums, momentum, shares[1, t], shares[1, t + 1])
        _steer(progress, sums, shoved, momentum)
        if not progress.residual > goal:
            return done
    return count


iterate = kernel(_iterate)
iterate_threaded = kernel(_iterate, threaded=True)
