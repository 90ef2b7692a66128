"""`train`: a regressor or a classifier, by the target."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from pillarwise.errors import InputError, did_you_mean
from pillarwise.files.disk import PathLike, refuse_overwrite, text_writer, write_all
from pillarwise.files.learning.cases import read_cases
from pillarwise.files.learning.models import model_text
from pillarwise.files.settings.sites import SiteLike, read_site
from pillarwise.files.tables.sheets import TableLike
from pillarwise.learning.classifiers import CLASSIFIERS
from pillarwise.learning.learner import Budget
from pillarwise.learning.model import BLEND, ORIGINS, Cases, Model
from pillarwise.learning.regressors import REGRESSORS
from pillarwise.report.document import Document, Section
from pillarwise.workflows.inputs import SEED

_ALIASES = {
    "randomforest": "rf",
    "xgb": "xgboost",
    "lgbm": "lightgbm",
    "gaussianprocess": "gp",
    "mlpnn": "mlp",
    "mlr": "lr",
    "logistic": "lr",
    "default": BLEND,
}
_TWINS = {"svm": "svr", "svr": "svm", "ann": "mlp", "mlp": "ann"}  # each paper has its own name


@dataclass(kw_only=True)
class Training(Document):
    """It has `models`, best first, and the name of the `chosen` one, which is `model`."""

    model: Model = field(repr=False)
    models: list[dict[str, Any]]
    chosen: str
    origin: str
    seed: int
    target: str
    features: list[str]
    levels: list[str]
    left_out: list[dict[str, Any]]


def train(
    table: TableLike,
    target: str | None = None,
    *,
    features: Sequence[str] | str = (),
    levels: Sequence[str] | str = (),
    group: str | None = None,
    learner: str | None = None,
    search: str | None = None,
    population: Sequence[int] | int = (),
    generations: int | None = None,
    seed: int = 0,
    site: SiteLike = None,
    out: PathLike | None = None,
) -> Training:
    """Learn the column `target` of a DataFrame or a table file.

    `levels` run from best to worst. `search`, `population` and `generations` set the tuning; with
    several populations each is run. With `out`, the model is saved there, and a report beside it.
    """
    paths = [] if out is None else [Path(out), Path(out).with_suffix(".report.html")]
    refuse_overwrite(paths, [table, site])
    seed = SEED.check(seed)
    reading = read_cases(table, read_site(site), target, _listed(features), _listed(levels), group)
    cases = reading.cases
    name = _learner_name(learner, reading.cases)
    sizes = [population] if isinstance(population, int) else list(population)
    asked = {"search": search, "generations": generations}
    given: dict[str, Any] = {key: value for key, value in asked.items() if value is not None}
    budgets = [Budget(population=size, **given) for size in sizes or [Budget.population]]
    if cases.levels:
        from pillarwise.workflows.train.classification import classify

        budget = budgets[0] if given or sizes else None
        model, models, sections = classify(cases, reading.groups, name or BLEND, budget, seed)
    else:
        from pillarwise.workflows.train.regression import regress

        if not (name or given or sizes):
            budgets = []  # a quick comparison of all the learners
        model, models, sections = regress(
            cases, [name] if name else [], budgets, seed, reading.groups
        )
    left_out = {"left_out": pd.DataFrame(reading.left_out)} if reading.left_out else {}
    basis = Section(
        "Data", [ORIGINS[cases.origin], *reading.notes, f"Random seed {seed}."], left_out
    )
    training = Training(
        f"A model of {cases.target}",
        [basis, *sections],
        model=model,
        models=models,
        chosen=model.learner,
        origin=cases.origin,
        seed=seed,
        target=cases.target,
        features=cases.features,
        levels=cases.levels,
        left_out=reading.left_out,
    )
    if paths:
        texts = (model_text(model), training.page())
        write_all(dict(zip(paths, map(text_writer, texts), strict=True)))
    return training


def _listed(names: Sequence[str] | str) -> list[str]:
    return [
        str(name).strip()
        for name in (names.split(",") if isinstance(names, str) else names)
        if name != ""
    ]


def _learner_name(asked: str | None, cases: Cases) -> str | None:
    if asked is None:
        return None
    known = [BLEND, *CLASSIFIERS] if cases.levels else list(REGRESSORS)
    name = "".join(filter(str.isalnum, asked.casefold()))
    name = _ALIASES.get(name, name)
    name = name if name in known else _TWINS.get(name, name)
    if name not in known:
        kind = "levels" if cases.levels else "a number"
        raise InputError(
            f"'{asked}' is no learner of {kind}{did_you_mean(name, known)}; there are {', '.join(known)}"
        )
    if name != BLEND:
        (CLASSIFIERS if cases.levels else REGRESSORS)[name].require_rows(len(cases.ids))
    return name
