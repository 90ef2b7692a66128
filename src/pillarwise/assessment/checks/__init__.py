"""The roof, the floor and the crown: each a capacity, a demand and a scatter. Risk is the worst of them."""

from dataclasses import dataclass

from pillarwise.assessment.checks.check import Check
from pillarwise.assessment.checks.crown import crown_check
from pillarwise.assessment.checks.floor import floor_check
from pillarwise.assessment.checks.roof import roof_check
from pillarwise.assessment.loading import Loads
from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.site import Site
from pillarwise.rock.arrays import ByPillar

MODES = ("roof", "floor", "crown")


@dataclass(frozen=True)
class Checks(ByPillar):
    roof: Check
    floor: Check
    crown: Check

    @property
    def by_mode(self) -> dict[str, Check]:
        return {mode: getattr(self, mode) for mode in MODES}


def checks_of(pillars: Pillars, loads: Loads, site: Site) -> Checks:
    return Checks(
        roof=roof_check(pillars, loads, site),
        floor=floor_check(pillars, loads, site),
        crown=crown_check(pillars),
    )
