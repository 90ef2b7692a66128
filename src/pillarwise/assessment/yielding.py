"""The share of each pillar that has yielded, read at its rated FoS (safety rule 2).

It is that of a flat, sound pillar at the same FoS. Structure and support count through that FoS alone.
"""

from dataclasses import replace

import numpy as np

from pillarwise.assessment.rating import Ratings
from pillarwise.assessment.rock_mass import rock_of
from pillarwise.assessment.simulator import Simulator, as_simulated
from pillarwise.assessment.site import Site
from pillarwise.rock import layout
from pillarwise.rock.arrays import Columns, Flags, Floats, taken
from pillarwise.rock.load import concentration
from pillarwise.simulation.surrogate import DOMAIN, default_surrogate


def has_yield(ratings: Ratings) -> Flags:
    """The pillars whose yield can be asked for: those with a GSI, a depth and rooms.

    One that has failed, though it is computed to stand, has none: the simulation does not describe it.
    Nor does it describe a crown.
    """
    pillars = ratings.pillars
    mined = np.isfinite(pillars.layout.virgin_normal * ratings.loads.concentration)
    unexplained = pillars.seen("failed") & (ratings.fos >= 1)
    return np.asarray(
        ratings.rated & pillars.given("gsi") & mined & ~unexplained & ~pillars.is_kind("crown")
    )


def yielded_fractions(ratings: Ratings, site: Site, simulator: Simulator) -> Floats:
    """The share of each pillar's volume that has yielded; 1 under a FoS of 1.

    It is NaN where it cannot be asked for, or a solve gives no answer.
    """
    pillars = ratings.pillars
    loads = ratings.loads
    known = has_yield(ratings)
    fractions = np.where(known & (ratings.fos < 1), 1.0, np.nan)
    rows = np.flatnonzero(known & (ratings.fos >= 1))
    if not len(rows):
        return fractions
    sizes = pillars.layout.take(rows)
    rock = taken(rock_of(pillars.numbers, site), rows)
    some = as_simulated(sizes, ratings.resistance.rock.rooms[rows], rock)
    by_surrogate = simulator.by_surrogate(some)
    strength = simulator.strengths(some, by_surrogate).values
    some["stress"] = strength / ratings.fos[rows]
    initial = _initial_stresses(some, sizes, loads.stress[rows])
    for_surrogate = some | {"stress_ratio": _one_stress_ratio(initial, sizes)}
    by_surrogate &= simulator.by_surrogate(for_surrogate)
    if by_surrogate.any():
        fractions[rows[by_surrogate]] = default_surrogate().yielded_fraction(
            taken(for_surrogate, by_surrogate), strength[by_surrogate]
        )
    direct = ~by_surrogate & np.isfinite(strength)
    fractions[rows[direct]] = simulator.yields(taken(some, direct), initial[:, direct]).values
    return fractions


def _one_stress_ratio(initial: Floats, sizes: layout.Layout) -> Floats:
    """The one stress ratio that the surrogate takes for both directions in the seam.

    That along a pillar counts less the longer it is. In a dipping seam it is held within the domain.
    """
    across, along = initial[:2] / initial[2]
    squareness = sizes.width / sizes.length
    ratio = (across + squareness * along) / (1 + squareness)
    dipping = np.greater(sizes.dip, 0)
    return np.asarray(np.where(dipping, ratio.clip(*DOMAIN["stress_ratio"]), ratio))


def _initial_stresses(simulated: Columns, sizes: layout.Layout, rated_stress: Floats) -> Floats:
    """The virgin stresses (3, count), scaled as the simulated load is."""
    cell = concentration(simulated["width"], simulated["length"], simulated["room_width"])
    virgin = layout.seam_stresses(replace(sizes, concentration=cell, stress=rated_stress))
    return np.asarray(np.array(virgin) * simulated["stress"] / rated_stress)
