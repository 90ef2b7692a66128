"""`pillarwise remediate`."""

import sys
from pathlib import Path
from typing import Any

import click

from pillarwise.cli import options
from pillarwise.cli.terminal import print_document


@click.command()
@click.argument("table", metavar="INPUT", type=options.PATH)
@click.option(
    "--target-p-failure", type=float, metavar="P", help="Greatest probability of failure to leave."
)
@click.option(
    "--budget",
    type=float,
    metavar="COST",
    help="Most to spend: in the site's costs, or else in m3.",
)
@options.site
@options.properties
@options.terrain
@options.assets
@options.inspections
@options.calibrate
@options.seed
@options.out_folder("report.html, treated.csv, steps.csv, result.json and the plan's layers")
@options.as_json
def remediate(table: Path, as_json: bool, **choices: Any) -> None:
    """What to fill or confine, and in what order, to meet a target or to spend a budget best."""
    from pillarwise.workflows.remediate import remediate

    plan = remediate(table, **choices)
    print_document(plan, as_json, choices["out"])
    sys.exit(options.INCOMPLETE if plan.not_assessed else 0)
