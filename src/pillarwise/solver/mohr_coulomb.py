"""The material law: Mohr-Coulomb with a tension cut-off and softening. Compression is positive.

With s1 >= s2 >= s3, shear yields at s1 = slope s3 + uniaxial, and tension at s3 = -tension. Shear
flows along (1, 0, -flow) and tension along (0, 0, -1). `rock` is a row of the material table.
"""

from typing import Any, TypeAlias

from pillarwise.solver.jit import inline
from pillarwise.solver.lanes import Lanes, absolute, anywhere, greater, lesser, sqrt, where
from pillarwise.solver.tensors import (
    Four,
    Tensor,
    blend,
    deviator,
    lone_eigenvalue,
    mean,
    ordered,
    split,
)

Principal: TypeAlias = tuple[Lanes, Lanes, Lanes]
Envelope: TypeAlias = tuple[Lanes, Lanes, Lanes]
"""slope, uniaxial, tension"""

_GREATEST_DEVIATOR = 2 / 3**0.5  # of a principal stress from the mean, over the root of J2
_SLACK = 1e-3  # of the stress; covers the rough gap of `may_yield`


@inline
def _clip(value: Lanes, low: Lanes, high: Lanes) -> Lanes:
    return lesser(greater(value, low), high)


@inline
def envelope(rock: Any, plastic_strain: Lanes) -> Envelope:
    """The strength that is left after a compressive plastic strain."""
    past_onset = plastic_strain - rock.onset
    softened = _clip(past_onset * rock.softening_rate, 0, 1)
    turned = _clip(past_onset * rock.friction_rate, 0, 1)
    x = rock.half_friction + rock.half_friction_change * turned
    # Pade's fraction for tan(x), good to single precision up to 40 degrees.
    above, below = x * (105 - 10 * x * x), 105 + x * x * (x * x - 45)
    root = (below + above) / (below - above)  # tan(45 + friction / 2)
    slope = root * root
    uniaxial = 2 * root * (rock.cohesion + rock.cohesion_change * softened)
    apex = uniaxial / greater(slope - 1, 1e-6)
    return slope, uniaxial, lesser(rock.tension + rock.tension_change * softened, apex)


@inline
def may_yield_anywhere(modes: Four, strength: Envelope) -> Lanes:
    """Positive unless a zone is elastic at all four points beyond doubt. It needs no principal stresses.

    The triangle inequality bounds the mean and the deviator at any point, at the worst Lode angle.
    """
    slope, uniaxial, tension = strength
    odd = _j2(modes[1]) + _j2(modes[2]) + _j2(modes[3])
    root_j2 = (sqrt(_j2(modes[0])) + sqrt(3 * odd)) * (1 + _SLACK)
    swing = absolute(mean(modes[1])) + absolute(mean(modes[2])) + absolute(mean(modes[3]))
    least = mean(modes[0]) - swing
    gain = slope - 1
    shear = (
        sqrt(2 * (1 + slope * slope - gain * gain * (1 / 3))) * root_j2 - gain * least - uniaxial
    )
    return greater(shear, _GREATEST_DEVIATOR * root_j2 - least - tension)


@inline
def _j2(stress: Tensor) -> Lanes:
    a, b, c = stress[0] - stress[1], stress[1] - stress[2], stress[2] - stress[0]
    shear = stress[3] * stress[3] + stress[4] * stress[4] + stress[5] * stress[5]
    return (a * a + b * b + c * c) * (1 / 6) + shear


@inline
def may_yield(stress: Tensor, strength: Envelope) -> tuple[Lanes, Lanes, Lanes]:
    """A quick measure that is positive wherever the stress yields, and what `correction` reuses."""
    slope, uniaxial, tension = strength
    lone, j2 = lone_eigenvalue(deviator(stress))
    gap = sqrt(greater(j2 - 0.75 * lone * lone, 0) + _SLACK**2 * j2)
    s1, _, s3 = ordered(lone, gap, mean(stress))
    return greater(s1 - slope * s3 - uniaxial, 0 - tension - s3), lone, j2


@inline
def correction(
    rock: Any, stress: Tensor, lone: Lanes, j2: Lanes, strength: Envelope
) -> tuple[Tensor, Lanes, Lanes]:
    """What to add to a trial stress to bring it onto the yield surface, by backward Euler.

    Also gives the plastic strain of the return: its compressive part, and its greatest extension.
    1. Split the stress along its lone principal direction.
    2. Return the principal stresses.
    3. Rebuild the change from the same split, since the directions stay as they are.
    """
    projector, rest, gap = split(deviator(stress), lone, j2)
    trial = ordered(lone, gap, mean(stress))
    s1, s2, s3 = _returned(rock, trial, strength)
    c1, c2, c3 = s1 - trial[0], s2 - trial[1], s3 - trial[2]
    major = lone > 0
    high, low = where(major, c2, c1), where(major, c3, c2)
    shared = (high + low) * 0.5
    shrink = _clip((high - low) * 0.5 / gap, -1, 0)
    change = blend(where(major, c1, c3) - shared, projector, shrink, rest, shared)
    # The plastic strain is the elastic strain that the return gives up.
    lateral = rock.poisson * (c1 + c2 + c3)
    compliance = 1 / rock.modulus
    own = 1 + rock.poisson
    compressive = greater(lateral - own * c1, 0) + greater(lateral - own * c2, 0)
    return change, compressive * compliance, (own * c3 - lateral) * compliance


@inline
def _returned(rock: Any, trial: Principal, strength: Envelope) -> Principal:
    slope, uniaxial, tension = strength
    t1, t2, t3 = trial
    # Per unit of plastic flow, every stress falls by `bulk`, s1 by `twice` more, and s3 rises.
    twice = 2 * rock.shear
    bulk = rock.lame * (1 - rock.flow)
    rise = twice * rock.flow
    common = bulk * (1 - slope)
    flow = greater(t1 - slope * t3 - uniaxial, 0) / (common + twice + slope * rise)
    # Where that would reorder the stresses, two planes are active: the pair moves as its mean.
    lower_edge = t3 + flow * rise - t2
    upper_edge = t2 - t1 + flow * twice
    on_lower = where(lower_edge * twice > upper_edge * rise, lower_edge, 0) > 0
    on_upper = where(on_lower, 0, upper_edge) > 0
    a1 = where(on_upper, (t1 + t2) * 0.5, t1)
    fall = where(on_upper, twice * 0.5, twice)
    a3 = where(on_lower, (t2 + t3) * 0.5, t3)
    gain = where(on_lower, rise * 0.5, rise)
    flow = greater(a1 - slope * a3 - uniaxial, 0) / (common + fall + slope * gain)
    s1, s3 = a1 - flow * (bulk + fall), a3 - flow * (bulk - gain)
    s2 = where(on_lower, s3, where(on_upper, s1, t2 - flow * bulk))
    floor = 0 - tension
    torn = s3 < floor
    if anywhere(torn):
        r1, r2 = _on_cut_off(rock, trial, floor, uniaxial + slope * floor)
        s1, s2, s3 = where(torn, r1, s1), where(torn, r2, s2), where(torn, floor, s3)
    return s1, s2, s3


@inline
def _on_cut_off(rock: Any, trial: Principal, floor: Lanes, ceiling: Lanes) -> tuple[Lanes, Lanes]:
    """s1 and s2 once s3 is held at `floor`: the nearest plane stress between floor and ceiling.

    This covers the tension face, its edge and its apex, and the corners that it shares with shear.
    """
    nu = rock.poisson
    relief = (floor - trial[2]) * (nu / (1 - nu))
    a, b = trial[0] + relief, trial[1] + relief
    s1 = _clip(a + nu * (_clip(b, floor, ceiling) - b), floor, ceiling)
    s2 = _clip(b + nu * (s1 - a), floor, ceiling)
    return _clip(a + nu * (s2 - b), floor, ceiling), s2
