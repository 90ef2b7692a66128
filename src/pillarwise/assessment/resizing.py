"""How the ratios of structure move with a pillar's size, for scatter and margins.

A joint may daylight as a pillar narrows, so they cannot be held. The surrogates show the trend, even for
a pillar that was simulated.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pillarwise.assessment.simulator import Simulator
from pillarwise.assessment.site import Site
from pillarwise.assessment.structure import Ratios, Structure, by_formula, ratios_of
from pillarwise.rock import layout
from pillarwise.rock.arrays import Columns, Floats
from pillarwise.simulation.orientation import with_worst_planes

_OPEN = ("joint_dip", "joint_direction", "fabric_direction")


@dataclass(frozen=True)
class Resizing:
    """For pillars that are all `affected`. `given` are their inputs, and `planes` any that lie otherwise."""

    structure: Structure
    given: Mapping[str, Floats]
    site: Site
    planes: Mapping[str, Floats] | None = None

    def at(self, values: Columns) -> Ratios:
        """The ratios with the sizes that other inputs give."""
        present, before = self.structure.ratios, self._before
        after = self._estimated(self._resized(values) | dict(self.planes or {}))
        return Ratios(
            all=present.all * after.all / before.all,
            unjointed=present.unjointed * after.unjointed / before.unjointed,
            ldf=after.ldf,
        )

    def worst_for(self, values: Columns) -> "Resizing":
        """With each plane that the input leaves open lying as is worst for those sizes."""
        blanks = {name: self.given[name] for name in _OPEN}
        turned = with_worst_planes(self._resized(values) | blanks)
        return replace(self, planes={name: turned[name] for name in _OPEN})

    @cached_property
    def _before(self) -> Ratios:
        return self._estimated(dict(self.structure.settled))

    def _estimated(self, settled: Columns) -> Ratios:
        return ratios_of(settled, self.given, Simulator(estimates=True), self.site)[0]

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


def shape_exponents(structure: Structure, given: Columns, site: Site) -> Ratios:
    """The power of w/h that each ratio follows, down to two standard deviations; 0 without scatter."""
    exponents = Ratios(*np.zeros((3, len(structure.affected))))
    if not structure.affected.any():
        return exponents
    width, _, height = layout.sizes_of(given)
    sizes = {"width": width, "height": height, "width_to_height": width / height}
    doubt = np.sqrt(
        sum(np.nan_to_num(given[f"{name}_sd"] / size) ** 2 for name, size in sizes.items())
    )
    if (rows := structure.affected & (doubt > 0)).any():
        some = {name: column[rows] for name, column in given.items()}
        narrower = layout.narrowed(some, width[rows] * -np.expm1(-2 * doubt[rows]))
        present = structure.take(rows)
        there = Resizing(present, some, site).worst_for(narrower).at(narrower)
        for name, exponent in vars(exponents).items():
            change = np.log(getattr(present.ratios, name) / getattr(there, name))
            exponent[rows] = np.nan_to_num(change / (2 * doubt[rows]))
    return exponents


def reshaped(ratios: Ratios, exponents: Ratios, change: Floats) -> Ratios:
    """After w/h is multiplied by a `change`. None grows past 1, or past what support has made it."""
    return Ratios(
        *(
            np.minimum(ratio * change**exponent, np.maximum(ratio, 1))
            for ratio, exponent in zip(vars(ratios).values(), vars(exponents).values(), strict=True)
        )
    )
