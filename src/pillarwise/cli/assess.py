"""`pillarwise assess`."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from pillarwise.cli import assess_screen, options
from pillarwise.cli.terminal import print_json
from pillarwise.wording import those_that_apply

_FILES = ("site", "properties", "terrain", "assets", "inspections", "model")


@click.command()
@click.argument("table", metavar="INPUT", type=options.PATH)
@options.site
@options.properties
@options.terrain
@options.assets
@options.inspections
@click.option("--sheet", metavar="NAME", help="Sheet of the workbook to read.")
@click.option(
    "--model", type=options.PATH, metavar="FILE", help="Trained model to add as a third view."
)
@options.simulate
@options.calibrate
@click.option(
    "--cascades/--no-cascades",
    default=None,
    help="Find key pillars and the probability of a collapse; by default up to 20,000 pillars.",
)
@click.option(
    "--without",
    multiple=True,
    metavar="ID,...",
    help="Take these pillars off the plan, as a what-if.",
)
@click.option(
    "--compare",
    type=options.PATH,
    metavar="FILE",
    help="Earlier register, or project, to compare with. Its damage carries forward.",
)
@options.seed
@click.option(
    "--top",
    type=click.IntRange(0),
    metavar="N",
    help="Pillars to list in the terminal; 0 for all. By default, as many as fit the screen.",
)
@click.option("--details", is_flag=True, help="Print every reason, table and assumption too.")
@click.option(
    "--pages",
    type=click.IntRange(0, 100),
    default=3,
    show_default=True,
    metavar="N",
    help="Worst pillars that get a page, with a simulated section, in the report.",
)
@click.option(
    "--project",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.pillarwise",
    help="Save the inputs and the register to this project.",
)
@options.out_folder("register.csv, register.xlsx, report.html and any plan")
@options.as_json
def assess(table: Path, top: int | None, details: bool, as_json: bool, **choices: Any) -> None:
    """Rate and rank the pillars of a table (CSV, XLSX, XLS, ODS), a plan (DXF, STR, GIS) or a project."""
    from pillarwise.project.database import is_project
    from pillarwise.workflows.assess import assess

    project, out = choices["project"], choices["out"]
    is_unsaved = is_project(table) and project is None and any(choices[name] for name in _FILES)
    written = those_that_apply(
        (project, f"Saved to {project}"),
        (is_unsaved, f"Nothing was saved; to keep what you added, give --project {table}"),
        (out, f"The register and the report go to {Path(out or '', 'report.html')}"),
    )
    if as_json:
        register = assess(table, **choices)
        assess_screen.print_reading(register)
        print_json(register.to_dict())
        assess_screen.print_warnings(register, written)
    else:
        show = assess_screen.print_details if details else assess_screen.print_screen
        register = assess(table, when_rated=partial(show, top=top, written=written), **choices)
    mine = register.evaluation.mine
    left_out = mine.account.unplaced_damage or (mine.assets and mine.assets.faults)
    sys.exit(options.INCOMPLETE if len(register.not_assessed) or left_out else 0)
