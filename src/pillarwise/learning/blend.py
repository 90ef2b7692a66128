"""The default classifier: a few regularised members, mixed as held-out rows say.

On a pillar table every member is monotone, and so is any mixture of them: the formula alone, an
ordered probit that starts from it, and that probit with ever more monotone trees added.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.special import ndtri

from pillarwise.learning import ordinal
from pillarwise.learning.folds import random_folds
from pillarwise.learning.learner import Parameter, Scaling, Settings
from pillarwise.rock.arrays import Floats, Indices
from pillarwise.rock.formulas import field_strengths, lowest
from pillarwise.rock.probability import MODEL_SD, STABLE_ABOVE

MECHANICS = ("width", "height", "ucs", "stress")
"""The first features of a pillar table."""
_MECHANICAL_TERMS = 5  # of the probit: the FoS by formula, and one for each of the MECHANICS
# 1 where more of a feature is worse, and -1 where less is.
_WORSENS = {
    "gsi": -1,
    "ldf": -1,
    "length": -1,
    "mi": -1,
    "dip": 1,
    "disturbance": 1,
    "weak_band": 1,
    "depth": 1,
    "room_width": 1,
    "extraction": 1,
}

# Each member's weight before any evidence, as so many rows.
_PILLAR_PRIOR = {"base_rates": 0.02, "formula": 6, "probit": 2}
_PLAIN_PRIOR = {"base_rates": 1, "probit": 4, "kernel": 4, "forest": 4}
_ROUNDS = {"few_trees": 30, "more_trees": 70, "many_trees": 150}  # each on top of the one before
_ROWS_FOR_TREES = 300
_MIDDLE = STABLE_ABOVE**0.5  # the FoS midway between the class limits

SPACE = {
    **dict.fromkeys([*_PILLAR_PRIOR, *_PLAIN_PRIOR, *_ROUNDS], Parameter(0, 1, "linear")),
    "sharpness": Parameter(0.5, 2, "linear"),
}


def formula_fos(inputs: Floats) -> Floats:
    """The FoS by the default field formulas, from the MECHANICS."""
    width, height, ucs, stress = inputs[:, : len(MECHANICS)].T
    return np.asarray(lowest(field_strengths("lunder_pakalnis", width, height, ucs)) / stress)


def formula_alone(inputs: Floats, levels: int) -> Floats:
    """The class probabilities that the default model error gives about that FoS."""
    score = np.log(_MIDDLE / formula_fos(inputs)) / MODEL_SD
    return ordinal.chances(score, _formula_cuts(levels))


def base_rates(outputs: Indices, levels: int) -> Floats:
    """Each level's share of the rows, with half a row added to each so that none is impossible."""
    return (np.bincount(outputs, minlength=levels) + 0.5) / (len(outputs) + levels / 2)


def _formula_cuts(levels: int) -> Floats:
    """The worst level begins at FoS 1 and the best at 1.4; any others share what lies between."""
    return np.asarray(np.linspace(1, -1, levels - 1)[::-1] * np.log(_MIDDLE) / MODEL_SD)


class Blend:
    """`settings` holds a weight for each member, and the power that the mixture is raised to."""

    def __init__(
        self, features: Sequence[str], levels: int, pillars: bool, seed: int, settings: Settings
    ) -> None:
        self.features = features
        self.levels = levels
        self.pillars = pillars
        self.seed = seed
        self.settings = settings

    def fit(self, X: Floats, y: Indices, trees: int = 200) -> Self:
        self._scaling = Scaling(X)
        self._sorted = np.sort(self._scaling.filled(X), 0)
        self._rates = base_rates(y, self.levels)
        terms = self._terms(X)
        self._centre = terms.mean(0)
        if self.pillars:
            self._centre[0] = 0  # not centred, so that the prior's cuts stay at the formula's FoS
        terms = terms - self._centre
        self._prior = self._beliefs()
        self._slopes, self._cuts = ordinal.fit(terms, y, self._prior)
        self._stages: dict[str, Any] = {}
        score = terms @ self._slopes
        cuts = self._cuts
        for name, rounds in _ROUNDS.items():
            if name not in self.settings:
                continue
            added = ordinal.boost(
                terms, y, score, cuts, rising=self._prior.rising, rounds=rounds, seed=self.seed
            )
            score = score + added.predict(terms, num_threads=1)
            cuts = ordinal.fit_cuts(score, y, cuts)
            self._stages[name] = added, cuts
        self._others = {} if self.pillars else self._fit_others(terms, y, trees)
        return self

    def members(self, X: Floats) -> dict[str, Floats]:
        """Each member's probabilities (rows, levels), by its name."""
        terms = self._terms(X) - self._centre
        score = terms @ self._slopes
        found = {"base_rates": np.tile(self._rates, (len(X), 1))}
        found["probit"] = ordinal.chances(score, self._cuts)
        if self.pillars:
            found["formula"] = formula_alone(X, self.levels)
        for name, (added, cuts) in self._stages.items():
            score = score + added.predict(terms, num_threads=1)
            found[name] = ordinal.chances(score, cuts)
        return found | {name: model.predict_proba(terms) for name, model in self._others.items()}

    def predict_proba(self, X: Floats) -> Floats:
        members = self.members(X)
        mixed = sum(self.settings.get(name, 0) * chances for name, chances in members.items())
        return _sharpened(np.asarray(mixed), self.settings.get("sharpness", 1))

    def _terms(self, X: Floats) -> Floats:
        """The inputs as the probit takes them: logarithms of the mechanics, and normal scores of
        the rest.

        Where physics knows the direction, more is worse.
        """
        X = self._scaling.filled(X)
        first = len(MECHANICS) if self.pillars else 0
        columns = []
        if self.pillars:
            width, height, ucs, stress = X[:, :first].T
            ratios = [_MIDDLE / formula_fos(X), stress, 1 / ucs, height / width, height]
            columns = list(np.log(ratios))
        for name, x, known in zip(
            self.features[first:], X.T[first:], self._sorted.T[first:], strict=True
        ):
            values, counts = np.unique(known, return_counts=True)
            scores = ndtri((counts.cumsum() - counts / 2) / len(known))
            columns.append(np.interp(x, values, scores) * _WORSENS.get(name, 1))
        return np.column_stack(columns)

    def _beliefs(self) -> ordinal.Prior:
        """The probit's prior. On a pillar table it is the formula alone."""
        if not self.pillars:
            count = len(self.features)
            cuts = 1.3 * ndtri(self._rates.cumsum()[:-1])
            return ordinal.Prior(np.zeros(count), np.ones(count), [False] * count, cuts)
        rising = [True] * _MECHANICAL_TERMS
        rising += [name in _WORSENS for name in self.features[len(MECHANICS) :]]
        mean = np.zeros(len(rising))
        mean[0] = 1 / MODEL_SD  # the slope at which the probit is the formula alone
        sd = np.full(len(rising), 0.5)
        sd[:_MECHANICAL_TERMS] = 1.0
        return ordinal.Prior(mean, sd, rising, _formula_cuts(self.levels))

    def _fit_others(self, terms: Floats, y: Indices, trees: int) -> dict[str, Any]:
        """The members for a table that is not of pillars, which need not be monotone."""
        from sklearn.ensemble import ExtraTreesClassifier
        from sklearn.kernel_approximation import Nystroem
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline

        from pillarwise.learning.scaled import ScaledClassifier

        bumps = Nystroem(
            gamma=3 / terms.shape[1], n_components=min(len(y), 100), random_state=self.seed
        )
        others = {
            "kernel": make_pipeline(bumps, LogisticRegression(C=10)),
            "forest": ExtraTreesClassifier(trees, min_samples_leaf=2, random_state=self.seed),
        }
        return {name: ScaledClassifier(e, self.levels).fit(terms, y) for name, e in others.items()}


def _sharpened(chances: Floats, power: float) -> Floats:
    """The probabilities raised to a power, and scaled to add up to 1 again."""
    raised = np.maximum(chances**power, 1e-300)
    return np.asarray(raised / raised.sum(1, keepdims=True))


def choose_weights(
    features: Sequence[str], levels: int, pillars: bool, seed: int, X: Floats, y: Indices
) -> Settings:
    """The mixture with the least held-out log loss, drawn towards the prior weights."""
    prior = dict(_PILLAR_PRIOR if pillars else _PLAIN_PRIOR)
    if len(y) >= _ROWS_FOR_TREES:
        prior |= dict.fromkeys(_ROUNDS, 1)
    held_out = np.empty((len(prior), len(y), levels))
    for fit, held in random_folds(X, y, 4, seed):
        blend = Blend(features, levels, pillars, seed, prior).fit(X[fit], y[fit], trees=50)
        found = blend.members(X[held])
        held_out[:, held] = [found[name] for name in prior]
    right = held_out[:, np.arange(len(y)), y]  # each member's probability of each row's true level
    counts = np.array(list(prior.values()), dtype=float)
    weights = counts / counts.sum()
    for _ in range(200):  # expectation-maximisation
        shares = weights * (right / (weights @ right)).sum(1) + counts
        weights = shares / shares.sum()
    settings = dict(zip(prior, weights.tolist(), strict=True))
    if pillars:  # a power could break monotonicity, and the probit fits its own scale
        return settings
    mixed = np.tensordot(weights, held_out, 1)

    def cost(power: float) -> float:
        fitted = np.log(_sharpened(mixed, power)[np.arange(len(y)), y]).sum()
        return float((np.log(power) / 0.2) ** 2 / 2 - fitted)

    return settings | {"sharpness": min(np.geomspace(0.5, 2, 29).tolist(), key=cost)}
