"""What to do about each pillar."""

from collections.abc import Sequence

import numpy as np

from pillarwise.assessment.cautions import Caution
from pillarwise.assessment.rating import Ratings
from pillarwise.assessment.site import CRITICAL, HIGH, LOW
from pillarwise.rock.arrays import Words

ACTIONS = {
    "fill": "Keep people out, and fill or confine: its failure has spread, or would.",
    "exclude": "Keep people out until an engineer has seen it.",
    "survey": "Inspect, measure and map it: the rating rests on what has not been seen.",
    "monitor": "Inspect it regularly, and watch for scaling.",
}
SPREADING = ("key_pillar", "cascade", "collapse_likely", "may_reach_surface", "slender_cluster")
"""The flags of a failure that has spread, or would."""


def actions_for(ratings: Ratings, cautions: Sequence[Caution]) -> Words:
    """Each pillar's key in ACTIONS; None at low risk. The `cautions` include any remarks."""
    pillars = ratings.pillars
    levels = ratings.levels
    spreads = np.zeros(len(pillars), dtype=bool)
    for caution in cautions:
        if caution.flag in SPREADING:
            spreads |= caution.where
    unmapped = ratings.flagged("slender_cluster") & pillars.joints_unknown
    rules = {  # the first that holds
        "fill": (levels == CRITICAL) & spreads,
        "exclude": levels == CRITICAL,
        "survey": (levels == HIGH) & (unmapped | ~pillars.given("observed")),
        "monitor": levels > LOW,
    }
    choices = np.array([*rules, None], dtype=object)
    return np.asarray(choices[np.select(list(rules.values()), range(len(rules)), len(rules))])
