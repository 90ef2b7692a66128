"""What stands in for values that the input leaves out (safety rules 3 and 5)."""

import numpy as np
import pandas as pd

from pillarwise.assessment.pillars import Pillars
from pillarwise.rock.arrays import Columns, Flags, Floats


def with_worst_values(pillars: Pillars) -> Pillars:
    """Give each unrated pillar the table's worst value for what it lacks.

    It still gets no rating. This is how it stands among its neighbours.
    """
    unrated = pillars.incomplete | pillars.faulty
    if not unrated.any():
        return pillars
    sizes, given = pillars.layout, pillars.numbers
    changes: Columns = {}

    def stand_in(name: str, lacking: Flags, values: Floats, worst: np.ufunc) -> None:
        changes[name] = np.where(unrated & lacking, worst.reduce(values), given[name])

    stand_in("width", np.isnan(sizes.width), sizes.width, np.fmin)
    stand_in("height", np.isnan(sizes.height), sizes.height, np.fmax)
    stand_in("ucs", ~pillars.given("ucs"), given["ucs"], np.fmin)
    unloaded = ~pillars.given("stress") & ~pillars.given("depth")
    if pillars.given("depth").any():
        stand_in("depth", unloaded, given["depth"], np.fmax)
    else:
        stand_in("stress", unloaded, given["stress"], np.fmax)
    return pillars.edited(changes)


def with_domain_gsi(pillars: Pillars) -> Pillars:
    """Give a blank GSI the lower quartile of its domain, where some pillar there has one."""
    gsi = pillars.numbers["gsi"]
    blank = np.isnan(gsi)
    if blank.all() or not blank.any():
        return pillars
    return pillars.edited({"gsi": np.where(blank, domain_gsi(pillars), gsi)})


def domain_gsi(pillars: Pillars) -> Floats:
    """For each pillar, the lower quartile of the GSI in its domain; in its mine, if it has no domain."""
    gsi = pd.Series(np.where(pillars.removed, np.nan, pillars.numbers["gsi"]))
    in_domain = gsi.groupby(pillars.domains).transform("quantile", 0.25)
    in_mine = gsi.groupby(pillars.mines).transform("quantile", 0.25)
    return np.where(pillars.given("domain"), in_domain, in_mine)
