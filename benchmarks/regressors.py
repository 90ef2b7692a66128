"""Tuning the regressors on 100 simulations: python benchmarks/regressors.py

First the six-model search against a plain cross_val_score for each candidate, of which a sample is
timed. Then the two searches at equal budgets, by their mean loss over the least that either finds.
"""

import warnings

import numpy as np
import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from timing import timed

import pillarwise
from pillarwise.assessment.site import Site
from pillarwise.files.examples import EXAMPLES
from pillarwise.files.learning.cases import read_cases
from pillarwise.learning.folds import in_parallel
from pillarwise.learning.learner import Budget
from pillarwise.learning.regressors import REGRESSORS
from pillarwise.learning.tuning import Tuner

warnings.simplefilter("ignore")
cases = read_cases(pillarwise.sweep(EXAMPLES / "study.toml"), Site()).cases
x, y, random = cases.inputs[:80], cases.outputs[:80], np.random.default_rng(0)


def plain(learner):
    estimator = learner.build(0, 64, **learner.settings_at(random.random(len(learner.space))))
    scaled = TransformedTargetRegressor(
        make_pipeline(MinMaxScaler((-1, 1)), estimator), transformer=StandardScaler()
    )
    return timed(
        lambda: cross_val_score(scaled, x, y, cv=5, scoring="neg_root_mean_squared_error")
    )[0]


rows, losses = [], []
for name, learner in REGRESSORS.items():
    if learner.space:
        tuner = Tuner(learner, x, y, 0, spread=in_parallel)
        seconds, best = timed(lambda tuner=tuner: tuner.search(Budget("cco", 90, 100)))
        sample = np.mean([plain(learner) for _ in range(13)][1:])
        rows.append(
            {"model": name, "ours_s": seconds, "fitted": tuner.fits, "plain_s": 9090 * sample}
        )
        for budget in [(10, 9), (20, 24)]:
            found = {
                s: [tuner.search(Budget(s, *budget), seed).loss for seed in range(1, 4)]
                for s in ("cco", "random")
            }
            least = min(best.loss, *found["cco"], *found["random"])
            losses.append(
                {"model": name, "candidates": budget[0] * (budget[1] + 1)}
                | {s: np.mean(v) / least for s, v in found.items()}
            )
times, losses = pd.DataFrame(rows).set_index("model"), pd.DataFrame(losses)
print(
    times.round(1),
    f"\nin all: {times.sum().round().to_dict()}, "
    f"{times['plain_s'].sum() / times['ours_s'].sum():.0f} times faster",
)
print(losses.round(4), losses.groupby("candidates")[["cco", "random"]].mean().round(4), sep="\n")
