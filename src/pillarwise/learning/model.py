"""A trained model as plain data: its rows, its learner's name, its settings and its seed.

The learner is refitted from those on first use, which outlasts any library's own format.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillarwise.learning import blend
from pillarwise.learning.classifiers import CLASSIFIERS
from pillarwise.learning.learner import Estimator, Scaling, Settings
from pillarwise.learning.regressors import REGRESSORS
from pillarwise.rock.arrays import Flags, Floats, Indices

BLEND = "blend"
COVERAGE = 0.9
_BACKGROUND = 32
_CHUNK = 10_000  # rows predicted at once, which bounds a kernel's memory

ORIGINS = {
    "synthetic": "SYNTHETIC: this model learned from made-up cases, and is no evidence about any mine.",
    "simulation": "This model learned from simulations, not from pillars in the field.",
    "table": "This model learned from the user's table, and is only as good as its cases.",
}


@dataclass(frozen=True, kw_only=True)
class Cases:
    """Rows to learn from. `outputs` are numbers, or positions in `levels`, which run from best to worst.

    In a table of `pillars` the first features are the mechanics. `held` has what was the same in
    every row: the fixed keys of a sweep, or the rock of such a table.
    """

    target: str
    features: list[str]
    levels: list[str]
    pillars: bool
    origin: str
    ids: list[str]
    inputs: Floats
    outputs: NDArray[Any]
    held: dict[str, Any] = field(default_factory=dict)

    def bounded(self, predictions: Floats) -> Floats:
        """The predictions, held between 0 and 1 if they are of a fraction."""
        return predictions.clip(0, 1) if self.target == "yielded_fraction" else predictions

    def fit(
        self, learner: str, settings: Settings, seed: int, rows: Any = slice(None)
    ) -> Estimator:
        """The learner, fitted on some `rows` or on all."""
        x, y = self.inputs[rows], self.outputs[rows]
        levels = len(self.levels)
        if learner == BLEND:
            return blend.Blend(self.features, levels, self.pillars, seed, settings).fit(x, y)
        from pillarwise.learning.scaled import ScaledClassifier, ScaledRegressor

        if levels:
            classifier = CLASSIFIERS[learner].build(seed, len(x), **settings)
            return ScaledClassifier(classifier, levels).fit(x, y)
        return ScaledRegressor(REGRESSORS[learner].build(seed, len(x), **settings)).fit(x, y)


@dataclass(frozen=True)
class Model:
    """`thresholds` holds the least probability at which each level is plausible."""

    cases: Cases
    learner: str
    settings: Settings
    seed: int
    thresholds: list[float] = field(default_factory=list)
    metrics: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def estimator(self) -> Estimator:
        return self.cases.fit(self.learner, self.settings, self.seed)

    def predict(self, inputs: Floats) -> Floats:
        """Values, or for a classifier the probabilities (rows, levels)."""
        levels = len(self.cases.levels)
        if not len(inputs):
            return np.zeros((0, levels) if levels else 0)
        ask = self.estimator.predict_proba if levels else self.estimator.predict
        found = np.concatenate([ask(inputs[i : i + _CHUNK]) for i in range(0, len(inputs), _CHUNK)])
        return self.cases.bounded(found)

    @property
    def background(self) -> Floats:
        """The training rows that Shapley values are taken against."""
        rows = np.random.default_rng(self.seed).permutation(len(self.cases.ids))[:_BACKGROUND]
        return self.cases.inputs[rows]

    def lacks(self, inputs: Floats) -> Flags:
        """Which values (rows, features) are gaps, in a column where the model has learned with none."""
        return np.asarray(np.isnan(inputs) & ~np.isnan(self.cases.inputs).any(0))

    def beyond(self, inputs: Floats) -> Flags:
        """Which values (rows, features) lie outside those of the training rows."""
        known = self.cases.inputs
        low, high = np.nanmin(known, 0), np.nanmax(known, 0)
        slack = 1e-9 * np.maximum(np.abs(low), np.abs(high))
        return np.asarray((inputs < low - slack) | (inputs > high + slack))

    def outside(self, inputs: Floats) -> Flags:
        """The rows that are beyond the range of a feature, or far from every training row."""
        _, far = self.nearest(inputs, 1)
        return np.asarray(self.beyond(inputs).any(1) | far)

    def nearest(self, inputs: Floats, count: int = 3) -> tuple[Indices, Flags]:
        """The nearest training rows, and whether even those are far.

        Far is over one and a half times as far as the loneliest of them is from its own nearest.
        """
        from scipy.spatial import KDTree

        scaling = Scaling(self.cases.inputs)
        known = scaling(self.cases.inputs)
        distinct = np.unique(known, axis=0)
        to_next, _ = KDTree(distinct).query(distinct, [2])  # the first is the row itself
        reach = 1.5 * to_next.max()
        distances, rows = KDTree(known).query(scaling(inputs), range(1, min(count, len(known)) + 1))
        return rows, distances[:, 0] > reach


def conformal_thresholds(true: Indices, chances: Floats) -> list[float]:
    """For each level, the probability that COVERAGE of its held-out rows reach.

    Levels are taken apart so that the rare one, usually the worst, is covered too. With too few rows
    of a level to tell, it is always plausible.
    """
    thresholds = []
    for level in range(chances.shape[1]):
        own = np.sort(chances[true == level, level])
        allowed = int((1 - COVERAGE) * (len(own) + 1) + 1e-9)
        thresholds.append(float(own[allowed - 1]) if allowed else 0.0)
    return thresholds
