"""The search of one plan: propose by the quick model, evaluate in full, correct the model, and repair."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pillarwise.decisions.recovery.audit import DOUBT, Audit, all_confirmed, audit
from pillarwise.decisions.recovery.district import District
from pillarwise.decisions.recovery.packing import COOL, HOT, Packing
from pillarwise.decisions.recovery.patterns import patterns, plain_patterns
from pillarwise.decisions.recovery.repair import Repair
from pillarwise.decisions.recovery.routes import Routes
from pillarwise.progress import listener
from pillarwise.rock.arrays import Flags, Floats

_FEW_FREE = 40  # pillars: with so few, one more is worth many full evaluations
_HOPES = (0.1, 0.06, 0.04, 0.03, 0.02, 0.02, 0.01, 0.01, 0.01, 0.005, 0.005, 0, 0, -0.01, -0.02)
"""For each proposal on a small plan, the share of the shed load by which the model may be too high."""
_MIDDLING_HOPE = 0.02
_GROUND_RESERVE = (0, 600), (0.03, 0.2)
_FORCE_RESERVE = DOUBT + 0.02
"""On a larger one, shares of the shed load are kept back, so that there is little to repair. That of the
ground is by the count of steps, since a full evaluation samples it more coarsely as pillars go."""
_MOVES_A_PILLAR = 400
_FEWEST_MOVES = 4000
_RESTARTS = 3
_RETREATS = 8
_BETTER = 1.005  # times the best worth so far, for another retreat to be preferred
_TELLING = 0.02  # of a pillar's load: less that is shed on it says little of the model's error


@dataclass(frozen=True)
class Search:
    district: District
    packing: Packing
    random: np.random.Generator

    def reordered(self, routes: Routes) -> "Search":
        """The same search, with the order of retreat that allows most worth.

        A pillar must stand until its turn, so another retreat may allow more than the furthest first.
        On a small plan some are tried, in which weak pillars tend to go early.
        """
        best = self.packing
        district = self.district
        if len(best.free) > _FEW_FREE:
            return self
        free = best.layout.worth > 0
        most = 0.0
        headroom = district.headroom * (1 + _MIDDLING_HOPE)
        margins = np.log(district.ratings.fos)
        for doubt in (None, *np.linspace(0, 0.5, _RETREATS)):
            packing = self.packing
            if doubt is not None:
                lateness = margins + doubt * self.random.normal(size=len(free))
                packing = packing.retreating(routes.retreat_by(free, lateness))
            worth = packing.worth(self._annealed(packing, headroom))
            if worth > most * _BETTER:
                best, most = packing, worth
        return replace(self, packing=best)

    def best(self) -> Audit | None:
        """The audit of the best pillars that are found; None if none can be taken.

        The plain patterns are audited too where they might do better, since the model could misjudge them.
        """
        found = self.repair.repaired(self._proposed())
        packing = self.packing
        hopeful = self.district.headroom * (1 + _HOPES[0])
        plain = (
            packing.in_turn(packing.order(each), hopeful)
            for each in plain_patterns(self.district.plan)
        )
        for rival in sorted(plain, key=packing.worth, reverse=True)[:2]:
            if packing.worth(rival) > self._worth(found) and not self.repair.at_the_end(rival):
                found = max(found, self.repair.repaired(rival), key=self._worth)
        return found

    @property
    def repair(self) -> Repair:
        return Repair(self.district, self.packing)

    def _worth(self, found: Audit | None) -> float:
        return (
            0.0 if found is None else round(float(self.packing.layout.worth[found.order].sum()), 6)
        )

    def _proposed(self) -> Flags:
        """The pillars that the quick model would take. Each proposal's full evaluation corrects it."""
        district = self.district
        packing = self.packing
        small = len(packing.free) <= _FEW_FREE
        true, quick = np.zeros((2, *district.loads.shape))
        taken = np.zeros(len(district.rows), dtype=bool)
        for attempt, hope in enumerate(_HOPES if small else (0, 0)):
            headroom = district.headroom * (1 + hope) / self._errors(true, quick)
            if not small:
                steps = taken.sum() if attempt else packing.in_turn(packing.free, headroom).sum()
                headroom /= 1 + np.array([[np.interp(steps, *_GROUND_RESERVE)], [_FORCE_RESERVE]])
            taken = self._searched(packing, headroom, taken, afresh=small or not attempt)
            if not taken.any() or (small and self._passes(taken)):
                break
            if small or not attempt:
                true += np.where(district.down, 0.0, self.repair.true_rises(taken))
                quick += np.where(taken | district.down, 0.0, self.repair.quick_rises(taken))
            if small:
                packing = packing.forbidding([tuple(np.flatnonzero(taken).tolist())])
        return taken

    def _searched(self, packing: Packing, headroom: Floats, last: Flags, afresh: bool) -> Flags:
        """Anneal gently from the best of the `last` proposal and the patterns, and `afresh` from nothing."""
        starts = []
        for each in [last, *self._patterns]:
            listener().pulse("Trying regular patterns")
            starts.append(
                packing.in_turn(np.append(packing.order(each), packing.dearest_first), headroom)
            )
        start = max(starts, key=packing.worth)
        moves = _MOVES_A_PILLAR * len(packing.free) // 2
        found = packing.annealed(start, headroom, COOL, moves, self.random)
        return max(found, self._annealed(packing, headroom), key=packing.worth) if afresh else found

    def _annealed(self, packing: Packing, headroom: Floats) -> Flags:
        moves = max(_MOVES_A_PILLAR * len(packing.free), _FEWEST_MOVES)
        nobody = np.zeros(len(self.district.rows), dtype=bool)
        runs = range(_RESTARTS if len(packing.free) <= _FEW_FREE else 1)
        return max(
            (packing.annealed(nobody, headroom, HOT, moves, self.random) for _ in runs),
            key=packing.worth,
        )

    @cached_property
    def _patterns(self) -> list[Flags]:
        return patterns(self.district.plan)

    def _errors(self, true: Floats, quick: Floats) -> Floats:
        """The true rise over the model's: each pillar's own as far as that is telling, or else the usual."""
        usual = (true.sum(1, keepdims=True) + 1e-9) / (quick.sum(1, keepdims=True) + 1e-9)
        prior = _TELLING * self.district.loads + 1e-9
        return np.asarray(((true + usual * prior) / (quick + prior)).clip(0.5, 2))

    def _passes(self, taken: Flags) -> bool:
        """Whether the limits hold at the end; and at every step, if that can be told for sure."""
        if self.repair.at_the_end(taken):
            return False
        if not all_confirmed(self.district, int(taken.sum())):
            return True
        return not audit(self.district, self.packing, self.packing.order(taken)).breached.any()
