"""Tuning a learner by cross-validation, with either search."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pillarwise.learning.cco import CuckooCatfish
from pillarwise.learning.folds import random_folds
from pillarwise.learning.learner import Budget, Learner, Scaling, Settings
from pillarwise.rock.arrays import Floats

_MOST_ROWS = 500  # a larger table is tuned on a sample
_TREES = "n_estimators"


@dataclass(frozen=True)
class Tuned:
    """`curve` is the least loss so far, at the start and after each generation."""

    settings: Settings
    curve: list[float]

    @property
    def loss(self) -> float:
        return self.curve[-1]


class _Split(NamedTuple):
    """The rows of one fold: those to fit on, and those held out."""

    x: Floats
    y: NDArray[Any]
    x_held: Floats
    y_held: NDArray[Any]


def _splits(inputs: Floats, outputs: NDArray[Any], seed: int, scaled: bool) -> list[_Split]:
    """Five folds of at most _MOST_ROWS rows. If `scaled`, each is so by its own fitting rows."""
    sample = np.sort(np.random.default_rng(seed).permutation(len(inputs))[:_MOST_ROWS])
    x, y = inputs[sample], outputs[sample]
    splits = []
    for fit, held in random_folds(x, y, 5, seed):
        values = Scaling(x[fit])(x) if scaled else x
        splits.append(_Split(values[fit], y[fit], values[held], y[held]))
    return splits


class Tuner:
    """The five-fold loss of a learner: RMSE, or with `levels` the error rate. No fit is made twice.

    `spread` maps a function over argument tuples, as `in_parallel` does.
    """

    def __init__(
        self,
        learner: Learner,
        inputs: Floats,
        outputs: NDArray[Any],
        seed: int,
        levels: int = 0,
        spread: Callable[..., Iterable[Any]] = starmap,
    ) -> None:
        self._learner = learner
        self._seed = seed
        self._spread = spread
        # A ScaledClassifier does its own scaling.
        splits = _splits(inputs, outputs, seed, scaled=not levels)
        self._score = partial(_losses, learner, splits, seed, levels)
        self._known: dict[tuple[Any, ...], Floats] = {}

    @property
    def fits(self) -> int:
        """The candidates that have needed fitting."""
        return len(self._known)

    def losses(self, candidates: list[Settings]) -> Floats:
        """Each candidate's loss. Those that differ only in their count of trees share one fit."""
        staged = self._learner.stages is not None
        fullest = {_TREES: self._learner.space[_TREES].high} if staged else {}
        keys = [tuple((settings | fullest).items()) for settings in candidates]
        if new := [key for key in dict.fromkeys(keys) if key not in self._known]:
            found = self._spread(self._score, [(dict(key),) for key in new])
            self._known.update(zip(new, found, strict=True))
        places = [settings[_TREES] - 1 if staged else 0 for settings in candidates]
        return np.array([self._known[key][i] for key, i in zip(keys, places, strict=True)])

    def search(self, budget: Budget, seed: int | None = None) -> Tuned:
        """The best settings that the search finds within its budget."""
        learner = self._learner
        seed = self._seed if seed is None else seed

        def objective(points: Floats) -> Floats:
            return self.losses([learner.settings_at(point) for point in points])

        if not learner.space:
            return Tuned({}, self.losses([{}]).tolist())
        if budget.search == "cco":
            swarm = CuckooCatfish(objective, len(learner.space), budget.population, seed)
            curve = list(swarm.run(budget.generations))
            return Tuned(learner.settings_at(swarm.best), curve)
        count = budget.population * (budget.generations + 1)
        points = np.random.default_rng(seed).random((count, len(learner.space)))
        losses = np.nan_to_num(objective(points), nan=np.inf)
        least = np.minimum.accumulate(losses)[budget.population - 1 :: budget.population]
        return Tuned(learner.settings_at(points[losses.argmin()]), least.tolist())

    def best_of_shortlist(self) -> Tuned:
        """The best of the learner's shortlist, with the best number of trees if it has any."""
        candidates = list(self._learner.shortlist)
        if self._learner.stages:
            trees = self._learner.space[_TREES]
            counts = range(int(trees.low), int(trees.high) + 1)
            candidates = [{_TREES: count} | settings for settings in candidates for count in counts]
        losses = np.nan_to_num(self.losses(candidates), nan=np.inf)
        return Tuned(dict(candidates[losses.argmin()]), [float(losses.min())])


def tune_quickly(learner: Learner, inputs: Floats, outputs: Floats, seed: int) -> Tuned:
    """Tune a regressor on one core: by its shortlist if it has one, or else by the usual search."""
    tuner = Tuner(learner, inputs, outputs, seed)
    return tuner.best_of_shortlist() if learner.shortlist else tuner.search(Budget())


def _losses(
    learner: Learner, splits: list[_Split], seed: int, levels: int, settings: Settings
) -> Floats:
    """The loss over the folds: one value, or for a learner with `stages` one for each count of trees."""
    # scikit-learn takes a second to load, which a process that only hands out jobs is spared.
    from pillarwise.learning.scaled import ScaledClassifier, standard, unchecked

    errors = []
    with unchecked():
        for x, y, x_held, y_held in splits:
            estimator = learner.build(seed, len(x), **settings)
            if levels:
                wrong = ScaledClassifier(estimator, levels).fit(x, y).predict(x_held) != y_held
                errors.append(wrong[None])
                continue
            mean, sd = standard(y)
            estimator.fit(x, (y - mean) / sd)
            stages = (
                learner.stages(estimator, x_held) if learner.stages else [estimator.predict(x_held)]
            )
            errors.append((np.asarray(stages) * sd + mean - y_held) ** 2)
    loss: Floats = np.concatenate(errors, 1).mean(1)
    return loss if levels else np.sqrt(loss)
