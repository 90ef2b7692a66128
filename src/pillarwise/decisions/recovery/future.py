"""A recovery cannot be undone, so it must hold in the site's scenarios as well as today."""

from dataclasses import replace

import numpy as np

from pillarwise.assessment.evaluation import Evaluation, evaluate
from pillarwise.assessment.rating import Ratings
from pillarwise.decisions.years import Year
from pillarwise.rock.arrays import Floats


def in_last_years(evaluation: Evaluation) -> dict[Year, Ratings]:
    """The ratings at the end of each scenario. Nothing in one mends, so that is its worst year."""
    mine = evaluation.mine
    methods = replace(evaluation.methods, sample=False)
    years = [Year(scenario, max(scenario.years)) for scenario in mine.site.scenarios]
    return {
        year: evaluate(year.of(mine), methods, evaluation.calibration).ratings for year in years
    }


def share_kept(today: Evaluation) -> Floats:
    """The share of its FoS that each pillar keeps in its worst scenario; none, if that is not known."""
    kept = np.ones(len(today.mine.pillars))
    for year, ratings in in_last_years(today).items():
        later = np.where(year.scaling(today.mine).unknown, 0.0, np.nan_to_num(ratings.fos))
        kept = np.fmin(kept, later / np.where(today.ratings.fos > 0, today.ratings.fos, np.nan))
    return kept
