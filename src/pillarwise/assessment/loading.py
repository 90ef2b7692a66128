"""The loads on a mine's pillars: lone ones by their own rooms, and those on a plan by its roof."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from pillarwise.assessment.pillars import Pillars
from pillarwise.rock.arrays import ByPillar, Columns, Floats, Indices

if TYPE_CHECKING:
    from pillarwise.assessment.plan_loading import PlanLoading
    from pillarwise.panel.cascade import Cascade


@dataclass(frozen=True)
class Loads(ByPillar):
    """The load on each pillar, and the openings beside it.

    `stress` governs [MPa], and `elastic` is the whole-mine stress, or NaN. `concentration` is
    tributary area over pillar area, on the rock that stands. `step` is the round of a cascade in
    which a pillar fails, or 0; its loads are then those that fail it.

    `opening` is the width [m] of the widest opening beside a pillar on a plan, or NaN. `span` is
    the widest circle there, if the plan has a roof to check.
    """

    stress: Floats
    concentration: Floats
    elastic: Floats
    step: Indices
    opening: Floats
    span: Floats


def loads_of(
    pillars: Pillars, plans: "Sequence[PlanLoading]", cascades: "Sequence[Cascade]"
) -> Loads:
    """Each pillar's loads: those of its plan after today's cascade, or else by its own rooms."""
    lone = pillars.layout
    loads = Loads(
        stress=lone.stress.copy(),
        concentration=lone.concentration.copy(),
        elastic=np.full(len(pillars), np.nan),
        step=np.zeros(len(pillars), dtype=np.intp),
        opening=np.full(len(pillars), np.nan),
        span=np.full(len(pillars), np.nan),
    )
    for plan, cascade in zip(plans, cascades, strict=True):
        for name, values in vars(plan.loads(cascade)).items():
            getattr(loads, name)[plan.placement.rows] = values
    return loads


def tributary_stress(pillars: Pillars, loads: Loads) -> Floats:
    """The stress [MPa] by tributary area on the rock that stands, whichever load governs."""
    return pillars.layout.virgin_normal * loads.concentration


def as_loaded(pillars: Pillars, loads: Loads) -> Columns:
    """The inputs, with the extraction that the plan gives where that is the heavier.

    A change in the load that these give is a change in the same proportion of the governing load.
    """
    by_plan = ~(loads.concentration <= pillars.layout.concentration)
    extraction = np.where(by_plan, 1 - 1 / loads.concentration, pillars.numbers["extraction"])
    return {**pillars.numbers, "extraction": extraction}
