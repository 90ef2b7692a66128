"""Our scores beside the paper's."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pillarwise.learning import metrics
from pillarwise.learning.classifiers import BOOSTERS, CLASSIFIERS
from pillarwise.learning.learner import Settings
from pillarwise.report import learning as plots
from pillarwise.report.document import Section
from pillarwise.rock.arrays import Floats, Indices
from pillarwise.rock.quantities import STATES
from pillarwise.studies.liang import printed
from pillarwise.workflows.train.classification import level_table


class Importances(NamedTuple):
    """Of each indicator: its share by a booster's `own` measure, and the fall in accuracy if `permuted`."""

    own: Floats
    permuted: Floats


def results(
    scores: dict[str, dict[str, float]],
    settings: dict[str, Settings],
    *,
    winner: str,
    tested: int,
    quick: bool,
    seed: int,
) -> Section:
    rows: list[dict[str, Any]] = []
    for name, found in scores.items():
        rows.append({"model": name, "source": "ours", **found})
        if name in BOOSTERS:
            rows.append(
                {
                    "model": name,
                    "source": "paper",
                    **metrics.class_scores(np.array(printed.TABLE_4[name])),
                }
            )
    low, high = metrics.share_interval(round(scores[winner]["accuracy"] * tested), tested)
    chosen_by = (
        "the printed optima" if quick else "from a five-fold random search on the training rows"
    )
    text = [
        f"One 70/30 split, with random seed {seed}; the paper gives none. Settings are {chosen_by}. "
        "Inputs are scaled inside the folds. Of the other nine models the paper says only that "
        "all but the Gaussian process score under 0.8. Its macro F1 is the mean of the levels' "
        "F1, and not its eq. 19.",
        f"{CLASSIFIERS[winner].title} is the best of the three boosters, and is the model that is "
        f"saved, fitted on every row. On {tested} test rows its accuracy could lie anywhere from "
        f"{low:.2f} to {high:.2f}. It is neither calibrated nor monotone: for a real mine, prefer "
        "the default model of train.",
    ]
    chosen = pd.DataFrame(
        {"model": n, "ours": s, "paper": CLASSIFIERS[n].printed} for n, s in settings.items() if s
    )
    accuracy = plots.bars(
        [CLASSIFIERS[n].title for n in scores],
        np.array([s["accuracy"] for s in scores.values()]),
        "Accuracy",
    )
    return Section(
        "Results",
        text,
        {"models": pd.DataFrame(rows), "settings": chosen},
        {"Every model": accuracy},
    )


def by_level(counts: dict[str, Indices]) -> Section:
    matrices = {
        (name, source): np.array(matrix)
        for name in BOOSTERS
        for source, matrix in [("ours", counts[name]), ("paper", printed.TABLE_4[name])]
    }
    parts = {
        key: level_table(list(STATES), matrix).assign(called=matrix.tolist())
        for key, matrix in matrices.items()
    }
    table = pd.concat(parts, names=["model", "source"]).reset_index(level=[0, 1])
    figures = {
        f"{CLASSIFIERS[n].title}, {source}": plots.matrix(m, STATES, "Predicted", "True")
        for (n, source), m in matrices.items()
    }
    return Section(
        "By level",
        ["The column 'called' is the level's row of the confusion matrix."],
        {"by_level": table},
        figures,
    )


def importance(found: dict[str, Importances]) -> Section:
    def order(values: Floats) -> str:
        return " > ".join(f"A{j + 1}" for j in np.argsort(-values, kind="stable"))

    table = pd.DataFrame(
        {
            "model": name,
            "own": order(own),
            "by_permutation": order(permuted),
            "paper": printed.IMPORTANCE[name],
        }
        for name, (own, permuted) in found.items()
    )
    text = (
        "Each library's own measure differs: impurity for GBDT, gain for XGBoost, the count of splits for "
        "LightGBM. Permutation is the fall in test accuracy when an indicator is shuffled."
    )
    figures = {
        CLASSIFIERS[n].title: plots.bars(printed.INDICATORS, own, "Own importance")
        for n, (own, _) in found.items()
    }
    return Section("Importance of the indicators", [text], {"importance": table}, figures)
