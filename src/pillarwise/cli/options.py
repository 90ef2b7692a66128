"""Options that commands share."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

from pillarwise.rock.quantity import Quantity

Command = TypeVar("Command", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)
INCOMPLETE = 3
"""The exit status when some rows were not assessed, or a solve gave no answer."""

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")


def out_folder(contents: str) -> Callable[[Command], Command]:
    folder = click.Path(file_okay=False, path_type=Path)
    return click.option("--out", type=folder, metavar="DIR", help=f"Write {contents} here.")


def out_file(metavar: str, text: str) -> Callable[[Command], Command]:
    file = click.Path(dir_okay=False, path_type=Path)
    return click.option("--out", type=file, metavar=metavar, help=text)


def out_study(command: Command) -> Command:
    return out_folder("report.html and result.json")(command)


site = click.option(
    "--site", type=PATH, metavar="FILE", help="Site file: defaults, columns and rules."
)
properties = click.option(
    "--properties", type=PATH, metavar="TABLE", help="Table to join to a plan by id."
)
terrain = click.option(
    "--terrain",
    type=PATH,
    metavar="FILE",
    help="Ground levels, for depths: points, contours or a GeoTIFF.",
)
assets = click.option(
    "--assets",
    type=PATH,
    metavar="FILE",
    help="What stands above: a plan layer, or a table of id, x and y.",
)
inspections = click.option(
    "--inspections",
    type=PATH,
    multiple=True,
    metavar="FILE",
    help="Dated inspections: id, inspected, observed, any new width, notes. May be repeated.",
)
calibrate = click.option(
    "--calibrate/--no-calibrate",
    default=None,
    help="Calibrate fully to the observed states, good news included. A project keeps the choice.",
)
seed = click.option(
    "--seed", type=click.IntRange(0, 2**31), default=0, metavar="N", help="Random seed."
)
simulate = click.option(
    "--simulate", is_flag=True, help="Simulate directly, without the surrogate."
)


def quantity_flags(quantities: Mapping[str, Quantity]) -> Callable[[Command], Command]:
    """A flag for each quantity. Values stay text here; the workflow checks them."""

    def decorate(command: Command) -> Command:
        for quantity in reversed(list(quantities.values())):
            flag = "--" + quantity.name.replace("_", "-")
            metavar = "|".join(quantity.words) or quantity.symbol or "N"
            text = f"{quantity.help}."
            if quantity.default is not None:
                text += f" [default: {quantity.default}]"
            command = click.option(flag, metavar=metavar, help=text)(command)
        return command

    return decorate
