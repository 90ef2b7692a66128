"""How the closure and ride of one cell load another, in elastic ground under a free surface.

Stiffness is in units of the host's E / (1 - nu^2) per metre. The components are closure, then ride
along x and along y. docs/theory.md has the equations.
"""

import math

import numpy as np
from numpy.polynomial import Polynomial

from pillarwise.rock.arrays import Floats

POISSON = 0.25
PARITY = {
    (0, 0): (1, 1),
    (1, 1): (1, 1),
    (2, 2): (1, 1),
    (1, 2): (-1, -1),
    (0, 1): (1, -1),
    (0, 2): (-1, 1),
}
"""Whether the influence between two components is even or odd in y, and in x."""


def influences(
    shape: tuple[int, int], cell: tuple[float, float], depth: float, ride: bool
) -> dict[tuple[int, int], Floats]:
    """The stress at the centre of each cell [y, x] from a unit displacement of the first."""
    y, x = np.ogrid[: shape[0] + 1, : shape[1] + 1]
    found = _endless((x - 0.5) * cell[1], (y - 0.5) * cell[0], ride)
    if math.isfinite(depth):
        for pair, image in _surface(x[:, :-1] * cell[1], y[:-1] * cell[0], depth, ride).items():
            found[pair] = found.get(pair, 0) + image * cell[0] * cell[1]
    return found


def _endless(x: Floats, y: Floats, ride: bool) -> dict[tuple[int, int], Floats]:
    """Exact for a uniform displacement of a rectangle, from the positions of the cells' corners."""
    r, nu = np.hypot(x, y), POISSON
    terms = {(0, 0): r / (x * y)}
    if ride:
        terms[1, 1] = (1 - nu) * terms[0, 0] + nu * y / (x * r)
        terms[2, 2] = (1 - nu) * terms[0, 0] + nu * x / (y * r)
        terms[1, 2] = -nu / r
    return {
        pair: np.diff(np.diff(term, axis=0), axis=1) / (8 * np.pi) for pair, term in terms.items()
    }


def _surface(x: Floats, y: Floats, depth: float, ride: bool) -> dict[tuple[int, int], Floats]:
    """What a free surface adds, per unit area: the transforms of its terms k^n exp(-2 k depth)."""
    inverse = 1 / np.sqrt(x**2 + y**2 + 4 * depth**2)
    cosine = 2 * depth * inverse
    nu = POISSON

    def series(power: int, weights: dict[int, float]) -> Floats:
        """The sum of weight x depth^m x (-d/dz)^m of 1 / R^power, at z = 2 depth."""
        term, total = Polynomial([1.0]), Polynomial([0.0])
        c = Polynomial([0.0, 1.0])
        for m in range(max(weights) + 1):
            total += weights.get(m, 0) * term * (c / 2) ** m
            term = (power + m) * c * term - (1 - c**2) * term.deriv()
        return np.asarray(total(cosine) * inverse**power / (8 * np.pi))

    terms = {(0, 0): -series(1, {2: 1, 3: 2, 4: 2}) / depth**2}
    if ride:
        along = {0: nu, 1: -2.0, 2: 2.0}
        plain = -(1 - nu) * series(1, {2: 1}) / depth**2 - series(3, along)
        curved = 3 * series(5, along)
        coupling = 2 * series(3, {3: 1}) / depth
        terms |= {
            (1, 1): plain + x**2 * curved,
            (2, 2): plain + y**2 * curved,
            (1, 2): x * y * curved,
            (0, 1): x * coupling,
            (0, 2): y * coupling,
        }
    return terms


def wave_stiffness(kx: Floats, ky: Floats, least: float, depth: float) -> Floats:
    """The stiffness of each component alone against a wave; none is longer than wavenumber `least`."""
    k = np.maximum(np.hypot(kx, ky), least)
    t = np.minimum(k * depth, 50)
    e = np.exp(-2 * t)
    along, across = 1 - e * (1 - 2 * t + 2 * t**2), (1 - POISSON) * (1 - e)
    rides = [across + (along - across) * (part / k) ** 2 for part in (kx, ky)]
    return np.asarray(k / 4 * np.array([1 - e * (1 + 2 * t + 2 * t**2), *rides]))
