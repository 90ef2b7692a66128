"""The state of a body's zones, as the kernels keep it and as others read it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pillarwise.rock.arrays import Flags, Floats, Numbers
from pillarwise.solver import packets
from pillarwise.solver.lanes import WIDTH
from pillarwise.solver.material import Plane, material_table
from pillarwise.solver.mesh import Mesh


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


class Zones:
    """`state` and `flaws` are laid out as `packets.py` says. `sides` has each node's side of the joint.

    The first `stress` is uniform: xx, yy and zz, and then any of xy, yz and xz.
    """

    def __init__(self, mesh: Mesh, stress: Sequence[float], joint: Joint | None) -> None:
        self.mesh = mesh
        materials = [box.material for box in mesh.boxes]
        self.rocks = material_table(materials, joint.plane if joint else None)
        self.state = aligned_zeros(len(mesh.packets), packets.FIELDS, WIDTH)
        self.flaws = None
        if joint or any(material.fabric or material.tensile_strain for material in materials):
            self.flaws = aligned_zeros(len(mesh.packets), packets.FLAW_FIELDS, WIDTH)
        self.sides = aligned_zeros(mesh.padded_nodes)
        if joint:
            self._cut(joint)
        self._set(packets.VOLUME, mesh.volumes)
        for axis in range(3):
            self._set(packets.GRADIENT + axis, 0.25 / mesh.sizes[axis])
        for component, value in enumerate(stress):
            self._set(packets.STRESS + component, value)

    def guess_step(self, share: float) -> None:
        """Start a step with a share of the yield and slip of the last one."""
        self.state[:, packets.PLASTIC_STEP] *= share
        if self.flaws is not None:
            self.flaws[:, : packets.CRACK_STRAIN] *= share

    def take_out(self, zones: Flags) -> None:
        """Let some zones bear nothing, until they are put in."""
        self.state[self.mesh.packet_of[zones], packets.VOLUME, self.mesh.lane_of[zones]] = 0

    def put_in(self, zones: Flags) -> None:
        """Add zones that were taken out, with no stress and no damage."""
        rows = self.mesh.packet_of[zones]
        lanes = self.mesh.lane_of[zones]
        self.state[rows, : packets.GRADIENT, lanes] = 0
        self.state[rows, packets.PLASTIC_STRAIN :, lanes] = 0
        self.state[rows, packets.VOLUME, lanes] = self.mesh.volumes[zones]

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
        strain = self.state[:, packets.PLASTIC_STEP if pending else packets.PLASTIC_STRAIN]
        return float(np.einsum("pl,pl->", strain, weights, dtype=float))

    def _cut(self, joint: Joint) -> None:
        mesh = self.mesh
        assert self.flaws is not None
        sides, areas = mesh.cut_by(joint.plane.normal)
        self.sides[: len(sides)] = sides
        self.flaws[mesh.packet_of, packets.JOINT_AREA, mesh.lane_of] = areas * joint.within

    def _flaw(self, field: int) -> Floats:
        if self.flaws is None:
            return np.zeros(self.mesh.zone_count)
        return np.asarray(self.flaws[self.mesh.packet_of, field, self.mesh.lane_of], dtype=float)

    def _get(self, field: int, count: int) -> Floats:
        fields = self.state[self.mesh.packet_of, field : field + count, self.mesh.lane_of]
        return np.asarray(fields.T, dtype=float)

    def _set(self, field: int, values: Numbers) -> None:
        self.state[self.mesh.packet_of, field, self.mesh.lane_of] = values
