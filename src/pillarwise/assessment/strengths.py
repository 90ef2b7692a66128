"""A pillar's strength: field formulas anchor it, and simulation corrects them (safety rule 2)."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pillarwise.assessment.site import Site
from pillarwise.rock.arrays import ByPillar, Columns, Flags, Floats, Words
from pillarwise.rock.formulas import field_strengths, lowest
from pillarwise.rock.layout import Layout

HIGHEST_FACTOR = 1.2
"""On the formula's strength, however good the inspections are."""


@dataclass(frozen=True)
class ByKind(ByPillar):
    """A value for each pillar, for each kind that it is or that a what-if may make it."""

    plain: Floats
    slender: Floats
    banded: Floats

    def of(self, slender: Flags, banded: Flags) -> Floats:
        alike = np.array_equal(self.slender, self.plain)
        by_shape = self.plain if alike else np.where(slender, self.slender, self.plain)
        return np.where(banded, np.minimum(self.banded, by_shape), by_shape)


@dataclass(frozen=True)
class Strengths(ByPillar):
    """In MPa. `governing` is the lowest view, and includes the factor of the `calibration`.

    `formulas` are the field formulas as they stand, and `on_formulas` is what a weak band and the
    calibration do to any of them. A pillar has a simulated view if it `has_gsi`.
    """

    governing: Floats
    calibration: Floats
    formulas: Mapping[str, Floats]
    on_formulas: Floats
    has_gsi: Flags

    @cached_property
    def views(self) -> Columns:
        """The strengths that take part; infinite for a pillar where one does not."""
        views = {name: strength * self.on_formulas for name, strength in self.formulas.items()}
        return views | {"simulation": np.where(self.has_gsi, self.governing, np.inf)}

    @property
    def method(self) -> Words:
        """The view that governs; a formula, where the simulation leaves it as it is."""
        return _name_of_lowest(self.views)

    @property
    def anchor(self) -> Words:
        """The formula that the simulation corrects."""
        return _name_of_lowest(self.formulas)


def _name_of_lowest(strengths: Mapping[str, Floats]) -> Words:
    names = np.array(list(strengths), dtype=object)
    return np.asarray(names[np.argmin(list(strengths.values()), axis=0)])


def strengths_of(
    given: Mapping[str, Floats],
    sizes: Layout,
    banded: Flags,
    ratio: Floats,
    factors: ByKind,
    site: Site,
) -> Strengths:
    """`ratio` is that of the rock mass, and `factors` are the calibration's. Everything broadcasts."""
    formulas = field_strengths(site.formula, sizes.width, sizes.height, given["ucs"], given["ldf"])
    band = np.where(banded, site.band_factor, 1.0)
    factor = factors.of(sizes.slender, banded)
    corrected = np.minimum(factor * ratio, HIGHEST_FACTOR)
    return Strengths(
        governing=lowest(formulas) * (band * corrected),
        calibration=corrected / ratio,
        formulas=formulas,
        on_formulas=band * np.minimum(factor, HIGHEST_FACTOR),
        has_gsi=~np.isnan(given["gsi"]),
    )
