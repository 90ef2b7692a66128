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
    """The arch that needs least thrust: its `stress` [MPa], its `deflection` [m], and its depth as a
    share of the thickness. They are NaN for a beam that snaps through.

    That happens at `snap_through` times its load. At `design_limit` times its load, it reaches DESIGN_LIMIT.
    """

    stress: Floats
    deflection: Floats
    arch_depth: Floats
    design_limit: Floats
    snap_through: Floats


def voussoir(span: Floats, thickness: Floats, modulus: Floats, load: Floats) -> Beam:
    """`span` and `thickness` are in m. The mass `modulus` and the `load` on the bed, its own weight
    included, are in MPa."""
    inputs = np.array([span, thickness, modulus, load])
    batches = np.array_split(inputs, len(span) // _ROWS_AT_ONCE + 1, axis=1)
    return Beam(*np.concatenate([_arches(*batch) for batch in batches], axis=1))


def _arches(span: Floats, thickness: Floats, modulus: Floats, load: Floats) -> Floats:
    """The thrust shortens the arch, which shortens its lever, which raises the thrust. The paper
    iterates; that converges on the largest root of a cubic in the lever, where there is one."""
    depth, weight = _ARCH_DEPTHS, load / thickness
    first_lever = thickness * (1 - 2 * depth / 3)
    arc = span + 8 * first_lever**2 / (3 * span)
    squeeze = weight * span**3 * arc * (2 / 3 + depth) / (32 * depth * modulus)
    reserve = (
        2 * first_lever**3 / 27**0.5 / squeeze
    )  # the factor on the load at which the root goes
    angle = np.arccos(-1 / np.maximum(reserve, 1))
    lever = 2 / 3**0.5 * first_lever * np.cos(angle / 3)
    stress = np.where(reserve >= 1, weight * span**2 / (4 * depth * lever), np.inf)
    best = stress.argmin(0), np.arange(len(span))
    arch = np.array([stress[best], (first_lever - lever)[best], depth[best[0], 0]])
    in_order = np.sort(reserve, axis=0)
    return np.vstack([np.where(in_order[-1] >= 1, arch, np.nan), in_order[[DESIGN_LIMIT, -1]]])


def stress_to_grip(
    span: Floats, thickness: Floats, load: Floats, arch_depth: Floats, friction: float
) -> Floats:
    """The stress [MPa] at which the abutments' `friction` [degrees] just holds the beam up."""
    return np.asarray(load * span / (thickness * arch_depth * np.tan(np.radians(friction))))
