"""The least width that meets a target, found by evaluating candidates."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pillarwise.assessment.evaluation import Evaluation, Methods, evaluate
from pillarwise.assessment.intake import lone_pillars
from pillarwise.assessment.site import Site
from pillarwise.rock.arrays import Floats
from pillarwise.rock.quantities import COLUMNS

WIDEST = 10.0
"""The greatest w/h that is tried: twice what any method was fitted on."""
_WIDENING = 1.3


@dataclass(frozen=True)
class Target:
    fos: float = 0.0
    p_failure: float = 1.0


@dataclass(frozen=True)
class Brief:
    """A pillar with all but its width: `values` by column, and the site's defaults for the rest."""

    values: Mapping[str, Any]
    site: Site
    methods: Methods

    @property
    def widest(self) -> float:
        given = {**self.site.defaults, **self.values}
        return float(
            min(WIDEST * given["height"], given.get("length", math.inf), COLUMNS["width"].high)
        )

    def evaluated(self, widths: Floats | list[float], **others: Floats) -> Evaluation:
        values = {**self.values, **others, "width": widths}
        return evaluate(lone_pillars(len(widths), values, self.site), self.methods)

    def least_width(self, target: Target) -> float | None:
        """In whole centimetres; None if no width will do.

        The search starts from what the formulas alone need, and widens by steps. So a pillar outside
        the surrogate's domain is only simulated near the answer.
        """
        top = math.floor(100 * self.widest + 1e-6)
        failing = round(100 * COLUMNS["width"].low) - 1
        if "gsi" in self.values or "gsi" in self.site.defaults:
            if (alone := self._in_good_rock().least_width(target)) is None:
                return None
            failing = round(100 * alone) - 1
        passing = failing + 1
        while not self._meets(passing, target):
            if passing >= top:
                return None
            failing, passing = passing, min(math.ceil(passing * _WIDENING), top)
        while passing - failing > 1:
            trial = (failing + passing) // 2
            if self._meets(trial, target):
                passing = trial
            else:
                failing = trial
        return passing / 100

    def _meets(self, centimetres: int, target: Target) -> bool:
        ratings = self.evaluated([centimetres / 100]).ratings
        return bool(ratings.fos[0] >= target.fos and ratings.p_failure[0] <= target.p_failure)

    def _in_good_rock(self) -> "Brief":
        values, defaults = (
            {name: value for name, value in given.items() if name != "gsi"}
            for given in (self.values, self.site.defaults)
        )
        return replace(self, values=values, site=replace(self.site, defaults=defaults))
