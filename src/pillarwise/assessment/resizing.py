"""How the ratios of structure move with a pillar's size and shear, for scatter and margins.

A joint may daylight as a pillar narrows, so they cannot be held. The surrogates show the trend, even for
a pillar that was simulated.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pillarwise.assessment.ratios import Ratios, ratios_of
from pillarwise.assessment.simulator import Simulator
from pillarwise.assessment.site import Site
from pillarwise.assessment.sliding import shape_doubt, shear_doubt
from pillarwise.assessment.structure import Structure, by_formula
from pillarwise.rock import layout, load
from pillarwise.rock.arrays import ByPillar, Columns, Flags, Floats, taken
from pillarwise.simulation.worst import with_worst

_OPEN = ("joint_dip", "joint_direction", "fabric_direction")
_REACH = 2.0  # standard deviations
_STEEPEST_BY_SHAPE, _STEEPEST_BY_SHEAR = 2.0, 5.0


@dataclass(frozen=True)
class Resizing:
    """For pillars that are all `affected`. `given` are their inputs.

    `changes` are any to how they are settled.
    """

    structure: Structure
    given: Mapping[str, Floats]
    site: Site
    changes: Mapping[str, Floats] | None = None

    def at(self, values: Columns) -> Ratios:
        """The ratios with the sizes that other inputs give."""
        present, before = self.structure.ratios, self._before
        after = self._estimated(self._resized(values) | dict(self.changes or {}))
        return Ratios(
            all=present.all * after.all / before.all,
            unjointed=present.unjointed * after.unjointed / before.unjointed,
            ldf=after.ldf,
        )

    def worst_for(self, values: Columns) -> "Resizing":
        """With each plane that the input leaves open lying as is worst for those sizes."""
        blanks = {name: self.given[name] for name in _OPEN}
        turned = with_worst(self._resized(values) | blanks)
        return replace(self, changes={name: turned[name] for name in _OPEN})

    @cached_property
    def _before(self) -> Ratios:
        return self._estimated(dict(self.structure.settled))

    def _estimated(self, settled: Columns) -> Ratios:
        return ratios_of(settled, self.given, Simulator(estimates=True), self.site).ratios

    def _resized(self, values: Columns) -> Columns:
        """Width is lost at fixed centres."""
        settled = dict(self.structure.settled)
        width, length, height = layout.sizes_of(values)
        rooms = settled["room_width"] + settled["width"] - width
        sized = settled | {"width": width, "length": length, "height": height, "room_width": rooms}
        change = by_formula(sized, self.given, self.site) / by_formula(
            settled, self.given, self.site
        )
        return sized | {"sound": settled["sound"] * change}


@dataclass(frozen=True)
class Trends(ByPillar):
    """The change in the logarithm of each ratio, for a unit of ln(w/h) and for a unit share of shear."""

    by_shape: Ratios
    by_shear: Ratios

    def moved(self, ratios: Ratios, before: layout.Layout, after: layout.Layout) -> Ratios:
        """None grows past 1, or past what support has made it."""
        shape = np.log(after.width / after.height * before.height / before.width)
        shear = np.abs(load.shear_share(after.stress_ratio, after.dip))
        shear = shear - np.abs(load.shear_share(before.stress_ratio, before.dip))
        found = {}
        for name, ratio in vars(ratios).items():
            change = getattr(self.by_shape, name) * shape + getattr(self.by_shear, name) * shear
            found[name] = np.minimum(ratio * np.exp(change), np.maximum(ratio, 1))
        return Ratios(**found)


def trends_of(structure: Structure, given: Columns, site: Site) -> Trends:
    """Over two standard deviations for the worse; 0 without scatter.

    A cliff within that reach is left to the chance of sliding, so no trend is steeper than a smooth one.
    """
    trends = Trends(*(Ratios(*np.zeros((3, len(structure.affected)))) for _ in range(2)))
    if not structure.affected.any():
        return trends

    def record(trend: Ratios, rows: Flags, there: Ratios, step: Floats, steepest: float) -> None:
        for name, slope in vars(trend).items():
            change = np.log(getattr(there, name) / getattr(structure.ratios, name)[rows])
            slope[rows] = np.nan_to_num(change / step).clip(-steepest, steepest)

    sizes = layout.resolve(given)
    step = -_REACH * shape_doubt(given, sizes.width, sizes.height)
    if (rows := structure.affected & (step < 0)).any():
        some = taken(given, rows)
        narrower = layout.narrowed(some, sizes.width[rows] * -np.expm1(step[rows]))
        there = Resizing(structure.take(rows), some, site).worst_for(narrower).at(narrower)
        record(trends.by_shape, rows, there, step[rows], _STEEPEST_BY_SHAPE)
    step = _REACH * shear_doubt(given, sizes.stress_ratio)
    if (rows := structure.affected & (step > 0)).any():
        some, shear = taken(given, rows), structure.settled["shear_share"][rows]
        more = {"shear_share": shear + np.copysign(step[rows], shear)}
        there = Resizing(structure.take(rows), some, site, more).at(some)
        record(trends.by_shear, rows, there, step[rows], _STEEPEST_BY_SHEAR)
    return trends
