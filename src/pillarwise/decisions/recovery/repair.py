"""From pillars that the quick model would take to those that pass an audit of every step."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pillarwise.decisions.recovery.audit import (
    DOUBT,
    Audit,
    all_confirmed,
    audit,
    breaches,
    tributary_by_step,
)
from pillarwise.decisions.recovery.district import District
from pillarwise.decisions.recovery.kernels import FORCE, GROUND
from pillarwise.decisions.recovery.packing import Packing
from pillarwise.rock.arrays import Flags, Floats

_SLACK = 0.01  # of the load that is shed: a repair goes so much further than it must
_LATE_STEPS = 8
_PATIENCE = 3
"""Repairs that the model cannot guide, before each takes back twice as much as the last."""


@dataclass(frozen=True)
class Breach:
    """The `pillars` that are over a limit, and the `peaks` (2, pillars) of the stress shed on each."""

    pillars: Flags
    peaks: Floats


@dataclass(frozen=True)
class Repair:
    district: District
    packing: Packing

    def repaired(self, taken: Flags) -> Audit | None:
        """The audit of as many of these pillars as pass it; None if no pillar is left.

        The cheaper checks come first, since any breach starts them all again.

        Tributary loads are sampled more coarsely as pillars go, so the late steps show most of their scatter.
        """
        unguided = 0
        while steps := int(taken.sum()):
            breach = (
                self._by_tributary(taken, range(steps)[-_LATE_STEPS:])
                or self.at_the_end(taken)
                or self._by_tributary(taken, range(steps))
            )
            if breach is None:
                found = audit(self.district, self.packing, self.packing.order(taken))
                if not found.breached.any():
                    return found
                breach = Breach(found.breached, found.peaks)
            kept = self._relieved(taken, breach)
            if (kept == taken).all():
                unguided += 1
                kept = self._without_nearest(taken, breach, 2 ** max(unguided - _PATIENCE, 0))
            taken = kept
        return None

    def at_the_end(self, taken: Flags) -> Breach | None:
        """Any breach that a full evaluation finds once all these have gone."""
        district = self.district
        outcome = self.district.outcome(taken)
        true = self.true_rises(taken)
        rises = np.array([self.quick_rises(taken)[GROUND], true[FORCE]])
        over = outcome.spoilt | breaches(district, taken, outcome.stress, rises)
        if not all_confirmed(district, int(taken.sum())):
            true[FORCE] *= 1 + DOUBT
            over |= true[FORCE] > district.headroom[FORCE]
        return Breach(over, true) if over.any() else None

    def true_rises(self, taken: Flags) -> Floats:
        district = self.district
        loads = np.array([district.tributary(taken), district.outcome(taken).elastic])
        return np.where(taken, 0.0, loads - district.loads)

    def quick_rises(self, taken: Flags) -> Floats:
        *_, rises = self.packing.rises(self.packing.order(taken))
        return rises

    def _by_tributary(self, taken: Flags, steps: Sequence[int]) -> Breach | None:
        district = self.district
        peaks = np.zeros(self.district.loads.shape)
        stress = tributary_by_step(district, self.packing.order(taken), steps).max(0)
        peaks[GROUND] = stress - district.loads[GROUND]
        loaded = district.by_tributary & (peaks[GROUND] > 0)
        rises = self.quick_rises(taken)
        rises[FORCE] = 0.0
        over = breaches(district, ~loaded, stress, rises)
        return Breach(over, peaks) if over.any() else None

    def _relieved(self, taken: Flags, breach: Breach) -> Flags:
        """Without the pillars that, by the model, would put those peaks over their limits."""
        headroom = self.district.headroom
        quick = self.quick_rises(taken)
        peaks = breach.peaks * (1 + _SLACK)
        over = (peaks > headroom) & (quick > 0) & breach.pillars
        as_now = np.maximum(quick * (1 + 2 * _SLACK), headroom)
        lower = quick * np.divide(headroom, peaks, out=np.ones_like(peaks), where=over)
        return self.packing.in_turn(self.packing.order(taken), np.where(over, lower, as_now))

    def _without_nearest(self, taken: Flags, breach: Breach, count: int) -> Flags:
        kept = taken.copy()
        rows = np.flatnonzero(taken)
        centres = self.district.plan.centres
        for centre in centres[breach.pillars]:
            kept[rows[np.argsort(np.linalg.norm(centres[rows] - centre, axis=1))[:count]]] = False
        return kept
