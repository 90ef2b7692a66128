"""`pillarwise design`."""

from typing import Any

import click

from pillarwise.cli import options
from pillarwise.cli.terminal import print_document
from pillarwise.rock.quantities import DESIGN_KEYS


@click.command()
@click.option("--target-fos", type=float, metavar="F", help="Least factor of safety.")
@click.option(
    "--target-p-failure", type=float, metavar="P", help="Greatest probability of failure."
)
@options.site
@options.simulate
@options.out_folder("report.html, with a chart over depth and width, and result.json")
@options.as_json
@options.quantity_flags(DESIGN_KEYS)
def design(as_json: bool, **choices: Any) -> None:
    """The least width, and so the greatest extraction, that meets a target."""
    from pillarwise.workflows.design import design

    print_document(design(**choices), as_json, choices["out"])
