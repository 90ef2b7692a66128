"""Tributary-area load. A rib is a pillar of infinite `length`."""

import numpy as np

from pillarwise.rock.arrays import Floats, Numbers
from pillarwise.rock.units import GRAVITY

WORST_STRESS_RATIO = 2.0
"""Of 0.5 to 2, the ratio that puts most stress across a dipping seam."""
LOWEST_STRESS_RATIO = 0.5


def vertical_stress(depth: Numbers, density: Numbers) -> Floats:
    """Weight of the overburden [MPa], from depth [m] and density [kg/m3]."""
    return np.multiply(depth, density) * (GRAVITY * 1e-6)


def assumed_stress_ratio(dip: Numbers) -> Floats:
    """The stress ratio where none is given: the worst for a dipping seam, and 1 for a flat one."""
    return np.where(np.greater(dip, 0), WORST_STRESS_RATIO, 1.0)


def normal_stress(vertical: Numbers, stress_ratio: Numbers, dip: Numbers) -> Floats:
    """Virgin stress across a seam, by plain rotation; `dip` is in degrees."""
    return np.asarray(vertical * (1 + (stress_ratio - 1) * np.sin(np.radians(dip)) ** 2))


def at_lowest_stress_ratio(dip: Numbers) -> Floats:
    """The stress across a seam at the lowest stress ratio, over that at the one that is assumed."""
    lowest = normal_stress(1.0, LOWEST_STRESS_RATIO, dip)
    assumed = normal_stress(1.0, WORST_STRESS_RATIO, dip)
    return lowest / assumed


def shear_share(stress_ratio: Numbers, dip: Numbers) -> Floats:
    """Virgin shear along a seam's dip, over the stress across it. Tributary loads keep that share.

    It is positive where the horizontal stress is the greater, and pushes the roof up the dip.

    >>> print(f"{shear_share(2, 30):.3f}")
    0.346
    """
    shear = (stress_ratio - 1) * np.sin(2 * np.radians(dip)) / 2
    return np.asarray(shear / normal_stress(1.0, stress_ratio, dip))


def concentration(width: Numbers, length: Numbers, room_width: Numbers) -> Floats:
    """Tributary area over pillar area, which is 1 / (1 - extraction).

    >>> print(concentration(6, 6, 6), concentration(6, np.inf, 6))
    4.0 2.0
    """
    return np.asarray((1 + room_width / width) * (1 + room_width / length))


def room_width_for(width: Numbers, length: Numbers, factor: Numbers) -> Floats:
    """The room width that gives the concentration `factor`: the inverse of `concentration`."""
    across, along = np.divide(1, width), np.divide(1, length)
    both = across + along
    root: Floats = np.sqrt(both**2 + 4 * across * along * (factor - 1))
    return np.asarray(2 * (factor - 1) / (both + root))
