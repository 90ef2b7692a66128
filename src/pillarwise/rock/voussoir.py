"""A jointed roof bed that stands by arching within itself: Diederichs and Kaiser's (1999) voussoir beam."""

from dataclasses import dataclass

import numpy as np

from pillarwise.rock.arrays import ByPillar, Floats

DESIGN_LIMIT = 35
"""Per cent of the depths of the arch that may have no solution."""

_ARCH_DEPTHS = np.arange(1, 101)[:, None] / 100  # shares of the thickness
_ROWS_AT_ONCE = 2000


@dataclass(frozen=True)
class Beam(ByPillar):
    """The arch that needs least thrust.

    It has a `stress` [MPa], a `deflection` [m], and a depth as a share of the thickness. They are
    NaN for a beam that snaps through, as it does at `snap_through` times its load. At
    `design_limit` times its load, it reaches DESIGN_LIMIT. `snapping_stress` is the thrust [MPa] that
    its load would need in the last arch to go, just as that snaps.
    """

    stress: Floats
    deflection: Floats
    arch_depth: Floats
    design_limit: Floats
    snap_through: Floats
    snapping_stress: Floats


def voussoir(span: Floats, thickness: Floats, modulus: Floats, load: Floats) -> Beam:
    """The arch within each bed.

    `span` and `thickness` are in m. The mass `modulus` and the `load` on the bed, its own weight
    included, are in MPa.
    """
    inputs = np.array([span, thickness, modulus, load])
    batches = np.array_split(inputs, len(span) // _ROWS_AT_ONCE + 1, axis=1)
    return Beam(*np.concatenate([_arches(*batch) for batch in batches], axis=1))


def _arches(span: Floats, thickness: Floats, modulus: Floats, load: Floats) -> Floats:
    """The fields of a Beam, as rows, from a trial of every depth of the arch.

    The thrust shortens the arch, which shortens its lever, which raises the thrust. The paper
    iterates; that converges on the largest root of a cubic in the lever, where there is one.
    """
    depth = _ARCH_DEPTHS
    weight = load / thickness
    first_lever = thickness * (1 - 2 * depth / 3)
    arc = span + 8 * first_lever**2 / (3 * span)
    squeeze = weight * span**3 * arc * (2 / 3 + depth) / (32 * depth * modulus)
    # The factor on the load at which the root goes.
    reserve = 2 * first_lever**3 / 27**0.5 / squeeze
    angle = np.arccos(-1 / np.maximum(reserve, 1))
    lever = 2 / 3**0.5 * first_lever * np.cos(angle / 3)
    stress = np.where(reserve >= 1, weight * span**2 / (4 * depth * lever), np.inf)
    best = stress.argmin(0)
    beds = np.arange(len(span))
    deflection = first_lever - lever
    arch = np.array([stress[best, beds], deflection[best, beds], depth[best, 0]])
    in_order = np.sort(reserve, axis=0)
    design_limit = in_order[DESIGN_LIMIT]  # there are 100 depths, so a position is a percentage
    snap_through = in_order[-1]
    last = reserve.argmax(0)
    least_lever = first_lever[last, beds] / 3**0.5
    snapping_stress = weight * span**2 / (4 * depth[last, 0] * least_lever)
    standing_arch = np.where(snap_through >= 1, arch, np.nan)
    return np.vstack([standing_arch, design_limit, snap_through, snapping_stress])


def stress_to_grip(
    span: Floats, thickness: Floats, load: Floats, arch_depth: Floats, friction: float
) -> Floats:
    """The stress [MPa] at which the abutments' `friction` [degrees] just holds the beam up."""
    return np.asarray(load * span / (thickness * arch_depth * np.tan(np.radians(friction))))
