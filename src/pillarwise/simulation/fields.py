"""The state of each zone at the end of a solve, and what it says of the pillar."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pillarwise.rock.arrays import Flags, Floats
from pillarwise.simulation.grid import unfolded
from pillarwise.simulation.model import OF_PILLAR, Model
from pillarwise.solver.body import Body
from pillarwise.solver.mesh import Mesh
from pillarwise.solver.packets import IN_SHEAR, NEVER

OVERSTRESSED = 1.5
"""The strength/stress ratio under which the legacy-pillar paper marks a zone."""
RATIO_CAP = 10.0


@dataclass(frozen=True)
class Fields:
    """By zone: `stress` (xx, yy, zz, xy, yz, xz) [MPa], `plastic_strain`, and the share of its points
    that have ever `yielded`, and have `sheared`; whether it is `jointed`, the joint's `slip` and
    `opening` there [m], and the `fabric_strain` of slip on its fabric. By node: `displacement` [m]."""

    model: Model
    stress: Floats
    plastic_strain: Floats
    yielded: Floats
    sheared: Floats
    jointed: Flags
    slip: Floats
    opening: Floats
    fabric_strain: Floats
    displacement: Floats

    @property
    def mesh(self) -> Mesh:
        return self.model.mesh

    @property
    def in_pillar(self) -> Flags:
        return self.mesh.within(*OF_PILLAR)

    def pillar_mean(self, values: Floats | Flags) -> float:
        pillar = self.in_pillar
        return min(1.0, float(np.average(values[pillar], weights=self.mesh.volumes[pillar])))

    @property
    def yielded_fraction(self) -> float:
        return self.pillar_mean(self.yielded)

    @property
    def overstressed_fraction(self) -> float:
        return self.pillar_mean(self.strength_ratio < OVERSTRESSED)

    @cached_property
    def principal(self) -> Floats:
        """The principal stresses (3, zones), major first."""
        tensors = self.stress.T[:, [[0, 3, 5], [3, 1, 4], [5, 4, 2]]]
        return np.asarray(np.linalg.eigvalsh(tensors).T[::-1], dtype=float)

    @cached_property
    def strength_ratio(self) -> Floats:
        """The stress difference at failure over the present one, at the same minor stress.

        It uses the strength that the zone has left. Elastic zones have none: NaN.
        """
        ratio = np.full(self.mesh.zone_count, np.nan)
        for index, box in enumerate(self.mesh.boxes):
            if box.material.peak is not None:
                zones = self.mesh.box_of == index
                major, _, minor = self.principal[:, zones]
                slope, uniaxial = box.material.envelope(self.plastic_strain[zones])
                ratio[zones] = (uniaxial + (slope - 1) * minor) / np.maximum(major - minor, 1e-9)
        return ratio.clip(0, RATIO_CAP)

    @property
    def lines(self) -> list[Floats]:
        """The grid lines of the whole cell, with its mirror images."""
        pairs = zip(self.mesh.lines, self.model.mirrored, strict=True)
        return [unfolded(lines) if mirrored else lines for lines, mirrored in pairs]

    def on_grid(self, values: Floats) -> Floats:
        """Values by zone as an array [x, y, z] on those `lines`, with NaN in the rooms.

        A zone that a wall cuts belongs to the region that fills half of it.
        """
        grid = np.full([len(lines) - 1 for lines in self.mesh.lines], np.nan)
        filling = self.mesh.volumes >= 0.499 * self.mesh.sizes.prod(0)
        grid[tuple(self.mesh.zone_lines[:, filling])] = values[filling]
        for axis in np.flatnonzero(self.model.mirrored).tolist():
            grid = np.concatenate([np.flip(grid, axis), grid], axis)
        return grid

    def middle(self, axis: int) -> int:
        """The place on that grid of the zones at the pillar's centre, along one axis."""
        return int(np.searchsorted(self.lines[axis], 1e-6)) - 1

    @property
    def core_yielded(self) -> bool:
        """Whether yield runs unbroken from wall to wall, in the section across the pillar's middle.

        A weak band yields under any real load, so only the rock counts.
        """
        from scipy.ndimage import label

        rock = self.on_grid(np.where(self.mesh.within("pillar"), self.yielded, np.nan))
        section = rock[:, self.middle(1)]
        section = section[~np.isnan(section).all(1)]
        patches, _ = label(section >= 0.5, np.ones((3, 3)))
        return bool(np.intersect1d(patches[0], patches[-1]).any())


def read_fields(model: Model, body: Body) -> Fields:
    points = body.zones.yielded
    return Fields(
        model=model,
        stress=body.zones.stress,
        plastic_strain=body.zones.plastic_strain,
        yielded=(points != NEVER).mean(0),
        sheared=(points == IN_SHEAR).mean(0),
        jointed=body.zones.jointed,
        slip=body.zones.slip,
        opening=body.zones.opening,
        fabric_strain=body.zones.fabric_strain,
        displacement=body.displacement.astype(float),
    )
