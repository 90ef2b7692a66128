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
        """Each pillar's value for the kind that it is. A flaw never gives it a higher one."""
        alike = np.array_equal(self.slender, self.plain)  # as is usual, which spares sampling work
        by_shape = self.plain if alike else np.where(slender, self.slender, self.plain)
        return np.where(flawed, np.minimum(self.flawed, by_shape), by_shape)


@dataclass(frozen=True)
class Strengths(ByPillar):
    """Strengths in MPa. `governing` is the lowest view, unless support raises it.

    `formulas` are the field formulas as they stand. `on_formulas` is the factor on any of them for
    a band of unknown make and for the calibration, and `calibration` is that on `governing` for the
    calibration alone. A pillar has a simulated view if it is `simulated`.

    Where simulation rates its joint lower than NIOSH does (`by_own_joint`), it starts from the
    formulas `unfactored` by any ldf.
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
    def calibrated(self) -> Flags:
        """The pillars whose strength the calibration has moved."""
        return np.abs(self.calibration - 1) > 1e-9

    @cached_property
    def method(self) -> Words:
        """The view that governs; a formula, where the simulation leaves it as it is."""
        by_formula = lowest(self.formulas) * self.on_formulas
        raised_by_support = self.governing > by_formula * (1 + 1e-9)
        return np.where(raised_by_support, "simulation", _name_of_lowest(self.views))

    @cached_property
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
    *,
    defects: Defects,
    rock_ratio: Floats,
    factors: ByKind,
    site: Site,
) -> Strengths:
    """The formulas' strengths [MPa], corrected for rock mass, defects and calibration `factors`.

    Joints count once: by NIOSH's factor on its own formula or by simulation, whichever leaves less.
    Everything broadcasts.
    """

    def formulas_with(ldf: Floats) -> Columns:
        return anchor_strengths(site.formula, given, sizes.width, sizes.height, ldf)

    ratios = defects.ratios
    ldf = np.fmin(given["ldf"], ratios.ldf)
    formulas = formulas_with(ldf)
    unfactored = formulas
    if (ratios.all < ratios.unjointed).any():
        # An ldf of 1 takes nothing, but still brings in Esterhuizen's formula.
        unfactored = formulas_with(np.where(np.isnan(ldf), np.nan, 1.0))
    by_niosh = lowest(formulas) * ratios.unjointed
    by_own_joint = lowest(unfactored) * ratios.all

    band_factor = np.where(defects.banded, site.band_factor, 1.0)
    calibration = factors.of(sizes.slender, defects.flawed)
    calibrated_rock = np.minimum(calibration * rock_ratio, HIGHEST_FACTOR)

    has_gsi = ~np.isnan(given["gsi"])
    has_known_flaw = defects.flawed & ~defects.banded
    return Strengths(
        governing=np.minimum(by_niosh, by_own_joint) * (band_factor * calibrated_rock),
        calibration=calibrated_rock / rock_ratio,
        formulas=formulas,
        on_formulas=band_factor * np.minimum(calibration, HIGHEST_FACTOR),
        simulated=has_gsi | (ratios.all != 1) | has(given, "joint") | has_known_flaw,
        unfactored=unfactored,
        by_own_joint=by_own_joint < by_niosh,
    )
