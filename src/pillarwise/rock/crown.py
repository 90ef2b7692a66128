"""Carter's scaled span, for the crown pillar over a steep stope."""

import numpy as np
from scipy.special import expit

from pillarwise.rock.arrays import Floats

STEEP_ENOUGH = 55.0
"""Degrees: the dip from which the method holds."""


def scaled_span(
    span: Floats, strike: Floats, thickness: Floats, density: Floats, dip: Floats
) -> Floats:
    """In m, from the crown's sizes [m], its `density` [kg/m3] and the orebody's `dip` [degrees]."""
    shape = (1 + span / strike) * (1 - 0.4 * np.cos(np.radians(dip)))
    return np.asarray(span * np.sqrt(density / 1000 / (thickness * shape)))


def critical_span(q: Floats) -> Floats:
    """The scaled span [m] at which half the crowns in rock of Barton's `q` have failed."""
    return 3.58 * q**0.44


def chance_of_failure(scaled: Floats, q: Floats) -> Floats:
    """Carter's logistic fit to his cases."""
    return np.asarray(expit(1.7 * scaled / q**0.44 - np.log(441)))
