"""How much weaker a pillar is than the formulas' own rock, by simulation (safety rule 2).

The ratio is the simulated strength of the pillar, over that of the same pillar undisturbed and at
the reference GSI. Better rock counts as the reference, so the ratio is at most 1.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from pillarwise.assessment.anchors import ANCHOR_INPUTS, anchor_strengths
from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.simulator import Answers, Simulator, as_simulated, first_trouble
from pillarwise.assessment.site import Site
from pillarwise.rock.arrays import ByPillar, Columns, Flags, Floats, Words, among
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


@dataclass(frozen=True)
class _Specimens(ByPillar):
    """Pillars as the rock mass's ratio sees them: sizes, `rooms` [m], and the ROCK as simulated."""

    sizes: Layout
    rooms: Floats
    rock: Columns


def rock_mass(pillars: Pillars, rooms: Floats, site: Site, simulator: Simulator) -> RockMass:
    """What poor or disturbed rock takes from each pillar. `rooms` are the widths [m] beside them."""
    given = pillars.numbers
    specimens = _Specimens(pillars.layout, rooms, rock_of(given, site))
    central, by_surrogate = _ratios(specimens, site, simulator)

    slopes = {}
    trouble = central.trouble
    for name, sign in _WEAKER.items():
        step = sign * _REACH * given[f"{name}_sd"]
        scattered = (np.abs(step) > 0) & pillars.given("gsi")
        if not scattered.any():
            continue
        start = specimens.rock[name]
        end = np.where(scattered, _stepped(name, start, step), np.nan)
        rows = ~np.isnan(end) & (end != start)
        changed = replace(specimens, rock=specimens.rock | {name: end})
        there, _ = _ratios(changed.take(rows), site, simulator)
        change = np.log(there.values / central.values[rows])
        slopes[name] = among(rows, change / (end - start)[rows])
        trouble = first_trouble(among(rows, there.trouble, ""), trouble)

    ratio = central.values * _for_monotony(specimens, given, site)
    error_sd = np.zeros(len(pillars))
    if by_surrogate.any():  # the error fades with the correction itself
        correction = -np.log(ratio[by_surrogate])
        error_sd[by_surrogate] = np.minimum(default_surrogate().error_sd, correction)
    ratio[trouble != ""] = np.nan
    return RockMass(
        ratio=ratio,
        error_sd=error_sd,
        slopes=slopes,
        rooms=rooms,
        no_peak=central.no_peak,
        trouble=trouble,
    )


def resized_ratio(sizes: Layout, rooms: Floats, given: Mapping[str, Floats], site: Site) -> Floats:
    """The surrogate's ratio for the nearest rock in its domain. It shows how size moves a ratio."""
    specimens = _Specimens(sizes, rooms, rock_of(given, site))
    return _near_ratio(specimens, site) * _for_monotony(specimens, given, site)


def _weaker(specimens: _Specimens, site: Site) -> Flags:
    """The pillars whose rock is poorer than the reference, and that can be simulated."""
    rock = specimens.rock
    sizes = specimens.sizes
    poorer = (rock["gsi"] < site.reference_gsi) | (rock["disturbance"] > 0)
    return np.asarray(poorer & np.isfinite(rock["gsi"] + rock["mi"] + sizes.width + sizes.height))


def _ratios(specimens: _Specimens, site: Site, simulator: Simulator) -> tuple[Answers, Flags]:
    """The ratios, and where the surrogate gave them. Both strengths come by the same means."""
    weaker = _weaker(specimens, site)
    if not weaker.any():
        return replace(Answers.none(len(weaker)), values=np.ones(len(weaker))), weaker
    some = specimens.take(weaker)
    count = len(some.rooms)
    as_it_is = as_simulated(some.sizes, some.rooms, some.rock)
    good_rock = {"gsi": np.full(count, site.reference_gsi), "disturbance": np.zeros(count)}
    at_reference = as_it_is | good_rock
    by_surrogate = simulator.by_surrogate(as_it_is)
    # They go in one batch, so that their solves share the cores.
    both = {name: np.append(as_it_is[name], at_reference[name]) for name in as_it_is}
    strengths = simulator.strengths(both, np.tile(by_surrogate, 2))
    actual = strengths.take(np.arange(count))
    reference = strengths.take(np.arange(count, 2 * count))
    answers = Answers(
        values=among(weaker, np.minimum(actual.values / reference.values, 1), 1.0),
        no_peak=among(weaker, actual.no_peak, False),
        trouble=among(weaker, first_trouble(actual.trouble, reference.trouble), ""),
    )
    return answers, among(weaker, by_surrogate, False)


def _stepped(name: str, start: Floats, step: Floats) -> Floats:
    """The value of an input up to which its slope is taken: a `step` on, within its range."""
    limits = DOMAIN.get(name, (COLUMNS[name].low, COLUMNS[name].high))
    end = np.clip(start + step, *limits)
    if name == "gsi":  # at the foot of the range, the slope is that just above it
        return np.where(end > start - 1, start + 5, end)
    return end


def _near_ratio(specimens: _Specimens, site: Site) -> Floats:
    """The ratio for the nearest rock in the surrogate's domain, which needs no solve."""
    inside = {name: specimens.rock[name].clip(*DOMAIN[name]) for name in ("gsi", "mi")}
    inside["disturbance"] = np.zeros(len(specimens.rooms))
    answers, _ = _ratios(replace(specimens, rock=inside), site, Simulator())
    return answers.values


def _for_monotony(specimens: _Specimens, given: Mapping[str, Floats], site: Site) -> Floats:
    """A factor, at most 1, by which no pillar is stronger than a wider one (safety rule 10).

    In poor rock the ratio can fall with width faster than the formula rises.
    """

    def strength(rows: Flags, widened_to: float | None = None) -> Floats:
        some = specimens.take(rows)
        sizes = some.sizes
        if widened_to is not None:
            width = widened_to * sizes.height
            sizes = replace(sizes, width=width, length=np.maximum(sizes.length, width))
        inputs = {name: given[name][rows] for name in ANCHOR_INPUTS}
        ldf = given["ldf"][rows]
        formulas = anchor_strengths(site.formula, inputs, sizes.width, sizes.height, ldf)
        return lowest(formulas) * _near_ratio(replace(some, sizes=sizes), site)

    factor = np.ones(len(specimens.rooms))
    weaker = _weaker(specimens, site)
    if not weaker.any():
        return factor
    shape = specimens.sizes.width_to_height
    for start, troughs in _TROUGHS.items():
        near = weaker & (shape > start) & (shape < troughs[-1])
        own = among(near, strength(near))
        for trough in troughs:
            rows = near & (shape < trough)
            factor[rows] = np.minimum(factor[rows], strength(rows, widened_to=trough) / own[rows])
    return factor
