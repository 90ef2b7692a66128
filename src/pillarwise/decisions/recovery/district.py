"""One plan of a mine: the limits on its pillars, and what a full evaluation says of taking some."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from pillarwise.assessment.evaluation import Evaluation, evaluate
from pillarwise.assessment.plan_loading import PlanLoading, residual_stress
from pillarwise.assessment.rating import Ratings
from pillarwise.assessment.site import HIGH, Site
from pillarwise.decisions import edits
from pillarwise.decisions.recovery import spans
from pillarwise.decisions.recovery.patches import KeptPatches
from pillarwise.decisions.recovery.rules import WEAK_RISE, Rules, meeting, weak_pillars
from pillarwise.panel.cascade import Cascade, Stresses
from pillarwise.panel.plan import Plan
from pillarwise.panel.shedding import Shedding
from pillarwise.rock.arrays import Flags, Floats, Indices


@dataclass(frozen=True)
class Outcome:
    """Each pillar's governing `stress` and its `elastic` one [MPa], and whether a step has `spoilt` it
    other than by its load: by its roof, or by bringing it down."""

    stress: Floats
    elastic: Floats
    spoilt: Flags


@dataclass(frozen=True)
class District:
    """Everything here runs over the outlines of the mine's plan with this `number`."""

    today: Evaluation
    number: int
    rules: Rules
    _tributaries: dict[bytes, Floats] = field(default_factory=dict)
    _outcomes: dict[bytes, Outcome] = field(default_factory=dict)

    @property
    def loading(self) -> PlanLoading:
        return self.today.plans[self.number]

    @property
    def cascade(self) -> Cascade:
        return self.today.cascades[self.number]

    @property
    def rows(self) -> Indices:
        return self.loading.placement.rows

    @property
    def plan(self) -> Plan:
        return self.loading.placement.standing

    @property
    def down(self) -> Flags:
        return self.cascade.down

    @cached_property
    def ratings(self) -> Ratings:
        return self.today.ratings.take(self.rows)

    @cached_property
    def weak(self) -> Flags:
        return weak_pillars(self.today, self.rules)[self.rows]

    @cached_property
    def met(self) -> Flags:
        return meeting(self.today.ratings, self.rules)[self.rows]

    @cached_property
    def _residual(self) -> Floats:
        residual = residual_stress(self.loading.pillars, self.strength, self.loading.site)
        return self.loading.quick.carried(residual)

    @property
    def strength(self) -> Floats:
        return self.ratings.strengths.governing

    @cached_property
    def stands(self) -> Flags:
        """The rock that holds up a roof."""
        return ~self.down | (self._residual > 0)

    @cached_property
    def spans(self) -> Floats:
        return spans.spans_among(self.plan, self.stands)

    @cached_property
    def span_limits(self) -> Floats:
        """The widest circle allowed beside each pillar [m]. One that is too wide already may not grow."""
        by_roof = np.maximum(spans.roof_spans(self.ratings, self.loading.site), self.spans)
        return np.minimum(by_roof, self.rules.max_span)

    @cached_property
    def limits(self) -> Floats:
        """The most stress that each pillar may carry [MPa]. Nor may a floor that bears it give way."""
        stress = self.cascade.stresses.governing
        floor = self.ratings.checks.floor.capacity
        kept = np.broadcast_to(self.rules.kept, len(self.today.mine.pillars))[self.rows]
        allowed = self.strength * kept / self.rules.min_fos
        limits = np.where(self.weak, stress * (1 + WEAK_RISE), allowed)
        limits = np.fmin(limits, np.maximum(floor, stress * (1 + WEAK_RISE)))
        return np.where(self.loading.missing | self.loading.failed, np.inf, limits)

    @cached_property
    def loads(self) -> Floats:
        """Today's (2, pillars): by tributary areas, and elastic."""
        nobody = np.zeros(len(self.rows), dtype=bool)
        return np.array([self.tributary(nobody), _elastic(self.loading, self.cascade.stresses)])

    @cached_property
    def headroom(self) -> Floats:
        """The stress (2, pillars) that may be added to each of the `loads` [MPa]."""
        counts = [self.by_tributary, np.ones(len(self.rows), dtype=bool)]
        return np.where(counts, (self.limits - self.loads).clip(0), np.inf)

    @cached_property
    def by_tributary(self) -> Flags:
        """The pillars whose tributary load counts."""
        return np.asarray(self.loading.quick.tributary[1] & ~self.down)

    @cached_property
    def _ground(self) -> KeptPatches:
        return KeptPatches.like(self.loading.placement.plan.tributary)

    def tributary(self, taken: Flags) -> Floats:
        """The stress by tributary areas, as a full evaluation finds it, but far sooner."""
        if (key := np.packbits(taken).tobytes()) not in self._tributaries:
            bearing = self.loading.bearing
            areas = Shedding(self._ground)
            bearable = np.nan_to_num(self._residual * bearing.areas / bearing.virgin)
            bearable[taken] = 0.0
            lines = self.loading.roof.lines(areas(self.down | taken, bearable))
            self._tributaries[key] = np.nan_to_num(lines.tributary)
        return self._tributaries[key]

    def outcome(self, taken: Flags) -> Outcome:
        """What a full evaluation says once these have gone. It is made once for each set."""
        if taken.tobytes() not in self._outcomes:
            self._outcomes[taken.tobytes()] = self._evaluated(taken)
        return self._outcomes[taken.tobytes()]

    def _evaluated(self, taken: Flags) -> Outcome:
        today = self.today
        site = self.loading.site
        mine = replace(today.mine, placements=(self.loading.placement,))
        edited = edits.without(mine, mine.pillars.ids[self.rows[taken]].tolist())
        after = evaluate(edited, replace(today.methods, sample=False), today.calibration)
        (loading,) = after.plans
        (cascade,) = after.cascades
        ratings = after.ratings.take(self.rows)
        stresses = cascade.stresses
        spoilt = _bad_roofs(ratings, site) & ~_bad_roofs(self.ratings, site)
        if (fallen := cascade.down & ~self.down & ~taken).any():
            # What follows a failure would hide its cause.
            stresses = loading.roof.start
            spoilt = fallen & (cascade.steps == cascade.steps[fallen].min())
        return Outcome(
            stresses.governing, _elastic(loading, stresses), spoilt & ~taken & ~self.down
        )


def _elastic(loading: PlanLoading, stresses: Stresses) -> Floats:
    """The elastic stress as it is rated, which is on top of any stress that is given."""
    lines = loading.roof.lines(loading.placement.plan.tributary.areas)
    return np.nan_to_num(
        lines.elastic + lines.gain * (stresses.elastic - loading.roof.start.elastic)
    )


def _bad_roofs(ratings: Ratings, site: Site) -> Flags:
    """Those that fail their check, or have none and are wider than their cover."""
    return ratings.checks.roof.at_high_risk(site) | ratings.flagged("shallow_cover", HIGH)
