"""What the loss of each pillar on a plan would do to the others."""

from dataclasses import dataclass

import numpy as np

from pillarwise.assessment.collapse import Doubt
from pillarwise.assessment.evaluation import Evaluation
from pillarwise.assessment.plan_loading import residual_stress
from pillarwise.panel.quick.losses import each_lost
from pillarwise.rock.arrays import Floats


@dataclass(frozen=True)
class Losses:
    """For each pillar that stands on a plan: how many others fail if it is lost, and what its loss adds
    to the expected number of others that fail."""

    followers: Floats
    added_failures: Floats


def losses_of(evaluation: Evaluation) -> Losses:
    ratings = evaluation.ratings
    doubt = Doubt.of(evaluation.ratings)
    followers, added = np.full((2, len(ratings.pillars)), np.nan)
    for plan, today in zip(evaluation.plans, evaluation.cascades, strict=True):
        rows = plan.placement.rows
        strength = ratings.strengths.governing[rows]
        residual = residual_stress(plan.pillars, strength, plan.site)
        scale = plan.quick.scale_to(today, residual)
        followers[rows], added[rows] = each_lost(
            plan.quick,
            today.down,
            strength * scale,
            residual,
            doubt.medians[rows] * scale,
            doubt.spread[rows],
        )
    return Losses(followers, added)
