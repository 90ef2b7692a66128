"""What may yet fail on a plan: the key pillars, and the probability of a collapse."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from pillarwise.assessment.evaluation import Evaluation
from pillarwise.assessment.plan_loading import PlanLoading, residual_stress
from pillarwise.errors import InputError
from pillarwise.panel.cascade import Cascade, Roof
from pillarwise.panel.elastic import condensed
from pillarwise.panel.shedding import Shedding
from pillarwise.progress import listener
from pillarwise.rock import probability
from pillarwise.rock.arrays import Flags, Floats, Indices

_SAMPLES, _FEWEST_SAMPLES = 1000, 100
_ENOUGH_FAILURES = 40_000
"""Sampling ends early once so many pillars have failed: large collapses are then common, and dear."""
USUAL_PILLARS, MAX_PILLARS = 600, 3000
"""Up to the first this analysis runs unasked; its cost grows as the square of the count."""
_WIDEST_SPREAD = 3.0  # of ln(FoS)
_PATCHES, _SAMPLED_PATCHES = 377, 34  # of a pillar's ground: for followers, and in the samples


@dataclass(frozen=True)
class Outlook:
    """For each pillar that stands on a plan: how many others fail if it is lost, and what its loss
    adds to the expected number that fail. `largest` is the largest collapse in each sample."""

    followers: Floats
    added_failures: Floats
    largest: Indices
    seed: int


def wanted(count: int, asked: bool | None) -> bool:
    if asked and count > MAX_PILLARS:
        raise InputError(
            f"key pillars take a plan of at most {MAX_PILLARS:,}; assess a district of it"
        )
    return count <= USUAL_PILLARS if asked is None else asked


def outlook_of(evaluation: Evaluation, seed: int) -> Outlook:
    ratings = evaluation.ratings
    spread = ratings.computed.spread.clip(max=_WIDEST_SPREAD)
    # The strength about which each pillar's own p_failure is met, whatever raised that.
    medians = ratings.loads.stress * np.exp(-ndtri(ratings.p_failure.clip(max=1 - 1e-9)) * spread)
    followers, added = np.full((2, len(spread)), np.nan)
    by_plan = [np.zeros(_SAMPLES, dtype=np.intp)]
    random = np.random.default_rng(seed)
    for plan, today in zip(evaluation.plans, evaluation.cascades, strict=True):
        rows = plan.placement.rows
        if (plan.missing | plan.failed).all():
            continue
        roof = _condensed(plan)
        followers[rows], added[rows] = _each_lost(
            plan, roof, today, ratings.strengths.governing[rows], medians[rows], spread[rows]
        )
        by_plan.append(_collapses(plan, roof, medians[rows], spread[rows], random))
    samples = min(map(len, by_plan))
    return Outlook(followers, added, np.max([sizes[:samples] for sizes in by_plan], axis=0), seed)


def _condensed(plan: PlanLoading) -> Roof:
    """The plan's roof, made quick for many questions. Given stresses keep their reference."""
    if plan.workings is None:
        return plan.roof
    quick = condensed(plan.workings, plan.roof.start.elastic, plan.missing)

    def elastic(crushed: Flags, residual: Floats) -> Floats:
        return quick(crushed, residual) if crushed[plan.missing].all() else plan.roof.intact.elastic

    return replace(plan.roof, elastic=elastic)


def _each_lost(
    plan: PlanLoading, roof: Roof, today: Cascade, strength: Floats, medians: Floats, spread: Floats
) -> tuple[Floats, Floats]:
    roof = replace(roof, areas=Shedding(plan.placement.plan.tributary, ready_patches=_PATCHES))
    residual = residual_stress(plan.pillars, strength, plan.site)

    def chances(cascade: Cascade) -> Floats:
        standing = probability.below(
            1.0, (medians / cascade.stresses.governing).clip(1e-9, 1e9), spread
        )
        return np.where(cascade.down, 1.0, standing)

    before = roof.follow(strength, residual, today.down)
    chances_before = chances(before)
    followers, added = np.full((2, len(strength)), np.nan)
    standing = np.flatnonzero(~today.down)
    for j in listener().track(standing, len(standing), "Losing each pillar"):
        lost = np.arange(len(strength)) == j
        after = roof.follow(strength, np.where(lost, 0.0, residual), before.down | lost)
        followers[j] = (after.steps > 0).sum()
        added[j] = (chances(after) - chances_before)[~lost].sum()
    return followers, added


def _collapses(
    plan: PlanLoading, roof: Roof, medians: Floats, spread: Floats, random: np.random.Generator
) -> Indices:
    """The most adjoining pillars that fail, in each sample of every pillar's strength."""
    roof = replace(
        roof, areas=Shedding(plan.placement.plan.tributary, ready_patches=_SAMPLED_PATCHES)
    )
    shared = plan.site.plan.shared_error
    domains = np.unique(plan.pillars.domains, return_inverse=True)[1]
    largest, failures = np.zeros(_SAMPLES, dtype=np.intp), 0
    for sample in listener().track(range(_SAMPLES), _SAMPLES, "Sampling collapses"):
        if failures > _ENOUGH_FAILURES and sample >= _FEWEST_SAMPLES:
            return largest[:sample]
        common = random.standard_normal(domains.max() + 1)[domains]
        errors = shared**0.5 * common + (1 - shared) ** 0.5 * random.standard_normal(len(medians))
        strength = medians * np.exp(spread * errors)
        residual = residual_stress(plan.pillars, strength, plan.site)
        cascade = roof.follow(strength, residual, plan.failed)
        if (failing := cascade.steps > 0).any():
            largest[sample] = np.bincount(plan.placement.plan.groups(cascade.down)[failing]).max()
            failures += int(failing.sum())
    return largest
