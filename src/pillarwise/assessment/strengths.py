"""A pillar's strength: field formulas anchor it, and simulation corrects them (safety rule 2)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pillarwise.assessment.site import Site
from pillarwise.rock.arrays import ByPillar, Flags, Floats, Words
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
        by_shape = np.where(slender, self.slender, self.plain)
        return np.where(banded, np.minimum(self.banded, by_shape), by_shape)


@dataclass(frozen=True)
class Strengths(ByPillar):
    """In MPa. `views` are those that take part, and are infinite for a pillar where one does not.

    `governing` is the lowest. It includes the factor of the `calibration`. `on_formulas` is what a
    weak band and the calibration do to any formula.
    """

    views: Mapping[str, Floats]
    governing: Floats
    calibration: Floats
    on_formulas: Floats

    @property
    def method(self) -> Words:
        """The view that governs; a formula, where the simulation leaves it as it is."""
        names = np.array(list(self.views), dtype=object)
        return np.asarray(names[np.argmin(list(self.views.values()), axis=0)])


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
    on_formulas = band * np.minimum(factor, HIGHEST_FACTOR)
    corrected = np.minimum(factor * ratio, HIGHEST_FACTOR)
    governing = lowest(formulas) * (band * corrected)
    views = {name: strength * on_formulas for name, strength in formulas.items()}
    views["simulation"] = np.where(np.isnan(given["gsi"]), np.inf, governing)
    return Strengths(views, governing, corrected / ratio, on_formulas)
