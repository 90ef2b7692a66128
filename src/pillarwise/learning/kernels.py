"""Regressors that are linear in random or kernel features: ELM, KELM and a Gaussian process."""

import math
from typing import Self

import numpy as np
from scipy.linalg import solve
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

from pillarwise.rock.arrays import Floats


def _ridge(gram: Floats, penalty: float, right: Floats) -> Floats:
    return np.asarray(solve(gram + penalty * np.eye(len(gram)), right, check_finite=False))


class ELM(RegressorMixin, BaseEstimator):
    """One random sigmoid layer and least squares. A small `ridge` keeps a wide layer from
    interpolating, which the paper's plain pseudo-inverse would."""

    def __init__(self, neurons: int = 50, ridge: float = 1e-4, random_state: int = 0) -> None:
        self.neurons = neurons
        self.ridge = ridge
        self.random_state = random_state

    def fit(self, X: Floats, y: Floats) -> Self:
        random = np.random.default_rng(self.random_state)
        self.weights_ = random.uniform(-1, 1, (self.neurons, np.shape(X)[1] + 1)).T
        hidden = self._hidden(X)
        self.output_ = _ridge(hidden.T @ hidden, self.ridge, hidden.T @ y)
        return self

    def predict(self, X: Floats) -> Floats:
        return np.asarray(self._hidden(X) @ self.output_)

    def _hidden(self, X: Floats) -> Floats:
        return np.asarray(expit(X @ self.weights_[1:] + self.weights_[0]))


class KELM(RegressorMixin, BaseEstimator):
    """The kernel form: weights (K + I / C)^-1 y, with K = exp(-distance^2 / kp)."""

    def __init__(self, C: float = 1.0, kp: float = 1.0) -> None:
        self.C = C
        self.kp = kp

    def fit(self, X: Floats, y: Floats) -> Self:
        self.centres_ = np.asarray(X)
        self.output_ = _ridge(self._kernel(X), 1 / self.C, y)
        return self

    def predict(self, X: Floats) -> Floats:
        return np.asarray(self._kernel(X) @ self.output_)

    def _kernel(self, X: Floats) -> Floats:
        return np.asarray(np.exp(cdist(X, self.centres_, "sqeuclidean") / -self.kp))


class GaussianProcess(RegressorMixin, BaseEstimator):
    """A Matern process with noise and a length for each input, fitted by marginal likelihood.

    The kernel is fitted on at most `kernel_rows` rows, evenly taken, and then applied to all.
    """

    def __init__(self, kernel_rows: int = 250) -> None:
        self.kernel_rows = kernel_rows

    def fit(self, X: Floats, y: Floats) -> Self:
        X, y = np.asarray(X), np.asarray(y)
        step = math.ceil(len(X) / self.kernel_rows)
        shape = kernels.Matern(np.full(X.shape[1], 2.0), (0.1, 100), nu=2.5)
        noise = kernels.WhiteKernel(0.01, (1e-6, 1))
        guess = kernels.ConstantKernel(1.0, (0.01, 1000)) * shape + noise
        kernel = GaussianProcessRegressor(guess).fit(X[::step], y[::step]).kernel_
        self.process_ = GaussianProcessRegressor(kernel, optimizer=None).fit(X, y)
        return self

    def predict(self, X: Floats) -> Floats:
        return np.asarray(self.process_.predict(X))
