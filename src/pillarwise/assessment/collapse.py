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
_FEWEST_SAMPLES = 200
_MOST_WORK = (
    8e8  # pillars times rounds: if all the samples would take more, the fewest are repeated
)
WITH_ARCHING, GOVERNING = range(2)
"""The two ways of loading, along the first axis of every result."""
_WIDEST_SPREAD = 3.0  # of ln(FoS)
_AT_ONCE = 40_000  # strengths

Bits = NDArray[np.uint8]
"""(ways, pillars, SAMPLES / 8): the samples in which something happens to each pillar."""


@dataclass(frozen=True)
class Collapses:
    """A collapse is a group of adjoining pillars that fail, besides those that are down already.

    `largest` (ways, SAMPLES) is the size of the largest. A pillar is `in_large` where it falls in one of
    LARGE_COLLAPSE or more, or of all that stand on its plan. It `subsides` where it is down in a group that
    would move the surface: one that has that many pillars, or half of those on its plan, or is wider than
    its cover. `samples` is how many of the SAMPLES differ.
    """

    largest: Indices
    in_large: Bits
    subsides: Bits
    samples: int
    seed: int

    @staticmethod
    def none(count: int) -> "Collapses":
        in_large, subsides = np.zeros((2, 2, count, SAMPLES // 8), np.uint8)
        return Collapses(np.zeros((2, SAMPLES), np.intp), in_large, subsides, SAMPLES, 0)

    def share_of(self, count: Any) -> Any:
        """Half a sample is added to a count, since none in a thousand is not never."""
        return (count * self.samples / SAMPLES + 0.5) / (self.samples + 1)

    def chance_of_large(self, rows: Flags | Indices) -> Floats:
        """By way, that a large collapse takes in any of some pillars."""
        return np.asarray(self.share_of(count_of_any(self.in_large, rows)))

    def caution(self, site: Site) -> Caution:
        likely = count_of(self.in_large[WITH_ARCHING]) >= site.risk_limits[0] * SAMPLES
        text = "It may fall in a large collapse, even with arching."
        return Caution("collapse_likely", likely, text, MODERATE)


def count_of(bits: Bits) -> Indices:
    return np.asarray(np.bitwise_count(bits).sum(axis=-1, dtype=np.intp))


def count_of_any(bits: Bits, rows: Flags | Indices) -> Indices:
    """By way, the samples in which it happens to any of some pillars."""
    return count_of(np.bitwise_or.reduce(bits[:, rows], axis=1))


@dataclass(frozen=True)
class Doubt(ByPillar):
    """The median strength [MPa] about which each pillar's chance of giving way is met, whatever raised
    that; and the sd of its logarithm. A fall of roof sheds no load, so it has no part in this."""

    medians: Floats
    spread: Floats

    @staticmethod
    def of(ratings: Ratings) -> "Doubt":
        spread = ratings.computed.spread.clip(max=_WIDEST_SPREAD)

        def median_for(chance: Floats) -> Floats:
            return np.asarray(
                ratings.loads.stress * np.exp(-ndtri(chance.clip(max=1 - 1e-9)) * spread)
            )

        computed = median_for(np.maximum(ratings.computed.failure, ratings.checks.floor.p_failure))
        # Damage keeps a pillar's p_failure up until it is seen again; support since then still holds it.
        as_seen = median_for(ratings.p_own) * ratings.resistance.credit_since_seen
        # Far past its strength, a pillar's chance is too near 1 to say how far.
        return Doubt(np.minimum.reduce([computed, as_seen, ratings.strengths.governing]), spread)


def collapses_of(
    plans: Sequence[PlanLoading], cascades: Sequence[Cascade], ratings: Ratings, seed: int
) -> Collapses:
    doubt = Doubt.of(ratings)
    several_mines = bool(ratings.pillars.mines.any())
    none = Collapses.none(len(ratings.pillars))
    largest = none.largest
    in_large = none.in_large
    subsides = none.subsides
    samples = SAMPLES
    for plan, today in zip(plans, cascades, strict=True):
        rows = plan.placement.rows
        errors = Errors.of(plan.pillars, plan.site, seed, several_mines)
        found = _sampled(plan, today, ratings.strengths.governing[rows], doubt.take(rows), errors)
        drawn = found[0].shape[-1]
        sizes, in_large[:, rows], subsides[:, rows] = (
            np.tile(part, SAMPLES // drawn) for part in found
        )
        largest = np.maximum(largest, sizes)
        samples = min(samples, drawn)
    return Collapses(largest, in_large, subsides, samples, seed)


def shares_to_subside(plan: PlanLoading) -> tuple[Floats, Floats]:
    """What each pillar adds to the count, and to the width, of a group that is down."""
    present = ~plan.pillars.removed
    by_count = present / np.clip(present.sum() / 2, 1, LARGE_COLLAPSE)
    return by_count, np.nan_to_num(plan.placement.plan.tributary.areas / plan.pillars.cover**2)


def moves_the_surface(counts: Floats, widths: Floats) -> Flags:
    """From the sums of those. Where pillars were only taken away, it is the roof that decides."""
    return (counts > 0) & (np.maximum(counts, widths) >= 1 - 1e-6)


def _sampled(
    plan: PlanLoading, today: Cascade, strength: Floats, doubt: Doubt, errors: "Errors"
) -> tuple[Indices, Bits, Bits]:
    quick = plan.quick
    count = len(strength)
    scale = quick.scale_to(today, residual_stress(plan.pillars, strength, plan.site))
    standing = ~(plan.missing | plan.failed)
    large_size = np.clip(standing.sum(), 1, LARGE_COLLAPSE)
    values = np.column_stack([standing, *shares_to_subside(plan)])

    def some(samples: Indices) -> tuple[Indices, Bits, Bits, int]:
        strengths = doubt.medians * np.exp(doubt.spread * errors.in_samples(samples))
        residuals = residual_stress(plan.pillars, strengths, plan.site)
        totals, rounds = quick.collapses(strengths * scale, residuals, plan.failed, values)
        sizes, counts, widths = np.moveaxis(totals, -1, 0)
        events = (sizes >= large_size) & standing, moves_the_surface(counts, widths)
        large, subsides = (np.packbits(event, axis=1).transpose(0, 2, 1) for event in events)
        return sizes.max(axis=2).astype(np.intp), large, subsides, rounds

    def between(first: int, last: int) -> list[tuple[Indices, Bits, Bits, int]]:
        step = 8 * max(_AT_ONCE // count // 8, 1)
        batches = np.split(np.arange(first, last), range(step, last - first, step))
        return in_threads(some, batches, "Sampling collapses")

    found = between(0, _FEWEST_SAMPLES)
    if count * sum(rounds for *_, rounds in found) * SAMPLES / _FEWEST_SAMPLES <= _MOST_WORK:
        found += between(_FEWEST_SAMPLES, SAMPLES)
    sizes, large, subsides, _ = zip(*found, strict=True)
    return np.concatenate(sizes, -1), np.concatenate(large, -1), np.concatenate(subsides, -1)


@dataclass(frozen=True)
class Errors:
    """Standard normal errors, with a part that is `common` (SAMPLES, domains) and one of each pillar's own.

    They follow from the seed and the names alone. So a pillar keeps its errors when rows are sorted or
    left out, and a what-if differs from today by its edit alone (safety rules 1 and 10).
    """

    common: Floats
    domains: Indices
    keys: NDArray[np.uint64]
    shared: float

    @staticmethod
    def of(pillars: Pillars, site: Site, seed: int, several_mines: bool) -> "Errors":
        mine = pillars.words["mine"] if several_mines else ""
        domains, names = pd.factorize(f"{seed}\n" + mine + "\n" + pillars.words["domain"])
        # Evenly spread over the normal distribution, and so is each run of the fewest samples.
        strata = ndtri((np.arange(SAMPLES) + 0.5) / SAMPLES).reshape(_FEWEST_SAMPLES, -1)
        randoms = map(np.random.default_rng, pd.util.hash_array(names))
        common = [
            each.permuted(each.permuted(strata, axis=1), axis=0).T.ravel() for each in randoms
        ]
        keys = pd.util.hash_array(f"{seed}\n" + pillars.ids)
        return Errors(np.transpose(common), domains, keys, site.plan.shared_error)

    def in_samples(self, samples: Indices) -> Floats:
        steps = samples[:, None].astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        scrambled = pd.util.hash_array((self.keys + steps).ravel()).reshape(len(samples), -1)
        own = ndtri(((scrambled >> np.uint64(12)) + 0.5) / 2**52)
        common = self.common[samples][:, self.domains]
        return np.asarray(self.shared**0.5 * common + (1 - self.shared) ** 0.5 * own)
