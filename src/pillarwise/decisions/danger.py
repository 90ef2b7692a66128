"""Where nobody should be sent to work."""

import numpy as np
import shapely

from pillarwise.assessment.evaluation import Evaluation
from pillarwise.assessment.site import CRITICAL
from pillarwise.rock.arrays import Flags

_ACROSS_A_CROSSING = 1.5  # rooms


def beside_danger(evaluation: Evaluation) -> Flags:
    """A pillar that is critical, unrated or seen to be unstable; and those that face one across a room, a
    crossing, or the gap where another was."""
    ratings = evaluation.ratings
    pillars = ratings.pillars
    danger = ~pillars.removed & (
        ~ratings.rated | (ratings.levels == CRITICAL) | pillars.seen("unstable")
    )
    beside = danger.copy()
    for placement in evaluation.mine.placements:
        rows = placement.rows
        plan = placement.plan
        own = danger[rows]
        own = own | (pillars.removed[rows] & plan.tributary.beside(own))
        reach = _ACROSS_A_CROSSING * np.nan_to_num(ratings.resistance.rock.rooms[rows])
        near = shapely.STRtree(plan.outlines).query(plan.outlines[own], "dwithin", reach[own])[1]
        beside[rows[near]] = True
        beside[rows] |= plan.tributary.beside(own)
    return np.asarray(beside)
