"""From strength and load to a risk. Each pillar is rated on its own row alone."""

from dataclasses import dataclass, fields, replace
from functools import cached_property, reduce

import numpy as np

from pillarwise.assessment import cautions
from pillarwise.assessment.cautions import Caution, Surroundings
from pillarwise.assessment.checks import MODES, Checks, checks_of
from pillarwise.assessment.checks.cautions import of_checks
from pillarwise.assessment.learned import LearnedView, learned_view
from pillarwise.assessment.loading import Loads
from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.resistance import Resistance
from pillarwise.assessment.scatter import Chances, chances_of
from pillarwise.assessment.site import HIGH, LOW, RISKS, Site
from pillarwise.assessment.strengths import Strengths
from pillarwise.learning.model import Model
from pillarwise.rock.arrays import Flags, Floats, Indices, Words, taken
from pillarwise.rock.probability import FAILED_BELOW, STABLE_ABOVE


@dataclass(frozen=True)
class Ratings:
    """Each pillar's FoS, probabilities and risk, with all that they rest on.

    `computed` are the pillar's own chances by mechanics alone, and `p_own` also heeds inspections
    and a trained model. `p_failure` and `p_stable` heed its `checks` too.

    `fos` is the pillar's own, or for a crown the lower of that and its check's. `levels` are
    positions in RISKS: the higher of those `by_chance` and those that the cautions ask for.
    """

    resistance: Resistance
    loads: Loads
    strengths: Strengths
    fos: Floats
    computed: Chances
    checks: Checks
    learned: LearnedView | None
    p_own: Floats
    p_failure: Floats
    p_stable: Floats
    cautions: tuple[Caution, ...]
    by_chance: Indices

    @cached_property
    def levels(self) -> Indices:
        floors = (np.where(caution.where, caution.least_risk, LOW) for caution in self.cautions)
        return reduce(np.maximum, floors, self.by_chance)

    @property
    def set_by_a_flag(self) -> Flags:
        return self.levels > self.by_chance

    @property
    def modes(self) -> Words:
        """The likeliest way to fail."""
        chances = [self.p_own, *(check.p_failure for check in self.checks.by_mode.values())]
        return np.asarray(np.array(["pillar", *MODES], dtype=object)[np.argmax(chances, axis=0)])

    @property
    def pillars(self) -> Pillars:
        return self.resistance.pillars

    @property
    def rated(self) -> Flags:
        """The pillars whose figures may be shown."""
        pillars = self.pillars
        unrated = pillars.unusable | pillars.removed
        return np.asarray(~unrated & np.isfinite(self.fos * self.computed.failure))

    @property
    def risks(self) -> Words:
        return np.asarray(np.array(RISKS, dtype=object)[self.levels])

    @property
    def states(self) -> Words:
        """The computed class. Anything that is not a clear pass is `failed`."""
        passes = [self.fos > STABLE_ABOVE, self.fos >= FAILED_BELOW]
        return np.select(passes, ["stable", "unstable"], "failed").astype(object)

    def take(self, rows: Indices) -> "Ratings":
        """The same ratings for some of the pillars."""
        cautions = tuple(replace(caution, where=caution.where[rows]) for caution in self.cautions)
        parts = {
            name: taken(part, rows)
            for name in (field.name for field in fields(self))
            if name != "cautions" and (part := getattr(self, name)) is not None
        }
        return replace(self, cautions=cautions, **parts)

    def with_caution(self, caution: Caution) -> "Ratings":
        return replace(self, cautions=(*self.cautions, caution)) if caution.where.any() else self

    def flagged(self, flag: str, least_risk: int = LOW) -> Flags:
        """The pillars with that flag, where it asks for at least that risk."""
        found = np.zeros(len(self.fos), dtype=bool)
        for caution in self.cautions:
            if caution.flag == flag and caution.least_risk >= least_risk:
                found |= caution.where
        return found


def rate(
    resistance: Resistance,
    loads: Loads,
    surroundings: Surroundings,
    site: Site,
    model: Model | None,
) -> Ratings:
    """Rate pillars under their loads. What was seen, a model or a check can only worsen a rating."""
    pillars = resistance.pillars
    strengths = resistance.strengths(site)
    fos = strengths.governing / loads.stress
    computed = chances_of(resistance, loads, fos, site)
    checks = checks_of(pillars, loads, site)
    found = [
        *cautions.of_inspection(pillars),
        *cautions.of_load(pillars, loads, fos, surroundings.adrift),
        *cautions.of_structure(pillars, surroundings.clustered, site),
        *cautions.of_defects(pillars),
        *cautions.of_support(pillars, resistance.structure.credit),
        *cautions.of_uncounted(pillars),
        *cautions.of_sliding(computed.sliding, site),
        *of_checks(checks, pillars, loads, site),
        *cautions.of_ranges(pillars, strengths),
    ]
    p_own = computed.failure
    p_stable = 1 - computed.not_stable
    learned = None if model is None else learned_view(model, pillars, loads)
    if learned is not None:
        found += cautions.of_model(learned)
        p_own = np.fmax(p_own, learned.p_failure)
        p_stable = np.fmin(p_stable, learned.p_stable)
    failed = pillars.seen("failed")
    unstable = pillars.seen("unstable")
    p_observed = np.select([failed, unstable], [1.0, site.limit_of(HIGH)])  # safety rule 6
    p_own = np.maximum(p_own, p_observed)
    p_failure = reduce(np.maximum, (check.p_failure for check in checks.by_mode.values()), p_own)
    return Ratings(
        resistance=resistance,
        loads=loads,
        strengths=strengths,
        fos=np.where(checks.crown.fos < fos, checks.crown.fos, fos),
        computed=computed,
        checks=checks,
        learned=learned,
        p_own=p_own,
        p_failure=p_failure,
        p_stable=np.where(failed | unstable, 0.0, np.minimum(p_stable, 1 - p_failure)),
        cautions=tuple(caution for caution in found if caution.where.any()),
        by_chance=site.levels_of(p_failure),
    )
