"""The probability that the true factor of safety is under a limit.

ln(true FoS / computed FoS) is normal: that is the model error. Inputs with a standard deviation are
normal too, independent, and held within their possible range. A normal input only shifts with its
mean, which keeps the probability monotone in it; a lognormal one of fixed deviation would not.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri

from pillarwise.rock.arrays import Floats, Numbers

MODEL_SD = 0.25
FAILED_BELOW = 1.0
STABLE_ABOVE = 1.4
LEAST = 1e-300  # so that no probability is ever exactly 0

_PASSES = {
    1: ((13, 2.5), (34, 1.2)),
    2: ((21, 2.2), (21, 1.2), (89, 1.2)),
    3: ((37, 2.0), (37, 1.2), (257, 1.1)),
}
"""By the number of inputs: the count of points and their spread, pass by pass."""


def below(limit: float, fos: Floats, model_sd: Numbers = MODEL_SD) -> Floats:
    """P(true FoS < limit) from model error alone.

    >>> print(f"{below(1.0, np.float64(1.6)):.3f}")
    0.030
    """
    return np.asarray(ndtr(np.log(limit / fos) / model_sd)).clip(LEAST)


def below_with_scatter(
    limit: float, fos_at: Callable[[Floats], Floats], rows: int, inputs: int, model_sd: Floats
) -> Floats:
    """P(true FoS < limit), where `fos_at` maps standard normals (input, row, point) to FoS.

    Plain sampling would see no failures in the tail. So two small passes find the inputs at which
    each row most likely fails, and a third integrates around them (importance sampling). Model
    error is integrated exactly. The points are fixed lattices: nothing is random.
    """
    centre = np.zeros((inputs, rows, 1))
    for count, spread in _PASSES[min(inputs, 3)]:
        points = _lattice(count, inputs)[:, None, :]
        normals = centre + spread * points
        log_terms = log_ndtr(np.log(limit / fos_at(normals)) / model_sd[:, None])
        # The importance weight: the normals' own density, over that which they were drawn from.
        log_terms += 0.5 * ((points**2).sum(0) - (normals**2).sum(0)) + inputs * np.log(spread)
        largest = log_terms.max(1, keepdims=True)
        terms = np.exp(log_terms - largest)
        centre = (normals * terms).sum(2, keepdims=True) / terms.sum(1, keepdims=True)
    return np.asarray(np.exp(largest[:, 0]) * terms.mean(1)).clip(LEAST, 1.0)


@cache
def _lattice(count: int, inputs: int) -> Floats:
    """Standard normal points (input, point) on the most even rank-1 lattice, input by input."""
    index = np.arange(count)
    candidates = np.outer([z for z in index[1:] if np.gcd(z, count) == 1], index) % count
    cells = candidates / count
    roughness = 1 + 0.3 * 2 * np.pi**2 * (cells**2 - cells + 1 / 6)  # weighted Korobov kernel
    chosen = []
    so_far = np.ones(count)
    for _ in range(inputs):
        best = np.argmin(np.round(roughness @ so_far, 9))
        chosen.append(candidates[best])
        so_far = so_far * roughness[best]
    # Staggered, so that no point has every input at its lowest.
    stagger = np.round(np.arange(inputs)[:, None] * 0.618 * count)
    return np.asarray(ndtri(((np.array(chosen) + stagger) % count + 0.5) / count))
