"""What a design must keep within, and which of those limits a rated pillar misses."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from pillarwise.assessment.rating import Ratings
from pillarwise.assessment.site import Site
from pillarwise.decisions.years import TODAY, Year
from pillarwise.rock.arrays import Flags, Floats
from pillarwise.rock.formulas import SLENDER
from pillarwise.rock.probability import LEAST

LIMITS = {
    "unrated": "the need of a rating, for which the simulation gave no answer",
    "slender": f"the rule that w/h stays over {SLENDER}",
    "target_fos": "the target FoS",
    "target_p_failure": "the target p_failure",
    "roof": "the roof check",
    "floor": "the floor check",
    "crown": "the crown check",
    "cover": "the cover, since the roof is not checked",
    "max_span": "the greatest span that is allowed",
    "extraction": "the extraction, which wider rooms would not raise",
    "layout": "the whole-mine load on the layout",
    "next_panel": "the load on the next panel",
    "pillar_width": "the width of the pillars",
    "range": "the range of sizes that is tried",
}
"""By the name that a result gives it, each thing that may settle a size."""


@dataclass(frozen=True)
class Limit:
    """One of LIMITS, and the year in which it tells."""

    name: str
    year: Year = TODAY

    @property
    def in_words(self) -> str:
        return LIMITS[self.name] + ("" if self.year == TODAY else f", {self.year.in_words}")


@dataclass(frozen=True)
class Target:
    fos: float = 0.0
    p_failure: float = 1.0
    allow_slender: bool = False

    def for_checks(self, site: Site) -> float:
        """The p_failure that a check must stay under."""
        return self.p_failure if self.p_failure < 1 else site.risk_limits[0]

    def slack(self, ratings: Ratings) -> Floats:
        """Over zero where a pillar's own FoS and p_failure meet the target."""
        return np.log(np.minimum(ratings.fos / (self.fos or LEAST), self.p_failure / ratings.p_own))

    def missed(self, ratings: Ratings, site: Site, hair: float = 0.0) -> dict[str, Flags]:
        """By limit, the pillars that miss it; or would still, were they stronger by the share `hair`."""

        def eased(chance: float, sd: Floats | float) -> Floats | float:
            return np.asarray(ndtr(ndtri(chance) + math.log1p(hair) / sd)) if hair else chance

        missed = {
            "unrated": ~ratings.rated,
            "slender": ratings.pillars.slender & (not self.allow_slender),
            "target_fos": ratings.fos * (1 + hair) < self.fos,
            "target_p_failure": ratings.p_own > eased(self.p_failure, ratings.computed.spread),
        }
        too_likely = eased(self.for_checks(site), site.check_sd)
        for mode, check in ratings.checks.by_mode.items():
            missed[mode] = (check.fos * (1 + hair) < 1) | (check.p_failure >= too_likely)
        return missed
