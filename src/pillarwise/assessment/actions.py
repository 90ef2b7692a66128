"""What to do about each pillar."""

import numpy as np

from pillarwise.assessment.rating import Ratings
from pillarwise.assessment.site import CRITICAL, HIGH, LOW
from pillarwise.rock.arrays import Flags, Words

ACTIONS = {
    "fill": "Keep people out, and fill or confine: its failure has spread, or would.",
    "exclude": "Keep people out until an engineer has seen it.",
    "survey": "Inspect, measure and map it: the rating rests on what has not been seen.",
    "monitor": "Inspect it regularly, and watch for scaling.",
}
SPREADING = ("key_pillar", "cascade", "collapse_likely", "may_reach_surface", "slender_cluster")
"""The flags of a failure that has spread, or would."""


def actions_for(ratings: Ratings, spreads: Flags) -> Words:
    """None for a pillar at low risk."""
    pillars, levels = ratings.pillars, ratings.levels
    unmapped = ratings.flagged("slender_cluster") & pillars.joints_unknown
    rules = [
        (levels == CRITICAL) & spreads,
        levels == CRITICAL,
        (levels == HIGH) & (unmapped | ~pillars.given("observed")),
        levels > LOW,
    ]
    choices = np.array([*ACTIONS, None], dtype=object)
    return np.asarray(choices[np.select(rules, range(len(rules)), len(rules))])
