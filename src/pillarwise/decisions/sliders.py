"""One pillar with another width, height, UCS, GSI or load: exactly, and at once.

The quick way rates that pillar alone, by the steps of `evaluate`. On a plan it keeps the loads that
are solved already, and corrects them by what the change does in a small vicinity round the pillar.
A property test holds it to the exact way.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from pillarwise.assessment.cautions import Surroundings
from pillarwise.assessment.evaluation import Evaluation, rooms_of, slender_clusters
from pillarwise.assessment.loading import Loads, loads_of
from pillarwise.assessment.mine import Mine
from pillarwise.assessment.rating import Ratings, rate
from pillarwise.assessment.resistance import Resistance
from pillarwise.assessment.rock_mass import rock_mass
from pillarwise.assessment.simulator import Simulator
from pillarwise.assessment.structure import structure_of
from pillarwise.decisions.edits import changed
from pillarwise.rock.arrays import Flags, Floats, Indices
from pillarwise.rock.quantities import COLUMNS, checked
from pillarwise.rock.quantity import Quantity, by_name

if TYPE_CHECKING:
    from pillarwise.decisions.vicinity import Vicinity

SLIDERS = by_name(
    *(COLUMNS[name] for name in ("width", "height", "ucs", "gsi")),
    Quantity("load", "Share of today's load", "", 0.01, 10),
)


def slid(mine: Mine, row: int, changes: Mapping[str, float]) -> Mine:
    """The mine with some of the SLIDERS of one pillar set."""
    values = checked(changes, SLIDERS)
    chosen = np.arange(len(mine.pillars)) == row
    sizes = mine.pillars.layout
    width_loss = sizes.width[row] - values.get("width", sizes.width[row])
    height_gain = values.get("height", sizes.height[row]) - sizes.height[row]
    mine = changed(
        mine,
        width_loss=np.where(chosen, width_loss, 0.0),
        height_gain=np.where(chosen, height_gain, 0.0),
        load_factor=np.where(chosen, values.get("load", 1.0), 1.0),
    )
    given = mine.pillars.numbers
    rock = [name for name in ("ucs", "gsi") if name in values]
    return mine.edited({name: np.where(chosen, values[name], given[name]) for name in rock})


@dataclass(frozen=True)
class Slid:
    """One pillar as a mine of its own, and its ratings.

    If it is `unfinished`, it needs the solver, and its FoS is only an estimate.
    """

    mine: Mine
    ratings: Ratings
    unfinished: bool


@dataclass(frozen=True)
class Sliders:
    """The quick way, for the pillar at one `row` of an evaluation."""

    evaluation: Evaluation
    row: int

    def at(self, changes: Mapping[str, float]) -> Slid:
        mine = self.evaluation.mine
        methods = self.evaluation.methods
        local = slid(self._surroundings, 0, changes)
        first = np.array([0])
        pillar = local.pillars.take(first)
        rooms = rooms_of(local, local.pillars)[first]
        simulator = replace(methods.simulator, may_solve=False)
        rock = rock_mass(pillar, rooms, mine.site, simulator)
        unfinished = bool(np.isnan(rock.ratio[0]))
        if unfinished:
            rock = replace(rock, ratio=np.ones(1), error_sd=np.zeros(1), slopes={})
        structure = structure_of(pillar, rock, mine.site, simulator)
        if np.isnan(structure.ratios.all[0]):
            unfinished = True
            structure = structure_of(pillar, rock, mine.site, Simulator(estimates=True))
        factors = self.evaluation.calibration.factors.take(self._rows)
        resistance = Resistance(pillar, rock, structure, factors)
        loads = self._loads(resistance, local)
        adrift = self.evaluation.ratings.flagged("not_on_plan")[self._rows]
        surroundings = Surroundings(self._clustered(pillar.slender), adrift)
        ratings = rate(resistance, loads, surroundings, mine.site, methods.model)
        for caution in self.evaluation.ratings.cautions:
            if caution.flag == "collapse_likely":  # it takes a whole evaluation to lift that
                ratings = ratings.with_caution(replace(caution, where=caution.where[self._rows]))
        return Slid(replace(mine, pillars=pillar, placements=()), ratings, unfinished)

    @property
    def _rows(self) -> Indices:
        return np.array([self.row])

    @cached_property
    def _vicinity(self) -> "Vicinity | None":
        if not self.evaluation.mine.placed[self.row]:
            return None
        from pillarwise.decisions.vicinity import Vicinity

        return Vicinity.round(self.evaluation, self.row)

    @cached_property
    def _surroundings(self) -> Mine:
        """A mine whose first pillar is this one: its vicinity, or itself alone."""
        if self._vicinity is not None:
            return self._vicinity.mine
        return Mine(self.evaluation.ratings.pillars.take(self._rows), self.evaluation.mine.site)

    def _loads(self, resistance: Resistance, local: Mine) -> Loads:
        if self._vicinity is None:
            return loads_of(resistance.pillars, (), ())
        strength: Floats = resistance.strengths(local.site).governing
        return self._vicinity.loads(local, strength[0])

    def _clustered(self, slender: Flags) -> Flags:
        """Whether the pillar, if it is now `slender`, is one of a group that could collapse together."""
        if not slender[0]:
            return slender
        everyone = self.evaluation.ratings.pillars.slender.copy()
        everyone[self.row] = True
        return slender_clusters(self.evaluation.mine, everyone)[self._rows]
