"""Pillars with all that settles their strength."""

from dataclasses import dataclass

import numpy as np

from pillarwise.assessment.calibration import Factors
from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.rock_mass import RockMass, rock_mass
from pillarwise.assessment.simulator import Simulator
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
        pillars = self.pillars
        return pillars.banded | pillars.has("band") | (pillars.has_defect & self.structure.weakened)

    @property
    def credit_since_seen(self) -> Floats:
        """The factor on strength from support that came after the inspections."""
        return np.where(self.pillars.words["treated"] == "yes", self.structure.credit, 1.0)

    @property
    def defects(self) -> Defects:
        return Defects(self.structure.ratios, self.pillars.banded, self.flawed)

    @property
    def trouble(self) -> Words:
        """Why a pillar's simulation gave no answer, if it did not."""
        return np.where(self.rock.trouble != "", self.rock.trouble, self.structure.trouble)

    def strengths(self, site: Site) -> Strengths:
        pillars = self.pillars
        return strengths_of(
            pillars.numbers,
            pillars.layout,
            self.defects,
            self.rock.ratio,
            self.factors.strength,
            site,
        )


def resistance_of(pillars: Pillars, rooms: Floats, site: Site, simulator: Simulator) -> Resistance:
    """Before any calibration. `rooms` are the widths of the rooms beside the pillars."""
    rock = rock_mass(pillars, rooms, site, simulator)
    structure = structure_of(pillars, rock, site, simulator)
    return Resistance(pillars, rock, structure, Factors.none(len(pillars), site))
