"""What stands in for values that the input leaves out (safety rules 3 and 5)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pillarwise.assessment.pillars import Pillars
from pillarwise.rock.arrays import Columns, Flags, Floats, filled
from pillarwise.rock.hoek_brown import gsi_from_q, gsi_from_rmr
from pillarwise.rock.quantities import COLUMNS


def with_worst_values(pillars: Pillars) -> Pillars:
    """Give each unrated pillar the table's worst value for what it lacks.

    It still gets no rating. This is how it stands among its neighbours.
    """
    unrated = pillars.unusable
    if not unrated.any():
        return pillars
    sizes = pillars.layout
    given = pillars.numbers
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


def stated_gsi(given: Mapping[str, Floats]) -> Floats:
    """The GSI as given, or else the lower of what RMR and Q stand for."""
    by_rating = np.fmin(gsi_from_rmr(given["rmr"]), gsi_from_q(given["q"]))
    return filled(given["gsi"], by_rating.clip(COLUMNS["gsi"].low, COLUMNS["gsi"].high))


def with_gsi(pillars: Pillars) -> Pillars:
    """Where nothing states a GSI, it is the lower quartile of the domain, if some pillar there has one."""
    if pillars.given("gsi").all():
        return pillars
    gsi = stated_gsi(pillars.numbers)
    if np.isnan(gsi).all():
        return pillars
    return pillars.edited({"gsi": filled(gsi, domain_gsi(pillars, gsi))})


def domain_gsi(pillars: Pillars, gsi: Floats) -> Floats:
    """For each pillar, the lower quartile of `gsi` in its domain; in its mine, if it has no domain."""
    standing = pd.Series(np.where(pillars.removed, np.nan, gsi))
    in_domain = standing.groupby(pillars.domains).transform("quantile", 0.25)
    in_mine = standing.groupby(pillars.mines).transform("quantile", 0.25)
    return np.where(pillars.given("domain"), in_domain, in_mine)
