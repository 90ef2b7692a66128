"""Pillars with all that settles their strength."""

from dataclasses import dataclass

import numpy as np

from pillarwise.assessment.calibration import Factors
from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.rock_mass import RockMass, rock_mass
from pillarwise.assessment.simulator import Simulator, first_trouble
from pillarwise.assessment.site import Site
from pillarwise.assessment.strengths import Defects, Strengths, strengths_of
from pillarwise.assessment.structure import Structure, structure_of
from pillarwise.rock.arrays import ByPillar, Flags, Floats, Words


@dataclass(frozen=True)
class Resistance(ByPillar):
    """Pillars, and what settles their strength besides their own columns."""

    pillars: Pillars
    rock: RockMass
    structure: Structure
    factors: Factors

    @property
    def flawed(self) -> Flags:
        """With a band, or another defect that takes much. What fails it says little of the others."""
        return self.pillars.has_any_band | (self.pillars.has_defect & self.structure.weakened)

    @property
    def ldf(self) -> Floats:
        """NIOSH's factor for joints: the lower of that given and that of the mapped joints, or NaN."""
        return np.fmin(self.pillars.numbers["ldf"], self.structure.ratios.ldf)

    @property
    def doubt(self) -> Floats:
        """The calibration's further factor on strength, which counts in the probabilities alone."""
        return self.factors.doubt.of(self.pillars.layout.slender, self.flawed)

    @property
    def credit_since_seen(self) -> Floats:
        """The factor on strength from support that came after the inspections."""
        return np.where(self.pillars.treated, self.structure.credit, 1.0)

    @property
    def defects(self) -> Defects:
        return Defects(self.structure.ratios, self.pillars.banded, self.flawed)

    @property
    def trouble(self) -> Words:
        """Why a pillar's simulation gave no answer, if it did not."""
        return first_trouble(self.rock.trouble, self.structure.trouble)

    def strengths(self, site: Site) -> Strengths:
        return strengths_of(
            self.pillars.numbers,
            self.pillars.layout,
            defects=self.defects,
            rock_ratio=self.rock.ratio,
            factors=self.factors.strength,
            site=site,
        )


def resistance_of(pillars: Pillars, rooms: Floats, site: Site, simulator: Simulator) -> Resistance:
    """The pillars' resistance before any calibration. `rooms` are the widths [m] beside them."""
    rock = rock_mass(pillars, rooms, site, simulator)
    structure = structure_of(pillars, rock, site, simulator)
    return Resistance(pillars, rock, structure, Factors.none(len(pillars), site))
