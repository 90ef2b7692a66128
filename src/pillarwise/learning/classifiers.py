"""The three boosters of Liang et al. (2020) over its Table 3, and the nine models of its Table 6.

Each library is imported when its learner is built.
"""

from importlib import import_module
from typing import Any

from pillarwise.errors import import_booster
from pillarwise.learning.learner import MAX_KERNEL_ROWS, Estimator, Learner, Parameter


class _Plain:
    """Builds a library's class from the seed and the settings, with some `fixed` ones."""

    def __init__(self, path: str, **fixed: Any) -> None:
        self.path = path
        self.fixed = fixed

    def __call__(self, seed: int, rows: int, **settings: Any) -> Estimator:
        module, _, name = self.path.rpartition(".")
        load = import_booster if module == "xgboost" else import_module
        return getattr(load(module), name)(random_state=seed, **self.fixed, **settings)


def _lightgbm(seed: int, rows: int, **settings: Any) -> Estimator:
    # With the default of 20 rows a leaf, a small table would silently give a constant.
    least = max(1, min(20, rows // 6))
    return import_booster("lightgbm").LGBMClassifier(
        min_child_samples=least, n_jobs=1, verbose=-1, random_state=seed, **settings
    )


def _logistic(seed: int, rows: int, l1_ratio: int, C: float) -> Estimator:
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(
        l1_ratio=l1_ratio, C=C, solver="saga", max_iter=1000, random_state=seed
    )


def _bayes(seed: int, rows: int) -> Estimator:
    from sklearn.naive_bayes import GaussianNB

    return GaussianNB()


def _gaussian_process(seed: int, rows: int, a: float, b: float) -> Estimator:
    from sklearn.gaussian_process import GaussianProcessClassifier, kernels

    return GaussianProcessClassifier(a * kernels.RBF(b), random_state=seed)


def _svm(seed: int, rows: int, C: float) -> Estimator:
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.svm import SVC

    everything = [(slice(None), slice(None))]  # folds would fail on a rare level
    return CalibratedClassifierCV(SVC(C=C), method="temperature", cv=everything)


def _neighbours(seed: int, rows: int, n_neighbors: int) -> Estimator:
    from sklearn.neighbors import KNeighborsClassifier

    return KNeighborsClassifier(min(n_neighbors, rows))


def _learner(
    title: str, build: Any, most_rows: int = Learner.most_rows, **printed: float
) -> Learner:
    space = {name: _RANGES[name] for name in printed}
    return Learner(title, build, space=space, printed=printed, most_rows=most_rows)


_RANGES = {
    "n_estimators": Parameter(1000, 2000),
    "learning_rate": Parameter(0.01, 0.2, "linear"),
    "max_depth": Parameter(10, 100),
    "min_samples_leaf": Parameter(2, 11),
    "min_samples_split": Parameter(2, 11),
    "colsample_bytree": Parameter(0.1, 1, "linear"),
    "subsample": Parameter(0.1, 1, "linear"),
    "num_leaves": Parameter(2, 100),
    "l1_ratio": Parameter(0, 1),  # the l2 penalty, or the l1
    "C": Parameter(0.1, 10, "linear"),
    "a": Parameter(0.1, 2, "linear"),
    "b": Parameter(0.1, 2, "linear"),
    "hidden_layer_sizes": Parameter(10, 100),
    "learning_rate_init": Parameter(0.0001, 0.002, "linear"),
    "n_neighbors": Parameter(1, 20),
}

BOOSTERS = ("gbdt", "xgboost", "lightgbm")
CLASSIFIERS = {
    "gbdt": _learner(
        "GBDT",
        _Plain("sklearn.ensemble.GradientBoostingClassifier"),
        n_estimators=1200,
        learning_rate=0.17,
        max_depth=20,
        min_samples_leaf=7,
        min_samples_split=7,
    ),
    "xgboost": _learner(
        "XGBoost",
        _Plain("xgboost.XGBClassifier", n_jobs=1),
        n_estimators=1000,
        learning_rate=0.2,
        max_depth=50,
        colsample_bytree=1,
        subsample=0.3,
    ),
    "lightgbm": _learner(
        "LightGBM", _lightgbm, n_estimators=1900, learning_rate=0.2, max_depth=80, num_leaves=11
    ),
    "rf": _learner(
        "Random forest",
        _Plain("sklearn.ensemble.RandomForestClassifier"),
        n_estimators=1100,
        min_samples_split=4,
        max_depth=20,
        min_samples_leaf=2,
    ),
    "adaboost": _learner(
        "AdaBoost",
        _Plain("sklearn.ensemble.AdaBoostClassifier"),
        n_estimators=1200,
        learning_rate=0.01,
    ),
    "lr": _learner("Logistic regression", _logistic, l1_ratio=0, C=1.0),
    "gnb": _learner("Gaussian naive Bayes", _bayes),
    "gp": _learner("Gaussian process", _gaussian_process, MAX_KERNEL_ROWS, a=0.9, b=0.3),
    "dt": _learner(
        "Decision tree",
        _Plain("sklearn.tree.DecisionTreeClassifier"),
        min_samples_split=4,
        max_depth=80,
        min_samples_leaf=4,
    ),
    "mlp": _learner(
        "Perceptron",
        _Plain("sklearn.neural_network.MLPClassifier", max_iter=500),
        hidden_layer_sizes=87,
        learning_rate_init=0.0019,
    ),
    "svm": _learner("SVM", _svm, MAX_KERNEL_ROWS, C=1.2),
    "knn": _learner("Nearest neighbours", _neighbours, n_neighbors=3),
}
