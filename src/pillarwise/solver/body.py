"""A meshed body that is brought to equilibrium, one increment at a time."""

import itertools
import math
import os
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from pillarwise.rock.arrays import Flags, Floats, Numbers
from pillarwise.solver import packets, relaxation
from pillarwise.solver.lanes import WIDTH
from pillarwise.solver.material import Material, Plane, material_table
from pillarwise.solver.mesh import Mesh

_ZONES_PER_THREAD = 3000  # with fewer, waking a thread costs more than it gains
_SHAPE_SHARE = 0.25  # of a full step, which the nodes' own leave room for before they are unstable
# Numba's thread pool serves one caller at a time, and does not survive a fork.
_POOL, _POOL_OWNER = threading.Lock(), os.getpid()


def aligned_zeros(*shape: int) -> NDArray[np.float32]:
    """Zeros that start on a cache line."""
    buffer = np.zeros(math.prod(shape) + WIDTH, dtype=np.float32)
    skip = -buffer.ctypes.data % (4 * WIDTH) // 4
    return buffer[skip : skip + math.prod(shape)].reshape(shape)


@dataclass(frozen=True)
class Joint:
    """A plane through the origin. It cuts those zones `within` that it passes through."""

    plane: Plane
    within: Flags


class Body:
    """Small strain, no gravity, compression positive.

    `increment` (3, nodes) is the displacement since the last accepted state: set it on fixed nodes to
    drive them, and elsewhere as a first guess. `external` (3, nodes) holds the applied forces.
    The first `stress` is uniform: xx, yy and zz, and then any of xy, yz and xz.
    """

    def __init__(
        self,
        mesh: Mesh,
        stress: Sequence[float] = (0, 0, 0),
        threads: int = 1,
        joint: Joint | None = None,
    ) -> None:
        self.mesh = mesh
        self.iterations = 0
        self.patience = 20.0  # iterations without a new lowest residual, before momentum is capped
        self._zones = aligned_zeros(len(mesh.packets), packets.FIELDS, WIDTH)
        self._nodes = aligned_zeros(relaxation.NODE_FIELDS, 3, mesh.padded_nodes)
        materials = [box.material for box in mesh.boxes]
        self._rocks = material_table(materials, joint.plane if joint else None)
        self._flaws = None
        if joint or any(material.fabric or material.tensile_strain for material in materials):
            self._flaws = aligned_zeros(len(mesh.packets), packets.FLAW_FIELDS, WIDTH)
        self._sides = aligned_zeros(mesh.padded_nodes)
        if joint:
            self._cut(joint)
        self._state = np.zeros(1, relaxation.PROGRESS)
        self._sums = aligned_zeros(-(-mesh.padded_nodes // relaxation.SEGMENT), 2, WIDTH)
        count = len(mesh.original)
        self._is_original = mesh.original == np.arange(count)
        twins = np.flatnonzero(~self._is_original)
        self._ties = np.column_stack([twins, mesh.original[twins]])
        self._gauge = np.zeros(0, dtype=np.intp)
        self._guided, self._direction = np.zeros(0, dtype=np.intp), np.zeros(3)
        self._shapes = aligned_zeros(0, 3, mesh.padded_nodes)
        self.increment = self._nodes[relaxation.DISPLACEMENT, :, :count]
        self.external = self._nodes[relaxation.EXTERNAL, :, :count]
        self.displacement = np.zeros((3, count), dtype=np.float32)
        self._mobility = self._nodes[relaxation.MOBILITY, :, :count]
        self._mobility[:] = _mobility(mesh)
        self._mobility[1] *= not mesh.plane
        self._set(packets.VOLUME, mesh.volumes)
        for axis in range(3):
            self._set(packets.GRADIENT + axis, 0.25 / mesh.sizes[axis])
        for component, value in enumerate(stress):
            self._set(packets.STRESS + component, value)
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
        mesh, (bulk, shear) = self.mesh, _moduli(self.mesh)
        corners = weights[[mesh.corner(*corner) for corner in itertools.product((0, 1), repeat=3)]]
        cube = corners.reshape(2, 2, 2, -1)
        steps = np.array([np.square(np.diff(cube, axis=axis)).mean((0, 1, 2)) for axis in range(3)])
        stiffness = (mesh.volumes * (bulk + 4 / 3 * shear)) @ (steps / mesh.sizes**2).sum(0)
        self._shapes = aligned_zeros(len(directions), 3, mesh.padded_nodes)
        for shape, direction in zip(self._shapes, directions, strict=True):
            moved = np.outer(direction / np.linalg.norm(direction), weights) * (self._mobility > 0)
            shape[:, : len(weights)] = math.sqrt(_SHAPE_SHARE / stiffness) * moved

    def measure_at(self, nodes: Flags, one_side: bool = False) -> None:
        """Choose the nodes whose upward force from the zones is the `reaction`.

        With `one_side` they are twins, and it is the force from the zones of their own box alone.
        """
        self._gauge = np.flatnonzero(nodes & (self._is_original != one_side))

    def take_out(self, zones: Flags) -> None:
        """Let some zones bear nothing, until they are put in."""
        self._zones[self.mesh.packet_of[zones], packets.VOLUME, self.mesh.lane_of[zones]] = 0

    def put_in(self, zones: Flags) -> None:
        """Add zones that were taken out, with no stress and no damage."""
        rows, lanes = self.mesh.packet_of[zones], self.mesh.lane_of[zones]
        self._zones[rows, : packets.GRADIENT, lanes] = 0
        self._zones[rows, packets.PLASTIC_STRAIN :, lanes] = 0
        self._zones[rows, packets.VOLUME, lanes] = self.mesh.volumes[zones]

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
        self._zones[:, packets.PLASTIC_STEP] *= max(guess, 0)
        if self._flaws is not None:
            self._flaws[:, : packets.CRACK_STRAIN] *= max(guess, 0)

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
        tensors = (self.stress if stress is None else stress)[[[0, 3, 5], [3, 1, 4], [5, 4, 2]]]
        pushes = tensors * (mesh.volumes / mesh.sizes / 4)
        forces = np.zeros((3, len(mesh.original)))
        for corner in itertools.product((0, 1), repeat=3):
            nodes = mesh.corner(*corner)
            for axis in range(3):
                push = (1 - 2 * np.array(corner)) @ pushes[axis]
                forces[axis] += np.bincount(nodes, push, forces.shape[1])
        return forces

    @property
    def stress(self) -> Floats:
        """Each zone's mean stress: (xx, yy, zz, xy, yz, xz; zones)."""
        return self._get(packets.STRESS, 6)

    @property
    def plastic_strain(self) -> Floats:
        """Each zone's compressive plastic strain."""
        return np.asarray(self._get(packets.PLASTIC_STRAIN, 1)[0])

    @property
    def yielded(self) -> Floats:
        """How each of a zone's points has ever yielded: (4, zones) of NEVER, IN_TENSION, IN_SHEAR."""
        return self._get(packets.YIELDED, 4)

    @property
    def jointed(self) -> Flags:
        """Whether the joint cuts each zone."""
        return self._flaw(packets.JOINT_AREA) > 0

    @property
    def slip(self) -> Floats:
        """How far the joint has slipped in each zone."""
        return self._flaw(packets.SLIP)

    @property
    def opening(self) -> Floats:
        """How far the joint stands open in each zone."""
        return self._flaw(packets.GAP)

    @property
    def fabric_strain(self) -> Floats:
        """Each zone's shear strain from slip on its fabric."""
        return self._flaw(packets.FABRIC_STRAIN)

    def weights(self, zones: Flags) -> NDArray[np.float32]:
        """The volumes of some zones, laid out for `plastic_volume`."""
        weights = np.zeros((len(self.mesh.packets), WIDTH), np.float32)
        weights[self.mesh.packet_of, self.mesh.lane_of] = self.mesh.volumes * zones
        return weights

    def plastic_volume(self, weights: NDArray[np.float32], pending: bool = False) -> float:
        """The integral of plastic strain: the accepted, or that of the `pending` increment."""
        strain = self._zones[:, packets.PLASTIC_STEP if pending else packets.PLASTIC_STRAIN]
        return float(np.einsum("pl,pl->", strain, weights, dtype=float))

    def _cut(self, joint: Joint) -> None:
        mesh = self.mesh
        assert self._flaws is not None
        sides, areas = mesh.cut_by(joint.plane.normal)
        self._sides[: len(sides)] = sides
        self._flaws[mesh.packet_of, packets.JOINT_AREA, mesh.lane_of] = areas * joint.within

    def _flaw(self, field: int) -> Floats:
        if self._flaws is None:
            return np.zeros(self.mesh.zone_count)
        return np.asarray(self._flaws[self.mesh.packet_of, field, self.mesh.lane_of], dtype=float)

    def _get(self, field: int, count: int) -> Floats:
        fields = self._zones[self.mesh.packet_of, field : field + count, self.mesh.lane_of]
        return np.asarray(fields.T, dtype=float)

    def _set(self, field: int, values: Numbers) -> None:
        self._zones[self.mesh.packet_of, field, self.mesh.lane_of] = values

    def _share_out(self) -> NDArray[Any]:
        """Give each thread an equal cost. A packet costs more if it may yield, and more if it does."""
        mesh, parts = self.mesh, np.linspace(0, 1, self._threads + 1)
        flowing = self._zones[:, packets.PLASTIC_STEP].any(axis=1)
        cost = np.cumsum(1 + 0.6 * self._rocks["plastic"][mesh.packets[:, 3]] + 1.5 * flowing)
        before = np.append(0, cost)[mesh.chunks] / cost[-1]
        chunks = np.abs(before - parts[:, None]).argmin(1)
        return np.array([chunks, np.round(parts * len(self._sums))], dtype=np.intp)

    def _iterate(self, count: int, goal: float, accept: bool) -> int:
        mesh = self.mesh
        arguments = (
            self._zones, self._flaws, self._sides, mesh.packets, mesh.chunks, self._rocks,
            self._nodes, self._ties, self._gauge, self._guided, self._direction, self._shapes,
            self._sums, self._state, self._shares, count, float(goal), accept,
        )  # fmt: skip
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


def _moduli(mesh: Mesh) -> Floats:
    """Each zone's bulk and shear modulus."""
    moduli = np.array([(b.material.bulk_modulus, b.material.shear_modulus) for b in mesh.boxes])
    return np.asarray(moduli[mesh.box_of].T)


def _mobility(mesh: Mesh) -> Floats:
    """One over a nodal mass that bounds the stiffness, so that a unit step is stable; 0 if unused."""
    bulk, shear = _moduli(mesh)
    inverse = mesh.sizes**-2.0
    if mesh.plane:
        inverse[1] = 0
    share = mesh.volumes / 2 * np.maximum(3 * bulk * inverse, 2 * shear * inverse.max(0))
    mass = np.zeros((3, len(mesh.original)))
    for corner in itertools.product((0, 1), repeat=3):
        nodes = mesh.corner(*corner)
        mass += [np.bincount(nodes, along, mass.shape[1]) for along in share]
    return np.divide(1, mass, out=mass, where=mass > 0)
