"""`pillarwise design`."""

from collections.abc import Callable
from typing import Any

import click

from pillarwise.cli import options
from pillarwise.cli.terminal import print_document
from pillarwise.rock.quantities import DESIGN_KEYS


def _number(flag: str, unit: str, text: str) -> Callable[[options.Command], options.Command]:
    """An option for a number. Its value stays text, so that it may carry a unit."""
    return click.option(flag, metavar=unit, help=text)


@click.command()
@click.option("--target-fos", type=float, metavar="F", help="Least factor of safety.")
@click.option(
    "--target-p-failure", type=float, metavar="P", help="Greatest probability of failure."
)
@click.option(
    "--allow-slender", is_flag=True, help="Let w/h be 0.8 or less, today or in a scenario."
)
@click.option("--no-scenarios", is_flag=True, help="Design for today alone.")
@_number("--max-span", "m", "Widest room that is allowed, where the room is solved for.")
@_number("--length-to-width", "R", "Make pillars so many times as long as they are wide.")
@_number("--panel-width", "m", "Size barriers for panels so wide, from one to the next.")
@_number("--panel-length", "m", "Length of those panels; long if absent.")
@options.site
@options.simulate
@options.out_folder("report.html, result.json and the layout (GeoJSON, DXF and CSV)")
@options.as_json
@options.quantity_flags(DESIGN_KEYS)
def design(as_json: bool, **choices: Any) -> None:
    """The least width, or the widest room, that meets a target; and the barriers between panels."""
    from pillarwise.workflows.design import design

    print_document(design(**choices), as_json, choices["out"])
