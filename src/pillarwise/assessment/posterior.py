"""What inspections say of a strength factor and its scatter, by Bayes's rule on a grid.

A pillar is seen as failed if its true FoS is under 1, and as stable above 1.4. The true FoS is the
computed one times the factor, with lognormal scatter.

The scatter is estimated from the damaged pillars alone, and the factor with that scatter held. So one
more stable pillar can only raise the factor, and can never worsen a rating (safety rule 6).
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

from pillarwise.rock.arrays import ByPillar, Flags, Floats, Indices
from pillarwise.rock.probability import FAILED_BELOW, STABLE_ABOVE

STABLE, UNSTABLE, FAILED = range(3)
UNSEEN = -1
"""The state of a pillar that has no inspection, or whose inspection takes no part."""
LOCAL_CAUSES = np.array([0.01, 0.05, 0.007])
"""The shares of pillars that are stable, unstable and failed for a cause of their own, which says
nothing of their domain. Blasting, weather and a single joint can each damage a strong pillar."""
_FACTOR_SD = 0.2  # of the prior's ln(factor)
_SCATTER_SD = 0.3  # of the prior's ln(sd)
_FAR_WEAKER = 0.1  # the prior's share for a site far weaker than the formula
_FAR_WEAKER_SD = 0.6  # of such a site's ln(factor)
_LOG_FACTORS = np.linspace(-2.5, 1.5, 201)
_LOG_SCATTERS = np.linspace(-1.2, 1.4, 27)


@dataclass(frozen=True)
class Inspections(ByPillar):
    """Each pillar's ln(median FoS), the sd of that besides the model error, its state, and its weight.

    A `stale` one was seen to be stable too long ago to be good news.
    """

    log_fos: Floats
    further_sd: Floats
    states: Indices
    weights: Floats
    stale: Flags

    def count_from(self, state: int) -> float:
        """The weight of those in this state or a worse one."""
        return round(float(self.weights[self.states >= state].sum()), 6)

    def pooled(self, step: float) -> "Inspections":
        """Fewer rows that say the same, to a `step` of ln(FoS)."""
        bins = np.round(self.log_fos.clip(-3, 4) / step)
        # One complex key for the bin, the state and the sd, which sorts faster than rows do.
        keys = (bins * 3 + self.states) + 1j * self.further_sd.round(2)
        _, first, pool = np.unique(keys, return_index=True, return_inverse=True)
        weights = np.asarray(np.bincount(pool, self.weights), dtype=float)
        return replace(self.take(first), log_fos=bins[first] * step, weights=weights)


@dataclass(frozen=True)
class Estimate:
    """A median, with its 90 % interval."""

    low: float
    median: float
    high: float


def scatter(seen: Inspections, default_sd: float) -> Estimate:
    """The sd of the model error, from which of the damaged pillars have failed."""
    damaged = seen.take(seen.states > STABLE).pooled(0.04)
    log_factors = _LOG_FACTORS[::3]
    sds = default_sd * np.exp(_LOG_SCATTERS)
    logs = np.add.outer(-((_LOG_SCATTERS / _SCATTER_SD) ** 2) / 2, _log_prior(log_factors))
    for row, sd in zip(logs, sds, strict=True):
        failed, not_stable = _chances(damaged, log_factors, sd, LOCAL_CAUSES)
        own = np.where(damaged.states[:, None] == FAILED, failed, not_stable - failed)
        row += damaged.weights @ np.log(own / not_stable)
    return _estimate(np.log(sds), np.exp(logs - logs.max()).sum(1))


def factor(
    seen: Inspections, sd: float, local_causes: Floats = LOCAL_CAUSES, failures_only: bool = False
) -> Estimate:
    """True strength over computed. With `failures_only`, stable and unstable count alike."""
    seen = seen.pooled(0.01)
    failed, not_stable = _chances(seen, _LOG_FACTORS, sd, local_causes)
    if failures_only:
        by_state = [1 - failed, 1 - failed, failed]
    else:
        by_state = [1 - not_stable, not_stable - failed, failed]
    own = np.array(by_state)[seen.states, np.arange(len(seen.states))]
    logs = _log_prior(_LOG_FACTORS) + seen.weights @ np.log(own)
    return _estimate(_LOG_FACTORS, np.exp(logs - logs.max()))


def _chances(
    seen: Inspections, log_factors: Floats, sd: float, local_causes: Floats
) -> tuple[Floats, Floats]:
    """The chances (pillars, factors) that each is seen as failed, and as not stable."""
    true = seen.log_fos[:, None] + log_factors
    spread = np.hypot(sd, seen.further_sd)[:, None]
    failed, not_stable = (
        (1 - local_causes.sum()) * ndtr((np.log(limit) - true) / spread)
        for limit in (FAILED_BELOW, STABLE_ABOVE)
    )
    return failed + local_causes[FAILED], not_stable + local_causes[UNSTABLE:].sum()


def _log_prior(log_factors: Floats) -> Floats:
    """The logarithm of the prior's density: a normal, mixed with the weak half of a wider one."""
    usual = np.exp(-((log_factors / _FACTOR_SD) ** 2) / 2) / _FACTOR_SD
    wide = np.exp(-((log_factors / _FAR_WEAKER_SD) ** 2) / 2) / _FAR_WEAKER_SD
    far_weaker = np.where(log_factors < 0, 2 * wide, 0.0)
    return np.asarray(np.log((1 - _FAR_WEAKER) * usual + _FAR_WEAKER * far_weaker))


def _estimate(logs: Floats, weights: Floats) -> Estimate:
    """The median and interval of a value, from the `weights` on a grid of its `logs`."""
    shares = weights / weights.sum()
    quantiles = np.interp([0.05, 0.5, 0.95], shares.cumsum() - shares / 2, logs)
    return Estimate(*np.exp(quantiles).tolist())
