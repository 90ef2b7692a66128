"""`predict`: a trained model on a table."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pillarwise.assessment.site import Site
from pillarwise.files.disk import PathLike, refuse_overwrite, write_all
from pillarwise.files.learning.features import FeatureTable
from pillarwise.files.learning.models import read_model
from pillarwise.files.registers.spreadsheets import write_csv
from pillarwise.files.settings.sites import SiteLike, read_site
from pillarwise.files.tables.pillars import read_table
from pillarwise.files.tables.reread import without_results
from pillarwise.files.tables.sheets import Sheet, TableLike
from pillarwise.learning.metrics import likeliest
from pillarwise.learning.model import ORIGINS, Model
from pillarwise.report.document import Document, Section
from pillarwise.rock.arrays import Flags, Floats, Words


@dataclass(frozen=True)
class Question:
    """A table as a model's inputs.

    A row is `readable` unless it has a fault, and may still lie `outside` the model's data. Either
    way it gets no answer (safety rule 3), and `reasons` says why. They also name any gap that is filled.
    """

    ids: list[str]
    rows: list[int]
    inputs: Floats
    readable: Flags
    outside: Flags
    reasons: Words

    @property
    def answerable(self) -> Flags:
        return self.readable & ~self.outside


def question(model: Model, sheet: Sheet, site: Site) -> Question:
    """A sheet as the model's inputs. A gap is filled only where it has learned with gaps in that column."""
    table = FeatureTable(without_results(sheet) if model.cases.pillars else sheet, site)
    cases = model.cases
    if cases.pillars:
        table.as_pillars(ignore=[cases.target])
    inputs = table.matrix(cases.features)
    beyond = dict(zip(cases.features, model.beyond(inputs).T, strict=True))
    doubts = {f"{name} is outside the training range": rows for name, rows in beyond.items()}
    for name, value in cases.held.items():
        doubts[f"{name} was always {value} in training"] = table.differs(name, value)
    faults = {i: "; ".join(causes) for i, causes in table.faults.items()}
    for i, j in np.argwhere(model.lacks(inputs)).tolist():
        faults.setdefault(i, f"row {sheet.rows[i]}: {cases.features[j]} is missing")
    readable = ~np.isin(np.arange(len(inputs)), list(faults))
    within = readable & ~np.any(list(doubts.values()), axis=0)
    far = np.zeros(len(inputs), dtype=bool)
    far[within] = model.outside(inputs[within])
    doubts["it is far from every training row"] = far
    for name, gaps in zip(cases.features, np.isnan(inputs).T, strict=True):
        doubts[f"{name} is missing"] = gaps
    reasons = np.full(len(inputs), "", dtype=object)
    for text, rows in doubts.items():
        reasons[rows] = [f"{so_far}; {text}" if so_far else text for so_far in reasons[rows]]
    reasons[list(faults)] = list(faults.values())
    return Question(
        ids=table.ids,
        rows=sheet.rows,
        inputs=inputs,
        readable=readable,
        outside=readable & (far | ~within),
        reasons=reasons,
    )


def read_question(model: Model, table: TableLike, site: SiteLike) -> Question:
    rules = read_site(site)
    return question(model, read_table(table, rules.reading, model.cases.features), rules)


@dataclass(kw_only=True)
class Predictions(Document):
    """`origin` is that of the model's data. So many rows are `unanswered`."""

    predictions: pd.DataFrame
    origin: str
    unanswered: int


def predict(
    model: PathLike | Model,
    table: TableLike,
    *,
    site: SiteLike = None,
    out: PathLike | None = None,
) -> Predictions:
    """Predict each row, in order: see `.predictions`. With `out`, write them as CSV.

    A row that is `outside` the model's data, or cannot be read, has no `value`, and a `reason`.
    """
    refuse_overwrite([] if out is None else [Path(out)], [model, table, site])
    trained = read_model(model)
    cases = trained.cases
    asked = read_question(trained, table, site)
    answered = np.flatnonzero(asked.answerable)
    readable = np.flatnonzero(asked.readable)
    found = trained.predict(asked.inputs[answered])
    parts = [
        pd.DataFrame({"id": asked.ids, "row": asked.rows}),
        pd.DataFrame(_levels(trained, found) if cases.levels else {"value": found}, answered),
        pd.DataFrame({"outside": asked.outside[readable]}, readable),
        pd.DataFrame({"reason": asked.reasons}),
        pd.DataFrame({"nearest": _nearest(trained, asked.inputs[readable])}, readable),
    ]
    answers = pd.concat(parts, axis=1)
    if cases.levels:  # where there is any doubt, no level can be ruled out
        in_doubt = asked.readable & (asked.reasons != "")
        every_level = pd.Series([cases.levels] * len(answers), dtype=object)
        answers["plausible"] = every_level.where(in_doubt, answers["plausible"])
    if out is not None:
        flat = _flat(answers, cases.levels).assign(origin=cases.origin)
        write_all({Path(out): partial(write_csv, flat)})
    unanswered = len(answers) - len(answered)
    count = (
        f"{unanswered:,} of {len(answers):,} rows have no prediction; {asked.outside.sum():,} of them lie "
        "outside its data."
    )
    section = Section(
        f"Predicted {cases.target}", [ORIGINS[cases.origin], count], {"predictions": answers}
    )
    return Predictions(
        "Predictions", [section], predictions=answers, origin=cases.origin, unanswered=unanswered
    )


def _nearest(model: Model, inputs: Floats) -> list[list[str]]:
    """The nearest training cases to each row, with their outcomes."""
    cases = model.cases
    if cases.levels:
        outcomes = [cases.levels[level] for level in cases.outputs]
    else:
        outcomes = [f"{value:.4g}" for value in cases.outputs]
    labels = [f"{name} ({outcome})" for name, outcome in zip(cases.ids, outcomes, strict=True)]
    return list(np.array(labels, dtype=object)[model.nearest(inputs)[0]].tolist())


def _levels(model: Model, chances: Floats) -> dict[str, Any]:
    """The columns of a classifier's answer. Plausible levels run unbroken from the best to the worst."""
    levels = model.cases.levels
    called = likeliest(chances)
    plausible = chances >= model.thresholds
    plausible[np.arange(len(called)), called] = True
    first, last = plausible.argmax(1).tolist(), likeliest(plausible.astype(float)).tolist()
    return {
        "value": np.array(levels)[called],
        "probabilities": [dict(zip(levels, row, strict=True)) for row in chances.tolist()],
        "plausible": [levels[a : b + 1] for a, b in zip(first, last, strict=True)],
    }


def _flat(answers: pd.DataFrame, levels: list[str]) -> pd.DataFrame:
    """For a CSV file: lists as text, and a column for the probability of each level."""
    lists = {
        name: answers[name].str.join("; ")
        for name in ("plausible", "nearest")
        if name in answers and answers[name].notna().any()
    }
    chances = {
        f"p_{level}": answers["probabilities"].map(lambda p, k=level: p[k], na_action="ignore")
        for level in levels
    }
    return answers.assign(**lists, **chances).drop(columns="probabilities", errors="ignore")
