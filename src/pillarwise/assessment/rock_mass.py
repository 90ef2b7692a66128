"""How much weaker a pillar is than the formulas' own rock, by simulation (safety rule 2).

The ratio is the simulated strength of the pillar, over that of the same pillar undisturbed and at
the reference GSI. Better rock counts as the reference, so the ratio is at most 1.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from pillarwise.assessment.anchors import ANCHOR_INPUTS, anchor_strengths
from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.simulator import Answers, Simulator, described
from pillarwise.assessment.site import Site
from pillarwise.rock.arrays import ByPillar, Columns, Flags, Floats, Words, taken
from pillarwise.rock.formulas import lowest
from pillarwise.rock.layout import Layout
from pillarwise.rock.quantities import COLUMNS
from pillarwise.simulation.surrogate import DOMAIN, default_surrogate

ROCK = ("gsi", "mi", "disturbance")
_WEAKER = {"gsi": -1, "mi": 1, "disturbance": 1}  # the way that each lowers the ratio
_REACH = 2.0  # standard deviations, over which a slope is taken
_TROUGHS = {0.0: (0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 1.0), 1.6: (3.5, 4.0, 4.5)}
"""From a w/h, the wider ones at which the ratio may have fallen by more than the formula rises."""


@dataclass(frozen=True)
class RockMass(ByPillar):
    """`ratio` is 1 without a `gsi`, and NaN where a solve had `trouble`.

    `error_sd` is the surrogate's error in its logarithm. `slopes` has the change in that logarithm
    for a unit of each scattered input. `rooms` are the widths [m] that were simulated, if known.
    """

    ratio: Floats
    error_sd: Floats
    slopes: Mapping[str, Floats]
    rooms: Floats
    no_peak: Flags
    trouble: Words

    def ratio_at(
        self, moved: Mapping[str, Floats], given: Mapping[str, Floats], site: Site
    ) -> Floats:
        """The ratio once scatter has `moved` the rock from what is `given`."""
        ratio = self.ratio
        before, after = rock_of(given, site), rock_of(moved, site)
        for name, slope in self.slopes.items():
            change = np.nan_to_num(slope * (after[name] - before[name]))
            ratio = np.minimum(ratio * np.exp(change), 1)
        return ratio


def rock_of(given: Mapping[str, Floats], site: Site) -> Columns:
    """The rock as it is simulated."""
    return {name: given[name] for name in ROCK} | {
        "gsi": np.minimum(given["gsi"], site.reference_gsi)
    }


def rock_mass(pillars: Pillars, rooms: Floats, site: Site, simulator: Simulator) -> RockMass:
    """`rooms` are the widths of the rooms beside the pillars."""
    given, sizes = pillars.numbers, pillars.layout
    rock = rock_of(given, site)
    answers, quick = _ratios(sizes, rooms, rock, site, simulator)
    slopes = {}
    for name, sign in _WEAKER.items():
        step = sign * _REACH * given[f"{name}_sd"]
        scattered = (np.abs(step) > 0) & pillars.given("gsi")
        if scattered.any():
            limits = DOMAIN.get(name, (COLUMNS[name].low, COLUMNS[name].high))
            moved = np.where(scattered, np.clip(rock[name] + step, *limits), np.nan)
            slopes[name] = _slope(name, moved, answers, sizes, rooms, rock, site, simulator)
    ratio = answers.values * _for_monotony(sizes, rooms, rock, given, site)
    error_sd = np.zeros(len(pillars))
    if quick.any():  # the error fades with the correction itself
        error_sd[quick] = np.minimum(default_surrogate().error_sd, -np.log(ratio[quick]))
    ratio[answers.trouble != ""] = np.nan
    return RockMass(ratio, error_sd, slopes, rooms, answers.no_peak, answers.trouble)


def resized_ratio(sizes: Layout, rooms: Floats, given: Mapping[str, Floats], site: Site) -> Floats:
    """The surrogate's ratio for the nearest rock in its domain. It shows how size moves a ratio."""
    rock = rock_of(given, site)
    return _near_ratio(sizes, rooms, rock, site) * _for_monotony(sizes, rooms, rock, given, site)


def _weaker(sizes: Layout, rock: Columns, site: Site) -> Flags:
    poorer = (rock["gsi"] < site.reference_gsi) | (rock["disturbance"] > 0)
    return np.asarray(poorer & np.isfinite(rock["gsi"] + rock["mi"] + sizes.width + sizes.height))


def _ratios(
    sizes: Layout, rooms: Floats, rock: Columns, site: Site, simulator: Simulator
) -> tuple[Answers, Flags]:
    """The ratios, and where the surrogate gave them. Both strengths come by the same means."""
    weaker = _weaker(sizes, rock, site)
    answers, quick = Answers.none(len(rooms)), np.zeros(len(rooms), dtype=bool)
    answers.values[:] = 1.0
    if weaker.any():
        own = described(sizes.take(weaker), rooms[weaker], taken(rock, weaker))
        count = len(own["gsi"])
        sound = own | {"gsi": np.full(count, site.reference_gsi), "disturbance": np.zeros(count)}
        quick[weaker] = simulator.by_surrogate(own)
        both = {name: np.append(own[name], sound[name]) for name in own}
        strengths = simulator.strengths(both, np.tile(quick[weaker], 2))
        actual, reference = (strengths.take(np.arange(count) + start) for start in (0, count))
        answers.values[weaker] = np.minimum(actual.values / reference.values, 1)
        answers.no_peak[weaker] = actual.no_peak
        answers.trouble[weaker] = np.where(actual.trouble != "", actual.trouble, reference.trouble)
    return answers, quick


def _slope(
    name: str,
    moved: Floats,
    central: Answers,
    sizes: Layout,
    rooms: Floats,
    rock: Columns,
    site: Site,
    simulator: Simulator,
) -> Floats:
    """The change in ln(ratio) for a unit of an input, up to its `moved` value; NaN where it has none.

    A solve without an answer is added to the `central` one's trouble.
    """
    if name == "gsi":  # at the foot of the range, the slope is that just above it
        moved = np.where(moved > rock[name] - 1, rock[name] + 5, moved)
    some = ~np.isnan(moved) & (moved != rock[name])
    changed = taken(rock | {name: moved}, some)
    answers, _ = _ratios(sizes.take(some), rooms[some], changed, site, simulator)
    central.trouble[some] = np.where(answers.trouble != "", answers.trouble, central.trouble[some])
    slope = np.full(len(rooms), np.nan)
    slope[some] = np.log(answers.values / central.values[some]) / (moved - rock[name])[some]
    return slope


def _near_ratio(sizes: Layout, rooms: Floats, rock: Columns, site: Site) -> Floats:
    inside = {name: rock[name].clip(*DOMAIN[name]) for name in ("gsi", "mi")}
    inside["disturbance"] = np.zeros(len(rooms))
    return _ratios(sizes, rooms, inside, site, Simulator())[0].values


def _for_monotony(
    sizes: Layout, rooms: Floats, rock: Columns, given: Mapping[str, Floats], site: Site
) -> Floats:
    """A factor, at most 1, by which no pillar is stronger than a wider one (safety rule 10).

    In poor rock the ratio can fall with width faster than the formula rises.
    """

    def strength(of: Layout, rows: Flags) -> Floats:
        their = {name: given[name][rows] for name in ANCHOR_INPUTS}
        formulas = anchor_strengths(site.formula, their, of.width, of.height, given["ldf"][rows])
        return lowest(formulas) * _near_ratio(of, rooms[rows], taken(rock, rows), site)

    factor = np.ones(len(rooms))
    weaker, shape = _weaker(sizes, rock, site), sizes.width_to_height
    for start, troughs in _TROUGHS.items():
        near = weaker & (shape > start) & (shape < troughs[-1])
        own = np.full(len(rooms), np.nan)
        own[near] = strength(sizes.take(near), near)
        for trough in troughs:
            rows = near & (shape < trough)
            some = sizes.take(rows)
            width = trough * some.height
            wider = replace(some, width=width, length=np.maximum(some.length, width))
            factor[rows] = np.minimum(factor[rows], strength(wider, rows) / own[rows])
    return factor
