"""The law of a plane of weakness: it slips by Coulomb's rule, and opens in tension.

Fabric and a joint share it. Both let a `jump` of displacement across the plane relieve the stress.
Compression is positive, and so a jump along the normal closes the plane.

The rock may yield as well, so a jump has no closed form. It is corrected in each iteration of the
nodes, by Uzawa's method: add to the traction what the jump has relieved, by a simple estimate, and
ask what of that sum the plane cannot bear. At rest, both laws hold exactly.
"""

from typing import Any, TypeAlias

from pillarwise.solver.jit import inline
from pillarwise.solver.lanes import Lanes, greater, lesser, sqrt
from pillarwise.solver.tensors import Tensor, shifted

Vector: TypeAlias = tuple[Lanes, Lanes, Lanes]
Weakness: TypeAlias = tuple[Any, Any, Any]
"""The unit normal, the cohesion, and the tangent of the friction angle."""

TINY = 1e-20
_PARTED = 0.002  # opening strain: cohesion is whole up to this, and gone at twice as much


@inline
def dot(a: Vector, b: Vector) -> Lanes:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def combined(a: Lanes, u: Vector, b: Lanes, v: Vector) -> Vector:
    """a u + b v."""
    return a * u[0] + b * v[0], a * u[1] + b * v[1], a * u[2] + b * v[2]


@inline
def traction(stress: Tensor, normal: Vector) -> Vector:
    xx, yy, zz, xy, yz, xz = stress
    return dot((xx, xy, xz), normal), dot((xy, yy, yz), normal), dot((xz, yz, zz), normal)


@inline
def relief(jump: Vector, spread: Vector, lame: float) -> Tensor:
    """Hooke's law for the strain of a `jump`, whose displacement has the gradient jump x spread.

    The shear modulus is taken as 1, and `lame` is over it.
    """
    xx, yy, zz = jump[0] * spread[0], jump[1] * spread[1], jump[2] * spread[2]
    xy = jump[0] * spread[1] + jump[1] * spread[0]
    yz = jump[1] * spread[2] + jump[2] * spread[1]
    xz = jump[0] * spread[2] + jump[2] * spread[0]
    return shifted((xx + xx, yy + yy, zz + zz, xy, yz, xz), (xx + yy + zz) * lame)


@inline
def corrected(
    plane: Weakness,
    area: Lanes,
    acting: Vector,
    jump: Vector,
    gap: Lanes,
    sliding: Lanes,
    closing: Lanes,
) -> Vector:
    """A better value for this step's `jump`, from the force that is `acting` under it on an `area`.

    Both are for a unit of volume. `gap` is the opening that the step began with. `sliding` and
    `closing` estimate the force that a unit jump relieves, along the plane and across it.
    """
    normal, cohesion, friction = plane
    pressure, closed = dot(acting, normal), dot(jump, normal)
    shear = combined(1, combined(1, acting, sliding, jump), 0 - pressure - sliding * closed, normal)
    across = pressure + closing * (closed - gap)
    touching = area * lesser(greater(2 - gap * area * (1 / _PARTED), 0), 1)
    limit = cohesion * touching + friction * greater(across, 0)
    unborne = greater(1 - limit / sqrt(dot(shear, shear) + TINY), 0)
    return combined(lesser(across, 0) / closing + gap, normal, unborne / sliding, shear)


@inline
def settled(normal: Vector, jump: Vector, gap: Lanes) -> tuple[Lanes, Lanes]:
    """The opening that a step leaves, and the distance that it slips."""
    closed = dot(jump, normal)
    along = combined(1, jump, 0 - closed, normal)
    return greater(gap - closed, 0), sqrt(dot(along, along))
