"""A pillar's strength: field formulas anchor it, and simulation corrects them (safety rule 2)."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pillarwise.assessment.anchors import anchor_strengths
from pillarwise.assessment.ratios import Ratios
from pillarwise.assessment.site import Site
from pillarwise.rock.arrays import ByPillar, Columns, Flags, Floats, Words
from pillarwise.rock.features import has
from pillarwise.rock.formulas import lowest
from pillarwise.rock.layout import Layout

HIGHEST_FACTOR = 1.2
"""On the formula's strength, however good the inspections are."""


@dataclass(frozen=True)
class ByKind(ByPillar):
    """A value for each pillar, for each kind that it is or that a what-if may make it."""

    plain: Floats
    slender: Floats
    flawed: Floats

    def of(self, slender: Flags, flawed: Flags) -> Floats:
        alike = np.array_equal(self.slender, self.plain)
        by_shape = self.plain if alike else np.where(slender, self.slender, self.plain)
        return np.where(flawed, np.minimum(self.flawed, by_shape), by_shape)


@dataclass(frozen=True)
class Strengths(ByPillar):
    """In MPa. `governing` is the lowest view, unless support raises it. It includes the `calibration`.

    `formulas` are the field formulas as they stand, and `on_formulas` is what a band of unknown make and the
    calibration do to any of them. A pillar has a simulated view if it is `simulated`.
    Where that rates its joint lower than NIOSH does (`by_own_joint`), it starts from the formulas
    `unfactored` by any ldf.
    """

    governing: Floats
    calibration: Floats
    formulas: Mapping[str, Floats]
    on_formulas: Floats
    simulated: Flags
    unfactored: Mapping[str, Floats]
    by_own_joint: Flags

    @cached_property
    def views(self) -> Columns:
        """The strengths that take part; infinite for a pillar where one does not."""
        views = {name: strength * self.on_formulas for name, strength in self.formulas.items()}
        return views | {"simulation": np.where(self.simulated, self.governing, np.inf)}

    @property
    def method(self) -> Words:
        """The view that governs; a formula, where the simulation leaves it as it is."""
        by_formula = lowest(self.formulas) * self.on_formulas
        return np.where(
            self.governing > by_formula * (1 + 1e-9), "simulation", _name_of_lowest(self.views)
        )

    @property
    def anchor(self) -> Words:
        """The formula that the simulation corrects."""
        return np.where(
            self.by_own_joint, _name_of_lowest(self.unfactored), _name_of_lowest(self.formulas)
        )


def _name_of_lowest(strengths: Mapping[str, Floats]) -> Words:
    names = np.array(list(strengths), dtype=object)
    return np.asarray(names[np.argmin(list(strengths.values()), axis=0)])


@dataclass(frozen=True)
class Defects(ByPillar):
    """A pillar that is `banded` has a band of unknown make. One that is `flawed` is calibrated apart."""

    ratios: Ratios
    banded: Flags
    flawed: Flags


def strengths_of(
    given: Mapping[str, Floats],
    sizes: Layout,
    defects: Defects,
    ratio: Floats,
    factors: ByKind,
    site: Site,
) -> Strengths:
    """`ratio` is that of the rock mass, and `factors` are the calibration's. Everything broadcasts.

    Joints count once: by NIOSH's factor on its own formula or by simulation, whichever leaves less.
    """

    def by_formula(ldf: Floats) -> Columns:
        return anchor_strengths(site.formula, given, sizes.width, sizes.height, ldf)

    structure = defects.ratios
    ldf = np.fmin(given["ldf"], structure.ldf)
    formulas = by_formula(ldf)
    unfactored = formulas
    if (structure.all < structure.unjointed).any():
        unfactored = by_formula(np.where(np.isnan(ldf), np.nan, 1.0))
    by_niosh, by_own = lowest(formulas) * structure.unjointed, lowest(unfactored) * structure.all
    band = np.where(defects.banded, site.band_factor, 1.0)
    factor = factors.of(sizes.slender, defects.flawed)
    corrected = np.minimum(factor * ratio, HIGHEST_FACTOR)
    return Strengths(
        governing=np.minimum(by_niosh, by_own) * (band * corrected),
        calibration=corrected / ratio,
        formulas=formulas,
        on_formulas=band * np.minimum(factor, HIGHEST_FACTOR),
        simulated=~np.isnan(given["gsi"])
        | (structure.all != 1)
        | has(given, "joint")
        | (defects.flawed & ~defects.banded),
        unfactored=unfactored,
        by_own_joint=by_own < by_niosh,
    )
