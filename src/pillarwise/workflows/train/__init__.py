"""`train`: a regressor or a classifier, by the target."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from numpy.typing import NDArray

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
from pillarwise.workflows.train.scored import Fitted, Scored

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
    models: list[Scored]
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
    several populations, a regressor is tuned with each. With `out`, the model is saved there, and a
    report beside it.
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
    tuned = bool(given or sizes)
    model, models, sections = _fitted(cases, reading.groups, name, budgets, tuned, seed)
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


def _fitted(
    cases: Cases,
    groups: NDArray[Any] | None,
    learner: str | None,
    budgets: list[Budget],
    tuned: bool,
    seed: int,
) -> Fitted:
    """`tuned` is whether the user set any of the `budgets`. A regressor that is named is tuned anyway."""
    if cases.levels:
        from pillarwise.workflows.train.classification import classify

        return classify(cases, groups, learner or BLEND, budgets[0] if tuned else None, seed)
    from pillarwise.workflows.train.regression import regress

    if learner is not None:
        return regress(cases, [learner], budgets, seed, groups)
    return regress(cases, [], budgets if tuned else [], seed, groups)


def _listed(names: Sequence[str] | str) -> list[str]:
    parts = names.split(",") if isinstance(names, str) else names
    return [str(name).strip() for name in parts if name != ""]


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
