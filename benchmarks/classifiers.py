"""The default classifier against Liang's three boosters, with their printed settings.

python benchmarks/classifiers.py    (speed, on synthetic cases)
python benchmarks/classifiers.py TABLE TARGET FEATURES [GROUP]    (scores, in the same folds)
"""

import sys

import numpy as np
from scipy import stats
from sklearn.model_selection import RandomizedSearchCV
from timing import command, timed

from pillarwise.assessment.site import Site
from pillarwise.files.examples import EXAMPLES
from pillarwise.files.learning.cases import read_cases
from pillarwise.learning.classifiers import BOOSTERS, CLASSIFIERS
from pillarwise.learning.metrics import validated_scores
from pillarwise.learning.model import BLEND
from pillarwise.learning.validation import held_out
from pillarwise.workflows.train.classification import schemes_of, with_ratio

SAMPLED = 2  # of the 30 candidates for each booster


def speed():
    table = EXAMPLES / "synthetic-cases.csv"
    cases = with_ratio(
        read_cases(table, Site(), features=["width", "height", "ucs", "stress"]).cases
    )
    ours, theirs = command("train", table)[0], 0
    for learner in map(CLASSIFIERS.get, BOOSTERS):
        laws = {
            name: stats.randint(p.low, p.high + 1)
            if p.scale == "whole"
            else stats.uniform(p.low, p.high - p.low)
            for name, p in learner.space.items()
        }
        search = RandomizedSearchCV(
            learner.build(0, 140), laws, n_iter=SAMPLED, refit=False, random_state=0
        )
        theirs += (
            timed(lambda search=search: search.fit(cases.inputs[:175], cases.outputs[:175]))[0]
            * 30
            / SAMPLED
        )
    print(
        f"train on 250 rows: {ours:.1f} s; RandomizedSearchCV: {theirs:.0f} s; "
        f"{theirs / ours:.0f} times faster"
    )


def scores(table, target, features, group=None):
    reading = read_cases(table, Site(), target, features.split(","), group=group)
    cases, schemes = reading.cases, schemes_of(reading.cases, reading.groups, 0)
    for name in (BLEND, *BOOSTERS):
        seconds, chances = timed(lambda name=name: held_out(cases, name, None, 0, schemes))
        parts = {"random": chances[:-1], "grouped": chances[-1:]} if group else {"random": chances}
        found = {
            way: validated_scores(cases.outputs, part, np.arange(len(cases.ids)))
            for way, part in parts.items()
        }
        shown = (
            f"{way}: accuracy {s['accuracy']:.3f}, log loss {s['log_loss']:.3f}"
            for way, s in found.items()
        )
        print(f"{name:9}", *shown, f"{seconds:.0f} s", sep="; ", flush=True)


scores(*sys.argv[1:]) if sys.argv[1:] else speed()
