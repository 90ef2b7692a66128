"""`pillarwise assess`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pillarwise.cli import options
from pillarwise.cli.terminal import print_json, print_sections, print_table, say
from pillarwise.wording import chance

if TYPE_CHECKING:
    from pillarwise.assessment.register import Register


@click.command()
@click.argument("table", metavar="INPUT", type=options.PATH)
@options.site
@options.properties
@options.terrain
@options.assets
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
    help="Earlier register to compare with. Its damage carries forward.",
)
@options.seed
@click.option(
    "--top",
    type=click.IntRange(0),
    default=25,
    show_default=True,
    metavar="N",
    help="Pillars to list in the terminal; 0 for all.",
)
@click.option(
    "--pages",
    type=click.IntRange(0, 100),
    default=3,
    show_default=True,
    metavar="N",
    help="Worst pillars that get a page, with a simulated section, in the report.",
)
@options.out_folder("register.csv, register.xlsx, report.html and any plan")
@options.as_json
def assess(table: Path, top: int, as_json: bool, **choices: Any) -> None:
    """Rate and rank the pillars of a table (CSV, TSV, XLSX, XLS, ODS) or a plan (DXF, STR, GIS)."""
    from pillarwise.workflows.assess import assess

    register = assess(table, **choices)
    say(f"Read {'; '.join(register.understood)}.", "dim", stderr=True)
    if as_json:
        print_json(register.to_dict())
    else:
        _print_register(register, top or len(register.pillars))
    for warning in register.warnings:
        say(f"Warning: {warning}", "bold", stderr=True)
    if choices["out"] is not None:
        say(f"Wrote the register and {choices['out'] / 'report.html'}", stderr=True)
    assets = register.evaluation.mine.assets
    sys.exit(options.INCOMPLETE if len(register.not_assessed) or (assets and assets.faults) else 0)


def _print_register(register: "Register", top: int) -> None:
    from pillarwise.report.findings import further_sections

    pillars, skipped = register.pillars, register.not_assessed
    rows = [
        [
            row["id"],
            row["risk"],
            chance(row["p_failure"]),
            f"{row['fos']:.2f}",
            row["action"],
            row["reason"],
        ]
        for row in pillars.head(top).fillna({"action": ""}).to_dict("records")
    ]
    if rows:
        headings = ["Pillar", "Risk", "P(failure)", "FoS", "Action", "Why"]
        print_table(headings, rows, ["Pillar", "Risk", "Action", "Why"])
    if len(pillars) > top:
        say(f"... and {len(pillars) - top} more, ranked lower; see them with --top 0 or --out.")
    if len(skipped):
        lines = map("  {}: {}".format, skipped["id"], skipped["reason"])
        say("\n".join(["\nNot assessed, and so not known to be safe:", *lines]))
    print_sections(further_sections(register, 8, with_figures=False))
    say("\n".join(["\nAssumptions:", *(f"- {text}" for text in register.assumptions)]), "dim")
    counts = ", ".join(f"{count} {risk}" for risk, count in register.counts.items())
    say("\n".join(["\nFinding:", *register.findings]), "bold")
    say(f"\n{counts}; {len(skipped)} not assessed.", "bold")
