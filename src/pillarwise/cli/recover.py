"""`pillarwise recover`."""

import sys
from typing import Any

import click

from pillarwise.cli import options
from pillarwise.cli.terminal import print_document


@click.command()
@click.argument("table", type=options.PATH, metavar="INPUT")
@click.option(
    "--min-fos", type=float, required=True, metavar="F", help="Least factor of safety at any step."
)
@click.option("--max-span", type=float, metavar="M", help="Widest open circle, in metres.")
@click.option(
    "--access",
    multiple=True,
    metavar="X,Y|ID",
    help="The way in: a point of the drawing, or the room beside a pillar. May be repeated.",
)
@options.site
@options.properties
@options.terrain
@options.assets
@options.inspections
@options.seed
@options.out_folder("report.html, result.json, steps.csv, recovery.geojson and recovery.dxf")
@options.as_json
def recover(as_json: bool, **choices: Any) -> None:
    """Which pillars can be taken, and in what order."""
    from pillarwise.workflows.recover import recover

    document = recover(**choices)
    print_document(document, as_json, choices["out"])
    sys.exit(options.INCOMPLETE if document.not_assessed else 0)
