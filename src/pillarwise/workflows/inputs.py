"""What a command is given: files, a project, or a project with newer files on top."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from pillarwise.assessment.log import Entry, Place
from pillarwise.assessment.site import Site
from pillarwise.errors import InputError
from pillarwise.files.disk import PathLike
from pillarwise.files.inspections.reading import read_inspections
from pillarwise.files.plans.formats import is_plan
from pillarwise.files.settings.sites import SiteLike, read_site
from pillarwise.files.tables.sheets import TableLike
from pillarwise.project.contents import Contents, read_contents, read_places, read_source
from pillarwise.project.corrections import corrected_site, keys_of, merged, overruled
from pillarwise.project.database import has_contents, is_project
from pillarwise.project.sources import Role, Source
from pillarwise.rock.quantity import Quantity
from pillarwise.wording import listed, option

if TYPE_CHECKING:
    from pillarwise.learning.model import Model

_UNSAVED = 0  # in place of the number of a file that the project does not hold yet

SEED = Quantity("seed", "", "", 0, 2**31, kind="whole")

Tables: TypeAlias = TableLike | Sequence[TableLike] | None


@dataclass(frozen=True)
class Given:
    """A command's inputs as the user names them. The `table` may be a plan or a project."""

    table: TableLike
    site: SiteLike = None
    properties: TableLike | None = None
    terrain: TableLike | None = None
    assets: TableLike | None = None
    inspections: Tables = None
    model: "PathLike | Model | None" = None
    sheet: str | None = None

    @property
    def each_inspection(self) -> list[TableLike]:
        if isinstance(self.inspections, str | os.PathLike | pd.DataFrame):
            return [self.inspections]
        return list(self.inspections or ())

    @property
    def files(self) -> list[object]:
        """All that no output may replace."""
        singles = [self.table, self.site, self.properties, self.terrain, self.assets, self.model]
        return [*singles, *self.each_inspection]


@dataclass(frozen=True)
class Additions:
    """What was given on top of a project's `contents`, and is not saved yet."""

    contents: Contents
    sources: Sequence[Source]
    inspections: Sequence[tuple[Source, Sequence[Entry]]]
    corrections: Mapping[str, Any]


@dataclass(frozen=True)
class Inputs:
    """Files that can be read, under the site's rules. `recorded` is when a project took the table in.

    `calibrate` is the project's choice, and `places` are where its files have had pillars. `additions` is
    None without a project.
    """

    table: TableLike
    site: Site
    properties: TableLike | None = None
    terrain: TableLike | None = None
    assets: TableLike | None = None
    model: "PathLike | Model | None" = None
    log: Sequence[Entry] = ()
    recorded: str = ""
    calibrate: bool = False
    places: Sequence[Place] = ()
    warnings: Sequence[str] = ()
    additions: Additions | None = field(default=None, repr=False)


@contextmanager
def opened(given: Given, project: PathLike | None = None) -> Iterator[Inputs]:
    """A file that is given takes the place of the `project`'s own, which last only inside this block."""
    if is_project(given.table):
        path = Path(str(given.table))
        contents = read_contents(path)
    elif project is not None:
        path = Path(project)
        contents = read_contents(path) if has_contents(path) else Contents()
    else:
        yield _of_files(given)
        return
    with tempfile.TemporaryDirectory(prefix="pillarwise-", ignore_cleanup_errors=True) as folder:
        yield _of_project(given, path, contents, Path(folder))


def without_model(inputs: Inputs) -> Inputs:
    """For a command that takes no trained model, even if the project has one."""
    if inputs.model is None:
        return inputs
    warning = "The project's trained model takes no part here, so its register may rate some pillars worse."
    return replace(inputs, model=None, warnings=[*inputs.warnings, warning])


def site_of(site: SiteLike) -> Site:
    """From a site file, a mapping or a project."""
    if not is_project(site):
        return read_site(site)
    path = Path(str(site))
    contents = read_contents(path)
    return corrected_site(site_keys_of(path, contents), contents.corrections)


def site_keys_of(project: Path, contents: Contents) -> dict[str, Any]:
    """The keys of the site file that a project has in use."""
    if "site" not in contents.in_use:
        return {}
    with tempfile.TemporaryDirectory(prefix="pillarwise-") as folder:
        return keys_of(read_source(project, contents.in_use["site"]).unpack(Path(folder)))


def _of_files(given: Given) -> Inputs:
    site = read_site(given.site)
    site = replace(site, reading=replace(site.reading, sheet=given.sheet or site.reading.sheet))
    log = [
        entry for each in given.each_inspection for entry in read_inspections(each, site.reading)
    ]
    return Inputs(
        table=given.table,
        site=site,
        properties=given.properties,
        terrain=given.terrain,
        assets=given.assets,
        model=given.model,
        log=log,
    )


def _of_project(given: Given, path: Path, contents: Contents, folder: Path) -> Inputs:
    new = _sources_of(given)
    kept = [each for role, each in contents.in_use.items() if role not in new]
    sources = [*(read_source(path, each) for each in kept), *new.values()]
    files = {source.role: source.unpack(folder) for source in sources}
    if (table := files.get("plan") or files.get("table")) is None:
        raise InputError(f"{path.name} has no table or plan of pillars yet")
    corrections = dict(contents.corrections)
    if isinstance(given.site, Mapping):
        corrections = merged(corrections, keys_of(given.site))
    if given.sheet:
        corrections["sheet"] = given.sheet
    site = corrected_site(files.get("site"), corrections)
    inspections = []
    for each in given.each_inspection:
        source = Source.of("inspections", each)
        inspections.append((source, read_inspections(source.unpack(folder), site.reading)))
    # The table in use speaks for itself; the log has what it said only for when it is replaced.
    in_use = contents.observations_in
    newer = new.get("table") or (None if "table" in files else new.get("plan"))
    if in_use is not None and newer is not None and newer.sha256 != in_use.sha256:
        in_use = None
    log = [each.entry for each in contents.log if in_use is None or each.source != in_use.number]
    for source, entries in inspections:
        log += contents.new_among(entries, contents.number_of(source) or _UNSAVED)
    warnings = []
    if "site" in new and (names := overruled(keys_of(files["site"]), corrections)):
        warnings.append(f"The project's corrections outrank the site file's {listed(names)}.")
    return Inputs(
        table=table,
        site=site,
        properties=files.get("table") if "plan" in files else None,
        terrain=files.get("terrain"),
        assets=files.get("assets"),
        model=files.get("model"),
        log=log,
        recorded="" if in_use is None else in_use.added,
        calibrate=contents.calibrate,
        places=read_places(path) if contents.sources else (),
        warnings=warnings,
        additions=Additions(contents, list(new.values()), inspections, corrections),
    )


def _sources_of(given: Given) -> dict[Role, Source]:
    if isinstance(given.site, Site):
        raise InputError(f"with a project, {option('site')} is a file or a mapping")
    if not isinstance(given.model, str | os.PathLike | None):
        raise InputError(f"with a project, {option('model')} is a file")
    by_role: dict[Role, Any] = {
        "table": given.properties,
        "site": None if isinstance(given.site, Mapping) else given.site,
        "terrain": given.terrain,
        "assets": given.assets,
        "model": given.model,
    }
    if is_plan(given.table):
        by_role["plan"] = given.table
    elif not is_project(given.table):
        if given.properties is not None:
            raise InputError("a table of properties goes with a plan, not with another table")
        by_role["table"] = given.table
    return {role: Source.of(role, each) for role, each in by_role.items() if each is not None}
