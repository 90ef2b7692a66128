"""The one way from a Mine to its ratings: rock, calibration, loads and cascades, risk, and collapses."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pillarwise.assessment.calibration import Calibration, Factors, calibrate
from pillarwise.assessment.cautions import LARGE_COLLAPSE, Surroundings
from pillarwise.assessment.due import Ages
from pillarwise.assessment.loading import loads_of
from pillarwise.assessment.mine import Mine
from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.posterior import STABLE, UNSEEN, Inspections
from pillarwise.assessment.rating import Ratings, rate
from pillarwise.assessment.resistance import Resistance, resistance_of
from pillarwise.assessment.scatter import allowance_for
from pillarwise.assessment.simulator import Simulator
from pillarwise.assessment.site import CRITICAL, HIGH, LOW, RISKS, Site
from pillarwise.assessment.unknowns import with_gsi, with_worst_values
from pillarwise.errors import InputError
from pillarwise.learning.model import Model
from pillarwise.progress import listener
from pillarwise.rock.arrays import Flags, Floats, Indices, filled
from pillarwise.rock.quantities import STATES
from pillarwise.wording import chance

if TYPE_CHECKING:
    from pillarwise.assessment.collapse import Collapses
    from pillarwise.assessment.plan_loading import PlanLoading
    from pillarwise.panel.cascade import Cascade

USUALLY_SAMPLED = 20_000
"""Pillars on plans, up to which collapses are sampled unasked."""
MOST_SAMPLED = 50_000
"""Pillars on plans, up to which they can be sampled at all."""
_SHOWN_EARLY = 8  # pillars


@dataclass(frozen=True)
class Methods:
    """How a mine is evaluated. `calibrate` asks for all that its inspections say, good news included.

    `sample` says whether to sample its collapses, from the `seed`; None leaves that to its size.
    """

    simulator: Simulator = field(default_factory=Simulator)
    model: Model | None = None
    calibrate: bool = False
    sample: bool | None = None
    seed: int = 0


@dataclass(frozen=True)
class Evaluation:
    """`plans` and `cascades` go with the mine's placements. `collapses` is None if none were sampled."""

    mine: Mine
    methods: Methods
    calibration: Calibration
    plans: "tuple[PlanLoading, ...]"
    cascades: "tuple[Cascade, ...]"
    ratings: Ratings
    collapses: "Collapses | None"

    def what_if(self, edited: Mine) -> "Evaluation":
        """An edit of this mine, by the same methods and with the calibration held (safety rule 1)."""
        return evaluate(edited, self.methods, self.calibration)

    def uncalibrated(self) -> Ratings:
        """The ratings as they would be if the inspections moved none but their own pillars."""
        none = Factors.none(len(self.mine.pillars), self.mine.site)
        resistance = replace(self.ratings.resistance, factors=none)
        cascades, ratings = _cascades_and_ratings(self.mine, resistance, self.plans, self.methods)
        if not (ratings.rated & (ratings.levels == LOW)).any():
            return ratings  # no collapse could raise a risk
        ratings, _ = _with_collapses(self.mine, self.plans, cascades, ratings, self.methods)
        return ratings


def evaluate(
    mine: Mine, methods: Methods | None = None, calibration: Calibration | None = None
) -> Evaluation:
    """Rate every pillar. Without a `calibration`, one is fitted to the mine's own inspections."""
    methods = methods or Methods()
    site = mine.site
    _check_sampling(mine, methods)
    pillars = with_gsi(with_worst_values(mine.pillars))
    resistance = resistance_of(pillars, rooms_of(mine, pillars), site, methods.simulator)
    plans = _plans(mine, resistance)

    def evaluated_with(calibration: Calibration) -> Evaluation:
        calibrated = replace(resistance, factors=calibration.factors)
        cascades, ratings = _cascades_and_ratings(mine, calibrated, plans, methods)
        ratings, collapses = _with_collapses(mine, plans, cascades, ratings, methods)
        return Evaluation(
            mine=mine,
            methods=methods,
            calibration=calibration,
            plans=plans,
            cascades=cascades,
            ratings=ratings,
            collapses=collapses,
        )

    if calibration is not None:
        return evaluated_with(calibration)
    ages = Ages.of(pillars, site)
    inspections = _inspections(resistance, plans, ages, site)
    if methods.calibrate and not pillars.given("observed").any():
        raise InputError("calibration needs an observed state for some pillar")
    # What is overdue turns on the risk, and the risk on the calibration; so go on until they agree.
    while True:
        fitted = calibrate(pillars, resistance.flawed, inspections, site, asked=methods.calibrate)
        evaluation = evaluated_with(fitted)
        overdue = ages.overdue(evaluation.ratings.levels) & pillars.seen("stable")
        if not (methods.calibrate and (overdue & ~inspections.stale).any()):
            return evaluation
        inspections = replace(inspections, stale=inspections.stale | overdue)


def rooms_of(mine: Mine, pillars: Pillars) -> Floats:
    """The rooms to simulate [m]: a pillar's own, or its gap on the plan, or else NaN."""
    rooms = pillars.layout.room_width
    for placement in mine.placements:
        if np.isnan(rooms[placement.rows]).any():
            rooms[placement.rows] = filled(rooms[placement.rows], placement.standing.gaps)
    return rooms


def slender_clusters(mine: Mine, slender: Flags) -> Flags:
    """The slender pillars in groups that could collapse together.

    Where positions are not given, those of one domain may stand side by side (safety rule 5),
    unless they are in stopes.
    """
    pillars = mine.pillars
    slender = slender & ~pillars.removed & (mine.placed | ~pillars.in_stope)
    in_domain = np.bincount(pillars.domains, slender)[pillars.domains]
    sizes = np.where(mine.placed, 0, in_domain)
    for placement in mine.placements:
        rows = placement.rows
        if slender[rows].sum() >= LARGE_COLLAPSE:
            sizes[rows] = placement.plan.group_sizes(slender[rows], through=pillars.removed[rows])
    return np.asarray(slender & (sizes >= LARGE_COLLAPSE))


def _check_sampling(mine: Mine, methods: Methods) -> None:
    if methods.sample and not mine.placements:
        raise InputError("cascades need a plan, or a table of two or more pillars with x and y")
    if methods.sample and mine.placed.sum() > MOST_SAMPLED:
        raise InputError(
            f"key pillars take a plan of at most {MOST_SAMPLED:,}; assess a district of it"
        )


def _plans(mine: Mine, resistance: Resistance) -> "tuple[PlanLoading, ...]":
    """The loading of each plan. A pillar with no strength or no load to go by is lost (rule 3)."""
    if not mine.placements:
        return ()
    from pillarwise.assessment.plan_loading import PlanLoading

    pillars = resistance.pillars
    unloaded = np.isnan(filled(pillars.numbers["stress"], pillars.layout.virgin_normal))
    lost = pillars.faulty | unloaded | np.isnan(resistance.strengths(mine.site).governing)
    return tuple(
        PlanLoading(placement, pillars.take(placement.rows), lost[placement.rows], mine.site)
        for placement in mine.placements
    )


def _inspections(
    resistance: Resistance, plans: "Sequence[PlanLoading]", ages: Ages, site: Site
) -> Inspections:
    """What was seen of each pillar, beside its FoS as it stood then.

    Support that came after an inspection has no part in what was seen.
    """
    pillars = resistance.pillars
    states = _states_seen(pillars)
    stress = pillars.layout.stress.copy()
    weights = np.ones(len(pillars))
    for plan in plans:
        rows = plan.placement.rows
        if (states[rows] != UNSEEN).any():
            stress[rows] = plan.inspected_loads()
            weights[rows] = plan.event_shares()
    strength = resistance.strengths(site).governing / resistance.credit_since_seen
    allowance = allowance_for(resistance, site)
    log_fos = np.log(strength / stress * allowance.joint_factor)
    states[np.isnan(log_fos)] = UNSEEN
    states[_overtaken_by_damage(states, pillars, ages)] = UNSEEN
    return Inspections(
        log_fos=log_fos,
        further_sd=allowance.further_sd,
        states=states,
        weights=weights,
        stale=(ages.old | ages.overdue_at_every_risk) & pillars.seen("stable"),
    )


def _states_seen(pillars: Pillars) -> Indices:
    """Each pillar's position in STATES, or UNSEEN.

    Damage counts even in a row that is not rated, by its stand-in values; stability does not.
    """
    states = pd.Index(STATES).get_indexer(pd.Index(pillars.words["observed"]))
    states[pillars.unusable & (states == STABLE)] = UNSEEN
    return states


def _overtaken_by_damage(states: Indices, pillars: Pillars, ages: Ages) -> Flags:
    """The pillars that were seen stable long before the latest damage in their domain.

    They say nothing against that damage. Damage with no date counts as new.
    """
    damaged = states > STABLE
    since_damage = np.full(pillars.domains.max() + 1, np.inf)
    np.minimum.at(since_damage, pillars.domains[damaged], filled(ages.years, 0.0)[damaged])
    years_earlier = ages.years - since_damage[pillars.domains]
    return np.asarray((states == STABLE) & (years_earlier > ages.site.old_inspection))


def _cascades_and_ratings(
    mine: Mine, resistance: Resistance, plans: "Sequence[PlanLoading]", methods: Methods
) -> "tuple[tuple[Cascade, ...], Ratings]":
    """Today's cascade on each plan, and the ratings under the loads that those leave."""
    pillars = resistance.pillars
    cascades: tuple[Cascade, ...] = ()
    if plans:
        strength = resistance.strengths(mine.site).governing
        cascades = tuple(plan.cascade(strength[plan.placement.rows]) for plan in plans)
    loads = loads_of(pillars, plans, cascades)
    shedding_mines = [
        plan.pillars.mines[0]
        for plan, cascade in zip(plans, cascades, strict=True)
        if cascade.down.any()
    ]
    surroundings = Surroundings(
        clustered=slender_clusters(mine, pillars.slender),
        adrift=~pillars.positioned & np.isin(pillars.mines, shedding_mines),
    )
    return cascades, rate(resistance, loads, surroundings, mine.site, methods.model)


def _with_collapses(
    mine: Mine,
    plans: "Sequence[PlanLoading]",
    cascades: "Sequence[Cascade]",
    ratings: Ratings,
    methods: Methods,
) -> "tuple[Ratings, Collapses | None]":
    """The ratings once they allow for any likely collapse, and the samples that show it."""
    usual = 0 < mine.placed.sum() <= USUALLY_SAMPLED
    wanted = usual if methods.sample is None else methods.sample
    if not wanted:
        return ratings, None
    from pillarwise.assessment.collapse import collapses_of

    if not methods.calibrate:  # good news may yet be withdrawn, if the samples make it overdue
        listener().so_far(_worst_in_words(ratings))
    collapses = collapses_of(plans, cascades, ratings, methods.seed)
    listener().caught_up()
    return ratings.with_caution(collapses.caution(mine.site)), collapses


def _worst_in_words(ratings: Ratings) -> str:
    """The head of the register. Sampling can raise no pillar to high risk, so it is known before that."""
    levels = np.where(ratings.rated, ratings.levels, LOW)
    counts = ", ".join(f"{np.sum(levels == level):,} {RISKS[level]}" for level in (CRITICAL, HIGH))
    order = np.lexsort((ratings.fos, -ratings.p_failure, -levels))
    worst = [row for row in order[:_SHOWN_EARLY] if levels[row] >= HIGH]
    lines = [
        f"  {ratings.pillars.ids[row]}: {RISKS[levels[row]]}, P(failure) "
        f"{chance(ratings.p_failure[row])}, FoS {ratings.fos[row]:.2f}"
        for row in worst
    ]
    return "\n".join([f"So far, before collapses are sampled: {counts}.", *lines])
