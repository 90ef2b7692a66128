"""`pillarwise fieldsheet`, `history` and `withdraw`: a mine's record over time."""

import sys
from pathlib import Path
from typing import Any

import click

from pillarwise.cli import options
from pillarwise.cli.terminal import print_document, print_json, print_sections, say
from pillarwise.errors import InputError

_LISTED = 20


@click.command()
@click.argument("table", metavar="INPUT", type=options.PATH)
@options.site
@options.properties
@options.terrain
@options.inspections
@options.calibrate
@options.out_folder("fieldsheet.html and fieldsheet.xlsx")
@options.as_json
def fieldsheet(table: Path, as_json: bool, **choices: Any) -> None:
    """A sheet to take underground, and to bring back as --inspections."""
    from pillarwise.report.document import Section
    from pillarwise.workflows.fieldsheet import OUTPUTS, fieldsheet

    sheet = fieldsheet(table, **choices)
    if as_json:
        print_json(sheet.to_dict())
    else:
        first = sheet.pillars.head(_LISTED).round({"width": 2})
        print_sections([Section("The first that are due", tables={"pillars": first})])
        say("\n".join(["", *sheet.notes]))
    for warning in sheet.register.warnings:
        say(f"Warning: {warning}", stderr=True)
    if choices["out"] is None:
        say("To print it or fill it in, write it with --out DIR.", stderr=True)
    else:
        say(f"Wrote {' and '.join(str(choices['out'] / name) for name in OUTPUTS)}", stderr=True)
    sys.exit(options.INCOMPLETE if len(sheet.register.not_assessed) else 0)


@click.command()
@click.argument("project", type=options.PATH)
@click.option("--pillar", metavar="ID", help="This pillar's ratings and inspections.")
@click.option("--since", metavar="DATE", help="What changed after this date, as 2024-06-30.")
@click.option("--until", metavar="DATE", help="What changed up to this date.")
@click.option(
    "--register", type=int, metavar="N", help="Print the JSON of this register, as issued."
)
@options.out_study
@options.as_json
def history(project: Path, register: int | None, as_json: bool, **choices: Any) -> None:
    """A project's registers and files, one pillar's history, or what changed between two dates."""
    from pillarwise.project.registers import document_of
    from pillarwise.workflows.history import history

    if register is not None:
        print_json(document_of(project, register))
    else:
        print_document(history(project, **choices).document, as_json, choices["out"])


@click.command()
@click.argument("project", type=options.PATH)
@click.option("--inspection", type=int, metavar="N", help="Its number, from history --pillar.")
@click.option("--file", type=int, metavar="N", help="Its number, from history.")
def withdraw(project: Path, inspection: int | None, file: int | None) -> None:
    """Take back an inspection or a file that was a mistake. The project keeps it, but does not use it."""
    from pillarwise.workflows.withdraw import withdraw

    if inspection is None and file is None:
        raise InputError("say what to take back, with --inspection or --file")
    taken = withdraw(project, inspection=inspection, file=file)
    say(f"Took back {taken.in_words}. Assess the project again for the ratings without that.")
