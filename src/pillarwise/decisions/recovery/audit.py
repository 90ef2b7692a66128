"""The loads and the span after every step of an order.

Tributary loads and spans are worked out at each. So are elastic loads if the steps are few; otherwise they
are the quick model's, corrected by full evaluations of some steps.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pillarwise.decisions.recovery.district import District
from pillarwise.decisions.recovery.kernels import FORCE, GROUND
from pillarwise.decisions.recovery.packing import Packing
from pillarwise.decisions.recovery.spans import widest_by_step
from pillarwise.rock.arrays import Flags, Floats, Indices
from pillarwise.threads import in_threads

FEW_STEPS = 14
SMALL_PLAN = 150
"""So few steps on a plan of so few pillars are all evaluated in full."""
DOUBT = 0.03
"""The share that is added to an elastic rise that no full evaluation has confirmed."""
_CHECKPOINTS = (0.12, 0.5)  # shares of the steps, besides the last
_MORE_CHECKPOINTS = (0.01, 0.05, 0.15, 0.35, 0.65)
_LARGE_PLAN = 1000  # pillars
_TRACE = 1e-6  # MPa


@dataclass(frozen=True)
class Audit:
    """For each step of the `order`: the `worst` pillar and its FoS, or -1 and infinity; the widest circle;
    and whether it was `confirmed` in full.

    For each pillar: the `peaks` (2, pillars) of the stress that is shed on it, and whether it is
    `breached`, by being over a limit at some step.
    """

    order: Indices
    worst: Indices
    worst_fos: Floats
    spans: Floats
    confirmed: Flags
    peaks: Floats
    breached: Flags


def all_confirmed(district: District, steps: int) -> bool:
    return steps <= FEW_STEPS and len(district.rows) <= SMALL_PLAN


def breaches(district: District, taken: Flags, stress: Floats, rises: Floats) -> Flags:
    """The pillars over their limit. `rises` are the true elastic ones, and the quick model's by ground.

    Beside an old gap, sampling alone moves a tributary load as other pillars go. That is not held against
    a weak pillar on which no ground is shed.
    """
    beside_a_gap = district.loading.placement.plan.tributary.beside(district.down)
    unloaded = (rises[GROUND] <= _TRACE) & (rises[FORCE] <= district.headroom[FORCE])
    return np.asarray(
        (stress > district.limits) & ~taken & ~(district.weak & beside_a_gap & unloaded)
    )


def tributary_by_step(district: District, order: Indices, steps: Sequence[int]) -> Floats:
    """The tributary stress (steps, pillars) after some steps; today's for a pillar that has gone."""
    step_of = steps_by_pillar(district, order)

    def after(step: int) -> Floats:
        gone = (step_of <= step) | district.down
        return np.where(gone, district.loads[GROUND], district.tributary(step_of <= step))

    return np.array(in_threads(after, steps, "Checking the steps"))


def steps_by_pillar(district: District, order: Indices) -> Indices:
    """The step at which each pillar goes; one past the last for those that stay."""
    step_of = np.full(len(district.rows), len(order))
    step_of[order] = np.arange(len(order))
    return step_of


def audit(district: District, packing: Packing, order: Indices) -> Audit:
    """Take the pillars in this order, and hold every step to the limits on load and span."""
    count = len(district.rows)
    loads = district.loads
    step_of = steps_by_pillar(district, order)
    confirmed = _checkpoints(district, len(order))
    rises = np.array(list(packing.rises(order)))
    tributary = tributary_by_step(district, order, range(len(order)))
    elastic = _elastic_rises(district, step_of, confirmed, rises[:, FORCE])
    spans = widest_by_step(district.plan, district.stands, float(district.spans.max()), order)

    least = district.loading.quick.network.least
    today = district.cascade.stresses.governing
    peaks = np.zeros((2, count))
    breached = np.zeros(count, dtype=bool)
    worst = np.full(len(order), -1)
    worst_fos = np.full(len(order), np.inf)
    for step, by_force in enumerate(elastic):
        taken = step_of <= step
        by_ground = tributary[step] - loads[GROUND]
        if confirmed[step]:
            outcome = district.outcome(taken)
            stress = at_most = outcome.stress
            breached |= outcome.spoilt
        else:
            own = np.where(district.by_tributary, np.maximum(tributary[step], least), 0.0)
            own = np.where(by_ground > _TRACE, own, np.minimum(own, today))
            stress = np.maximum(own, loads[FORCE] + by_force)
            by_force = by_force + DOUBT * by_force.clip(0)
            at_most = np.maximum(own, loads[FORCE] + by_force)
        breached |= breaches(district, taken, at_most, np.array([rises[step, GROUND], by_force]))
        peaks = np.where(taken, peaks, np.maximum(peaks, [by_ground, by_force]))
        if len(counted := np.flatnonzero(district.met & ~taken)):
            fos = district.strength[counted] / stress[counted]
            worst[step], worst_fos[step] = counted[fos.argmin()], fos.min()
    first_too_wide = order[spans > district.rules.max_span][:1]
    breached[first_too_wide] = True
    return Audit(
        order=order,
        worst=worst,
        worst_fos=worst_fos,
        spans=spans,
        confirmed=confirmed,
        peaks=peaks,
        breached=breached,
    )


def _checkpoints(district: District, steps: int) -> Flags:
    """The steps to evaluate in full. They are closer at first, where a step changes the worst FoS most."""
    usual = SMALL_PLAN < len(district.rows) < _LARGE_PLAN
    shares = np.array([*(_CHECKPOINTS if usual else _MORE_CHECKPOINTS), 1])
    confirmed = np.full(steps, all_confirmed(district, steps))
    confirmed[np.ceil(shares * steps).astype(np.intp) - 1] = True
    return confirmed


def _elastic_rises(
    district: District, step_of: Indices, confirmed: Flags, quick: Floats
) -> Iterator[Floats]:
    """The rise in each elastic stress [MPa] at each step: the `quick` model's, corrected at checkpoints.

    Between two of those, a pillar's error moves from the one to the other as its load does.
    """
    first = 0
    start = np.zeros(len(step_of))
    error = np.zeros(len(step_of))
    for last in np.flatnonzero(confirmed).tolist():
        rise = district.outcome(step_of <= last).elastic - district.loads[FORCE]
        # One that has gone shows no error of its own, and gains load until then as the others do.
        gone = step_of <= last
        gained = quick[last] - start
        growth = rise - quick[last] - error
        usual = growth[~gone].sum() / max(gained[~gone].sum(), _TRACE)
        growth = np.where(gone, max(usual, 0) * gained, growth)
        for step in range(first, last + 1):
            evenly = np.full(len(start), (step + 1 - first) / (last + 1 - first))
            share = np.divide(quick[step] - start, gained, out=evenly, where=gained > _TRACE)
            yield quick[step] + error + growth * share.clip(0, 1)
        first = last + 1
        start = quick[last]
        error = error + growth
