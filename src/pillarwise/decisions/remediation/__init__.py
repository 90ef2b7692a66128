"""Which pillars to fill or confine, in what order, and for how much less risk."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, ndtri

from pillarwise.assessment.evaluation import Evaluation
from pillarwise.assessment.site import HIGH
from pillarwise.decisions.danger import beside_danger
from pillarwise.decisions.remediation.costs import Costs
from pillarwise.decisions.remediation.measures import CONCRETE, LOOSE, Catalogue
from pillarwise.decisions.remediation.prospects import Prospects
from pillarwise.decisions.remediation.risk import QuickRisk, Stakes, filled_share, risk_of
from pillarwise.decisions.remediation.search import Shopping, cheapest, gains_of, purchases
from pillarwise.progress import listener
from pillarwise.rock.arrays import Flags, Floats, Indices

_HEIGHTS = 10  # in which each fill is offered
_FINE_HEIGHTS = 40
_MOST_FINELY = 3000  # pillars, up to which a target is met with the finer heights
_CONFIRMATIONS = 4
_NEARLY_AS_GOOD = 1.02  # times the least chance that can be had
_CURVE = 16  # points


@dataclass(frozen=True)
class Goal:
    """A `p_failure` for every pillar to meet, or a `budget`, or both."""

    p_failure: float | None = None
    budget: float | None = None


@dataclass(frozen=True)
class Remediation:
    """The measure of each pillar in a `choice`, and the treated ones in `order`.

    `after` is the whole evaluation that confirms it. `curve` is (points, 3): the steps done, their cost,
    and the risk then. Its ends are by whole evaluations, and the rest by the quick cascades. `needed` is
    the cost of meeting the target, where the budget falls short of that.
    """

    costs: Costs
    choice: Indices
    order: Indices
    after: Evaluation
    curve: Floats
    needed: float | None = None


def remediation_of(today: Evaluation, stakes: Stakes, goal: Goal) -> Remediation:
    """The cheapest plan that meets the target; or if the budget falls short, the best within that.

    To meet a target is a light search, so it can afford finer steps of height.
    """
    needed = None
    if goal.p_failure is not None:
        heights = _FINE_HEIGHTS if len(today.mine.pillars) <= _MOST_FINELY else _HEIGHTS
        plan = Planner.of(today, stakes, heights).to_target(goal.p_failure)
        _, needed, _ = plan.curve[-1].tolist()
        if goal.budget is None or needed <= goal.budget:
            return plan
    assert goal.budget is not None
    return replace(Planner.of(today, stakes).within(goal.budget), needed=needed)


@dataclass(frozen=True)
class Planner:
    today: Evaluation
    stakes: Stakes
    costs: Costs
    risk: QuickRisk

    @staticmethod
    def of(today: Evaluation, stakes: Stakes, heights: int = _HEIGHTS) -> "Planner":
        """Bolting takes people to the wall, so it is not planned beside danger."""
        catalogue = Catalogue.of(today.mine.site.remedies, heights)
        costs = Costs.of(today, catalogue)
        height = today.ratings.pillars.layout.height
        ruled_out = costs.blocked(height) | (beside_danger(today)[:, None] & catalogue.confining)
        prospects = Prospects.of(today, catalogue, ruled_out)
        filled = np.fmax(costs.heights / height[:, None], filled_share(today)[:, None])
        left = stakes.left(filled)
        return Planner(today, stakes, costs, QuickRisk.of(today, prospects, left))

    def to_target(self, target: float) -> Remediation:
        choice, after = self._to_target(target, self.offered(target))
        return self._planned(choice, after)

    def within(self, budget: float) -> Remediation:
        offered = self.offered(self.today.mine.site.risk_limits[0])
        choice = Shopping(self.costs, self.risk, offered, budget).best(self.today.methods.seed)
        return self._planned(choice, self.confirmed(choice))

    def _planned(self, choice: Indices, after: Evaluation) -> Remediation:
        order, spent = self._in_order(choice)
        return Remediation(
            self.costs, choice, order, after, self._curve(choice, order, spent, after)
        )

    def confirmed(self, choice: Indices) -> Evaluation:
        """The whole evaluation of the mine with that work done."""
        if not choice.any():
            return self.today
        return self.today.what_if(self.costs.catalogue.treated(self.today.mine, choice))

    def offered(self, limit: float) -> Flags:
        """The measures (pillars, measures) to choose from.

        Where cost is volume, concrete would always win. So it is then kept for the pillars that nothing
        else brings under the `limit`.
        """
        possible = self.risk.prospects.possible
        concrete = self.costs.fills == CONCRETE
        if self.costs.catalogue.remedies.priced:
            return possible
        does_without = (possible & ~concrete & (self._chances <= limit)).any(axis=1)
        return np.asarray(possible & ~(does_without[:, None] & concrete))

    @property
    def _chances(self) -> Floats:
        """The part of p_failure that support can lower. Only an inspection can clear a pillar that is seen
        to be unstable, so it is strengthened as if that were its computed chance."""
        prospects = self.risk.prospects
        limit = self.today.mine.site.risk_limits[HIGH - 1]
        gain = np.log(prospects.strength / prospects.strength[:, :1])
        by_damage = ndtr(ndtri(limit) - gain / prospects.spread)
        unstable = self.today.ratings.pillars.seen("unstable")[:, None]
        return np.where(unstable, np.maximum(prospects.computed, by_damage), prospects.computed)

    def enough(self, target: float, offered: Flags) -> Flags:
        """The measures that meet a target; or else those that come about as near as any can.

        A pillar that fails whatever is done gets none, but for loose fill under assets.
        """
        prospects = self.risk.prospects
        ratings = self.today.ratings
        chances = np.where(offered, np.nan_to_num(self._chances), np.inf)
        least = chances.min(axis=1, keepdims=True)
        enough = chances <= np.where(least <= target, target, least * _NEARLY_AS_GOOD)
        lost = prospects.doomed | ratings.pillars.seen("failed") | ~ratings.rated
        loose = offered & (self.costs.fills == LOOSE) & (self.risk.stakes < self.risk.stakes[:, :1])
        loose[:, 0] = ~loose.any(axis=1)
        return np.where(lost[:, None], loose, enough)

    def _to_target(self, target: float, offered: Flags) -> tuple[Indices, Evaluation]:
        """The cheapest choice that meets the target, and the evaluation that confirms it.

        A pillar that falls short of what was foreseen must have more; at the last try, the most.
        """
        enough = self.enough(target, offered)
        prospects = self.risk.prospects
        for left in reversed(range(_CONFIRMATIONS)):
            choice = cheapest(self.costs, enough)
            after = self.confirmed(choice)
            chosen = (np.arange(len(choice)), choice)
            found = after.ratings.computed.failure
            short = (found > target) & (found > prospects.computed[chosen]) & ~prospects.doomed
            stronger = offered & (prospects.strength > prospects.strength[chosen][:, None])
            if left == 1:
                strongest = np.where(offered, prospects.strength, 0).max(1, keepdims=True)
                stronger &= prospects.strength == strongest
            short &= stronger.any(axis=1)
            if not short.any():
                break
            enough[short] = stronger[short]
        return choice, after

    def _in_order(self, choice: Indices) -> tuple[Indices, Floats]:
        """The treated pillars in order, and what has been spent after each.

        What lowers the risk most for its cost comes first.
        """
        rows = np.flatnonzero(choice)
        nothing = np.zeros_like(choice)
        worth = gains_of(self.risk, self.risk.at_stake_beyond(nothing))[rows, choice[rows]]
        gains = np.full(self.costs.heights.shape, -np.inf)
        gains[:, 0] = 0
        gains[rows, choice[rows]] = worth.clip(1e-12)
        bought = listener().track(
            purchases(self.costs, gains, nothing), len(rows), "Ordering the work"
        )
        order, _, spent = np.reshape(list(bought), (-1, 3)).T
        return order.astype(np.intp), spent

    def _curve(self, choice: Indices, order: Indices, spent: Floats, after: Evaluation) -> Floats:
        counts = np.unique(np.linspace(0, len(order), _CURVE).round().astype(np.intp))
        first, last = (risk_of(each, self.stakes) for each in (self.today, after))
        risks = [
            self.risk(np.where(np.isin(np.arange(len(choice)), order[:count]), choice, 0))
            for count in listener().track(counts, len(counts), "Drawing the curve")
        ]
        # Between its ends it has the shape that the quick cascades give.
        done = (risks[0] - np.minimum.accumulate(risks)) / max(risks[0] - min(risks), 1e-300)
        done[-1] = 1
        return np.column_stack([counts, np.append(0, spent)[counts], first + (last - first) * done])
