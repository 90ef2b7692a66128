"""The collapses of a mine, in samples of every pillar's strength."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri

from pillarwise.assessment.cautions import LARGE_COLLAPSE, Caution
from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.plan_loading import PlanLoading, residual_stress
from pillarwise.assessment.rating import Ratings
from pillarwise.assessment.site import MODERATE, Site
from pillarwise.panel.cascade import Cascade
from pillarwise.rock.arrays import ByPillar, Flags, Floats, Indices
from pillarwise.threads import in_threads

SAMPLES = 1000
WITH_ARCHING, GOVERNING = range(2)
"""The two ways of loading, along the first axis of every result."""
_WIDEST_SPREAD = 3.0  # of ln(FoS)
_AT_ONCE = 100_000  # strengths

Bits = NDArray[np.uint8]
"""(ways, pillars, SAMPLES / 8): the samples in which something happens to each pillar."""


@dataclass(frozen=True)
class Collapses:
    """A collapse is a group of adjoining pillars that fail, besides those that are down already.

    `largest` (ways, SAMPLES) is the size of the largest. A pillar is `in_large` where it falls in one of
    LARGE_COLLAPSE or more. It `subsides` where it is down in a group that would move the surface: one
    that has that many pillars, or half of those on its plan, or is wider than its cover.
    """

    largest: Indices
    in_large: Bits
    subsides: Bits
    seed: int

    def caution(self, site: Site) -> Caution:
        likely = count_of(self.in_large[WITH_ARCHING]) >= site.risk_limits[0] * SAMPLES
        text = f"It may fall in a collapse of {LARGE_COLLAPSE} or more pillars, even with arching."
        return Caution("collapse_likely", likely, text, MODERATE)


def count_of(bits: Bits) -> Indices:
    return np.asarray(np.bitwise_count(bits).sum(axis=-1, dtype=np.intp))


def count_of_any(bits: Bits, rows: Flags | Indices) -> Indices:
    """By way, the samples in which it happens to any of some pillars."""
    return count_of(np.bitwise_or.reduce(bits[:, rows], axis=1))


def share_of(count: Any) -> Any:
    """Half a sample is added to a count, since none in a thousand is not never."""
    return (count + 0.5) / (SAMPLES + 1)


@dataclass(frozen=True)
class Doubt(ByPillar):
    """The median strength [MPa] about which each pillar's chance of giving way is met, whatever raised
    that; and the sd of its logarithm. A fall of roof sheds no load, so it has no part in this."""

    medians: Floats
    spread: Floats

    @staticmethod
    def of(ratings: Ratings) -> "Doubt":
        spread = ratings.computed.spread.clip(max=_WIDEST_SPREAD)
        chance = np.maximum(ratings.p_own, ratings.checks.floor.p_failure).clip(max=1 - 1e-9)
        medians = ratings.loads.stress * np.exp(-ndtri(chance) * spread)
        # Far past its strength, a pillar's chance is too near 1 to say how far.
        return Doubt(np.minimum(medians, ratings.strengths.governing), spread)


def collapses_of(
    plans: Sequence[PlanLoading], cascades: Sequence[Cascade], ratings: Ratings, seed: int
) -> Collapses:
    doubt, several_mines = Doubt.of(ratings), bool(ratings.pillars.mines.any())
    largest = np.zeros((2, SAMPLES), np.intp)
    in_large, subsides = np.zeros((2, 2, len(ratings.pillars), SAMPLES // 8), np.uint8)
    for plan, today in zip(plans, cascades, strict=True):
        rows = plan.placement.rows
        errors = _Errors.of(plan.pillars, plan.site, seed, several_mines)
        sizes, in_large[:, rows], subsides[:, rows] = _sampled(
            plan, today, ratings.strengths.governing[rows], doubt.take(rows), errors
        )
        largest = np.maximum(largest, sizes)
    return Collapses(largest, in_large, subsides, seed)


def _sampled(
    plan: PlanLoading, today: Cascade, strength: Floats, doubt: Doubt, errors: "_Errors"
) -> tuple[Indices, Bits, Bits]:
    quick, count = plan.quick, len(strength)
    scale = quick.scale_to(today, residual_stress(plan.pillars, strength, plan.site))
    standing, present = ~(plan.missing | plan.failed), ~plan.pillars.removed
    # A group moves the surface once either of these sums to 1 over it.
    by_count = present / min(LARGE_COLLAPSE, max(present.sum() / 2, 1))
    by_width = np.nan_to_num(present * plan.placement.plan.tributary.areas / plan.pillars.cover**2)

    def some(samples: Indices) -> tuple[Indices, Bits, Bits]:
        strengths = doubt.medians * np.exp(doubt.spread * errors.in_samples(samples))
        residuals = residual_stress(plan.pillars, strengths, plan.site)
        groups = quick.collapses(strengths * scale, residuals, plan.failed)
        sizes, counts, widths = quick.totals(groups, np.array([standing, by_count, by_width]))
        events = (sizes >= LARGE_COLLAPSE) & standing, np.maximum(counts, widths) >= 1 - 1e-6
        large, subsides = (np.packbits(event, axis=1).transpose(0, 2, 1) for event in events)
        return sizes.max(axis=2).astype(np.intp), large, subsides

    step = 8 * max(_AT_ONCE // count // 8, 1)
    batches = np.split(np.arange(SAMPLES), range(step, SAMPLES, step))
    sizes, large, subsides = zip(*in_threads(some, batches, "Sampling collapses"), strict=True)
    return np.concatenate(sizes, -1), np.concatenate(large, -1), np.concatenate(subsides, -1)


@dataclass(frozen=True)
class _Errors:
    """Standard normal errors, with a part that is `common` (SAMPLES, domains) and one of each pillar's own.

    They follow from the seed and the names alone. So a pillar keeps its errors when rows are sorted or
    left out, and a what-if differs from today by its edit alone (safety rules 1 and 10).
    """

    common: Floats
    domains: Indices
    keys: NDArray[np.uint64]
    shared: float

    @staticmethod
    def of(pillars: Pillars, site: Site, seed: int, several_mines: bool) -> "_Errors":
        mine = pillars.words["mine"] if several_mines else ""
        domains, names = pd.factorize(f"{seed}\n" + mine + "\n" + pillars.words["domain"])
        strata = ndtri((np.arange(SAMPLES) + 0.5) / SAMPLES)
        common = [
            np.random.default_rng(key).permutation(strata) for key in pd.util.hash_array(names)
        ]
        keys = pd.util.hash_array(f"{seed}\n" + pillars.ids)
        return _Errors(np.transpose(common), domains, keys, site.plan.shared_error)

    def in_samples(self, samples: Indices) -> Floats:
        steps = samples[:, None].astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        scrambled = pd.util.hash_array((self.keys + steps).ravel()).reshape(len(samples), -1)
        own = ndtri(((scrambled >> np.uint64(12)) + 0.5) / 2**52)
        common = self.common[samples][:, self.domains]
        return np.asarray(self.shared**0.5 * common + (1 - self.shared) ** 0.5 * own)
