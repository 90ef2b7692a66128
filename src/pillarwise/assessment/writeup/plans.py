"""What a plan adds to a register: its loads, and today's cascade."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import shapely

from pillarwise.assessment.addendum import Addendum, joined
from pillarwise.assessment.cautions import Caution
from pillarwise.assessment.evaluation import Evaluation
from pillarwise.assessment.plan_loading import PlanLoading, residual_stress
from pillarwise.assessment.register import Map
from pillarwise.assessment.surface import Surface
from pillarwise.panel.cascade import Cascade
from pillarwise.panel.elastic import SHED_MARGIN
from pillarwise.rock.arrays import Flags, Floats, Indices
from pillarwise.wording import Danger, agreeing, counted, decisive, those_that_apply


def map_of(evaluation: Evaluation, surface: Surface | None = None) -> Map:
    """The outlines as they stand. The districts of one mine are drawn together."""
    placements = evaluation.mine.placements
    pillars = evaluation.mine.pillars
    plans, _ = pd.factorize(np.array([pillars.mines[each.rows[0]] for each in placements]))
    by_plan = [[placements[k] for k in np.flatnonzero(plans == n)] for n in range(plans.max() + 1)]
    return Map(
        outlines=np.concatenate([placement.standing.outlines for placement in placements]),
        ids=[name for placement in placements for name in pillars.ids[placement.rows]],
        plans=np.repeat(plans, [len(placement.rows) for placement in placements]).tolist(),
        names=[pillars.words["mine"][districts[0].rows[0]] for districts in by_plan],
        boundaries=[shapely.union_all([d.standing.boundary for d in each]) for each in by_plan],
        frame=evaluation.mine.frame,
        surface=surface,
        assets=evaluation.mine.assets,
    )


def loads_addendum(evaluation: Evaluation) -> Addendum:
    return joined([_of_loads(evaluation), _of_cascade(evaluation), _of_input(evaluation)])


def _by_pillar(evaluation: Evaluation, by_plan: Iterable[Any], otherwise: Any = np.nan) -> Any:
    """Values for the outlines of each plan, in one array for all the pillars."""
    values = np.full(len(evaluation.mine.pillars), otherwise)
    for plan, part in zip(evaluation.plans, by_plan, strict=True):
        values[plan.placement.rows] = part
    return values


def _of_loads(evaluation: Evaluation) -> Addendum:
    """Each outline's area and whole-mine stress, and the grid's error in that."""
    ratings = evaluation.ratings
    pillars = ratings.pillars
    standing = [plan.placement.standing for plan in evaluation.plans]
    areas = _by_pillar(evaluation, (plan.areas for plan in standing))
    effective_widths = _by_pillar(evaluation, (plan.effective_widths for plan in standing))
    errors = _by_pillar(evaluation, map(_grid_errors, evaluation.plans))
    endless = np.isinf(pillars.layout.length)
    elastic = ratings.loads.elastic
    residual = residual_stress(pillars, ratings.strengths.governing, evaluation.mine.site)
    return Addendum(
        columns={
            "area": np.where(endless, np.nan, areas),
            "effective_width": np.where(endless, 2 * pillars.layout.width, effective_widths),
            "panel_stress": np.where(
                pillars.seen("failed"), np.minimum(residual, elastic), elastic
            ),
            "grid_error": errors,
        },
        basis=_basis(evaluation, errors[ratings.rated]),
    )


def _of_cascade(evaluation: Evaluation) -> Addendum:
    """What fails under today's load, and whether that may cave to the surface."""
    ratings = evaluation.ratings
    loads = ratings.loads
    by_plan = map(_caving, evaluation.plans, evaluation.cascades)
    caving = _by_pillar(evaluation, by_plan, False) & ratings.rated
    failing = (loads.step > 0) & ratings.rated
    steps = pd.DataFrame(
        {
            "step": loads.step,
            "id": ratings.pillars.ids,
            "stress": loads.stress,
            "strength": ratings.strengths.governing,
            "panel_stress": loads.elastic,
        }
    )
    text = "It lies in a failed area wider than its depth."
    return Addendum(
        columns={"cascade_step": np.where(loads.step > 0, loads.step, np.nan)},
        remarks=[Caution("may_reach_surface", caving, text)],
        tables={"cascade": steps[failing].sort_values("step", kind="stable", ignore_index=True)},
        findings=_cascade_findings(loads.step[failing], int(caving.sum())),
    )


def _of_input(evaluation: Evaluation) -> Addendum:
    """What the drawing held, and what the plans could not take as it came."""
    mine = evaluation.mine
    plans = evaluation.plans
    unrated = ~evaluation.ratings.rated & ~mine.pillars.removed
    beside = (plan.placement.plan.tributary.beside(unrated[plan.placement.rows]) for plan in plans)
    beside_unrated = _by_pillar(evaluation, beside, False)
    too_narrow = _by_pillar(evaluation, map(_too_narrow, plans), False)
    lost = sum(int((plan.lost & ~plan.pillars.removed).sum()) for plan in plans)
    stood_in = int((unrated & mine.placed).sum()) - lost
    entities = mine.account.entities
    text = "A neighbour could not be assessed, and is taken at its worst."
    return Addendum(
        remarks=[
            Caution("beside_unrated", beside_unrated, text),
            Caution("coarse_grid", too_narrow, "It is too narrow for the grid."),
        ],
        tables={} if entities is None else {"entities": entities},
        warnings=_warnings(evaluation, lost, stood_in),
    )


def _too_narrow(plan: PlanLoading) -> Flags:
    """The pillars that are under two cells of the grid wide."""
    if plan.workings is None:
        return np.zeros(len(plan.pillars), dtype=bool)
    return plan.pillars.layout.width < 2 * plan.cell


def _grid_errors(plan: PlanLoading) -> Floats:
    """The share by which each whole-mine load differs on the coarse grid, or NaN."""
    if plan.workings is None:
        return np.full(len(plan.pillars), np.nan)
    fine = np.where(plan.missing, np.nan, plan.roof.start.elastic)
    coarse = plan.on_coarse_grid(plan.missing, np.zeros(len(fine)))
    return np.asarray(np.abs(coarse / fine - 1))


def _caving(plan: PlanLoading, cascade: Cascade) -> Flags:
    """The fallen pillars of any group that leaves an open span wider than its depth."""
    if plan.workings is None or not cascade.down.any():
        return np.zeros(len(plan.pillars), dtype=bool)
    groups = plan.placement.plan.groups(cascade.down)
    too_wide = plan.coarse_seam.open_spans(cascade.down) > plan.pillars.numbers["depth"]
    return np.isin(groups, groups[too_wide])


def _cascade_findings(steps: Indices, caving: int) -> list[str]:
    first = int((steps == 1).sum())
    later = int((steps > 1).sum())
    start = counted(first, "pillar") if first else "pillars that could not be assessed"
    return those_that_apply(
        (later, Danger(f"Under today's load, the failure of {start} brings down {later:,} more.")),
        (
            caving,
            Danger(
                f"A failed area of {counted(caving, 'pillar')} is wider than its depth, and may cave to "
                "the surface: keep people off the ground above it too."
            ),
        ),
    )


def _warnings(evaluation: Evaluation, lost: int, stood_in: int) -> list[str]:
    without_depth = any(not plan.pillars.given("depth").any() for plan in evaluation.plans)
    return those_that_apply(
        (
            evaluation.mine.site.plan.whole_mine and without_depth,
            "Whole-mine loads need a depth. Without one, load is shed by tributary areas alone.",
        ),
        (
            lost,
            f"{counted(lost, 'pillar')} on the plan could not be assessed, and "
            f"{agreeing(lost, 'is', 'are')} taken as lost: the neighbours carry the load.",
        ),
        (
            stood_in > 0,
            f"{counted(stood_in, 'pillar')} on the plan {agreeing(stood_in, 'lacks', 'lack')} a value. "
            "For the neighbours' loads, the worst in the table stands in for it.",
        ),
    )


def _basis(evaluation: Evaluation, errors: Floats) -> list[str]:
    site = evaluation.mine.site
    texts = [
        "On the plan, a pillar's tributary area is the ground that is nearer to it than to any other "
        "rock that stands. Rock outside the mined area never fails.",
        decisive(
            "A pillar that is observed as failed, or is past its strength, carries only its residual_stress. "
            f"Unless that is given, it is assumed to be nothing up to w/h {site.residual_none_up_to:g}, and "
            f"the whole strength from w/h {site.residual_full_from:g}.",
            any(cascade.down.any() for cascade in evaluation.cascades),
        ),
    ]
    loaded = [(plan.workings.depth, plan.cell) for plan in evaluation.plans if plan.workings]
    errors = errors[np.isfinite(errors)]
    if not (loaded and len(errors)):
        return texts
    depths = " and ".join(dict.fromkeys(f"{depth:.0f}" for depth, _ in loaded))
    cells = " and ".join(dict.fromkeys(f"{cell:.2g}" for _, cell in loaded))
    governing = "The higher of the tributary and the whole-mine load governs."
    if site.plan.credit_arching:
        governing = (
            "The site credits arching: the whole-mine load governs even where it is under the "
            "tributary one."
        )
    return [
        *texts,
        decisive(governing),
        f"Whole-mine loads come from a thin elastic seam, with {site.plan.stiffness_ratio:g} times the "
        f"host's modulus, under a free surface {depths} m above (the lower quartile of the depths). Each "
        f"place has its own virgin stress. On a coarser grid, what a failure sheds is raised by "
        f"{SHED_MARGIN - 1:.0%}. The model's roof never caves, so a cascade that stops here may not stop "
        "underground.",
        "The plan is taken to lie in the seam, parallel to the surface: dip changes the stress across "
        "the seam, and its shear is left out.",
        f"The grid has {cells} m cells. On a coarser one, loads differ by {np.median(errors):.1%} in the "
        f"median and {errors.max():.1%} at most, which is about their error.",
    ]
