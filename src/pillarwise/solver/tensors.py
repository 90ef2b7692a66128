"""Symmetric tensors as tuples (xx, yy, zz, xy, yz, xz) of Lanes."""

from typing import TypeAlias

import numpy as np

from pillarwise.solver.jit import inline
from pillarwise.solver.lanes import Lanes, absolute, greater, lesser, sqrt, where

Tensor: TypeAlias = tuple[Lanes, ...]
Four: TypeAlias = tuple[Tensor, Tensor, Tensor, Tensor]
"""A field in a zone: at its four points, or as its four modes."""

# cos(arccos(x) / 3) is smooth on [0, 1], and this polynomial has it to single precision.
_COSINE = tuple(
    np.polynomial.Chebyshev.interpolate(lambda x: np.cos(np.arccos(x) / 3), 6, domain=[0, 1])
    .convert(kind=np.polynomial.Polynomial)
    .coef
)
_TINY = 1e-20


@inline
def plus(a: Tensor, b: Tensor) -> Tensor:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3], a[4] + b[4], a[5] + b[5]


@inline
def minus(a: Tensor, b: Tensor) -> Tensor:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3], a[4] - b[4], a[5] - b[5]


@inline
def blend(a: Lanes, s: Tensor, b: Lanes, t: Tensor, c: Lanes) -> Tensor:
    """a s + b t + c I."""
    return (
        a * s[0] + (b * t[0] + c), a * s[1] + (b * t[1] + c), a * s[2] + (b * t[2] + c),
        a * s[3] + b * t[3], a * s[4] + b * t[4], a * s[5] + b * t[5],
    )  # fmt: skip


@inline
def scaled(a: Lanes, s: Tensor) -> Tensor:
    return a * s[0], a * s[1], a * s[2], a * s[3], a * s[4], a * s[5]


@inline
def at_points(t: Four) -> Four:
    """From modes, by a Hadamard transform."""
    a, b, c, d = plus(t[0], t[1]), minus(t[0], t[1]), plus(t[2], t[3]), minus(t[2], t[3])
    return plus(a, c), minus(a, c), plus(b, d), minus(b, d)


@inline
def in_modes(points: Four) -> Four:
    """The inverse of `at_points`."""
    t = at_points(points)
    return scaled(0.25, t[0]), scaled(0.25, t[1]), scaled(0.25, t[2]), scaled(0.25, t[3])


@inline
def mean(s: Tensor) -> Lanes:
    return (s[0] + s[1] + s[2]) * (1 / 3)


@inline
def shifted(s: Tensor, c: Lanes) -> Tensor:
    """s + c I."""
    return s[0] + c, s[1] + c, s[2] + c, s[3], s[4], s[5]


@inline
def deviator(s: Tensor) -> Tensor:
    p = mean(s)
    return s[0] - p, s[1] - p, s[2] - p, s[3], s[4], s[5]


@inline
def half_square_norm(s: Tensor) -> Lanes:
    return (s[0] * s[0] + s[1] * s[1] + s[2] * s[2]) * 0.5 + (
        s[3] * s[3] + s[4] * s[4] + s[5] * s[5]
    )


@inline
def lone_eigenvalue(s: Tensor) -> tuple[Lanes, Lanes]:
    """Of a deviator: the eigenvalue that lies farthest from the other two, and J2.

    Unlike those two it is well conditioned, even where they coincide.
    """
    j2 = half_square_norm(s) + _TINY
    j3 = (
        s[0] * (s[1] * s[2] - s[4] * s[4])
        + s[3] * (2 * s[4] * s[5] - s[2] * s[3])
        - s[1] * s[5] * s[5]
    )
    radius = sqrt(j2 * (4 / 3))
    x = lesser(absolute(j3) * 3 / (radius * j2), 1)
    c, xx = _COSINE, x * x
    cosine = (c[0] + c[1] * x) + xx * ((c[2] + c[3] * x) + xx * (c[4] + c[5] * x + c[6] * xx))
    return where(j3 < 0, 0 - radius, radius) * cosine, j2


@inline
def ordered(lone: Lanes, gap: Lanes, pressure: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Principal values, major first. The other two deviatoric ones are -lone / 2 +- gap."""
    centre = pressure - lone * 0.5
    single = pressure + lone
    high, low = centre + gap, centre - gap
    return greater(single, high), where(lone > 0, high, low), lesser(single, low)


@inline
def split(s: Tensor, lone: Lanes, j2: Lanes) -> tuple[Tensor, Tensor, Lanes]:
    """Write a deviator as lone (3 P - I) / 2 + D, where P projects on the lone eigenvector.

    Returns P, D and the gap: D has eigenvalues 0 and +-gap. No eigenvector is needed.
    """
    square = (
        s[0] * s[0] + s[3] * s[3] + s[5] * s[5],
        s[3] * s[3] + s[1] * s[1] + s[4] * s[4],
        s[5] * s[5] + s[4] * s[4] + s[2] * s[2],
        s[4] * s[5] - s[3] * s[2],  # the trace is zero
        s[3] * s[5] - s[4] * s[0],
        s[3] * s[4] - s[5] * s[1],
    )
    scale = 1 / (3 * lone * lone - j2)
    projector = blend(scale, square, scale * lone, s, scale * (lone * lone - j2))
    rest = shifted(minus(s, scaled(1.5 * lone, projector)), 0.5 * lone)
    return projector, rest, sqrt(half_square_norm(rest) + _TINY)
