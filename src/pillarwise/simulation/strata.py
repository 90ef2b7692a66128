"""A model in section: its layers from the bottom up, each a named region of one material.

The regions are `floor`, `weak_floor`, `pillar`, `band` and `roof`. Level 0 is the pillar's mid-height.

A weak layer is squeezed out as a plug, and slides on the rock above and below. Ordinary zones would
have to be very thin to show that, and thin zones relax slowly. So each contact is a skin: one thin
layer of the same strength, which is as much softer than the layer beside it as it is thinner.
"""

from dataclasses import dataclass, replace

import numpy as np

from pillarwise.rock.arrays import Floats
from pillarwise.simulation import grid
from pillarwise.simulation.case import Case
from pillarwise.simulation.materials import Materials
from pillarwise.solver.material import Material

THINNEST_BAND = 0.004
"""Of the height. A thinner band is taken as this thick, since the zones would not tell them apart."""

_SKIN = 0.04  # of the thickness of the layer of zones beside it
_THINNEST_ROCK = 0.02  # of the height: a band nearer than this to roof or floor lies against it


@dataclass(frozen=True)
class Stratum:
    """`layers` are the thicknesses of its zones [m], from the bottom up."""

    region: str
    material: Material
    layers: Floats


def strata_of(
    case: Case, materials: Materials, mirrored: bool, corner_size: float
) -> tuple[float, list[Stratum]]:
    """The level of the bottom, and the strata. A `mirrored` model starts at mid-height."""
    seam = _seam(case, materials, mirrored)
    base = 0.0 if mirrored else -case.geometry.height / 2
    if case.stages.test == "platen":
        return base, seam
    # Half a cell's width of host evens out the stress, so more would change nothing.
    thickness = case.host.thickness or (case.geometry.width + case.geometry.room_width) / 2
    rock = [stratum.layers[-1] for stratum in seam if stratum.region == "pillar"]
    host = np.diff(grid.through_host(case, min([corner_size, *rock[-1:]]), thickness))
    below = [] if mirrored else [Stratum("floor", materials.host, host[::-1])]
    if case.floor is not None and materials.floor is not None:
        layers = np.diff(grid.through_weak_layer(case, case.floor.thickness))[::-1]
        deeper = np.diff(grid.through_host(case, 2 * max(layers[0], corner_size), thickness / 2))
        below = [Stratum("floor", materials.host, deeper[::-1])]
        below += _between_skins("weak_floor", materials.floor, layers)
    bottom = base - sum(stratum.layers.sum() for stratum in below)
    return bottom, [*below, *seam, Stratum("roof", materials.host, host)]


def _rock_beside(thickness: float, level: float, height: float) -> tuple[float, float]:
    """The rock below and above a band [m]. Its middle is at its level, as far as it then fits."""
    spare = height - thickness
    below = min(max(level * height - thickness / 2, 0), spare)
    if level != 0.5 and min(below, spare - below) < _THINNEST_ROCK * height:
        below = 0 if level < 0.5 else spare
    return below, spare - below


def _seam(case: Case, materials: Materials, mirrored: bool) -> list[Stratum]:
    def rock(thickness: float, from_mirror: bool = False) -> list[Stratum]:
        if not thickness:
            return []
        layers = np.diff(grid.through_rock(case, thickness, from_mirror))
        return [Stratum("pillar", materials.pillar, layers)]

    height = case.geometry.height
    if case.band is None or materials.band is None:
        return rock(height / 2, from_mirror=True) if mirrored else rock(height)
    thickness = min(
        max(case.band.thickness, THINNEST_BAND * height), (1 - 2 * _THINNEST_ROCK) * height
    )
    below, above = _rock_beside(thickness, case.band.level, height)
    count = 2 * (len(grid.through_weak_layer(case, thickness)) // 2)
    band = _between_skins("band", materials.band, np.full(count, thickness / count))
    if mirrored:
        return [replace(band[1], layers=band[1].layers[count // 2 :]), band[2], *rock(above)]
    return [*rock(below), *band, *rock(above)]


def _between_skins(region: str, material: Material, layers: Floats) -> list[Stratum]:
    """The same thickness in all, as a core between two skins."""
    skins = _SKIN * layers[[0, -1]]
    core = layers.copy()
    core[[0, -1]] -= skins
    soft = replace(material, modulus=_SKIN * material.modulus)
    return [
        Stratum(region, soft, skins[:1]),
        Stratum(region, material, core),
        Stratum(region, soft, skins[1:]),
    ]
