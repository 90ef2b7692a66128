"""The loads on the pillars of one plan (safety rules 1, 3 and 7)."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from pillarwise.assessment.loading import Loads
from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.placement import Placement
from pillarwise.assessment.site import Site
from pillarwise.panel.cascade import Bearing, Cascade, Roof
from pillarwise.panel.elastic import Elastic, by_increments, remembering
from pillarwise.panel.seam import Seam, Workings
from pillarwise.panel.shedding import Shedding
from pillarwise.rock.arrays import Flags, Floats, filled

if TYPE_CHECKING:
    from pillarwise.panel.quick import QuickRoof

_FEW_CELLS = 400_000  # with fewer, a cascade that credits arching is followed on the fine grid
_MANY_CELLS = 1_600_000  # with more, a cascade is followed on a grid that is coarser still


def residual_stress(pillars: Pillars, strength: Floats, site: Site) -> Floats:
    """What each pillar carries once it has failed [MPa]: as given, or by how squat it is."""
    squatness = (site.residual_none_up_to, site.residual_full_from)
    share = np.interp(pillars.layout.width_to_height, squatness, (0, 1))
    return np.minimum(filled(pillars.numbers["residual_stress"], share * strength), strength)


def loads_on(roof: Roof, cascade: Cascade, opening: Floats, span: Floats) -> Loads:
    """The loads that a cascade leaves.

    A pillar that was down already is rated on the load that it had while all stood.
    """
    stresses = cascade.stresses
    was_down = cascade.down & (cascade.steps == 0)
    if was_down.any():
        stresses = roof.intact.where(was_down, stresses)
    return Loads(
        stress=stresses.governing,
        concentration=stresses.concentration,
        elastic=stresses.elastic,
        step=cascade.steps,
        opening=opening,
        span=span,
    )


@dataclass(frozen=True)
class PlanLoading:
    """Everything here runs over the plan's outlines. `lost` pillars have no strength to count on."""

    placement: Placement
    pillars: Pillars
    lost: Flags
    site: Site

    @cached_property
    def failed(self) -> Flags:
        return self.pillars.seen("failed")

    @cached_property
    def missing(self) -> Flags:
        """Rock that carries nothing: removed, lost, or failed with no residual load."""
        return np.asarray(self.pillars.removed | self.lost | (self.failed & self._brittle))

    @cached_property
    def _brittle(self) -> Flags:
        """The pillars that carry nothing once they have failed."""
        return np.equal(residual_stress(self.pillars, np.ones(len(self.pillars)), self.site), 0)

    @cached_property
    def bearing(self) -> Bearing:
        sizes = self.pillars.layout
        given = self.pillars.numbers["stress"]
        areas = self.placement.standing.areas
        concentration = np.fmax(sizes.concentration, self.placement.plan.tributary.areas / areas)
        # Where an endless rib ends is not known, so nothing can be credited to its ends.
        can_arch = np.isfinite(sizes.length)
        return Bearing(
            areas=areas,
            concentration=sizes.concentration,
            virgin=filled(sizes.virgin_normal, given / concentration),
            given=given,
            can_arch=can_arch,
            arching=self.site.plan.credit_arching & can_arch,
        )

    @cached_property
    def workings(self) -> Workings | None:
        """The elastic model, which needs a depth. Missing rock has no say in it."""
        depths = self.pillars.numbers["depth"]
        heights = self.pillars.layout.height
        virgin = self.bearing.virgin
        known = np.isfinite(depths + heights + virgin) & ~self.missing
        if not (self.site.plan.whole_mine and known.any()):
            return None
        return Workings(
            plan=self.placement.standing,
            heights=filled(heights, float(np.median(heights[known]))),
            virgin=filled(virgin, float(np.median(virgin[known]))),
            depth=float(np.percentile(depths[known], 25)),
            stiffness_ratio=self.site.plan.stiffness_ratio,
        )

    @cached_property
    def cell(self) -> float:
        """The side [m] of the fine grid's cells."""
        assert self.workings is not None
        return self.site.plan.cell or self.workings.usual_cell

    @cached_property
    def coarse_seam(self) -> Seam:
        assert self.workings is not None
        coarsening = 3 if self._cells > _MANY_CELLS else 2
        return Seam(self.workings, coarsening * self.cell)

    @cached_property
    def on_coarse_grid(self) -> Elastic:
        return remembering(lambda: self.coarse_seam)

    @cached_property
    def roof(self) -> Roof:
        return Roof(
            self.bearing, self.missing, Shedding(self.placement.plan.tributary), self._elastic()
        )

    @cached_property
    def quick(self) -> "QuickRoof":
        from pillarwise.panel.quick import QuickRoof

        return QuickRoof.of(self.placement.plan, self.roof, self.workings)

    @property
    def _cells(self) -> float:
        assert self.workings is not None
        return self.workings.extent / self.cell**2

    def _elastic(self) -> Elastic:
        """The whole-mine loads for any pillars that are down.

        Where that load alone governs, failures are followed on the fine grid if it is small.
        """
        if self.workings is None:
            return _without_depth
        fine = Seam(self.workings, self.cell)
        if self.site.plan.credit_arching and self._cells < _FEW_CELLS:
            return remembering(lambda: fine)
        return by_increments(self.on_coarse_grid, fine.stresses(self.missing), self.missing)

    def cascade(self, strength: Floats) -> Cascade:
        """What fails under today's load, given each pillar's strength [MPa]."""
        residual = residual_stress(self.pillars, strength, self.site)
        return self.roof.follow(strength, residual, self.failed)

    def loads(self, cascade: Cascade) -> Loads:
        return loads_on(self.roof, cascade, self._openings(cascade.down), self._spans(cascade.down))

    def _spans(self, down: Flags) -> Floats:
        """The widest circle [m] beside each pillar, or NaN with no roof to check.

        A pillar that is gone keeps the span that it had.
        """
        if not self.pillars.has_roof.any():
            return np.full(len(down), np.nan)
        plan = self.placement.standing
        stands = ~(self.missing | (down & self._brittle))
        spans = plan.spans.copy()
        if stands.any() and not stands.all():
            spans[stands] = replace(plan, outlines=plan.outlines[stands]).spans
        return spans

    def _openings(self, down: Flags) -> Floats:
        """The widest circle beside each pillar, less what the crossing of two plain rooms adds to it."""
        plan = self.placement.plan
        spans = plan.tributary.spans_without(down)
        if plan.section is None:
            spans = spans - (2**0.5 - 1) * np.nan_to_num(plan.gaps)
        if self.placement.standing is not plan:
            spans = spans + plan.widths - self.pillars.layout.width
        return spans

    def inspected_loads(self) -> Floats:
        """The load that each inspection speaks of, so that none flatters the rock.

        An unstable pillar carries what missing rock sheds. A failed one may have been the first to go,
        and a stable one may have been seen before its neighbours went.
        """
        if not self.missing.any():
            return self.roof.start.governing
        unstable = self.pillars.seen("unstable") & ~self.missing
        return self.roof.start.where(unstable, self.roof.intact).governing

    def event_shares(self) -> Floats:
        """Each pillar's weight in a calibration.

        Adjoining failures may be one event, since each loads the next, so each is a share of it.
        """
        sizes = self.placement.plan.group_sizes(self.failed, through=self.pillars.removed)
        return 1 / np.maximum(sizes, 1)


def _without_depth(crushed: Flags, residual: Floats) -> Floats:
    return np.full(len(crushed), np.nan)
