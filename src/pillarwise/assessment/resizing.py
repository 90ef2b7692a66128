"""How the ratios of structure move with a pillar's size and shear, for scatter and margins.

A joint may daylight as a pillar narrows, so they cannot be held. The surrogates show the trend, even for
a pillar that was simulated.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from pillarwise.assessment.ratios import Ratios, estimated_ratios
from pillarwise.assessment.site import Site
from pillarwise.assessment.sliding import shape_doubt, shear_doubt
from pillarwise.assessment.structure import Structure, formula_strength
from pillarwise.rock import layout, load
from pillarwise.rock.arrays import ByPillar, Columns, Flags, Floats, taken
from pillarwise.simulation.worst import with_worst

_OPEN = ("joint_dip", "joint_direction", "fabric_direction")
_REACH = 2.0  # standard deviations
_STEEPEST_BY_SHAPE = 2.0  # change in ln(ratio), for a unit of ln(w/h)
_STEEPEST_BY_SHEAR = 5.0  # likewise, for a unit share of shear


@dataclass(frozen=True)
class Resizing:
    """The ratios at other sizes, of pillars that are all `affected` by their structure.

    `given` are their inputs, and `changes` replace some of their settled columns.
    """

    structure: Structure
    given: Mapping[str, Floats]
    site: Site
    changes: Mapping[str, Floats] | None = None

    def at(self, values: Columns) -> Ratios:
        """The ratios with the sizes that other inputs give."""
        present = self.structure.ratios
        before = self._before
        after = estimated_ratios(
            self._resized(values) | dict(self.changes or {}), self.given, self.site
        )
        return Ratios(
            all=present.all * after.all / before.all,
            unjointed=present.unjointed * after.unjointed / before.unjointed,
            ldf=after.ldf,
        )

    def worst_for(self, values: Columns) -> "Resizing":
        """The same, with each plane that the input leaves open lying as is worst for those sizes."""
        blanks = {name: self.given[name] for name in _OPEN}
        turned = with_worst(self._resized(values) | blanks)
        return replace(self, changes={name: turned[name] for name in _OPEN})

    @cached_property
    def _before(self) -> Ratios:
        return estimated_ratios(dict(self.structure.settled), self.given, self.site)

    def _resized(self, values: Columns) -> Columns:
        """The settled columns with the sizes that other inputs give. Width is lost at fixed
        centres.
        """
        settled = dict(self.structure.settled)
        width, length, height = layout.sizes_of(values)
        rooms = settled["room_width"] + settled["width"] - width
        sized = settled | {"width": width, "length": length, "height": height, "room_width": rooms}
        before = formula_strength(settled, self.given, self.site)
        after = formula_strength(sized, self.given, self.site)
        return sized | {"sound": settled["sound"] * (after / before)}


@dataclass(frozen=True)
class Trends(ByPillar):
    """The change in the logarithm of each ratio, for a unit of ln(w/h) and for a unit share of shear."""

    by_shape: Ratios
    by_shear: Ratios

    def moved(self, ratios: Ratios, before: layout.Layout, after: layout.Layout) -> Ratios:
        """The ratios once the layout has changed. None grows past 1, or past what support made it."""
        shape = np.log(after.width / after.height * before.height / before.width)
        shear_before = np.abs(load.shear_share(before.stress_ratio, before.dip))
        shear = np.abs(load.shear_share(after.stress_ratio, after.dip)) - shear_before
        found = {}
        for name, ratio in vars(ratios).items():
            change = getattr(self.by_shape, name) * shape + getattr(self.by_shear, name) * shear
            found[name] = np.minimum(ratio * np.exp(change), np.maximum(ratio, 1))
        return Ratios(**found)


def trends_of(structure: Structure, given: Columns, site: Site) -> Trends:
    """The trends over two standard deviations for the worse; 0 without scatter.

    A cliff within that reach is left to the chance of sliding, so no trend is steeper than a smooth one.
    """
    shape = (len(fields(Ratios)), len(structure.affected))
    trends = Trends(by_shape=Ratios(*np.zeros(shape)), by_shear=Ratios(*np.zeros(shape)))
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
        some = taken(given, rows)
        shear = structure.settled["shear_share"][rows]
        more = {"shear_share": shear + np.copysign(step[rows], shear)}
        there = Resizing(structure.take(rows), some, site, more).at(some)
        record(trends.by_shear, rows, there, step[rows], _STEEPEST_BY_SHEAR)
    return trends
