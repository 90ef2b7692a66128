"""The bearing capacity of a weak floor that lies on sound rock."""

import numpy as np
from scipy.special import exprel

from pillarwise.rock.arrays import Floats

_LEAST_FRICTION = 1e-5  # degrees: the factors divide by its tangent
_STRIP = 2 + np.pi  # the factor on cohesion under a strip, without friction
_SQUARE = 6.17  # the same under a square


def bearing_capacity(
    width: Floats, length: Floats, thickness: Floats, friction: Floats, cohesion: Floats
) -> Floats:
    """The mean stress [MPa] at which a pillar punches in. Lengths are in m, and `friction` in degrees.

    On a thick layer it is Prandtl's, with Vesic's shape factor. A layer under half a strip's width
    thick, or a quarter of a square's, has to be squeezed out. Without friction that adds Vesic's
    w / 2H or w / 4H; with it, the same balance of forces gives an exponential.

    >>> strip = np.array([6.0]), np.array([np.inf])
    >>> print(f"{bearing_capacity(*strip, np.array([1.0]), np.zeros(1), np.ones(1))[0]:.2f}")
    7.14
    """
    angle = np.radians(np.maximum(friction, _LEAST_FRICTION))
    slope = np.tan(angle)
    squareness = width / length
    n_q = np.exp(np.pi * slope) * np.tan(np.pi / 4 + angle / 2) ** 2
    n_c = (n_q - 1) / slope
    thick = np.maximum(n_c + squareness * n_q, _STRIP + squareness * (_SQUARE - _STRIP))
    as_strip = (width / thickness - 2).clip(0)
    as_square = (width / thickness - 4).clip(0) / 2
    squeezed = as_strip + squareness * (as_square - as_strip)
    growth = exprel(np.minimum(squeezed * slope, 10))  # by then it is stronger than any pillar
    return np.asarray(cohesion * (thick * growth + (growth - 1) / slope))
