"""The FoS of pillars whose own inputs move while their surroundings stay: for scatter and margins."""

from dataclasses import dataclass, replace
from functools import cached_property

from pillarwise.assessment.loading import Loads, as_loaded
from pillarwise.assessment.ratios import Ratios
from pillarwise.assessment.resistance import Resistance
from pillarwise.assessment.site import Site
from pillarwise.assessment.strengths import ByKind, Defects, strengths_of
from pillarwise.rock import layout
from pillarwise.rock.arrays import ByPillar, Columns, Floats


@dataclass(frozen=True)
class Nearby(ByPillar):
    """`given` are the inputs as they are, under the governing `stress`. Everything broadcasts."""

    given: Columns
    stress: Floats
    defects: Defects
    factors: ByKind

    @staticmethod
    def of(resistance: Resistance, loads: Loads) -> "Nearby":
        given = as_loaded(resistance.pillars, loads)
        return Nearby(given, loads.stress, resistance.defects, resistance.factors.strength)

    @cached_property
    def sizes(self) -> layout.Layout:
        return layout.resolve(self.given)

    def with_ratios(self, ratios: Ratios) -> "Nearby":
        """The same pillars, with other ratios for their structure."""
        return replace(self, defects=replace(self.defects, ratios=ratios))

    def under(self, values: Columns, ratio: Floats, site: Site) -> tuple[Floats, Floats]:
        """Strength and load [MPa] with other inputs, and another ratio for the rock mass."""
        sizes = layout.resolve(values)
        strengths = strengths_of(
            values, sizes, defects=self.defects, rock_ratio=ratio, factors=self.factors, site=site
        )
        return strengths.governing, sizes.stress * (self.stress / self.sizes.stress)

    def fos(self, values: Columns, ratio: Floats, site: Site) -> Floats:
        strength, stress = self.under(values, ratio, site)
        return strength / stress
