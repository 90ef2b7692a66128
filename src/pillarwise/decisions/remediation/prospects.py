"""What each measure would do for each pillar, under the loads of the best that can be done."""

from dataclasses import dataclass, replace

import numpy as np

from pillarwise.assessment.cautions import Surroundings
from pillarwise.assessment.collapse import Doubt
from pillarwise.assessment.evaluation import Evaluation
from pillarwise.assessment.loading import Loads, loads_of
from pillarwise.assessment.rating import Ratings, rate
from pillarwise.assessment.resistance import Resistance
from pillarwise.assessment.simulator import Simulator
from pillarwise.assessment.structure import structure_of
from pillarwise.decisions.remediation.measures import LOOSE, NO_FILL, Catalogue
from pillarwise.progress import listener
from pillarwise.rock.arrays import Flags, Floats, filled


@dataclass(frozen=True)
class Prospects:
    """`loads` are those once every pillar that can be saved is; the `doomed` fail even so.

    The rest are (pillars, measures): whether a measure is `possible`, the rated `strength`, the Doubt in
    it, and the chances under those loads: the `computed` one of the pillar itself, and `p_failure`.
    """

    loads: Loads
    doomed: Flags
    possible: Flags
    strength: Floats
    medians: Floats
    spread: Floats
    computed: Floats
    p_failure: Floats

    @staticmethod
    def of(today: Evaluation, catalogue: Catalogue, ruled_out: Flags) -> "Prospects":
        site = today.mine.site
        count = len(catalogue.measures)
        measures = listener().track(range(count), count, "Trying each measure")
        resistances = [_with_measure(today, catalogue, measure) for measure in measures]
        strength = np.column_stack([each.strengths(site).governing for each in resistances])
        possible = _possible(today, catalogue, strength) & ~ruled_out
        best = np.where(possible, strength, 0).max(axis=1)
        loads = _best_loads(today, strength[:, 0], best)
        doomed = (loads.step > 0) | ~(best >= loads.stress)
        nowhere = np.zeros(len(doomed), dtype=bool)
        ratings: list[Ratings] = [
            rate(each, loads, Surroundings(nowhere, nowhere), site, today.methods.model)
            for each in listener().track(resistances, count, "Rating each measure")
        ]
        doubts = list(map(Doubt.of, ratings))
        return Prospects(
            loads=loads,
            doomed=doomed & today.ratings.rated,
            possible=possible,
            strength=strength,
            medians=np.column_stack([doubt.medians for doubt in doubts]),
            spread=np.column_stack([doubt.spread for doubt in doubts]),
            computed=np.column_stack([each.computed.failure for each in ratings]),
            p_failure=np.column_stack([each.p_failure for each in ratings]),
        )


def _with_measure(today: Evaluation, catalogue: Catalogue, measure: int) -> Resistance:
    """The resistance of every pillar with this one measure.

    It is by the surrogates alone, so support beside a defect is only an estimate until it is confirmed.
    """
    resistance = today.ratings.resistance
    if measure == 0:
        return resistance
    pillars = catalogue.applied(resistance.pillars, np.full(len(resistance.pillars), measure))
    structure = structure_of(pillars, resistance.rock, today.mine.site, Simulator(estimates=True))
    return replace(resistance, pillars=pillars, structure=structure)


def _possible(today: Evaluation, catalogue: Catalogue, strength: Floats) -> Flags:
    """The measures (pillars, measures) that can be taken.

    One must add strength, or else be loose fill. None lowers or weakens a fill that is there.
    Nothing holds up a pillar that has failed, and fill beside a sill or a crown is no support to it.
    """
    pillars = today.ratings.pillars
    fill = catalogue.fills
    height, ucs = (
        filled(pillars.numbers[name], 0.0)[:, None] for name in ("fill_height", "fill_ucs")
    )
    keeps = (fill == NO_FILL) | (
        (catalogue.heights(pillars) >= height) & (catalogue.strengths[fill] >= ucs)
    )
    helps = (strength > strength[:, :1] * (1 + 1e-6)) & ~pillars.seen("failed")[:, None]
    possible = keeps & (helps | (fill == LOOSE))
    possible &= (today.ratings.rated & ~pillars.is_kind("sill", "crown"))[:, None]
    possible[:, 0] = True
    return np.asarray(possible)


def _best_loads(today: Evaluation, untreated: Floats, best: Floats) -> Loads:
    """The loads once each pillar has its `best` strength.

    One that fails even so is left as it is, which may leave it less to carry afterwards.
    """
    strength = filled(best, untreated)
    while True:
        cascades = [plan.cascade(strength[plan.placement.rows]) for plan in today.plans]
        loads = loads_of(today.ratings.pillars, today.plans, cascades)
        if not (in_vain := (loads.step > 0) & (strength > untreated)).any():
            return loads
        strength = np.where(in_vain, untreated, strength)
