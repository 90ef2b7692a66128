"""`pillarwise verify` and `pillarwise reproduce`."""

import sys
from pathlib import Path
from typing import Any

import click

from pillarwise.cli import options
from pillarwise.cli.terminal import print_document


@click.command()
@click.option("--quick", is_flag=True, help="Use coarser meshes and fewer pillars.")
@click.option(
    "--only",
    multiple=True,
    metavar="GROUP",
    help="Run one group of checks, such as one_zone, pillars or panels. May be repeated.",
)
@options.out_study
@options.as_json
def verify(quick: bool, only: tuple[str, ...], out: Path | None, as_json: bool) -> None:
    """Check the solvers against closed forms and published results."""
    from pillarwise.studies.verification import verify

    document = verify(quick, out, only)
    print_document(document, as_json, out)
    if not document.passed:
        sys.exit(options.INCOMPLETE)


@click.group()
def reproduce() -> None:
    """Rerun a paper, beside its printed values."""


@reproduce.command("legacy-pillars")
@click.option("--quick", is_flag=True, help="Use a small search, and fewer samples.")
@options.out_study
@options.as_json
def legacy_pillars(quick: bool, out: Path | None, as_json: bool) -> None:
    """The paper on simulation and surrogates of legacy pillars."""
    from pillarwise.studies.legacy_pillars import reproduce

    print_document(reproduce(out, quick), as_json, out)


@reproduce.command("liang-2020")
@click.argument("table", type=options.PATH)
@click.option("--quick", is_flag=True, help="Use the printed optima, without a search.")
@click.option(
    "--candidates",
    type=click.IntRange(4, 1000),
    default=10,
    show_default=True,
    metavar="N",
    help="Settings to try for each model.",
)
@options.seed
@options.site
@options.out_folder("report.html, result.json and the winner's model.json")
@options.as_json
def liang(table: Path, as_json: bool, **choices: Any) -> None:
    """The paper on boosted trees, run on its Table S1 or any labelled table of pillars."""
    from pillarwise.studies.liang.study import reproduce

    document = reproduce(table, **choices)
    print_document(document, as_json, choices["out"])
    sys.exit(options.INCOMPLETE if document.unanswered else 0)
