"""Predicting held-out rows. A classifier's tuning and choices are all made inside the folds."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pillarwise.learning.blend import choose_weights
from pillarwise.learning.classifiers import CLASSIFIERS
from pillarwise.learning.folds import Fold, in_parallel
from pillarwise.learning.learner import Budget, Settings
from pillarwise.learning.model import BLEND, Cases
from pillarwise.progress import listener
from pillarwise.rock.arrays import Floats


def choose_settings(
    cases: Cases, learner: str, budget: Budget | None, seed: int, rows: Any = slice(None)
) -> Settings:
    """The learner's settings, chosen on `rows` alone. With no budget, the paper's printed ones."""
    x, y = cases.inputs[rows], cases.outputs[rows]
    levels = len(cases.levels)
    if learner == BLEND:
        return choose_weights(cases.features, levels, cases.pillars, seed, x, y)
    if budget is None:
        return CLASSIFIERS[learner].printed
    from pillarwise.learning.tuning import Tuner

    return Tuner(CLASSIFIERS[learner], x, y, seed, levels).search(budget).settings


def held_out(
    cases: Cases, learner: str, budget: Budget | None, seed: int, schemes: Sequence[list[Fold]]
) -> Floats:
    """The probabilities (schemes, rows, levels) of each row, by a model that has never seen it."""
    places = [(i, fold) for i, folds in enumerate(schemes) for fold in folds]
    found = in_parallel(_one_fold, [(cases, learner, budget, seed, fold) for _, fold in places])
    chances = np.empty((len(schemes), len(cases.outputs), len(cases.levels)))
    tracked = listener().track(found, len(places), "Validating")
    for part, (scheme, (_, held)) in zip(tracked, places, strict=True):
        chances[scheme, held] = part
    return chances


def predict_held_out(
    cases: Cases, learner: str, settings: Settings, seed: int, fold: Fold
) -> Floats:
    """A regressor's values for the rows that the fold holds out, fitted on the others."""
    fit, held = fold
    return cases.bounded(cases.fit(learner, settings, seed, fit).predict(cases.inputs[held]))


def _one_fold(cases: Cases, learner: str, budget: Budget | None, seed: int, fold: Fold) -> Floats:
    fit, held = fold
    settings = choose_settings(cases, learner, budget, seed, fit)
    return np.asarray(cases.fit(learner, settings, seed, fit).predict_proba(cases.inputs[held]))
