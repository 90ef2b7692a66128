"""Choosing the measures: the cheapest that meet a target, or the most safety that a budget buys."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pillarwise.decisions.remediation.costs import Costs
from pillarwise.decisions.remediation.risk import QuickRisk
from pillarwise.progress import listener
from pillarwise.rock.arrays import Flags, Floats, Indices

_WORTHWHILE = 1e-4  # of the least stake: a smaller fall in risk is not bought, even for nothing
_REWEIGHINGS = 3
_WORK = 3e6  # microseconds, about, that may be spent on improving any plan
_WORK_A_PILLAR = 1e4
_MOST_TRIES = 400


def cheapest(costs: Costs, enough: Flags) -> Indices:
    """A choice in which each pillar has one of the measures that are `enough` (pillars, measures) for it.

    Each pillar in turn takes what is cheapest beside the others' fill. That is started from each kind of
    measure, since a fill that is too dear for one pillar may be cheap for many.
    """
    rows = np.flatnonzero(~enough[:, 0])
    choice = np.zeros(len(enough), np.intp)
    alone = np.where(enough[rows], costs.extra(costs.today, choice, rows), np.inf)
    dearer_than_any = alone + np.nan_to_num(alone, posinf=0).max(initial=0) + 1
    names = costs.catalogue.names
    starts = {}
    for name in dict.fromkeys(names):
        choice[rows] = np.where(names == name, alone, dearer_than_any).argmin(1)
        starts[choice.tobytes()] = choice.copy()
    tried = listener().track(list(starts.values()), len(starts), "Sharing the fill")
    return min((_improved(costs, enough, start) for start in tried), key=costs.total)


def _improved(costs: Costs, enough: Flags, choice: Indices) -> Indices:
    """Give each pillar in turn its cheapest measure beside the others' fill, until none changes."""
    levels = costs.levels(choice)
    changed = True
    while changed:
        changed = False
        for i in np.flatnonzero(choice).tolist():
            listener().pulse("Sharing the fill")
            had = choice[i]
            choice[i] = 0
            patches = costs.rooms.patches[costs.rooms.entries(i)]
            levels[:, patches] = costs.today[:, patches]
            for j in costs.sharing[i][choice[costs.sharing[i]] > 0].tolist():
                costs.apply(levels, j, choice[j])
            prices = np.where(enough[i], costs.extra(levels, choice, np.array([i]))[0], np.inf)
            choice[i] = prices.argmin() if prices.min() < prices[had] * (1 - 1e-6) else had
            costs.apply(levels, i, choice[i])
            changed |= choice[i] != had
    return choice


def purchases(
    costs: Costs, gains: Floats, choice: Indices, budget: float = np.inf
) -> Iterator[tuple[int, int, float]]:
    """Add to a `choice`, in place, what gains most for its cost, until nothing more fits the budget.

    `gains` (pillars, measures) are -inf for what is not on offer. Each purchase is a pillar, its measure,
    and all that is then spent.
    """
    levels = costs.levels(choice)
    spent = costs.total(choice)
    everyone = np.arange(len(choice))
    prices = np.full(gains.shape, np.inf)
    worth = np.full(gains.shape, -np.inf)
    best = np.full(len(choice), -np.inf)

    def price(rows: Indices) -> None:
        more = gains[rows] - gains[rows, choice[rows], None]
        worth_pricing = (more > 0).any(axis=1) | np.isfinite(best[rows])
        rows = rows[worth_pricing]
        more = more[worth_pricing]
        prices[rows] = costs.extra(levels, choice, rows)
        worth[rows] = np.where(more > 0, more / prices[rows].clip(1e-9), -np.inf)
        best[rows] = worth[rows].max(axis=1)

    price(everyone)
    while best[i := int(best.argmax())] > 0:
        measure = int(worth[i].argmax())
        if spent + prices[i, measure] > budget:
            worth[prices > budget - spent] = -np.inf
            best[:] = worth.max(axis=1)
            continue
        choice[i] = measure
        spent = spent + prices[i, measure]
        costs.apply(levels, i, measure)
        price(np.union1d(costs.sharing[i], [i]))
        yield i, measure, spent


@dataclass(frozen=True)
class Shopping:
    """The search within a `budget`, among the measures that are `offered` (pillars, measures)."""

    costs: Costs
    risk: QuickRisk
    offered: Flags
    budget: float

    def best(self, seed: int) -> Indices:
        """The choice of least risk that is found.

        A collapse is no sum of its pillars' chances, so greedy choices are judged by the risk itself.
        They are made with several guesses at what each failure brings. The best is then partly undone
        and made again, for as many tries as its size allows.
        """
        nothing = np.zeros(len(self.offered), np.intp)
        beyond = self.risk.at_stake_beyond(nothing)
        tried = [nothing, self._bought(gains_of(self.risk, np.zeros_like(beyond)), nothing)]
        for turn in listener().track(range(_REWEIGHINGS), _REWEIGHINGS, "Weighing collapses"):
            tried.append(self._bought(gains_of(self.risk, beyond), nothing))
            beyond += (self.risk.at_stake_beyond(tried[-1]) - beyond) / (turn + 2)
        gains = gains_of(self.risk, beyond)
        tried += self._of_one_kind(gains)
        risks = {choice.tobytes(): self.risk(choice) for choice in tried}
        best = min(tried, key=lambda choice: risks[choice.tobytes()])
        random = np.random.default_rng(seed)
        allowed = _WORK + _WORK_A_PILLAR * len(best)
        tries = int(min(allowed / (self.risk.work + 2000 + 60 * len(best)), _MOST_TRIES))
        for _ in listener().track(range(tries), tries, "Improving the plan"):
            choice = self._remade(best, gains, random)
            if (key := choice.tobytes()) not in risks:
                risks[key] = self.risk(choice)
                best = choice if risks[key] < risks[best.tobytes()] else best
        return best

    def _of_one_kind(self, gains: Floats) -> list[Indices]:
        """A choice begun with each kind of measure alone, since a cheap start may be a dead end."""
        names = self.costs.catalogue.names
        nothing = np.zeros(len(gains), np.intp)
        alone = [
            np.where((names == name) | (names == ""), gains, -np.inf)
            for name in dict.fromkeys(names[1:])
        ]
        return [self._bought(gains, self._bought(each, nothing)) for each in alone]

    def _bought(self, gains: Floats, start: Indices) -> Indices:
        choice = start.copy()
        for _ in purchases(self.costs, np.where(self.offered, gains, -np.inf), choice, self.budget):
            listener().pulse("Choosing measures")
        return choice

    def _remade(self, best: Indices, gains: Floats, random: np.random.Generator) -> Indices:
        """Force one measure on a pillar, and perhaps on its treated neighbours; take others out until that
        fits; and spend the rest with less sure gains."""
        choice = best.copy()
        useful = np.where(self.offered, gains, 0).clip(0) ** 0.5
        if not useful.any():
            return choice
        forced = random.choice(useful.size, p=useful.ravel() / useful.sum())
        pillar, measure = np.unravel_index(forced, useful.shape)
        near = self.costs.sharing[pillar]
        alike = near[(choice[near] > 0) & self.offered[near, measure] & (random.random() < 0.5)]
        others = random.permutation(np.setdiff1d(np.flatnonzero(choice), [pillar, *alike])).tolist()
        choice[[pillar, *alike]] = measure
        choice[others[: random.integers(3)]] = 0
        others = [*alike.tolist(), *others]
        while self.costs.total(choice) > self.budget:
            if not others:
                return best
            choice[others.pop()] = 0
        return self._bought(gains * random.lognormal(0, 0.3, (len(choice), 1)), choice)


def gains_of(risk: QuickRisk, beyond: Floats) -> Floats:
    """The fall in risk (pillars, measures) from each measure alone, with so much at stake `beyond` each."""
    expected = risk.prospects.p_failure * risk.stakes + risk.giving_way * beyond[:, None]
    gains = np.nan_to_num(expected[:, :1] - expected)
    least = _WORTHWHILE * risk.stakes[risk.rated, 0].min()
    return np.asarray(np.floor(gains / least) * least)
