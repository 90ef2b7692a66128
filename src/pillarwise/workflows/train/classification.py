"""Validating and fitting a classifier of ordered levels."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pillarwise.errors import InputError
from pillarwise.learning import metrics
from pillarwise.learning.blend import MECHANICS, base_rates, formula_alone, formula_fos
from pillarwise.learning.folds import Fold, group_folds, random_folds, twins
from pillarwise.learning.learner import Budget
from pillarwise.learning.model import BLEND, COVERAGE, Cases, Model, conformal_thresholds
from pillarwise.learning.validation import choose_settings, held_out
from pillarwise.report import learning as plots
from pillarwise.report.document import Section
from pillarwise.rock.arrays import Floats, Indices
from pillarwise.wording import option
from pillarwise.workflows.train.scored import Fitted, Scored

_ENOUGH = 9  # rows of a level, for its conformal threshold


def schemes_of(cases: Cases, groups: NDArray[Any] | None, seed: int) -> list[list[Fold]]:
    """Five random folds, three times over for a small table; and last the groups, if there are any."""
    repeats = 3 if len(cases.ids) <= 1000 else 1
    schemes = [random_folds(cases.inputs, cases.outputs, 5, seed + r) for r in range(repeats)]
    return schemes if groups is None else [*schemes, group_folds(groups)]


def classify(
    cases: Cases, groups: NDArray[Any] | None, learner: str, budget: Budget | None, seed: int
) -> Fitted:
    """Validate a learner beside the baselines, and fit it on every row."""
    _require_sense(cases)
    notes = _rarities(cases)
    if groups is not None and not _can_leave_out(cases, groups):
        groups = None
        notes.append("Too few rows lie outside the largest mine or group to leave it out.")
    cases = cases if learner == BLEND else with_ratio(cases)
    schemes = schemes_of(cases, groups, seed)
    true = cases.outputs
    rivals = {
        learner: held_out(cases, learner, budget, seed, schemes),
        **_baselines(cases, schemes),
    }
    repeats = len(schemes) if groups is None else len(schemes) - 1
    ways = {"random folds": (slice(repeats), twins(cases.inputs))}
    if groups is not None:
        ways["group left out"] = (slice(repeats, None), np.unique(groups, return_inverse=True)[1])
    scores = {
        (way, name): metrics.validated_scores(true, chances[part], clusters)
        for way, (part, clusters) in ways.items()
        for name, chances in rivals.items()
    }
    chances = rivals[learner][0]
    found = scores["random folds", learner]
    settings = choose_settings(cases, learner, budget, seed)
    thresholds = conformal_thresholds(true, chances)
    model = Model(cases, learner, settings, seed, thresholds=thresholds, metrics=found)
    entry: Scored = {
        "name": learner,
        "metrics": found,
        "settings": settings,
        "grouped_metrics": scores.get(("group left out", learner)),
    }
    if groups is None:
        on_new_mines = "With no mine or group to leave out, they say nothing of a new mine."
    else:
        on_new_mines = "Leaving a group out tells how the model does at a new mine."
    text = [
        f"Scores of five-fold validation, run {repeats} times, with 95 % intervals. Tuning and choices "
        f"are made inside the folds, and rows with the same features share a fold. {on_new_mines}",
        f"A prediction's plausible levels hold the true one for {COVERAGE:.0%} of cases like these.",
        *notes,
    ]
    table = pd.DataFrame(_row(way, name, found, cases) for (way, name), found in scores.items())
    sections = [
        Section("Validation", text, {"validation": table}),
        _by_level(cases, chances, settings),
    ]
    return Fitted(model, [entry], sections)


def with_ratio(cases: Cases) -> Cases:
    """Liang's five indicators: w/h beside the mechanics."""
    if not cases.pillars:
        return cases
    features = [*cases.features[:2], "width_to_height", *cases.features[2:]]
    inputs = np.insert(cases.inputs, 2, cases.inputs[:, 0] / cases.inputs[:, 1], axis=1)
    return replace(cases, features=features, inputs=inputs)


def _require_sense(cases: Cases) -> None:
    """Refuse a table with too few distinct rows, or whose levels seem to run from worst to best."""
    if twins(cases.inputs).max() < 7:
        raise InputError(
            "fewer than 8 rows differ in their features, which is too few to validate on"
        )
    if cases.pillars and cases.levels[0] != "stable" and np.ptp(cases.outputs):
        trend = np.cov(np.log(formula_fos(cases.inputs)), cases.outputs)
        if trend[0, 1] > 0.3 * np.sqrt(trend[0, 0] * trend[1, 1]):
            raise InputError(
                f"the later levels have the higher FoS; list them from best to worst in {option('levels')}"
            )


def _can_leave_out(cases: Cases, groups: NDArray[Any]) -> bool:
    return all(len(fit) and twins(cases.inputs[fit]).max() >= 4 for fit, _ in group_folds(groups))


def _rarities(cases: Cases) -> list[str]:
    counts = np.bincount(cases.outputs, minlength=len(cases.levels))
    return [
        f"'{level}' has {count} rows: too few to learn or to score, so it is always called plausible."
        for level, count in zip(cases.levels, counts, strict=True)
        if count < _ENOUGH
    ]


def _baselines(cases: Cases, schemes: list[list[Fold]]) -> dict[str, Floats]:
    levels = len(cases.levels)
    rates = np.empty((len(schemes), len(cases.ids), levels))
    for i, folds in enumerate(schemes):
        for fit, held in folds:
            rates[i, held] = base_rates(cases.outputs[fit], levels)
    if not cases.pillars:
        return {"base rates": rates}
    mechanics = cases.inputs[:, [cases.features.index(n) for n in MECHANICS]]
    formula = formula_alone(mechanics, levels)
    return {"formula alone": np.broadcast_to(formula, rates.shape), "base rates": rates}


def _row(way: str, name: str, found: dict[str, Any], cases: Cases) -> dict[str, Any]:
    def shown(key: str) -> str:
        value, low, high = (found[key + end] for end in ("", "_low", "_high"))
        return "no cases" if value is None else f"{value:.3f} ({low:.2f} to {high:.2f})"

    missed = f"{cases.levels[-1]} called {cases.levels[0]}"
    return {
        "scheme": way,
        "model": name,
        "accuracy": shown("accuracy"),
        "log_loss": shown("log_loss"),
        "macro_f1": round(found["macro_f1"], 3),
        missed: shown("worst_called_best"),
    }


def level_table(levels: list[str], counts: Indices) -> pd.DataFrame:
    return pd.DataFrame({"level": levels, "cases": counts.sum(1), **metrics.by_level(counts)})


def _by_level(cases: Cases, chances: Floats, settings: dict[str, Any]) -> Section:
    counts = metrics.confusion(cases.outputs, metrics.likeliest(chances), len(cases.levels))
    figures = {
        "Confusion matrix": plots.matrix(counts, cases.levels, "Predicted", "True"),
        "Calibration": plots.reliability(cases.outputs, chances, cases.levels),
    }
    shown = ", ".join(f"{name} {value:.3g}" for name, value in settings.items())
    text = f"From the first run of the folds. The final model's settings: {shown or 'none'}."
    return Section("By level", [text], {"by_level": level_table(cases.levels, counts)}, figures)
