"""The bearing capacity of a weak floor, against the stress of the pillar on it."""

import numpy as np

from pillarwise.assessment.checks.check import Check
from pillarwise.assessment.loading import Loads
from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.site import Site
from pillarwise.rock import probability
from pillarwise.rock.arrays import among, filled, taken
from pillarwise.rock.bearing import bearing_capacity

_LEAST_COHESION = 0.001  # MPa: a floor with none still bears a little by its own weight


def floor_check(pillars: Pillars, loads: Loads, site: Site) -> Check:
    """A floor whose thickness is 0 needs none. One with a cohesion and no friction angle is clay."""
    applies = (pillars.numbers["floor_thickness"] != 0) & ~pillars.is_kind("sill", "crown")
    lacking = {
        name: applies & ~pillars.given(name) for name in ("floor_thickness", "floor_cohesion")
    }
    rows = applies & pillars.has("floor") & pillars.given("floor_cohesion")
    rows &= np.isfinite(loads.stress + pillars.layout.width)
    given = taken(pillars.numbers, rows)
    sizes = pillars.layout.take(rows)
    stress = loads.stress[rows]
    capacity = bearing_capacity(
        sizes.width,
        sizes.length,
        given["floor_thickness"],
        filled(given["floor_friction"], 0.0),
        np.maximum(given["floor_cohesion"], _LEAST_COHESION),
    )
    sd = np.hypot(site.check_sd, filled(given["stress_sd"] / stress, 0.0))
    return Check(
        applies=applies,
        lacking=lacking,
        capacity=among(rows, capacity),
        demand=among(rows, stress),
        p_failure=among(rows, probability.below(1.0, capacity / stress, sd), 0.0),
    )
