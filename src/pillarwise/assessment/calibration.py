"""What a domain's inspections do to its ratings (safety rule 6).

Weakness counts unasked, as far as it is beyond doubt: at the factor's upper 95 % bound. On request it
counts in full, and good news counts too, at the lower 5 % bound. Slender and flawed pillars are fitted
apart, since what fails them says little of the others, and they get no good news. Nor does a
stale "stable" give any, though it still weighs against damage of its own time.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pillarwise.assessment import posterior
from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.posterior import FAILED, UNSEEN, UNSTABLE, Estimate, Inspections
from pillarwise.assessment.site import Site
from pillarwise.assessment.strengths import ByKind
from pillarwise.rock.arrays import ByPillar, Flags, Floats, Indices

ENOUGH = 20
"""Observations before strength may rise; and damaged pillars before the scatter may fall."""
LEAST_DAMAGED = 3
"""Before inspections count as showing weakness unasked. Fewer are listed, as pillars that disagree."""
LEAST_ADJOINING = 6
"""Before adjoining failures are counted one by one unasked. Fewer may well have one local cause."""
LEAST_SD = 0.15
"""The lowest that inspections can bring the model error."""
KINDS = ("plain", "slender", "flawed")
_PLAIN, _SLENDER, _FLAWED = range(len(KINDS))
_NO_LOCAL_CAUSES = np.full(3, 1e-6)


@dataclass(frozen=True)
class Factors(ByPillar):
    """A calibration, pillar by pillar. `model_sd` is the model error.

    `strength` multiplies strength. `doubt` lowers it further in the probabilities alone: it is the
    weakness that shows only if adjoining failures are counted one by one, and not as one event.
    """

    strength: ByKind
    doubt: ByKind
    model_sd: Floats

    @staticmethod
    def none(count: int, site: Site) -> "Factors":
        ones = ByKind(*np.ones((len(KINDS), count)))
        return Factors(ones, ones, np.full(count, site.model_sd))


@dataclass(frozen=True)
class Verdict:
    """What one group of pillars takes from its inspections; see Factors."""

    strength: float
    doubt: float
    model_sd: float

    @staticmethod
    def none(site: Site) -> "Verdict":
        return Verdict(strength=1.0, doubt=1.0, model_sd=site.model_sd)

    def no_better_than(self, other: "Verdict") -> "Verdict":
        strength = min(self.strength, other.strength)
        likely = min(self.strength * self.doubt, other.strength * other.doubt)
        return Verdict(strength, likely / strength, max(self.model_sd, other.model_sd))


@dataclass(frozen=True)
class Fit:
    """The inspections of one kind of pillar in one domain, at these `rows`.

    `unasked` is what they do by default, and `asked` what they do if calibration is asked for.
    """

    domain: int
    kind: str
    rows: Indices
    factor: Estimate
    sd: Estimate
    unasked: Verdict
    asked: Verdict


@dataclass(frozen=True)
class Calibration:
    """`inspections` has a row for every pillar; those that take no part have the state UNSEEN."""

    factors: Factors
    asked: bool
    inspections: Inspections
    fits: tuple[Fit, ...]


def calibrate(
    pillars: Pillars, flawed: Flags, inspections: Inspections, site: Site, asked: bool
) -> Calibration:
    """Fit each kind of pillar in each domain. Good news counts only if that is `asked` for."""
    inspected = inspections.states != UNSEEN
    kinds = np.select([flawed, pillars.layout.slender], [_FLAWED, _SLENDER], _PLAIN)
    fits = []
    for group, rows in _groups(pillars.domains * len(KINDS) + kinds, inspected):
        domain, kind = divmod(group, len(KINDS))
        fits.append(_fit(domain, KINDS[kind], rows, inspections, site))
    verdicts = {(fit.domain, fit.kind): fit.asked if asked else fit.unasked for fit in fits}
    if asked:
        plain = inspected & (kinds == _PLAIN)
        for domain, of_its_mine in _mine_wide(pillars, inspections, plain, site).items():
            own = verdicts.get((domain, "plain"), Verdict.none(site))
            verdicts[domain, "plain"] = own.no_better_than(of_its_mine)
    by_domain = _by_domain(verdicts, pillars.domains.max() + 1, site)
    return Calibration(by_domain.take(pillars.domains), asked, inspections, tuple(fits))


def _by_domain(verdicts: dict[tuple[int, str], Verdict], count: int, site: Site) -> Factors:
    """The factors of each of `count` domains, from the verdicts by domain and kind.

    Slender and flawed pillars do no better than their domain's plain ones, and get no good news.
    """
    none = Verdict.none(site)
    strength = np.ones((len(KINDS), count))
    doubt = np.ones((len(KINDS), count))
    model_sd = np.full(count, site.model_sd)
    for domain in {domain for domain, _ in verdicts}:
        plain = verdicts.get((domain, "plain"), none)
        model_sd[domain] = plain.model_sd
        for k, kind in enumerate(KINDS):
            own = verdicts.get((domain, kind), none).no_better_than(plain)
            if kind != "plain":
                own = own.no_better_than(none)
            strength[k, domain] = own.strength
            doubt[k, domain] = own.doubt
    return Factors(ByKind(*strength), ByKind(*doubt), model_sd)


def estimates(seen: Inspections, site: Site) -> tuple[Estimate, Estimate]:
    """The factor and the scatter, with every inspection counted in full."""
    seen = _one_by_one(seen)
    sd = posterior.scatter(seen, site.model_sd)
    return posterior.factor(seen, sd.median), sd


def _groups(labels: Indices, chosen: Flags) -> list[tuple[int, Indices]]:
    """Each label among the `chosen` pillars, with the positions of those that have it."""
    rows = np.flatnonzero(chosen)
    found = pd.Series(rows).groupby(labels[rows]).indices
    return [(int(str(label)), rows[places]) for label, places in found.items()]


def _one_by_one(seen: Inspections) -> Inspections:
    """The same inspections, with adjoining failures counted singly and not as one event."""
    return replace(seen, weights=np.ones(len(seen.weights)))


def _fit(domain: int, kind: str, rows: Indices, inspections: Inspections, site: Site) -> Fit:
    events = inspections.take(rows)
    each = _one_by_one(events)
    factor, sd = estimates(each, site)
    damaged = each.count_from(UNSTABLE)
    shown = _weakness(events, sd.median)
    likely = _weakness(each, sd.median)
    unasked = Verdict(
        strength=shown.high,
        doubt=min(likely.high / shown.high, 1.0) if damaged >= LEAST_ADJOINING else 1.0,
        model_sd=sd.median if sd.low > site.model_sd else site.model_sd,
    )

    # On request, weakness counts at its median. Good news needs enough current inspections.
    strength = min(shown.median, likely.median, factor.median if damaged else 1.0)
    current = each.take(~each.stale)
    if strength >= 1 and len(current.states) >= ENOUGH:
        strength = max(1.0, posterior.factor(current, sd.median, _NO_LOCAL_CAUSES).low)
    model_sd = max(sd.median, site.model_sd) if damaged >= LEAST_DAMAGED else site.model_sd
    if damaged >= ENOUGH and sd.high < site.model_sd:
        model_sd = max(sd.high, min(LEAST_SD, site.model_sd))
    asked = Verdict(strength=strength, doubt=1.0, model_sd=model_sd)
    return Fit(domain, kind, rows, factor=factor, sd=sd, unasked=unasked, asked=asked)


def _weakness(seen: Inspections, sd: float) -> Estimate:
    """The factor, where it is under 1 beyond doubt; else 1.

    Failures are also weighed alone, so that many stable pillars cannot outvote too many failed ones.
    """
    factors = [
        posterior.factor(seen, sd, failures_only=state == FAILED)
        for state in (UNSTABLE, FAILED)
        if seen.count_from(state) >= LEAST_DAMAGED
    ]
    shown = [(factor.low, factor.median, factor.high) for factor in factors if factor.high < 1]
    return Estimate(*np.min([(1.0, 1.0, 1.0), *shown], axis=0).tolist())


def _mine_wide(
    pillars: Pillars, inspections: Inspections, plain: Flags, site: Site
) -> dict[int, Verdict]:
    """For each domain with few inspections, the verdict on its mine as a whole."""
    counts = np.bincount(pillars.domains, plain & ~inspections.stale)
    verdicts: dict[int, Verdict] = {}
    for mine, rows in _groups(pillars.mines, plain):
        domains = np.unique(pillars.domains[pillars.mines == mine])
        if len(few := domains[counts[domains] < ENOUGH]):
            verdicts |= dict.fromkeys(few.tolist(), _fit(0, "plain", rows, inspections, site).asked)
    return verdicts
