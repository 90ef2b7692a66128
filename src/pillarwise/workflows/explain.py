"""`explain`: what each feature adds to a model's predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from pillarwise.errors import InputError
from pillarwise.files.disk import PathLike
from pillarwise.files.learning.models import read_model
from pillarwise.files.settings.sites import SiteLike
from pillarwise.files.tables.sheets import TableLike
from pillarwise.learning.model import ORIGINS, Model
from pillarwise.learning.shapley import EXACT_UP_TO, shapley_values
from pillarwise.report import learning as plots
from pillarwise.report.document import Document, Section
from pillarwise.rock.arrays import Floats
from pillarwise.workflows.documents import protect, publish
from pillarwise.workflows.predict import read_question

MAX_ROWS = 5000
_WATERFALLS = 6


@dataclass(kw_only=True)
class Explanation(Document):
    """`origin` is that of the model's data. The rows that are `left_out` are `unanswered`."""

    importance: pd.DataFrame
    explanations: pd.DataFrame
    left_out: pd.DataFrame
    origin: str
    unanswered: int


class ShapleySections(NamedTuple):
    """The report on a model's Shapley values, in the order in which it is read."""

    importance: Section
    highest: Section
    by_row: Section


def explain(
    model: PathLike | Model,
    table: TableLike,
    *,
    level: str | None = None,
    site: SiteLike = None,
    out: PathLike | None = None,
) -> Explanation:
    """Shapley values of each row: see `.explanations` and `.importance`.

    For a classifier they explain the probability of `level`, by default the worst. A row outside the
    model's data is not explained.
    """
    protect(out, [model, table, site])
    trained = read_model(model)
    asked = read_question(trained, table, site)
    if len(asked.ids) > MAX_ROWS:
        raise InputError(f"explain takes at most {MAX_ROWS:,} rows; give it a sample, or the worst")
    answerable = asked.answerable
    ids = np.array(asked.ids, dtype=object)
    left_out = pd.DataFrame({"id": ids[~answerable], "reason": asked.reasons[~answerable]})
    if not answerable.any():
        raise InputError("\n".join(["no row can be explained:", *left_out["reason"].head(10)]))
    found = explanation(trained, ids[answerable].tolist(), asked.inputs[answerable], level)
    sections = list(found)
    if len(left_out):
        sections.append(Section("Not explained", tables={"left_out": left_out}))
    result = Explanation(
        f"What drives {trained.cases.target}",
        sections,
        importance=found.importance.tables["importance"],
        explanations=found.by_row.tables["explanations"],
        left_out=left_out,
        origin=trained.cases.origin,
        unanswered=len(left_out),
    )
    return publish(result, out)


def explanation(
    model: Model, ids: Sequence[str], inputs: Floats, level: str | None = None
) -> ShapleySections:
    cases = model.cases
    names = model.cases.features
    if level is not None and level.casefold() not in cases.levels:
        raise InputError(
            f"the model has no level '{level}'; it has {', '.join(cases.levels) or 'none'}"
        )
    place = cases.levels.index(level.casefold()) if level else -1
    what = f"P({cases.levels[place]})" if cases.levels else cases.target

    def function(rows: Floats) -> Floats:
        return model.predict(rows)[:, place] if cases.levels else model.predict(rows)

    base, values = shapley_values(function, inputs, model.background)
    sizes = np.abs(values).mean(0)
    totals = base + values.sum(1)
    importance = pd.DataFrame({"feature": names, "mean_absolute_value": sizes})
    shapley = [dict(zip(names, row, strict=True)) for row in values.tolist()]
    by_row = pd.DataFrame({"id": ids, "value": totals, "base": base, "shapley": shapley})
    method = "Exact" if len(names) <= EXACT_UP_TO else "Sampled"
    text = (
        f"{method} Shapley values of {what}, against {len(model.background)} training rows. They show what "
        "the model leans on, which need not be the cause."
    )
    overall = {
        "Importance": plots.bars(names, sizes, f"Mean absolute Shapley value of {what}"),
        "Every row": plots.beeswarm(names, inputs, values),
    }
    highest = {
        f"Rank {rank}: row '{ids[i]}'": plots.waterfall(names, inputs[i], values[i], base, what)
        for rank, i in enumerate(np.argsort(-totals)[:_WATERFALLS], 1)
    }
    ranked = importance.sort_values("mean_absolute_value", ascending=False)
    return ShapleySections(
        Section("Importance", [ORIGINS[cases.origin], text], {"importance": ranked}, overall),
        Section("The highest predictions", figures=highest),
        Section("Row by row", tables={"explanations": by_row}),
    )
