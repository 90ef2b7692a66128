"""A way to fail, other than the pillar's own crushing."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from pillarwise.assessment.site import HIGH, Site
from pillarwise.rock.arrays import ByPillar, Flags, Floats


@dataclass(frozen=True)
class Check(ByPillar):
    """`capacity`, `demand` and the `details` are NaN where it did not run.

    `lacking` has, by measurement, the pillars that it applies to and cannot run without that.
    `p_failure` is 0 where nothing is known, and a lower bound where only some inputs are.
    """

    applies: Flags
    lacking: Mapping[str, Flags]
    capacity: Floats
    demand: Floats
    p_failure: Floats
    details: Mapping[str, Floats] = field(default_factory=dict)

    @property
    def fos(self) -> Floats:
        return self.capacity / self.demand

    @property
    def ran(self) -> Flags:
        return ~np.isnan(self.capacity)

    @property
    def skipped(self) -> Flags:
        return self.applies & ~self.ran

    def at_high_risk(self, site: Site) -> Flags:
        return (self.fos < 1) | (self.p_failure >= site.limit_of(HIGH))
