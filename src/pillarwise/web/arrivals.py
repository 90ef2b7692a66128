"""Files that are dropped on the page: what each is, and whether it can be read at all."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pillarwise.assessment.log import Entry
from pillarwise.assessment.site import Reading
from pillarwise.errors import InputError, located
from pillarwise.files.disk import read_bytes
from pillarwise.files.inspections.reading import is_dated_log, read_inspections
from pillarwise.files.learning.models import read_model
from pillarwise.files.plans.formats import SIDECARS, is_plan, plan_files, read_drawing
from pillarwise.files.settings.sites import read_site
from pillarwise.files.tables.headers import is_number
from pillarwise.files.tables.meanings import meanings_of
from pillarwise.files.tables.pillars import read_table
from pillarwise.files.tables.workbooks import SheetError
from pillarwise.project.sources import Role, Source
from pillarwise.threads import waited_for

_BY_NAME: dict[Role, re.Pattern[str]] = {
    "terrain": re.compile(
        r"terrain|topo|contour|(?<![a-z])d[et]m(?![a-z])|\.tiff?$", re.IGNORECASE
    ),
    "assets": re.compile(r"assets|buildings|houses|village", re.IGNORECASE),
}
_QUICKLY_READ = 3_000_000  # bytes of a plan; a larger one is first read when it is assessed


@dataclass(frozen=True)
class Arrival:
    """`entries` are those of a file of inspections."""

    source: Source
    entries: Sequence[Entry] = ()


def arrivals_of(paths: Sequence[Path], role: Role | None, reading: Reading) -> list[Arrival]:
    """Raises InputError for a file that no correction could make readable, so that it replaces nothing."""
    wholes = [path for path in paths if path.suffix.lower() not in SIDECARS]
    if not wholes:
        raise InputError("give the files of a shapefile together, with the .shp among them")
    found: dict[object, Arrival] = {}
    for path in wholes:
        own_role = role or _role_of(path, reading, among=len(wholes))
        arrival = Arrival(Source.of(own_role, path), _checked(path, own_role, reading))
        place = path if own_role == "inspections" else own_role  # only inspections may be several
        rival = found.setdefault(place, arrival)
        if rival is not arrival:
            raise InputError(
                f"{rival.source.name} and {path.name} both look like the {own_role}. Give one of them; "
                "a terrain or assets can be added on the Surface screen"
            )
    return list(found.values())


def _role_of(path: Path, reading: Reading, among: int) -> Role:
    """A name such as "topo" counts only beside other files, or for a file that has no pillars."""
    if path.suffix.lower() == ".toml":
        return "site"
    if read_bytes(path).startswith(b'{"kind": "pillarwise model"'):
        return "model"
    named = next((role for role, words in _BY_NAME.items() if words.search(path.name)), None)
    if named and (is_plan(path) or path.suffix.lower() in (".tif", ".tiff")):
        return named if among > 1 or named == "terrain" else "plan"
    if is_plan(path):
        return "plan"
    try:
        sheet = read_table(path, replace(reading, sheet=None))
    except SheetError:
        return "table"  # the Input screen asks which sheet
    if is_dated_log(sheet, reading):
        return "inspections"
    names = {meaning.quantity.name for meaning in meanings_of(sheet, reading).values()}
    if named and not names & {"ucs", "width", "observed"}:
        return named
    if not names and not any(is_number(cell) for column in sheet.columns for cell in column[:50]):
        raise InputError(f"{path.name} is not a table of pillars, a plan or a site file")
    return "table"


def _checked(path: Path, role: Role, reading: Reading) -> Sequence[Entry]:
    if role == "inspections":
        return read_inspections(path, reading)
    if role == "site":
        read_site(path)
    elif role == "model":
        read_model(path)
    elif role == "plan" and path.stat().st_size < _QUICKLY_READ:
        with located(path.name):
            waited_for(lambda: read_drawing(plan_files(path)[0], reading), "Reading the plan")
    elif read_bytes(path).startswith(b"%PDF"):
        raise InputError(f"{path.name} is a PDF, which cannot be read")
    return ()
