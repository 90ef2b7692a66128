"""The optimiser, the tuner and the scores."""

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import cross_val_predict

from pillarwise.learning import cco, metrics
from pillarwise.learning.folds import group_folds, random_folds
from pillarwise.learning.kernels import KELM
from pillarwise.learning.learner import Budget
from pillarwise.learning.regressors import REGRESSORS
from pillarwise.learning.scaled import ScaledRegressor
from pillarwise.learning.tuning import Tuner
from pillarwise.studies.legacy_pillars.learning import TABLE_3
from pillarwise.studies.liang.printed import TABLE_4

SHIFT = np.array([1.3, -2.7, 3.4, 0.6, -1.8])
X = np.random.default_rng(0).random((50, 3)) * [1, 100, 1e4]
Y = np.sin(3 * X[:, 0]) + X[:, 1] / 100


def test_cco_constants():
    # Worked by hand from the method's equations.
    assert cco.spiral_weights(30)[:2] == pytest.approx([1.4308491625, 0.7439675866])
    assert cco.schedules(0.25) == pytest.approx((0.8863943583, 0.9726771740))
    assert sum(cco.move_odds(0.37)) == pytest.approx(1)


@pytest.mark.parametrize("synchronous", [False, True])
@pytest.mark.parametrize(("ripple", "goal"), [(0, 1e-4), (10, 8)])
def test_cco_finds_the_shifted_sphere_and_rastrigin(synchronous, ripple, goal):
    """Random search with the same budget reaches about 2 and 20."""
    seen = []

    def objective(points):
        seen.extend(points.copy())
        x = points * 10.24 - 5.12 - SHIFT
        return (x**2 + ripple * (1 - np.cos(2 * np.pi * x))).sum(1)

    curve = list(cco.CuckooCatfish(objective, 5, 30, 0, synchronous).run(100))
    assert curve[-1] < goal
    assert curve == sorted(curve, reverse=True)
    assert len(seen) == 30 * 101
    assert 0 <= np.min(seen) <= np.max(seen) <= 1


@pytest.mark.parametrize("name", REGRESSORS)
def test_the_tuners_shortcuts_equal_plain_cross_validation(name):
    learner = REGRESSORS[name]
    estimator = ScaledRegressor(learner.build(0, 40, **learner.printed))
    plain = cross_val_predict(estimator, X, Y, cv=random_folds(X, Y, 5, 0))
    loss = Tuner(learner, X, Y, 0).losses([learner.printed])[0]
    assert loss == pytest.approx(np.sqrt(np.mean((plain - Y) ** 2)), rel=1e-4)
    assert loss < 0.7 * Y.std()


@pytest.mark.parametrize("search", ["cco", "random"])
def test_a_search_returns_the_settings_of_its_least_loss(search):
    tuner = Tuner(REGRESSORS["kelm"], X, Y, 0)
    tuned = tuner.search(Budget(search, 6, 5))
    assert len(tuned.curve) == 6
    assert tuned.loss == tuner.losses([tuned.settings])[0] < tuned.curve[0]


def test_kelm_is_kernel_ridge():
    x = X / X.max(0)
    theirs = KernelRidge(alpha=1 / 12, kernel="rbf", gamma=1 / 0.7).fit(x, Y).predict(x + 0.01)
    assert KELM(12, 0.7).fit(x, Y).predict(x + 0.01) == pytest.approx(theirs)


def test_twins_and_groups_never_straddle_a_fold():
    sets = np.arange(50) % 17
    for fit, held in random_folds(X[sets], Y, 5, 0) + group_folds(sets):
        assert not set(sets[fit]) & set(sets[held])
        assert len(fit) + len(held) == 50


def test_regression_scores_by_hand():
    scores = metrics.regression_scores(np.array([10.0, 20, 30]), np.array([11.0, 21, 31]))
    assert scores == pytest.approx(
        {"r2": 1 - 3 / 200, "rmse": 1, "vaf": 100, "mae": 1, "outliers": 1}
    )


def test_ranking_scores_of_the_legacy_papers_table_3():
    scores = {
        name: dict(zip(["r2", "rmse", "mae", "vaf"], row, strict=False))
        for name, row in TABLE_3.items()
    }
    assert metrics.ranking_scores(scores) == {name: row[4] for name, row in TABLE_3.items()}


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("gbdt", [0.8310, 0.8132, 0.8211, 0.8160, 0.8171]),
        ("xgboost", [0.8310, 0.8199, 0.8039, 0.8089, 0.8118]),
        ("lightgbm", [0.8169, 0.8043, 0.7981, 0.8004, 0.8012]),
    ],
)
def test_liangs_table_5_follows_from_its_table_4(name, printed):
    """The last value is its eq. 19, worked by hand."""
    assert list(metrics.class_scores(np.array(TABLE_4[name])).values()) == pytest.approx(
        printed, abs=1e-4
    )


def test_none_seen_is_not_never():
    assert metrics.share_interval(0, 1000) == pytest.approx((0, 1 - 0.025 ** (1 / 1000)))
