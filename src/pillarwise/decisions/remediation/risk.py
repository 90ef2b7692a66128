"""The risk that a remediation lowers: each pillar's chance of falling, times what is at stake on it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from pillarwise.assessment.cautions import LARGE_COLLAPSE
from pillarwise.assessment.collapse import GOVERNING, SAMPLES, Errors, count_of
from pillarwise.assessment.evaluation import Evaluation
from pillarwise.assessment.plan_loading import PlanLoading, residual_stress
from pillarwise.decisions.remediation.prospects import Prospects
from pillarwise.rock.arrays import Flags, Floats, Indices, filled

_FEW_PILLARS = 150
_FEWER_SAMPLES = 200


@dataclass(frozen=True)
class Stakes:
    """Each pillar's `consequence`; and the part of it that is on the `surface`, which fill protects."""

    consequence: Floats
    surface: Floats

    def left(self, filled_share: Floats) -> Floats:
        """With that share of each pillar's void filled. It may be (pillars, measures)."""
        return np.asarray((self.consequence - self.surface * filled_share.T).T)


def filled_share(evaluation: Evaluation) -> Floats:
    pillars = evaluation.ratings.pillars
    return np.nan_to_num(pillars.numbers["fill_height"] / pillars.layout.height)


def risk_of(evaluation: Evaluation, stakes: Stakes) -> float:
    """The sum of each rated pillar's chance of falling, times what is at stake on it.

    That chance is the higher of its p_failure and that of falling in a large collapse.
    """
    chances = evaluation.ratings.p_failure
    if evaluation.collapses is not None:
        chances = np.maximum(chances, count_of(evaluation.collapses.in_large[GOVERNING]) / SAMPLES)
    return float((chances * stakes.left(filled_share(evaluation)))[evaluation.ratings.rated].sum())


@dataclass(frozen=True)
class _Samples:
    """The `errors` of one plan in those of its `count` samples that have a large collapse today.

    No measure weakens a pillar, so the others never have one.
    """

    plan: PlanLoading
    errors: Floats
    count: int

    def falling(self, strengths: Floats, weights: Floats) -> tuple[Flags, Floats]:
        """For rows of strengths: who falls in a large collapse, and the weight of each one's group."""
        plan = self.plan
        standing = ~(plan.missing | plan.failed)
        residuals = residual_stress(plan.pillars, strengths, plan.site)
        values = np.column_stack([standing, standing * weights])
        totals = plan.quick.collapses(strengths, residuals, plan.failed, values)[0][GOVERNING]
        large = totals[..., 0] >= np.clip(standing.sum(), 1, LARGE_COLLAPSE)
        return large & standing, totals[..., 1]


@dataclass(frozen=True)
class QuickRisk:
    """The same risk for any choice of measures, by the quick cascades. `stakes` are (pillars, measures)."""

    prospects: Prospects
    stakes: Floats
    rated: Flags
    samples: list[_Samples]

    @staticmethod
    def of(today: Evaluation, prospects: Prospects, stakes: Floats) -> "QuickRisk":
        count = SAMPLES if today.mine.placed.sum() <= _FEW_PILLARS else _FEWER_SAMPLES
        samples = []
        several_mines = bool(today.mine.pillars.mines.any())
        for plan in today.plans:
            rows = plan.placement.rows
            errors = Errors.of(plan.pillars, plan.site, today.methods.seed, several_mines)
            every = _Samples(plan, errors.in_samples(np.arange(count)), count)
            strengths = prospects.medians[rows, 0] * np.exp(
                prospects.spread[rows, 0] * every.errors
            )
            collapsing = every.falling(strengths, np.zeros(len(rows)))[0].any(axis=1)
            samples.append(_Samples(plan, every.errors[collapsing], count))
        return QuickRisk(
            prospects, stakes * today.ratings.rated[:, None], today.ratings.rated, samples
        )

    @property
    def work(self) -> int:
        """About the microseconds that one risk takes, were every collapse total."""
        return 300 + sum(
            (1 + len(each.errors)) * (50 + 2 * each.errors.shape[1]) for each in self.samples
        )

    def __call__(self, choice: Indices) -> float:
        prospects = self.prospects
        chosen = (np.arange(len(choice)), choice)
        chances = prospects.p_failure[chosen]
        medians = prospects.medians[chosen]
        spread = prospects.spread[chosen]
        for samples in self.samples:
            rows = samples.plan.placement.rows
            shed = self._shed(samples.plan, prospects.strength[chosen][rows])
            by_load = ndtr(
                np.log(prospects.loads.stress[rows] * shed / medians[rows]) / spread[rows]
            )
            strengths = medians[rows] * np.exp(spread[rows] * samples.errors)
            falling, _ = samples.falling(strengths, weights=np.zeros(len(rows)))
            by_shedding = np.where(shed > 1, by_load, 0.0)
            by_collapse = falling.sum(0) / samples.count
            chances[rows] = np.fmax.reduce([chances[rows], by_shedding, by_collapse])
        return float(np.nansum(chances * self.stakes[chosen]))

    def _shed(self, plan: PlanLoading, strength: Floats) -> Floats:
        """The factor on each load, for what fails that the best treatment would have saved."""
        at_best = self.prospects.loads.take(plan.placement.rows)
        lost_anyway = plan.missing | plan.failed | (at_best.step > 0)
        if not (~lost_anyway & (strength < at_best.stress)).any():
            return np.ones(len(strength))
        residual = residual_stress(plan.pillars, strength, plan.site)
        before = plan.quick.loads(lost_anyway, residual)
        scaled = np.where(lost_anyway, 0, strength * before / at_best.stress)
        ones = np.ones((len(strength), 1))
        sizes = plan.quick.collapses(scaled[None], residual[None], lost_anyway, ones)[0]
        down = sizes[GOVERNING, 0, :, 0] > 0
        after = plan.quick.loads(down, residual)
        # One that fails on its own keeps its load; a follower is past its strength at least.
        met = np.where(down, np.fmax(before, scaled * 1.001), after)
        return np.where(lost_anyway, 1.0, filled(met / before.clip(1e-9), 1.0))

    def at_stake_beyond(self, choice: Indices) -> Floats:
        """For each pillar, the weight of the collapse that its failure brings, on average.

        A collapse is put down to the pillars that failed first, in equal shares.
        """
        prospects = self.prospects
        chosen = (np.arange(len(choice)), choice)
        blame = np.zeros(len(choice))
        for samples in self.samples:
            rows = samples.plan.placement.rows
            scatter = np.exp(prospects.spread[chosen][rows] * samples.errors)
            strengths = prospects.medians[chosen][rows] * scatter
            savable = ~prospects.doomed[rows]
            large, weights = samples.falling(strengths, self.stakes[chosen][rows] * savable)
            sample, pillar = np.nonzero(
                large & savable & (strengths < prospects.loads.stress[rows])
            )
            collapses = (
                sample + 1j * weights[sample, pillar]
            )  # each is known by its sample and weight
            _, group, firsts = np.unique(collapses, return_inverse=True, return_counts=True)
            blamed = np.bincount(pillar, weights[sample, pillar] / firsts[group], len(rows))
            failures = np.nan_to_num(self.giving_way[chosen][rows]) * savable * samples.count
            # One more failure, at the plan's average, steadies the pillars that seldom fail.
            blame[rows] = (blamed + blamed.sum() / max(failures.sum(), 1)) / (failures + 1)
        return blame

    @property
    def giving_way(self) -> Floats:
        """The chance (pillars, measures) that each sheds its load, if no other has."""
        prospects = self.prospects
        return np.asarray(
            ndtr(np.log(prospects.loads.stress[:, None] / prospects.medians) / prospects.spread)
        )
