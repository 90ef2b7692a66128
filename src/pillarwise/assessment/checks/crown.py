"""A crown pillar, by Carter's scaled span. Its `width` is its thickness, and its `height` its span."""

import numpy as np

from pillarwise.assessment.checks.check import Check, at
from pillarwise.assessment.pillars import Pillars
from pillarwise.rock import crown
from pillarwise.rock.arrays import Floats, filled, taken
from pillarwise.rock.hoek_brown import q_from_gsi

_CORRELATION = (
    3  # Q may be so many times what a GSI or RMR stands for; past that, the poorer counts
)


def crown_check(pillars: Pillars) -> Check:
    applies, numbers = pillars.is_kind("crown"), pillars.numbers
    by_gsi = q_from_gsi(numbers["gsi"])
    quality = filled(np.minimum(numbers["q"], _CORRELATION * by_gsi), filled(numbers["q"], by_gsi))
    rows = applies & (numbers["dip"] >= crown.STEEP_ENOUGH) & ~np.isnan(quality)
    given = taken(numbers, rows)
    scaled = crown.scaled_span(
        span=pillars.layout.height[rows],
        strike=filled(given["length"], np.inf),
        thickness=thickness_of(pillars)[rows],
        density=given["density"],
        dip=given["dip"],
    )
    return Check(
        applies=applies,
        lacking={"q": applies & np.isnan(quality)},
        capacity=at(rows, crown.critical_span(quality[rows])),
        demand=at(rows, scaled),
        p_failure=at(rows, crown.chance_of_failure(scaled, quality[rows]), 0.0),
    )


def thickness_of(pillars: Pillars) -> Floats:
    """The width as it is given, even if that is more than the length; but no more than the rock there is."""
    given = pillars.numbers
    return np.fmin(filled(given["width"], pillars.layout.width), given["least_cover"])
