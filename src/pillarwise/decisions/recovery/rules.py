"""What a recovery must respect, and so which pillars stay whatever the search finds."""

from dataclasses import dataclass

import numpy as np

from pillarwise.assessment.areas import barriers_on
from pillarwise.assessment.calibration import LEAST_DAMAGED
from pillarwise.assessment.evaluation import Evaluation
from pillarwise.assessment.mine import Mine
from pillarwise.assessment.rating import Ratings
from pillarwise.assessment.site import CRITICAL
from pillarwise.assessment.surface import Exposure, surface_of
from pillarwise.assessment.writeup.inspections import disagreements_of
from pillarwise.decisions.danger import beside_danger
from pillarwise.errors import InputError
from pillarwise.rock.arrays import Flags, Floats, Words, filled
from pillarwise.wording import listed

WEAK_RISE = 0.005
"""The share by which the load on a weak pillar may rise."""


@dataclass(frozen=True)
class Rules:
    """`max_span` is the diameter of an open circle [m]. `kept` is the share of its FoS that each pillar
    keeps in the site's scenarios."""

    min_fos: float
    max_span: float = np.inf
    kept: Floats | float = 1.0


def weaknesses(today: Evaluation, rules: Rules) -> dict[str, Flags]:
    """The weak pillars, by what is wrong with them."""
    ratings = today.ratings
    present = ~ratings.pillars.removed
    under_later = ratings.fos * rules.kept < rules.min_fos
    return {
        "observed as failed": present & ratings.pillars.seen("failed"),
        "observed as unstable": present & ratings.pillars.seen("unstable"),
        "damaged, by its notes": present & ratings.pillars.damage_noted,
        "not assessed": present & ~ratings.rated,
        "under the least FoS": ratings.rated & (ratings.fos < rules.min_fos),
        "not shown to keep the least FoS in a scenario": ratings.rated & under_later,
        "at critical risk": ratings.rated & (ratings.levels == CRITICAL),
    }


def weak_pillars(today: Evaluation, rules: Rules) -> Flags:
    return np.asarray(np.any(list(weaknesses(today, rules).values()), axis=0))


def meeting(ratings: Ratings, rules: Rules) -> Flags:
    """The pillars that stand and have the least FoS."""
    return ratings.rated & ~ratings.pillars.seen("failed") & (ratings.fos >= rules.min_fos)


def tonnes_of(today: Evaluation) -> Floats:
    """The mass of each pillar as it stands [t]; NaN for one that is on no plan."""
    pillars = today.ratings.pillars
    areas = np.full(len(pillars), np.nan)
    for placement in today.mine.placements:
        areas[placement.rows] = placement.standing.areas
    return np.asarray(areas * pillars.layout.height * pillars.numbers["density"] / 1000)


def worth_of(today: Evaluation) -> Floats:
    """Tonnes, times the grade if any pillar has one. A blank grade is then worth nothing."""
    pillars = today.mine.pillars
    grade = pillars.numbers["grade"] if pillars.given("grade").any() else 1.0
    return filled(tonnes_of(today) * grade, 0.0)


@dataclass(frozen=True)
class Exposed:
    """The exposure of the `assets`, and the `pillars` within the angle of draw of one."""

    assets: Exposure
    pillars: Flags


def exposure_of(evaluation: Evaluation) -> Exposed | None:
    """None if there are no assets."""
    if (assets := evaluation.mine.assets) is None:
        return None
    if assets.faults:
        faults = [f"{assets.ids[i]} ({fault})" for i, fault in assets.faults.items()]
        raise InputError(f"a recovery cannot protect an asset with no place: {listed(faults)}")
    if (surface := surface_of(evaluation)) is None:
        raise InputError("the pillars under an asset are not known without their depth")
    exposure = surface.exposure(assets.shapes, np.ones(len(assets.ids)))
    under = np.zeros(len(evaluation.mine.pillars), dtype=bool)
    under[surface.rows] = exposure.weight > 0
    return Exposed(assets=exposure, pillars=under)


def _barriers(mine: Mine) -> Flags:
    barriers = np.zeros(len(mine.pillars), dtype=bool)
    for placement in mine.placements:
        barriers[placement.rows] = barriers_on(placement.plan, mine.pillars.take(placement.rows))
    return barriers


def _in_doubt(today: Evaluation) -> Flags:
    """Those of a domain where several pillars are more damaged than computed, and the calibration has put
    that down to a local cause. Until the cause is found, no FoS there justifies taking a pillar."""
    pillars = today.mine.pillars
    if not today.calibration.fits:
        return np.zeros(len(pillars), dtype=bool)
    table = disagreements_of(today)
    worse = np.isin(pillars.ids, table["id"][table["than_computed"] == "worse"])
    several = np.bincount(pillars.domains, worse) >= LEAST_DAMAGED
    return np.asarray(several[pillars.domains] & (today.ratings.strengths.calibration >= 1))


def reasons_to_stay(today: Evaluation, rules: Rules, reached: Flags, under_assets: Flags) -> Words:
    """For each pillar the first reason that applies, or "" if it may be taken."""
    pillars = today.mine.pillars
    weak = weak_pillars(today, rules)
    beside = beside_danger(today)
    for placement in today.mine.placements:
        beside[placement.rows] |= placement.plan.tributary.beside(weak[placement.rows])
    barriers = _barriers(today.mine)
    graded = pillars.given("grade")
    reasons = {
        "extracted already": pillars.removed,
        **weaknesses(today, rules),
        "not on the plan": ~today.mine.placed,
        "beside a weak pillar": beside,
        "in a domain whose inspections contradict its ratings": _in_doubt(today),
        "marked to keep": pillars.words["keep"] == "yes",
        "a barrier or in a stope": barriers | pillars.is_kind("barrier") | pillars.in_stope,
        "a rib with no length": np.isinf(pillars.layout.length),
        "under an asset": under_assets,
        "out of reach": ~reached,
        "of unknown grade": graded.any() & ~graded,
        "of no value": worth_of(today) <= 0,
    }
    return np.select(list(reasons.values()), list(reasons), "").astype(object)
