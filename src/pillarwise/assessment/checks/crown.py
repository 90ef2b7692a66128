"""A crown pillar, by Carter's scaled span. Its `width` is its thickness, and its `height` its span."""

import numpy as np

from pillarwise.assessment.checks.check import Check
from pillarwise.assessment.pillars import Pillars
from pillarwise.rock import crown
from pillarwise.rock.arrays import Floats, among, filled, taken
from pillarwise.rock.hoek_brown import q_from_gsi

# Q may be so many times what a GSI or RMR stands for; past that, the poorer counts.
_CORRELATION = 3


def crown_check(pillars: Pillars) -> Check:
    applies = pillars.is_kind("crown")
    numbers = pillars.numbers
    quality = _quality(numbers["q"], numbers["gsi"])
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
        capacity=among(rows, crown.critical_span(quality[rows])),
        demand=among(rows, scaled),
        p_failure=among(rows, crown.chance_of_failure(scaled, quality[rows]), 0.0),
    )


def thickness_of(pillars: Pillars) -> Floats:
    """A crown's thickness [m]: its width as given, even if that is more than its length.

    It is no more than the rock that is there.
    """
    given = pillars.numbers
    return np.fmin(filled(given["width"], pillars.layout.width), given["least_cover"])


def _quality(q: Floats, gsi: Floats) -> Floats:
    """Barton's Q: as given, unless the GSI says that it is far poorer; or else by the GSI."""
    by_gsi = q_from_gsi(gsi)
    return np.where(np.isnan(q), by_gsi, np.fmin(q, _CORRELATION * by_gsi))
