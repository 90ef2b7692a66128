"""The model of a case: a pillar with its share of roof, floor and rooms, as a mesh of named regions.

The origin is the pillar's centre, x is across its width and down the dip, and z is across the seam.
Each plane through the origin that is one of symmetry halves the model, so a plain pillar is an eighth.
Where x or y has none the cell repeats along it, and the roof may ride that way.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from pillarwise.errors import InputError
from pillarwise.rock.arrays import Floats
from pillarwise.simulation.case import Case
from pillarwise.simulation.footprint import SLIVER, Footprint, footprint_of
from pillarwise.simulation.materials import Materials, materials_of
from pillarwise.simulation.strata import Stratum, strata_of
from pillarwise.solver.material import Material
from pillarwise.solver.mesh import Box, Mesh

MAX_ZONES = 4_000_000
OF_PILLAR = ("pillar", "band")
"""The regions that make up the pillar. The others are `roof`, `floor`, `weak_floor`, `fill` and
`neighbours`."""


@dataclass(frozen=True)
class Model:
    """`mirrored` says of each axis whether the mesh starts at a plane of symmetry.

    The roof is free to ride along the axes in `riding`. `seam` has the grid lines of the pillar's
    base (or its mirror) and top. `outline` is that of a drawn pillar.
    """

    mesh: Mesh
    materials: Materials
    mirrored: tuple[bool, bool, bool]
    riding: tuple[int, ...]
    seam: tuple[int, int]
    outline: Any


def symmetry_of(case: Case, materials: Materials) -> tuple[bool, bool, bool]:
    """Whether the case is its own mirror image along x, along y and along z."""
    kept = np.ones(3, dtype=bool)
    if materials.joint is not None:
        kept &= np.equal(materials.joint.normal, 0)
    if materials.pillar.fabric is not None:
        kept &= np.isin(np.abs(materials.pillar.fabric.normal), (0, 1))
    if case.stages.shear_share:
        kept[[0, 2]] = False
    if case.geometry.outline is not None:
        kept[:2] = False
    if case.floor or case.fill or (case.band and case.band.level != 0.5):
        kept[2] = False
    return bool(kept[0]), bool(kept[1]), bool(kept[2])


def lets_roof_ride(case: Case) -> bool:
    """Whether anything but its outline makes the case lopsided in plan."""
    return not all(symmetry_of(case.changed(outline=None), materials_of(case))[:2])


def model_of(case: Case) -> Model:
    materials = materials_of(case)
    mirrored = symmetry_of(case, materials)
    footprint = footprint_of(case, mirrored)
    bottom, strata = strata_of(case, materials, mirrored[2], footprint.corner_size)
    z = bottom + np.cumsum(np.concatenate([[0], *(stratum.layers for stratum in strata)]))
    boxes = _stacked(strata, footprint)
    own = [box for box in boxes if box.region in OF_PILLAR]
    seam = min(box.start[2] for box in own), max(box.stop[2] for box in own)
    rooms = 1 - footprint.pillar
    if footprint.neighbours is not None and footprint.neighbours.any():
        elastic = Material(materials.pillar.modulus, materials.pillar.poisson)
        boxes.append(_box("neighbours", elastic, footprint.neighbours, *seam))
        rooms = rooms - footprint.neighbours
    if case.fill is not None and materials.fill is not None:
        boxes.append(_fill(case.fill.height, materials.fill, rooms, z, seam))
    count = sum(math.prod(box.shape) for box in boxes)
    if count > MAX_ZONES:
        raise InputError(f"the mesh would have {count:,} zones; the limit is {MAX_ZONES:,}")
    free = case.boundaries.window is None and case.boundaries.platens == "rough"
    riding = tuple(axis for axis in (0, 1) if free and not mirrored[axis])
    # With the roof first, the pillar's top nodes are twins, on which its own force can be read.
    boxes.sort(key=lambda box: box.region != "roof")
    mesh = Mesh(
        (footprint.x, footprint.y, z),
        boxes,
        plane=footprint.plane,
        periodic=() if case.stages.test == "platen" else riding,
        rigid_top=bool(riding),
    )
    return Model(mesh, materials, mirrored, riding, seam, case.geometry.outline)


def _stacked(strata: list[Stratum], footprint: Footprint) -> list[Box]:
    boxes = []
    first = 0
    for stratum in strata:
        plan = footprint.pillar if stratum.region in OF_PILLAR else np.ones_like(footprint.pillar)
        last = first + len(stratum.layers)
        boxes.append(_box(stratum.region, stratum.material, plan, first, last))
        first = last
    return boxes


def _box(
    region: str,
    material: Material,
    plan: Floats,
    first: int,
    last: int,
    filled: Floats | None = None,
) -> Box:
    """The least box round the zones with a share of the `plan`. Each layer may be partly `filled`."""
    rows, columns = (np.flatnonzero(plan.any(axis)) for axis in (1, 0))
    start = int(columns[0]), int(rows[0]), first
    stop = int(columns[-1]) + 1, int(rows[-1]) + 1, last
    shares = plan[start[1] : stop[1], start[0] : stop[0]]
    if filled is None and (shares == 1).all():
        return Box(start, stop, material, region=region)
    layers = np.ones(last - first) if filled is None else filled
    return Box(start, stop, material, layers[:, None, None] * shares, region)


def _fill(
    height: float, material: Material, rooms: Floats, z: Floats, seam: tuple[int, int]
) -> Box:
    """Fill settles and is seldom tight, so it stops a layer short of the roof and bears none of it."""
    levels = z[seam[0] : seam[1]] - z[seam[0]]
    filled = np.clip((height - levels[:-1]) / np.diff(levels), 0, 1)
    layers = max(1, int((filled > SLIVER).sum()))
    filled = np.maximum(filled[:layers], SLIVER)
    plan = np.where(rooms > SLIVER, rooms, 0.0)
    return _box("fill", material, plan, seam[0], seam[0] + len(filled), filled)
