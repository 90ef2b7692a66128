"""From strength and load to a risk. Each pillar is rated on its own row alone."""

from dataclasses import dataclass, replace

import numpy as np

from pillarwise.assessment import cautions
from pillarwise.assessment.cautions import Caution, Surroundings
from pillarwise.assessment.learned import LearnedView, learned_view
from pillarwise.assessment.loading import Loads
from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.resistance import Resistance
from pillarwise.assessment.scatter import Chances, chances_of
from pillarwise.assessment.site import HIGH, RISKS, Site
from pillarwise.assessment.strengths import Strengths
from pillarwise.learning.model import Model
from pillarwise.rock.arrays import Flags, Floats, Indices, Words, taken
from pillarwise.rock.probability import FAILED_BELOW, STABLE_ABOVE


@dataclass(frozen=True)
class Ratings:
    """`computed` are the chances by mechanics alone; `p_failure` and `p_stable` also heed inspections
    and a trained model. `levels` are positions in RISKS."""

    resistance: Resistance
    loads: Loads
    strengths: Strengths
    fos: Floats
    computed: Chances
    learned: LearnedView | None
    p_failure: Floats
    p_stable: Floats
    cautions: tuple[Caution, ...]
    levels: Indices

    @property
    def pillars(self) -> Pillars:
        return self.resistance.pillars

    @property
    def rated(self) -> Flags:
        """The pillars whose figures may be shown."""
        pillars = self.pillars
        unrated = pillars.incomplete | pillars.faulty | pillars.removed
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
            for name, part in vars(self).items()
            if name != "cautions" and part is not None
        }
        return replace(self, cautions=cautions, **parts)

    def flagged(self, flag: str) -> Flags:
        found = np.zeros(len(self.fos), dtype=bool)
        for caution in self.cautions:
            if caution.flag == flag:
                found |= caution.where
        return found


def rate(
    resistance: Resistance,
    loads: Loads,
    surroundings: Surroundings,
    site: Site,
    model: Model | None,
) -> Ratings:
    pillars = resistance.pillars
    strengths = resistance.strengths(site)
    fos = strengths.governing / loads.stress
    computed = chances_of(resistance, loads, fos, site)
    found = [
        *cautions.of_inspection(pillars),
        *cautions.of_load(pillars, loads, fos, surroundings.adrift),
        *cautions.of_structure(pillars, surroundings.clustered, site),
        *cautions.of_defects(pillars),
        *cautions.of_support(pillars, resistance.structure.credit),
        *cautions.of_uncounted(pillars),
        *cautions.of_sliding(computed.sliding, site),
        *cautions.of_roof(pillars, loads, site),
        *cautions.of_ranges(pillars, strengths),
    ]
    p_failure, p_stable = computed.failure, 1 - computed.not_stable
    learned = None if model is None else learned_view(model, pillars, loads)
    if learned is not None:
        found += cautions.of_model(learned)
        p_failure = np.fmax(p_failure, learned.chances[:, -1])
        p_stable = np.fmin(p_stable, learned.chances[:, 0])
    failed, unstable = pillars.seen("failed"), pillars.seen("unstable")
    p_failure = np.maximum(
        p_failure, np.select([failed, unstable], [1.0, site.risk_limits[HIGH - 1]])
    )
    p_stable = np.where(failed | unstable, 0.0, np.minimum(p_stable, 1 - p_failure))
    found = [caution for caution in found if caution.where.any()]
    levels = np.searchsorted(site.risk_limits, p_failure, side="right")
    for caution in found:
        levels = np.maximum(levels, caution.where * caution.least_risk)
    return Ratings(
        resistance=resistance,
        loads=loads,
        strengths=strengths,
        fos=fos,
        computed=computed,
        learned=learned,
        p_failure=p_failure,
        p_stable=p_stable,
        cautions=tuple(found),
        levels=levels,
    )
