"""A meshed body that is brought to equilibrium, one increment at a time."""

import itertools
import math
import os
import threading
import time
from collections.abc import Sequence
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from pillarwise.rock.arrays import Flags, Floats
from pillarwise.solver import packets, relaxation
from pillarwise.solver.coarse import CoarseGrid, coarse_grid
from pillarwise.solver.lanes import WIDTH
from pillarwise.solver.masses import nodal_mobility, shape_mobility
from pillarwise.solver.material import Material
from pillarwise.solver.mesh import Mesh
from pillarwise.solver.zones import Joint, Zones, aligned_zeros

_ZONES_PER_THREAD = 3000  # with fewer, waking a thread costs more than it gains
# Numba's thread pool serves one caller at a time, and does not survive a fork.
_POOL = threading.Lock()
_POOL_OWNER = os.getpid()


class Body:
    """Small strain, no gravity, compression positive.

    `increment` (3, nodes) is the displacement since the last accepted state: set it on fixed nodes to
    drive them, and elsewhere as a first guess. `external` (3, nodes) holds the applied forces.
    """

    def __init__(
        self,
        mesh: Mesh,
        stress: Sequence[float] = (0, 0, 0),
        threads: int = 1,
        joint: Joint | None = None,
    ) -> None:
        self.mesh = mesh
        self.zones = Zones(mesh, stress, joint)
        self.iterations = 0
        self.patience = 20.0  # iterations without a new lowest residual, before momentum is capped
        self._nodes = aligned_zeros(relaxation.NODE_FIELDS, 3, mesh.padded_nodes)
        self._state = np.zeros(1, relaxation.PROGRESS)
        self._sums = aligned_zeros(-(-mesh.padded_nodes // relaxation.SEGMENT), 2, WIDTH)
        count = len(mesh.original)
        self._is_original = mesh.original == np.arange(count)
        twins = np.flatnonzero(~self._is_original)
        self._ties = np.column_stack([twins, mesh.original[twins]])
        self._gauge = np.zeros(0, dtype=np.intp)
        self._guided = np.zeros(0, dtype=np.intp)
        self._direction = np.zeros(3)
        self._shapes = aligned_zeros(0, 3, mesh.padded_nodes)
        self._grid: CoarseGrid | None = None
        self._spare = aligned_zeros(mesh.padded_nodes)
        self.increment = self._nodes[relaxation.DISPLACEMENT, :, :count]
        self.external = self._nodes[relaxation.EXTERNAL, :, :count]
        self.displacement = np.zeros((3, count), dtype=np.float32)
        self._mobility = self._nodes[relaxation.MOBILITY, :, :count]
        self._mobility[:] = nodal_mobility(mesh)
        if mesh.plane:
            self._mobility[1] = 0
        self._threads = max(1, min(threads, mesh.zone_count // _ZONES_PER_THREAD))
        self._shares = self._share_out()
        self.restart()

    def fix(self, nodes: Flags, *axes: int) -> None:
        for axis in axes:
            self._mobility[axis, nodes] = 0

    def guide(self, nodes: Flags, direction: Floats) -> None:
        """Hold nodes along one direction alone, so that the force on them acts along it."""
        self._guided = np.flatnonzero(nodes & self._is_original)
        self._direction = direction / np.linalg.norm(direction)
        mobility = self._mobility[:, self._guided]
        alike = np.where(mobility > 0, mobility, np.inf).min(0)  # or they would drift along it
        self._mobility[:, self._guided] = np.where(mobility > 0, alike, 0)

    def hasten(self, weights: Floats, directions: Sequence[Floats]) -> None:
        """Speed up the movement of many nodes together, each by its weight, along some directions.

        It changes no equilibrium. Call it once the supports are set, which the directions must suit.
        """
        self._shapes = aligned_zeros(len(directions), 3, self.mesh.padded_nodes)
        scale = math.sqrt(shape_mobility(self.mesh, weights))
        for shape, direction in zip(self._shapes, directions, strict=True):
            moved = np.outer(direction / np.linalg.norm(direction), weights) * (self._mobility > 0)
            shape[:, : len(weights)] = scale * moved

    def coarsen(self) -> None:
        """Speed up smooth movements, by a coarse grid. The mesh must not be periodic.

        It changes no equilibrium. Call it once the supports are set.
        """
        mobility = nodal_mobility(self.mesh)
        held = (mobility > 0) & (self._mobility == 0)
        held[:, self._guided] = True
        self._grid = coarse_grid(self.mesh, mobility, held)

    def measure_at(self, nodes: Flags, one_side: bool = False) -> None:
        """Choose the nodes whose upward force from the zones is the `reaction`.

        With `one_side` they are twins, and it is the force from the zones of their own box alone.
        """
        self._gauge = np.flatnonzero(nodes & (self._is_original != one_side))

    @property
    def reaction(self) -> float:
        return float(self._state["reaction"][0])

    @property
    def residual(self) -> float:
        """The sum of force**2 / mass over the free nodes, an energy. NaN once a solve has diverged."""
        return float(self._state["residual"][0])

    def compile(self) -> float:
        """Compile or load the kernels now, and return the seconds that took."""
        start = time.perf_counter()
        self._iterate(0, 0.0, accept=False)
        return time.perf_counter() - start

    def restart(self, guess: float = 1.0) -> None:
        """Begin a relaxation, from the present increment times `guess`."""
        self._state[0] = (0, 1, np.inf, 0, self.patience, np.inf, self.reaction)
        self._nodes[relaxation.MOMENTUM] = 0
        self._nodes[relaxation.DISPLACEMENT] *= guess
        self.zones.guess_step(max(guess, 0))

    def relax(self, goal: float, most: int) -> bool:
        """Iterate, at most so many times, and say whether the residual is under `goal`."""
        self.iterations += self._iterate(most, goal, accept=False)
        return self.residual <= goal

    def balance(self, goal: float, most: int) -> bool:
        """Relax from the present guess and accept the result, in calls short enough for Ctrl-C."""
        self.restart()
        batch = max(1, 4_000_000 // self.mesh.zone_count)
        settled = any(self.relax(goal, min(batch, most)) for _ in range(0, most, batch))
        self.accept()
        return settled

    def accept(self) -> None:
        """Make the present state the start of the next increment, and keep `increment` as a guess."""
        moved = self._nodes[relaxation.DISPLACEMENT] - self._nodes[relaxation.MOMENTUM]
        self._nodes[relaxation.DISPLACEMENT] = moved
        self._iterate(1, 0.0, accept=True)
        self._nodes[relaxation.DISPLACEMENT] = moved
        self.displacement += self.increment
        if self._threads > 1:
            self._shares = self._share_out()

    def holding_forces(self, stress: Floats | None = None) -> Floats:
        """The external forces (3, nodes) that would balance a `stress` (6, zones) that is uniform in
        each zone. Without one it is the present stress, such as the first."""
        mesh = self.mesh
        tensors = (self.zones.stress if stress is None else stress)[
            [[0, 3, 5], [3, 1, 4], [5, 4, 2]]
        ]
        pushes = tensors * (mesh.volumes / mesh.sizes / 4)
        forces = np.zeros((3, len(mesh.original)))
        for corner in itertools.product((0, 1), repeat=3):
            nodes = mesh.corner(*corner)
            for axis in range(3):
                push = (1 - 2 * np.array(corner)) @ pushes[axis]
                forces[axis] += np.bincount(nodes, push, forces.shape[1])
        return forces

    def _share_out(self) -> NDArray[Any]:
        """Give each thread an equal cost. A packet costs more if it may yield, and more if it does."""
        mesh = self.mesh
        parts = np.linspace(0, 1, self._threads + 1)
        flowing = self.zones.state[:, packets.PLASTIC_STEP].any(axis=1)
        cost = np.cumsum(1 + 0.6 * self.zones.rocks["plastic"][mesh.packets[:, 3]] + 1.5 * flowing)
        before = np.append(0, cost)[mesh.chunks] / cost[-1]
        chunks = np.abs(before - parts[:, None]).argmin(1)
        return np.array([chunks, np.round(parts * len(self._sums))], dtype=np.intp)

    def _iterate(self, count: int, goal: float, accept: bool) -> int:
        mesh = self.mesh
        zones = self.zones
        arguments = (
            zones.state,
            zones.flaws,
            zones.sides,
            mesh.packets,
            mesh.chunks,
            zones.rocks,
            self._nodes,
            self._ties,
            self._gauge,
            self._guided,
            self._direction,
            self._shapes,
            self._grid,
            self._spare,
            self._sums,
            self._state,
            self._shares,
            count,
            float(goal),
            accept,
        )
        if self._threads == 1 or os.getpid() != _POOL_OWNER or not _POOL.acquire(blocking=False):
            return relaxation.iterate(*arguments)
        try:
            numba.set_num_threads(min(self._threads, numba.config.NUMBA_NUM_THREADS))
            return relaxation.iterate_threaded(*arguments)
        finally:
            _POOL.release()


def residual_goal(imbalance: float, volume: float, material: Material) -> float:
    """The residual at which the nodes of a `volume` of some material are out of balance by a stress
    of `imbalance`, root mean square. Being an energy, it does not depend on the zones' shape."""
    return imbalance**2 * volume / (12 * material.bulk_modulus)
