"""The zone: a rectangular B-bar hexahedron with four stress points, a packet of zones at a time.

The points lie at (+-1, +-1, +-1) / sqrt(3) with a positive product of signs. On them any field is
its mean plus three modes, odd in x, y and z, and a Hadamard transform goes between modes and points.
Stress is stored in modes, so that elastic zones never visit their points. B-bar means that the odd
modes of strain and of force are deviatoric, which keeps plastic flow from locking the zone.
"""

from typing import Any

from pillarwise.solver.fabric import along_fabric, less_fabric_jumps
from pillarwise.solver.jit import inline, routine
from pillarwise.solver.joint import along_joint, less_jump
from pillarwise.solver.lanes import Lanes, anywhere, greater, load, splat, store, where
from pillarwise.solver.mohr_coulomb import correction, envelope, may_yield, may_yield_anywhere
from pillarwise.solver.packets import (
    CRACK_STEP,
    CRACK_STRAIN,
    GRADIENT,
    IN_SHEAR,
    IN_TENSION,
    JOINT_AREA,
    JUMP,
    NEVER,
    PLASTIC_STEP,
    PLASTIC_STRAIN,
    STRESS,
    VOLUME,
    YIELDED,
    Array,
    add_to_field,
    field,
    set_field,
    set_fields,
    vector,
)
from pillarwise.solver.tensors import Four, Tensor, at_points, deviator, in_modes, plus, shifted

_NOTICEABLE = 3e-3  # of cohesion / modulus: a smaller plastic strain in one step is noise
_G = 3**-0.5


@inline
def _stored_stress(zones: Array, p: int, mode: int) -> Tensor:
    f = STRESS + 6 * mode
    return (
        field(zones, p, f), field(zones, p, f + 1), field(zones, p, f + 2),
        field(zones, p, f + 3), field(zones, p, f + 4), field(zones, p, f + 5),
    )  # fmt: skip


@inline
def _face(u: Array, node: int, sy: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The sum of a face's four corners, and its parts odd in x, in y and in both."""
    a, b, c, d = load(u, node), load(u, node + 1), load(u, node + sy), load(u, node + sy + 1)
    return (d + c) + (b + a), (d - c) + (b - a), (d + c) - (b + a), (d - c) - (b - a)


@inline
def _gradient(u: Array, node: int, sy: int, sz: int, by: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The four modes of one component's derivative along x, along y and along z."""
    low, high = _face(u, node, sy), _face(u, node + sz, sy)
    x, y, z = high[1] + low[1], high[2] + low[2], high[0] - low[0]
    xy, xz, yz = (high[3] + low[3]) * _G, (high[1] - low[1]) * _G, (high[2] - low[2]) * _G
    xyz = (high[3] - low[3]) * (_G * _G)
    return (
        (by[0] * x, by[0] * xyz, by[0] * xy, by[0] * xz),
        (by[1] * y, by[1] * xy, by[1] * xyz, by[1] * yz),
        (by[2] * z, by[2] * xz, by[2] * yz, by[2] * xyz),
    )


@inline
def _elastic(u: Any, v: Any, w: Any, mode: int, lame: float) -> Tensor:
    """One mode of Hooke's law, from gradients already scaled by the shear modulus."""
    xx, yy, zz = u[0][mode], v[1][mode], w[2][mode]
    shear = u[1][mode] + v[0][mode], v[2][mode] + w[1][mode], u[2][mode] + w[0][mode]
    return shifted((xx + xx, yy + yy, zz + zz, *shear), (xx + yy + zz) * lame)


@inline
def _plastic(zones: Array, flaws: Array, packet: int, rock: Any, trial: Four, accept: bool) -> Four:
    """Return each point to the yield surface, with the strength of the last iteration."""
    before = field(zones, packet, PLASTIC_STRAIN)
    strength = envelope(rock, before + field(zones, packet, PLASTIC_STEP))
    if flaws is not None:
        cracked = field(flaws, packet, CRACK_STRAIN) + field(flaws, packet, CRACK_STEP)
        tension = strength[2] * greater(1 - cracked * rock.cracking_rate, 0)
        strength = strength[0], strength[1], tension
        set_field(flaws, packet, CRACK_STEP, splat(0))
    real = field(zones, packet, VOLUME) > 0
    was_elastic = not anywhere(field(zones, packet, PLASTIC_STEP) > 0)
    if was_elastic and not anywhere(where(real, may_yield_anywhere(trial, strength), 0) > 0):
        return trial
    points = at_points(trial)
    a, b = may_yield(points[0], strength), may_yield(points[1], strength)
    c, d = may_yield(points[2], strength), may_yield(points[3], strength)
    if not anywhere(where(real, greater(greater(a[0], b[0]), greater(c[0], d[0])), 0) > 0):
        set_field(zones, packet, PLASTIC_STEP, splat(0))
        return trial
    returns = (
        correction(rock, points[0], a[1], a[2], strength),
        correction(rock, points[1], b[1], b[2], strength),
        correction(rock, points[2], c[1], c[2], strength),
        correction(rock, points[3], d[1], d[2], strength),
    )
    growth = (returns[0][1] + returns[1][1] + returns[2][1] + returns[3][1]) * 0.25
    set_field(zones, packet, PLASTIC_STEP, growth)
    if flaws is not None:
        extension = (returns[0][2] + returns[1][2] + returns[2][2] + returns[3][2]) * 0.25
        set_field(flaws, packet, CRACK_STEP, extension)
        if accept:
            add_to_field(flaws, packet, CRACK_STRAIN, extension)
    if accept:
        set_field(zones, packet, PLASTIC_STRAIN, before + growth)
        noise = _NOTICEABLE * rock.cohesion / rock.modulus
        _mark(zones, packet, 0, returns[0], noise)
        _mark(zones, packet, 1, returns[1], noise)
        _mark(zones, packet, 2, returns[2], noise)
        _mark(zones, packet, 3, returns[3], noise)
    change = in_modes((returns[0][0], returns[1][0], returns[2][0], returns[3][0]))
    return (
        plus(trial[0], change[0]), plus(trial[1], change[1]),
        plus(trial[2], change[2]), plus(trial[3], change[3]),
    )  # fmt: skip


@inline
def _mark(zones: Array, packet: int, point: int, returned: Any, noise: float) -> None:
    now = where(returned[1] > noise, IN_SHEAR, where(returned[2] > noise, IN_TENSION, NEVER))
    set_field(zones, packet, YIELDED + point, greater(field(zones, packet, YIELDED + point), now))


@inline
def _with_flaws(
    zones: Array, flaws: Array, packet: int, rock: Any, stress: Four, spread: Any, accept: bool
) -> Four:
    """Take off the jumps of the last iteration, let the rock yield, and then correct those jumps."""
    jointed = anywhere(field(flaws, packet, JOINT_AREA) > 0)
    if jointed:
        stress = less_jump(stress, vector(flaws, packet, JUMP), spread, rock)
    if rock.has_fabric:
        stress = less_fabric_jumps(flaws, packet, rock, stress)
    if rock.plastic:
        stress = _plastic(zones, flaws, packet, rock, stress, accept)
    if rock.has_fabric:
        stress = along_fabric(flaws, packet, rock, stress, accept)
    if jointed:
        stress = along_joint(flaws, packet, rock, stress, spread, accept)
    return stress


@inline
def _corner_forces(s: Four, i: int, j: int, k: int, by: Tensor) -> Tensor:
    """The transpose of `_gradient`, for the component that stresses i, j and k act on.

    The corners come in the order of `_scatter`: y and z count up, first at low x and then at high.
    """
    x, y, z = by[0] * s[0][i], by[1] * s[0][j], by[2] * s[0][k]
    xy = (by[0] * s[2][i] + by[1] * s[1][j]) * _G
    xz = (by[0] * s[3][i] + by[2] * s[1][k]) * _G
    yz = (by[1] * s[3][j] + by[2] * s[2][k]) * _G
    xyz = (by[0] * s[1][i] + by[1] * s[2][j] + by[2] * s[3][k]) * (_G * _G)
    even = (yz - y) - z, (y - yz) - z, z - (y + yz), z + (y + yz)
    odd = (x - xz) - (xy - xyz), (x - xz) + (xy - xyz), (x + xz) - (xy + xyz), (x + xz) + (xy + xyz)
    return (
        even[0] - odd[0], even[1] - odd[1], even[2] - odd[2], even[3] - odd[3],
        even[0] + odd[0], even[1] + odd[1], even[2] + odd[2], even[3] + odd[3],
    )  # fmt: skip


@inline
def _scatter(force: Array, node: int, sy: int, sz: int, corners: Tensor) -> None:
    store(force, node, load(force, node) + corners[0])
    store(force, node + sy, load(force, node + sy) + corners[1])
    store(force, node + sz, load(force, node + sz) + corners[2])
    store(force, node + sy + sz, load(force, node + sy + sz) + corners[3])


@routine
def add_forces(
    zones: Array,
    flaws: Array,
    sides: Array,
    packets: Array,
    rocks: Array,
    u: Array,
    force: Array,
    first: int,
    last: int,
    accept: bool,
) -> None:
    """Add the nodal forces of some packets, after a displacement `u` from the accepted state.

    `u` and `force` are (3, nodes). With `accept`, the new state becomes the accepted one. `sides`
    is 1 at the nodes that the joint's normal points to, and 0 at the others.
    """
    n = u.shape[1]
    for p in range(first, last):
        node = packets[p, 0]
        sy = packets[p, 1]
        sz = packets[p, 2]
        rock = rocks[packets[p, 3]]
        gx, gy = field(zones, p, GRADIENT), field(zones, p, GRADIENT + 1)
        gz = field(zones, p, GRADIENT + 2)
        by = gx * -rock.shear, gy * -rock.shear, gz * -rock.shear  # shortening compresses
        du, dv = _gradient(u, node, sy, sz, by), _gradient(u, node + n, sy, sz, by)
        dw = _gradient(u, node + 2 * n, sy, sz, by)
        stress = (
            plus(_stored_stress(zones, p, 0), _elastic(du, dv, dw, 0, rock.lame / rock.shear)),
            plus(_stored_stress(zones, p, 1), _elastic(du, dv, dw, 1, -2 / 3)),
            plus(_stored_stress(zones, p, 2), _elastic(du, dv, dw, 2, -2 / 3)),
            plus(_stored_stress(zones, p, 3), _elastic(du, dv, dw, 3, -2 / 3)),
        )
        if flaws is None:
            if rock.plastic:
                stress = _plastic(zones, flaws, p, rock, stress, accept)
        else:
            spread = _gradient(sides, node, sy, sz, (gx, gy, gz))
            stress = _with_flaws(zones, flaws, p, rock, stress, spread, accept)
        if accept:
            set_fields(zones, p, STRESS, stress[0])
            set_fields(zones, p, STRESS + 6, stress[1])
            set_fields(zones, p, STRESS + 12, stress[2])
            set_fields(zones, p, STRESS + 18, stress[3])
        acting = stress[0], deviator(stress[1]), deviator(stress[2]), deviator(stress[3])
        volume = field(zones, p, VOLUME)
        by = gx * volume, gy * volume, gz * volume
        fx, fy = _corner_forces(acting, 0, 3, 5, by), _corner_forces(acting, 3, 1, 4, by)
        fz = _corner_forces(acting, 5, 4, 2, by)
        # Low and high x overlap in memory; keeping their stores apart spares the processor a stall.
        _scatter(force, node, sy, sz, fx[:4])
        _scatter(force, node + n, sy, sz, fy[:4])
        _scatter(force, node + 2 * n, sy, sz, fz[:4])
        _scatter(force, node + 1, sy, sz, fx[4:])
        _scatter(force, node + n + 1, sy, sz, fy[4:])
        _scatter(force, node + 2 * n + 1, sy, sz, fz[4:])
