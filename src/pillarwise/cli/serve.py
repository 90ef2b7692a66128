"""`pillarwise serve` and `examples`: ways in for a newcomer."""

import shutil
from pathlib import Path

import click
from click.core import ParameterSource

from pillarwise.cli import options
from pillarwise.cli.terminal import say
from pillarwise.errors import InputError


@click.command()
@click.argument("project", type=click.Path(dir_okay=False, path_type=Path), required=False)
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, metavar="N")
@click.option(
    "--folder",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="PILLARWISE_PROJECTS",
    show_envvar=True,
    metavar="DIR",
    help="Where projects are kept; by default among your user data. With PROJECT, they are beside it.",
)
def serve(project: Path | None, port: int, folder: Path | None) -> None:
    """The web app, for this machine alone. It opens PROJECT, or the one that was last worked on."""
    from pillarwise.web.app import serve
    from pillarwise.web.shelf import Shelf

    is_typed = (
        click.get_current_context().get_parameter_source("folder") is ParameterSource.COMMANDLINE
    )
    if project and folder and is_typed and folder.resolve() != project.parent.resolve():
        raise InputError(f"{project} is worked on where it is; give it or --folder, and not both")
    shelf = Shelf.of(project, folder)

    def ready(address: str) -> None:
        say(f"Open {address} in a browser. Ctrl-C stops the app.")
        say(f"Projects are saved in {shelf.folder}", stderr=True)

    serve(shelf, port, ready)


@click.command()
@click.argument("folder", type=options.PATH, required=False)
def examples(folder: Path | None) -> None:
    """Copy the examples into a new FOLDER, or say where they are."""
    from pillarwise.files.disk import writing
    from pillarwise.files.examples import EXAMPLES

    if folder is not None:
        if folder.exists():
            raise InputError(f"{folder} exists already; name a new folder")
        with writing(folder):
            shutil.copytree(EXAMPLES, folder, ignore=shutil.ignore_patterns("__pycache__"))
    say(str(folder or EXAMPLES))
