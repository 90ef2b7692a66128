"""The six regressors of the legacy-pillar paper over its Table 1, and a Gaussian process.

Each library is imported when its learner is built.
"""

import json
from typing import Any

import numpy as np

from pillarwise.errors import import_booster
from pillarwise.learning.learner import MAX_KERNEL_ROWS, Estimator, Learner, Parameter
from pillarwise.rock.arrays import Floats


def _ann(seed: int, rows: int, layers: int, neurons: int) -> Estimator:
    from sklearn.neural_network import MLPRegressor

    # Adam, the default, does not converge on a hundred rows.
    return MLPRegressor(
        hidden_layer_sizes=(neurons,) * layers,
        activation="tanh",
        solver="lbfgs",
        alpha=0.01,
        random_state=seed,
    )


def _forest(seed: int, rows: int, **settings: Any) -> Estimator:
    from sklearn.ensemble import RandomForestRegressor

    return RandomForestRegressor(random_state=seed, **settings)


def _forest_stages(forest: Estimator, inputs: Floats) -> Floats:
    """A forest's predictions (trees, rows) with each number of its trees."""
    single = inputs.astype(np.float32)
    sums = np.cumsum([tree.predict(single, check_input=False) for tree in forest], 0)
    return np.asarray(sums / np.arange(1, len(sums) + 1)[:, None])


def _svr(seed: int, rows: int, C: float, kp: float) -> Estimator:
    from sklearn.svm import SVR

    return SVR(C=C, gamma=kp)


def _xgboost(seed: int, rows: int, **settings: Any) -> Estimator:
    return import_booster("xgboost").XGBRegressor(
        tree_method="exact", base_score=0, n_jobs=1, random_state=seed, **settings
    )


def _xgboost_stages(model: Estimator, inputs: Floats) -> Floats:
    """A booster's predictions (trees, rows) with each number of its trees.

    In XGBoost's JSON, a leaf's value stands where a branch has its split condition.
    """
    trees = json.loads(model.get_booster().save_raw("json"))["learner"]["gradient_booster"]
    pairs = zip(trees["model"]["trees"], model.apply(inputs).T.astype(int).tolist(), strict=True)
    return np.cumsum([[tree["split_conditions"][i] for i in leaves] for tree, leaves in pairs], 0)


def _elm(seed: int, rows: int, neurons: int) -> Estimator:
    from pillarwise.learning.kernels import ELM

    return ELM(neurons, random_state=seed)


def _kelm(seed: int, rows: int, C: float, kp: float) -> Estimator:
    from pillarwise.learning.kernels import KELM

    return KELM(C, kp)


def _gaussian_process(seed: int, rows: int) -> Estimator:
    from pillarwise.learning.kernels import GaussianProcess

    return GaussianProcess()


_KERNEL = {"C": Parameter(0.125, 256, "log"), "kp": Parameter(0.125, 16, "log")}

REGRESSORS = {
    "ann": Learner(
        "ANN",
        _ann,
        space={"layers": Parameter(1, 3), "neurons": Parameter(1, 10)},
        printed={"layers": 1, "neurons": 6},
        shortlist=[
            {"layers": 1, "neurons": 1},
            {"layers": 1, "neurons": 3},
            {"layers": 1, "neurons": 6},
            {"layers": 2, "neurons": 3},
            {"layers": 2, "neurons": 10},
        ],
    ),
    "rf": Learner(
        "Random forest",
        _forest,
        space={"n_estimators": Parameter(1, 100), "min_samples_leaf": Parameter(1, 10)},
        printed={"n_estimators": 55, "min_samples_leaf": 1},
        stages=_forest_stages,
        shortlist=[{"min_samples_leaf": 2}],
    ),
    "svr": Learner("SVR", _svr, _KERNEL, {"C": 5.13, "kp": 0.56}, most_rows=MAX_KERNEL_ROWS),
    "xgboost": Learner(
        "XGBoost",
        _xgboost,
        space={
            "n_estimators": Parameter(50, 200),
            "learning_rate": Parameter(0.1, 1, "linear"),
            "max_depth": Parameter(1, 30),
        },
        printed={"n_estimators": 65, "learning_rate": 0.25, "max_depth": 5},
        stages=_xgboost_stages,
        shortlist=[
            {"learning_rate": 0.3, "max_depth": 1},
            {"learning_rate": 0.2, "max_depth": 2},
            {"learning_rate": 0.1, "max_depth": 4},
        ],
    ),
    "elm": Learner("ELM", _elm, {"neurons": Parameter(1, 150)}, {"neurons": 105}),
    "kelm": Learner("KELM", _kelm, _KERNEL, {"C": 12.56, "kp": 0.712}, most_rows=MAX_KERNEL_ROWS),
    "gp": Learner("Gaussian process", _gaussian_process, most_rows=MAX_KERNEL_ROWS),
}
