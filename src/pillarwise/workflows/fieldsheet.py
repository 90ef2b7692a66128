"""`fieldsheet`: a sheet to take underground, and to bring back as inspections."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from pillarwise.assessment.evaluation import Methods, evaluate
from pillarwise.assessment.register import Register, records
from pillarwise.assessment.site import Reading
from pillarwise.assessment.writeup import register_of
from pillarwise.decisions.rounds import KEEP_OUT, Round, round_of
from pillarwise.errors import InputError
from pillarwise.files.disk import PathLike, Writer, refuse_overwrite, text_writer, write_all
from pillarwise.files.inspections.reading import read_inspections
from pillarwise.files.inspections.sheet import write_sheet
from pillarwise.files.settings.sites import SiteLike
from pillarwise.files.tables.sheets import TableLike
from pillarwise.version import VERSION
from pillarwise.wording import counted, listed, option, setting
from pillarwise.workflows.inputs import Given, Tables, opened
from pillarwise.workflows.reading import read_mine

OUTPUTS = ("fieldsheet.html", "fieldsheet.xlsx")


@dataclass(frozen=True)
class FieldSheet:
    """`pillars` is by due date: `line`, `id`, `access`, `risk`, `due`, and the last `inspected`,
    `observed` and `width`."""

    pillars: pd.DataFrame
    notes: list[str]
    register: Register = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {"version": VERSION, "pillars": records(self.pillars), "notes": self.notes}


def fieldsheet(
    table: TableLike,
    site: SiteLike = None,
    *,
    properties: TableLike | None = None,
    terrain: TableLike | None = None,
    inspections: Tables = None,
    calibrate: bool | None = None,
    out: PathLike | None = None,
) -> FieldSheet:
    """List the pillars to inspect, by due date, with where not to go.

    The input is as for `assess`. With `out`, the sheet is written there, to print and to fill in.
    """
    given = Given(table, site, properties, terrain, inspections=inspections)
    if out is not None:
        refuse_overwrite([Path(out, name) for name in OUTPUTS], given.files)
        _refuse_filled_in(Path(out, OUTPUTS[1]))
    with opened(given) as inputs:
        read = read_mine(inputs)
    methods = Methods(
        model=read.model, calibrate=inputs.calibrate if calibrate is None else calibrate
    )
    register = register_of(evaluate(read.mine, methods))
    visit = round_of(register)
    if out is not None:
        write_fieldsheet(register, visit, Path(out))
    return FieldSheet(visit.pillars, _notes(register, visit), register)


def write_fieldsheet(
    register: Register, visit: Round, out: Path, names: Collection[str] = OUTPUTS
) -> None:
    from pillarwise.report.fieldsheet_page import fieldsheet_page

    writers: dict[str, Writer] = {
        "fieldsheet.html": lambda path: text_writer(fieldsheet_page(register, visit))(path),
        "fieldsheet.xlsx": partial(write_sheet, visit.pillars),
    }
    write_all({out / name: writers[name] for name in names})


def _refuse_filled_in(path: Path) -> None:
    """A sheet is filled in where it lies, and then it may be the only record of those inspections."""
    try:
        is_filled_in = path.is_file() and bool(read_inspections(path, Reading()))
    except InputError:
        is_filled_in = True  # the user has changed it in some way
    if is_filled_in:
        raise InputError(
            f"{path} has been written in, and would be overwritten; rename it, or choose another "
            f"folder with {option('out')}"
        )


def _notes(register: Register, visit: Round) -> list[str]:
    pillars = visit.pillars
    today = register.site.date.isoformat()
    due = int((pillars["due"].dropna() <= today).sum())
    notes = [
        f"Of {counted(len(pillars), 'pillar')}, {due:,} are due by {today}, or have no dated inspection."
    ]
    if not register.site.inspection:
        notes.append(f"Due dates need the months between inspections, {setting('inspection')}.")
    if closed := pillars["id"][pillars["access"] == KEEP_OUT].tolist():
        notes.append(f"Keep out of the rooms round {listed(closed, 12)}.")
    return notes
