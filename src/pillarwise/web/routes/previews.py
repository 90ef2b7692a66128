"""How the table and the plan are read, beside enough of each to correct it by."""

import tempfile
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from pillarwise.assessment.site import Reading, Site
from pillarwise.errors import InputError, located
from pillarwise.files.plans.drawing import Drawing
from pillarwise.files.plans.formats import plan_files, read_drawing
from pillarwise.files.plans.joining import own_sheet
from pillarwise.files.plans.survey import survey_of
from pillarwise.files.tables.cells import text_of
from pillarwise.files.tables.meanings import meanings_of
from pillarwise.files.tables.pillars import read_table
from pillarwise.files.tables.reread import without_results
from pillarwise.files.tables.sheets import Sheet
from pillarwise.project.contents import read_contents, read_source
from pillarwise.threads import waited_for
from pillarwise.web.routes.projects import OfProject
from pillarwise.web.shelf import Shelf
from pillarwise.workflows.inputs import site_of

_MOST_LINES = 12_000  # of a layer
_MOST_TEXTS = 500  # of a layer


@dataclass(frozen=True)
class Column:
    """`quantity` is "ignore" for a column that is only a note."""

    heading: str
    cells: list[str]
    quantity: str
    unit: str


@dataclass(frozen=True)
class Layer:
    """`lines` are each x, y, x, y and so on, and `texts` where its texts stand; as drawn."""

    name: str
    read_as: str
    lines: list[list[float]]
    texts: list[float]


@dataclass(frozen=True)
class Preview:
    columns: list[Column]
    layers: list[Layer]


def preview(shelf: Shelf, asked: OfProject) -> Preview:
    """As much as can be read. What is wrong with the rest, the assessment says."""
    path = shelf.desk(asked.project).path
    in_use = read_contents(path).in_use
    site = site_of(path)
    sheet: Sheet | None = None
    layers: list[Layer] = []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if "plan" in in_use:
            plan = read_source(path, in_use["plan"]).unpack(Path(folder))
            with suppress(InputError):
                sheet, layers = waited_for(lambda: _of_plan(plan, site), "Reading the plan")
        if "table" in in_use:
            table = read_source(path, in_use["table"]).unpack(Path(folder))
            with suppress(InputError):
                sheet = without_results(read_table(table, site.reading))
    return Preview([] if sheet is None else _columns(sheet, site.reading), layers)


def _columns(sheet: Sheet, reading: Reading) -> list[Column]:
    meanings = {}
    with suppress(InputError):
        meanings = meanings_of(sheet, reading)
    return [
        Column(
            heading=heading,
            cells=[text_of(cell)[:20] for cell in sheet.columns[j][:200] if cell != ""][:3],
            quantity=meanings[j].quantity.name if j in meanings else "ignore",
            unit=meanings[j].unit if j in meanings else "",
        )
        for j, heading in enumerate(sheet.headings)
        if heading
    ]


def _of_plan(path: Path, site: Site) -> tuple[Sheet | None, list[Layer]]:
    """The properties that the plan itself holds, if it has any; and its layers."""
    with located(path.name):
        drawing = read_drawing(plan_files(path)[0], site.reading)
    shown = _layers(drawing)
    try:
        sheet = own_sheet(survey_of(drawing, site.plan))
    except InputError:
        return None, shown
    read_as = defaultdict(list)
    counts = drawing.account().groupby(["layer", "read_as"], as_index=False)["count"].sum()
    for layer, what, count in counts.to_numpy():
        read_as[layer].append(f"{count:,} {what}")
    layers = [replace(layer, read_as="; ".join(read_as[layer.name])) for layer in shown]
    return sheet if len(sheet.headings) > 1 else None, layers


def _layers(drawing: Drawing) -> list[Layer]:
    lines: dict[str, list[list[float]]] = defaultdict(list)
    texts: dict[str, list[float]] = defaultdict(list)
    most_corners = 10_000 if len(drawing.figures) < 500 else 200  # of a line
    for figure in drawing.figures:
        for line in figure.lines:
            step = 1 + len(line) // most_corners
            corners = np.vstack([line[::step, :2], line[-1:, :2]])
            if np.isfinite(corners).all() and len(lines[figure.layer]) < _MOST_LINES:
                lines[figure.layer].append(corners.ravel().tolist())
    for label in drawing.labels:
        if len(texts[label.layer]) < 2 * _MOST_TEXTS:
            texts[label.layer] += map(float, label.at[:2])
    return [Layer(name, "", lines[name], texts[name]) for name in sorted({*lines, *texts})]
