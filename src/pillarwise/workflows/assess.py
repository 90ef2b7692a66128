"""`assess`: a table or a plan of pillars to a ranked register and a report."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path

from pillarwise.assessment.addendum import Addendum
from pillarwise.assessment.evaluation import Evaluation, Methods, evaluate
from pillarwise.assessment.register import Register
from pillarwise.assessment.simulator import Simulator
from pillarwise.assessment.writeup import register_of
from pillarwise.decisions import edits
from pillarwise.decisions.comparison import carry_damage, changes_addendum
from pillarwise.decisions.effects import effects_of
from pillarwise.decisions.scenarios import scenarios_addendum
from pillarwise.files.disk import PathLike, Writer, refuse_overwrite, text_writer
from pillarwise.files.outputs import OF_A_REGISTER, write_folder
from pillarwise.files.registers import spreadsheets
from pillarwise.files.settings.sites import SiteLike
from pillarwise.files.tables.sheets import TableLike
from pillarwise.learning.model import Model
from pillarwise.wording import listed
from pillarwise.workflows import projects
from pillarwise.workflows.inputs import Given, Tables, opened
from pillarwise.workflows.reading import read_mine

OUTPUTS = ("register.csv", "register.xlsx", "report.html", *OF_A_REGISTER)
PAGES = 3
"""The worst pillars that get a page of their own in the report."""


def assess(
    table: TableLike,
    site: SiteLike = None,
    *,
    properties: TableLike | None = None,
    terrain: TableLike | None = None,
    assets: TableLike | None = None,
    inspections: Tables = None,
    sheet: str | None = None,
    model: PathLike | Model | None = None,
    simulate: bool = False,
    calibrate: bool | None = None,
    cascades: bool | None = None,
    without: Sequence[str] = (),
    compare: PathLike | Register | None = None,
    seed: int = 0,
    pages: int = PAGES,
    project: PathLike | None = None,
    out: PathLike | None = None,
    when_rated: Callable[[Register], object] | None = None,
) -> Register:
    """Rate and rank the pillars of a DataFrame, a table file, a plan from CAD or GIS, or a project.

    `site` is a site file, or a mapping with the same keys. `properties` is a table to join to a plan.
    `terrain` gives the levels of the ground, and `assets` what stands on it. `inspections` is a table of
    dated inspections, or a list of them. The other keywords are the options of the command.

    With `out`, the register and the report are written to that folder. With `project`, the inputs and
    the register are saved to that file. `when_rated` is handed the register before the report, which can
    take longer, is written. Raises InputError if the input as a whole is unusable; rows
    that cannot be assessed are in the result's `not_assessed`.
    """
    given = Given(table, site, properties, terrain, assets, inspections, model, sheet)
    protected = [*given.files, compare]
    if out is not None:
        refuse_overwrite([Path(out, name) for name in OUTPUTS], protected)
    names = [without] if isinstance(without, str) else list(without)
    if project is not None:
        projects.check_target(given, Path(project), is_what_if=bool(names))
    earlier = None if compare is None else projects.earlier_register(compare)
    carry = None if earlier is None else partial(carry_damage, earlier=earlier)
    with opened(given, project) as inputs:
        read = read_mine(inputs, carry)
    calibrate = inputs.calibrate if calibrate is None else calibrate
    edited = edits.without(read.mine, names) if names else None
    today = evaluate(
        read.mine, Methods(Simulator(direct=simulate), read.model, calibrate, cascades, seed)
    )
    register = register_shown(today, today if edited is None else today.what_if(edited))
    if earlier is None and project is not None:
        earlier = projects.last_register(Path(project))
    if earlier is not None:
        register = register.with_addendum(changes_addendum(register.every_row(), earlier))
    if project is not None:
        projects.save(Path(project), given, inputs, read, register)
    if when_rated is not None:
        when_rated(register)
    if out is not None:
        write_register(register, Path(out), pages, inputs=protected)
    return register


def register_shown(today: Evaluation, shown: Evaluation, with_scenarios: bool = True) -> Register:
    """The register of the mine that is `shown`: today's, or a what-if without some of its pillars."""
    addenda = [scenarios_addendum(shown)] if with_scenarios else []
    preface = []
    if (removed := shown.mine.pillars.removed & ~today.mine.pillars.removed).any():
        names = shown.mine.pillars.ids[removed].tolist()
        effects = effects_of(today.ratings, shown.ratings, removed)
        preface.append(f"Without {listed(names)}, {effects.in_words}")
        warning = f"This is a what-if, without {listed(names, 50)}."
        addenda.append(Addendum(tables={"what_if": effects.table}, warnings=[warning]))
    return register_of(shown, preface, addenda)


def write_register(
    register: Register,
    out: Path,
    pages: int = PAGES,
    only: str | None = None,
    inputs: Collection[object] = (),
) -> None:
    """Write every output that applies into a folder, or `only` one of them. No input is deleted."""
    from pillarwise.report.register_page import register_page
    from pillarwise.workflows.details import worst_pillars

    writers: dict[str, Writer] = {
        "register.csv": partial(spreadsheets.write_register_csv, register),
        "register.xlsx": partial(spreadsheets.write_register_xlsx, register),
        "report.html": lambda path: text_writer(
            register_page(register, worst_pillars(register, pages))
        )(path),
    }
    if register.map is not None:
        from pillarwise.files.registers.layers import write_dxf, write_geojson

        writers |= {
            "register.geojson": partial(write_geojson, register),
            "register.dxf": partial(write_dxf, register),
        }
    if "ageing" in register.tables:
        writers["ageing.csv"] = partial(spreadsheets.write_csv, register.tables["ageing"])
    chosen = {name: write for name, write in writers.items() if only in (None, name)}
    write_folder(out, chosen, inputs, replaces=OF_A_REGISTER)
