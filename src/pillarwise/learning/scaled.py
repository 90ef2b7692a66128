"""Estimators behind their own scaling, so that it is fitted inside whatever folds they are put in."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.dummy import DummyClassifier

from pillarwise.learning.learner import Estimator, Scaling
from pillarwise.rock.arrays import Floats, Indices


@contextmanager
def unchecked() -> Iterator[None]:
    """Skip checks that our inputs have passed, and warnings about fits that validation will judge."""
    with (
        config_context(assume_finite=True, skip_parameter_validation=True),
        warnings.catch_warnings(action="ignore"),
    ):
        yield


def standard(y: Floats) -> tuple[float, float]:
    """The mean and the standard deviation to scale by; 1 for a constant."""
    return float(np.mean(y)), float(np.std(y)) or 1.0


class ScaledRegressor(RegressorMixin, BaseEstimator):
    def __init__(self, estimator: Estimator) -> None:
        self.estimator = estimator

    def fit(self, X: Floats, y: Floats) -> Self:
        X = np.asarray(X, dtype=float)
        self.scaling_ = Scaling(X)
        self.mean_, self.sd_ = standard(y)
        with unchecked():
            scaled = (np.asarray(y) - self.mean_) / self.sd_
            self.estimator_ = clone(self.estimator).fit(self.scaling_(X), scaled)
        return self

    def predict(self, X: Floats) -> Floats:
        scaled = self.estimator_.predict(self.scaling_(np.asarray(X, dtype=float)))
        return np.asarray(scaled * self.sd_ + self.mean_, dtype=float)


class ScaledClassifier(ClassifierMixin, BaseEstimator):
    """Labels are 0 to `levels` - 1, and any of them may be absent."""

    def __init__(self, estimator: Estimator, levels: int) -> None:
        self.estimator = estimator
        self.levels = levels

    def fit(self, X: Floats, y: Indices) -> Self:
        X = np.asarray(X, dtype=float)
        self.scaling_ = Scaling(X)
        self.classes_ = np.arange(self.levels)
        self.seen_, codes = np.unique(y, return_inverse=True)
        estimator = clone(self.estimator) if len(self.seen_) > 1 else DummyClassifier()
        with unchecked():
            self.estimator_ = estimator.fit(self.scaling_(X), codes)
        return self

    def predict_proba(self, X: Floats) -> Floats:
        chances = np.zeros((len(X), self.levels))
        with unchecked():
            chances[:, self.seen_] = self.estimator_.predict_proba(self.scaling_(np.asarray(X)))
        chances = np.maximum(chances, 1e-15)
        return np.asarray(chances / chances.sum(1, keepdims=True))

    def predict(self, X: Floats) -> Indices:
        return np.asarray(self.predict_proba(X).argmax(1))
