"""Tuning, comparing and choosing regressors, as in section 4.2.1 of the legacy-pillar paper."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pillarwise.errors import InputError
from pillarwise.learning.folds import holdout, in_parallel, in_turn, twins
from pillarwise.learning.learner import Budget
from pillarwise.learning.metrics import ranking_scores, regression_scores
from pillarwise.learning.model import Cases, Model
from pillarwise.learning.regressors import REGRESSORS
from pillarwise.learning.tuning import Tuned, Tuner, tune_quickly
from pillarwise.learning.validation import predict_held_out
from pillarwise.progress import listener
from pillarwise.report import learning as plots
from pillarwise.report.document import Section
from pillarwise.rock.arrays import Floats
from pillarwise.wording import option
from pillarwise.workflows.train.scored import Fitted, Scored

_TEST_SHARE = 0.2
_FEW_ROWS = 200  # up to here, worker processes take as long to start as they save a quick run


def regress(
    cases: Cases,
    names: Sequence[str],
    budgets: Sequence[Budget],
    seed: int,
    groups: NDArray[Any] | None = None,
) -> Fitted:
    """Tune and score each learner, and fit that with the least validation error on every row.

    Without `names`, every learner that can take the table is tried. Each is searched once for each
    of the `budgets`; without any, the slow learners try only their shortlists. With three or more
    `groups`, whole ones are held out for the test.
    """
    sets = twins(cases.inputs)
    if sets.max() < 9:
        raise InputError(
            "fewer than 10 rows differ in their features, which is too few to validate on"
        )
    rows = len(cases.ids)
    names = names or [name for name, learner in REGRESSORS.items() if rows <= learner.most_rows]
    test_rows = "others"
    if groups is not None and len(np.unique(groups)) >= 3:
        sets = np.unique(groups, return_inverse=True)[1]
        test_rows = "others, of other groups,"
    fit, test = holdout(sets, _TEST_SHARE, seed)

    spread = in_turn if rows <= _FEW_ROWS and not budgets else in_parallel
    searches = _searches(names, cases.inputs[fit], cases.outputs[fit], budgets, seed, spread)
    best = {name: min(found, key=lambda tuned: tuned.loss) for name, found in searches.items()}
    names = sorted(best, key=lambda name: best[name].loss)
    jobs = [(cases, name, best[name].settings, seed, (fit, test)) for name in names]
    predicted = dict(zip(names, spread(predict_held_out, jobs), strict=True))
    true = cases.outputs[test]
    scores = {name: regression_scores(true, values) for name, values in predicted.items()}
    for name, points in ranking_scores(scores).items():
        scores[name] |= {"ranking_score": points, "cv_rmse": best[name].loss}

    tried = [
        Scored(name=name, metrics=scores[name], settings=best[name].settings) for name in names
    ]
    text = [
        f"Each learner is tuned by five-fold validation on {len(fit)} rows, and scored on {len(test)} "
        f"{test_rows} that played no part in that. {REGRESSORS[names[0]].title} has "
        "the least validation error (cv_rmse), so it is chosen and fitted again on all the rows."
    ]
    if not budgets:
        shortlisted = [name for name in searches if REGRESSORS[name].shortlist]
        text.append(
            f"The slow learners ({', '.join(shortlisted)}) tried only a few usual settings. "
            f"Set {option('search')} to cco to search theirs too."
        )
        searches = {name: found for name, found in searches.items() if name not in shortlisted}
    table = pd.DataFrame({"model": n, **scores[n], "settings": best[n].settings} for n in names)
    sections = [
        Section("Models, best first", text, {"scores": table}),
        _errors(cases.target, true, predicted),
        _convergence(searches, budgets or [Budget()]),
    ]
    chosen = Model(cases, names[0], best[names[0]].settings, seed, metrics=scores[names[0]])
    return Fitted(chosen, tried, sections)


def _searches(
    names: Sequence[str],
    inputs: Floats,
    outputs: Floats,
    budgets: Sequence[Budget],
    seed: int,
    spread: Callable[..., Iterable[Any]],
) -> dict[str, list[Tuned]]:
    """Each learner's result with each budget, or its one quick result if there are no budgets."""
    if not budgets:
        # A job is a whole learner: most of these fits take less time than handing one to a process.
        jobs = [(REGRESSORS[name], inputs, outputs, seed) for name in names]
        found = listener().track(spread(tune_quickly, jobs), len(names), "Tuning")
        return {name: [tuned] for name, tuned in zip(names, found, strict=True)}
    searches = {}
    for name in listener().track(names, len(names), "Tuning"):
        tuner = Tuner(REGRESSORS[name], inputs, outputs, seed, spread=spread)
        searches[name] = [tuner.search(budget) for budget in budgets]
    return searches


def _errors(target: str, true: Floats, predicted: dict[str, Floats]) -> Section:
    titled = {REGRESSORS[name].title: values for name, values in predicted.items()}
    errors = {title: np.sort(np.abs(values - true))[::-1] for title, values in titled.items()}
    table = pd.DataFrame(
        {"model": title, "sum": e.sum(), "sd": e.std(), "area": np.trapezoid(e)}
        for title, e in errors.items()
    )
    figures = {title: plots.regression(true, values, target) for title, values in titled.items()}
    figures["True and predicted values"] = plots.boxes({"true": true} | titled, target)
    figures["Error curves"] = plots.curves(errors, "Test rows, worst first", "Absolute error", 1)
    return Section("Errors on the test rows", [], {"errors": table}, figures, detail=True)


def _convergence(searches: dict[str, list[Tuned]], budgets: Sequence[Budget]) -> Section:
    labels = [f"population {budget.population}" for budget in budgets]
    tuned = {
        name: dict(zip(labels, found, strict=True))
        for name, found in searches.items()
        if REGRESSORS[name].space
    }
    table = pd.DataFrame(
        {"model": name} | {k: t.loss for k, t in found.items()} for name, found in tuned.items()
    )
    figures = {
        REGRESSORS[name].title: plots.curves(
            {k: t.curve for k, t in found.items()}, "Generation", "Validation RMSE"
        )
        for name, found in tuned.items()
    }
    search = "the Cuckoo Catfish Optimizer" if budgets[0].search == "cco" else "random search"
    text = f"The least five-fold RMSE found by {search} in {budgets[0].generations} generations."
    return Section("Convergence", [text], {"fitness": table}, figures, detail=True)
