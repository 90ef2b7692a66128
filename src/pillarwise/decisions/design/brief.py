"""What is asked of a design, and the trial of candidates against it."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pillarwise.assessment.evaluation import Evaluation, Methods, evaluate
from pillarwise.assessment.intake import lone_pillars
from pillarwise.assessment.mine import Mine
from pillarwise.assessment.rating import Ratings
from pillarwise.assessment.simulator import Simulator
from pillarwise.assessment.site import Site
from pillarwise.decisions.design.limits import Limit, Target
from pillarwise.decisions.years import TODAY, Year
from pillarwise.rock.arrays import Flags, Floats
from pillarwise.rock.quantities import COLUMNS

WIDEST = 10.0
"""The greatest w/h that is tried: twice what any method was fitted on."""
_ROCK_MASS = ("gsi", "rmr", "q")


@dataclass(frozen=True)
class Brief:
    """A pillar with all but its width and its rooms: `values` by column, and the site's defaults for
    the rest. It must meet the `target` in each of the `years`."""

    values: Mapping[str, Any]
    site: Site
    methods: Methods
    target: Target
    years: tuple[Year, ...] = (TODAY,)
    length_to_width: float | None = None

    @property
    def given(self) -> dict[str, Any]:
        return {**self.site.defaults, **self.values}

    @property
    def forbids_slender(self) -> bool:
        """A crown is nearly always thin, and has its own check."""
        return not (self.target.allow_slender or self.given.get("kind") == "crown")

    @property
    def widest(self) -> float:
        """The greatest width that is tried [m]."""
        benching = max((each.bench_height for each in self.site.scenarios), default=0.0)
        length = math.inf if self.length_to_width else self.given.get("length", math.inf)
        return float(min(WIDEST * (self.given["height"] + benching), length, COLUMNS["width"].high))

    def pillars(self, widths: Floats | list[float], **others: Floats | float) -> Mine:
        """Lone pillars of these widths. The `others` give their rooms, and whatever else varies."""
        values = {**self.values, **others, "width": widths}
        if self.length_to_width:
            lengths = np.ceil(100 * self.length_to_width * np.asarray(widths) - 1e-6) / 100
            values |= {"length": lengths, "shape": "rectangular"}
        return lone_pillars(len(widths), values, self.site)

    def evaluated(self, mine: Mine, year: Year = TODAY) -> Evaluation:
        """Collapses are not sampled, since they move neither a FoS nor a p_failure."""
        return evaluate(year.of(mine), replace(self.methods, sample=False))

    def missed(self, ratings: Ratings, hair: float = 0.0) -> dict[str, Flags]:
        return self.target.missed(ratings, self.site, hair)

    def first_missed(self, mine: Mine, but: Collection[str] = ()) -> Limit | None:
        """The first limit that any pillar misses in any year, `but` for those named."""
        return self.first_missed_in(lambda year: self.evaluated(mine, year).ratings, but)

    def first_missed_in(
        self, rated: Callable[[Year], Ratings], but: Collection[str] = ()
    ) -> Limit | None:
        for year in self.years:
            for name, where in self.missed(rated(year)).items():
                if name not in but and where.any():
                    return Limit(name, year)
        return None

    def trial(self, width: float, room_width: float) -> Limit | None:
        """The first limit that a pillar of these sizes misses; None if it passes."""
        return self.first_missed(self.pillars([width], room_width=room_width))

    def without_solves(self, estimates: bool = False) -> "Brief":
        """The same brief, rated by the surrogates alone, which is quick for any number of candidates.

        One that they cannot answer for is unrated, unless `estimates` will do.
        """
        simulator = Simulator(may_solve=False, estimates=estimates)
        return replace(self, methods=Methods(simulator))

    def in_good_rock(self) -> "Brief | None":
        """The same brief with no rock mass to simulate; None if it has none as it is."""
        if self.given.keys().isdisjoint(_ROCK_MASS):
            return None
        values, defaults = (
            {name: value for name, value in given.items() if name not in _ROCK_MASS}
            for given in (self.values, self.site.defaults)
        )
        return replace(self, values=values, site=replace(self.site, defaults=defaults))
