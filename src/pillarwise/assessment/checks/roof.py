"""The roof beside each pillar, as a voussoir beam; and whether its fall would reach the surface."""

import numpy as np

from pillarwise.assessment.checks.check import Check
from pillarwise.assessment.loading import Loads
from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.site import Site
from pillarwise.rock import load, probability
from pillarwise.rock.arrays import Flags, Floats, among, filled, taken
from pillarwise.rock.quantities import COLUMNS, ROOF
from pillarwise.rock.voussoir import stress_to_grip, voussoir

FRICTION = 30.0
"""Degrees, on the joints at the abutments: an assumption."""
CONE = 3
"""A conical fall rises so many times as high as the prism that the same rubble would choke."""


def roof_check(pillars: Pillars, loads: Loads, site: Site) -> Check:
    """The worse of crushing and buckling. A blank input takes its best value, for a lower bound."""
    spans = _spans(pillars, loads)
    applies = ~pillars.in_stope
    lacking = {name: applies & ~pillars.given(name) for name in ROOF}
    lacking["room_width"] = applies & np.isnan(spans) & np.isnan(loads.concentration)
    rows = applies & pillars.has_roof & (spans > 0)
    given = taken(pillars.numbers, rows)
    span = spans[rows]
    cover = pillars.cover[rows]
    bed, modulus, ucs = (filled(given[name], COLUMNS[name].high) for name in ROOF)
    bed = np.fmin(bed, cover)
    weight = load.vertical_stress(bed + _unarched(cover - bed, cover / span), given["density"])
    beam = voussoir(span, bed, modulus, weight)

    # A thick bed needs little thrust to arch, and more than that to grip its abutments.
    thrust = np.maximum(beam.stress, stress_to_grip(span, bed, weight, beam.arch_depth, FRICTION))
    # A bed that would snap through may crush first, and is no safer for having no arch.
    thrust = filled(thrust, beam.snapping_stress)
    strength = site.roof_strength_share * ucs
    crushes = strength / thrust < beam.design_limit
    # Thrust goes as the square of the span, and buckling as its fourth power.
    span_sd = filled(given["room_width_sd"] / span * 2**0.5, 0.0)
    chance = np.fmax(
        probability.below(1.0, strength / thrust, np.hypot(site.check_sd, 2 * span_sd)),
        probability.below(1.0, beam.snap_through, np.hypot(site.buckling_sd, 4 * span_sd)),
    )
    complete = ~np.any(list(lacking.values()), axis=0)

    def shown(values: Floats) -> Floats:
        """Figures from a stand-in for a blank are only a bound, and are not shown."""
        return np.where(complete, among(rows, values), np.nan)

    return Check(
        applies=applies,
        lacking=lacking,
        capacity=shown(np.where(crushes, strength, weight * beam.design_limit)),
        demand=shown(np.where(crushes, thrust, weight)),
        p_failure=among(rows, chance, 0.0),
        details={
            "span": shown(span),
            "stress": shown(beam.stress),
            "deflection": shown(beam.deflection),
            "buckling_fos": shown(beam.design_limit),
        },
    )


def may_sink(pillars: Pillars, site: Site) -> Flags:
    """Where the rubble of a fall would not choke it before it reached the surface."""
    void = pillars.layout.height - filled(pillars.numbers["fill_height"], 0.0)
    chokes_at = (CONE * void / site.bulking).round(6)
    return np.where(pillars.in_stope, pillars.is_kind("crown"), pillars.cover < chokes_at)


def _spans(pillars: Pillars, loads: Loads) -> Floats:
    """The span [m] of the roof beside each pillar.

    On a plan it is the widest circle. In a table it is the diagonal of a crossing, or the room
    beside a rib.
    """
    sizes = pillars.layout
    across = np.where(np.isinf(sizes.length) | ~np.isnan(loads.span), 1, 2**0.5)
    return np.fmax(loads.span, sizes.room_width * across)


def _unarched(above: Floats, cover_over_span: Floats) -> Floats:
    """The thickness [m] of what lies `above` the bed that rests on it, being too thin to arch.

    That is all of it up to a cover of half the span, and none from a cover of the whole span.
    """
    return filled(above * np.interp(cover_over_span, (0.5, 1), (1, 0)), 0.0)
