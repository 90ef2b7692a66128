"""The load on one changed pillar of a plan, without solving the plan again."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely

from pillarwise.assessment.evaluation import Evaluation
from pillarwise.assessment.loading import Loads
from pillarwise.assessment.mine import Mine
from pillarwise.assessment.plan_loading import PlanLoading, loads_on, residual_stress
from pillarwise.panel.cascade import Bearing, Roof
from pillarwise.panel.seam import Seam
from pillarwise.panel.shedding import Areas, Shedding
from pillarwise.rock.arrays import Flags, Floats, Indices

_BEYOND_NEIGHBOURS = 24  # pillars
_PATCHES = 8000
_CELLS_ACROSS = 6
_MOST_CELLS = 12_000


@dataclass(frozen=True)
class Vicinity:
    """Some `outlines` of a `whole` plan, as a `mine` of their own. The first is the changed one.

    `strength` and `today` are those of every pillar on the plan, before the change.
    """

    whole: PlanLoading
    strength: Floats
    today: Loads
    outlines: Indices
    mine: Mine

    @staticmethod
    def round(evaluation: Evaluation, row: int) -> "Vicinity":
        """The pillar at a row, its neighbours, and the nearest of theirs."""
        whole = next(plan for plan in evaluation.plans if row in plan.placement.rows)
        plan = whole.placement.plan
        chosen = whole.placement.rows == row
        neighbours = plan.tributary.beside(chosen)
        further = np.flatnonzero(plan.tributary.beside(chosen | neighbours))
        distances = shapely.distance(plan.outlines[chosen], plan.outlines[further])
        further = further[np.argsort(distances)]
        outlines = np.concatenate(
            [np.flatnonzero(chosen), np.flatnonzero(neighbours), further[:_BEYOND_NEIGHBOURS]]
        )
        pillars = whole.pillars.take(outlines)
        mine = Mine(pillars, whole.site, (whole.placement.vicinity(outlines, pillars),))
        strength = evaluation.ratings.strengths.governing[whole.placement.rows]
        loads = evaluation.ratings.loads.take(whole.placement.rows)
        return Vicinity(whole=whole, strength=strength, today=loads, outlines=outlines, mine=mine)

    def loads(self, edited: Mine, new_strength: float) -> Loads:
        """The pillar's loads in the `edited` vicinity. A cascade is followed only until it fails."""
        after = self._loading(edited)
        outline = int(self.outlines[0])
        whole = self.whole.roof
        elastic_change = self._elastic_change(after)
        roof = Roof(
            bearing=self._bearing(after),
            missing=whole.missing,
            areas=self._areas(after),
            elastic=lambda crushed, residual: whole.elastic(crushed, residual) * elastic_change,
        )
        strength = self.strength.copy()
        strength[outline] = new_strength
        residual = residual_stress(self.whole.pillars, strength, edited.site)
        residual[self.outlines] = residual_stress(
            edited.pillars, strength[self.outlines], edited.site
        )
        cascade = roof.follow(strength, residual, self.whole.failed, until=outline)
        loss = self.mine.pillars.layout.width[0] - edited.pillars.layout.width[0]
        opening = self.today.opening + loss / 2
        span = self.today.span + loss / 2
        return loads_on(roof, cascade, opening, span).take(self.outlines[:1])

    def _loading(self, mine: Mine) -> PlanLoading:
        return PlanLoading(
            mine.placements[0], mine.pillars, self.whole.lost[self.outlines], mine.site
        )

    @cached_property
    def _before(self) -> PlanLoading:
        return self._loading(self.mine)

    def _bearing(self, after: PlanLoading) -> Bearing:
        """The whole plan's, with the one pillar's changed as it is in the vicinity."""
        columns = {name: column.copy() for name, column in vars(self.whole.bearing).items()}
        for name in ("areas", "concentration", "virgin", "given"):
            old, new = (getattr(loading.bearing, name)[0] for loading in (self._before, after))
            columns[name][self.outlines[0]] *= new / old
        return Bearing(**columns)

    def _areas(self, after: PlanLoading) -> Areas:
        """The whole plan's tributary areas, each scaled by what the change does to it in the vicinity."""
        whole = self.whole.roof.areas
        if after.placement.plan is self._before.placement.plan:
            return whole
        old = self._shedding_before
        new = Shedding(after.placement.plan.tributary, _PATCHES)

        def areas(down: Flags, bearable: Floats) -> Floats:
            local = down[self.outlines], bearable[self.outlines]
            ground = whole(down, bearable)
            ground[self.outlines] *= new(*local) / old(*local)
            return ground

        return areas

    @cached_property
    def _shedding_before(self) -> Shedding:
        return Shedding(self._before.placement.plan.tributary, _PATCHES)

    def _elastic_change(self, after: PlanLoading) -> Floats:
        """The factor on each elastic stress of the plan."""
        change = np.ones(len(self.strength))
        before = self._before
        same = all(
            np.array_equal(old, new, equal_nan=True)
            for old, new in [
                (before.bearing.areas, after.bearing.areas),
                (before.bearing.virgin, after.bearing.virgin),
                (before.pillars.layout.height, after.pillars.layout.height),
            ]
        )
        if not same and self.whole.workings is not None and before.workings is not None:
            standing = ~self._missing
            factors = self._elastic(after)[standing] / self._elastic_before[standing]
            change[self.outlines[standing]] = factors
        return change

    @cached_property
    def _missing(self) -> Flags:
        """The vicinity's missing pillars. The changed one stands, since even a failed pillar is rated
        on the load that it had."""
        return np.append(False, self._before.missing[1:])

    @cached_property
    def _elastic_before(self) -> Floats:
        return self._elastic(self._before)

    def _elastic(self, loading: PlanLoading) -> Floats:
        """The vicinity's elastic stresses [MPa]. Only a ratio of two is used, so a rough grid will do."""
        assert loading.workings is not None
        assert self._before.workings is not None
        width = min(self._before.pillars.layout.width[0], self._before.workings.usual_width)
        cell = max(width / _CELLS_ACROSS, (self._before.workings.extent / _MOST_CELLS) ** 0.5)
        workings = replace(loading.workings, depth=self._before.workings.depth)
        return Seam(workings, cell, ride=False, threads=1).stresses(self._missing)
