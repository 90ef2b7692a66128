"""`pillarwise sweep`, `montecarlo` and `surrogate`: commands that run many pillars."""

import sys
from pathlib import Path
from typing import Any

import click

from pillarwise.cli import options
from pillarwise.cli.terminal import print_document, say
from pillarwise.wording import counted


@click.command()
@click.argument("study", metavar="STUDY.toml", type=options.PATH)
@options.out_file("FILE.csv", "Write each run here as it ends; the same command resumes it.")
@click.option(
    "--workers", type=click.IntRange(1), metavar="N", help="Cores to use; by default all."
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
@click.option(
    "--mix-solvers",
    is_flag=True,
    help="Resume a sweep that another revision of the solver began. Each row records its own.",
)
@options.as_json
def sweep(study: Path, out: Path | None, as_json: bool, **choices: Any) -> None:
    """Simulate a grid, a Latin hypercube or a Sobol design of pillars."""
    from pillarwise.report.document import Document, Section
    from pillarwise.simulation.study import ANSWERS
    from pillarwise.workflows.sweep import run_study

    done = run_study(study, out, **choices)
    runs = done.table.drop(columns=["format", "study"])
    if as_json or out is None:
        shown = runs if as_json else runs.loc[:, runs.nunique() > 1]
        print_document(Document("", [Section("Runs", tables={"runs": shown})]), as_json)
    counts = ", ".join(
        f"{count:,} {status}" for status, count in runs["status"].value_counts().items()
    )
    summary = f"{counted(len(runs), 'run')}: {counts}."
    if out is not None:
        summary += f" Wrote {out}" if done.simulated else f" {out} had them all already."
    say(summary, stderr=as_json)
    for message in runs["message"].dropna().unique()[:5]:
        say(f"- {message}", stderr=True)
    sys.exit(0 if runs["status"].isin(ANSWERS).all() else options.INCOMPLETE)


@click.command()
@click.argument("case", metavar="CASE.toml", type=options.PATH)
@click.option("--samples", type=int, default=10_000, show_default=True, metavar="N")
@options.simulate
@options.seed
@options.site
@options.out_study
@options.as_json
def montecarlo(case: Path, as_json: bool, **choices: Any) -> None:
    """Yield and p_failure of one pillar, with the distributions under the case's [uncertain]."""
    from pillarwise.workflows.montecarlo import montecarlo

    document = montecarlo(case, **choices)
    print_document(document, as_json, choices["out"])
    sys.exit(options.INCOMPLETE if document.unanswered else 0)


@click.group()
def surrogate() -> None:
    """Rebuild or check the default surrogate of the simulator."""


_runs = click.option(
    "--runs",
    type=options.PATH,
    metavar="DIR",
    help="Keep the simulations here, so that the job can be resumed.",
)

_structure = click.option(
    "--structure",
    is_flag=True,
    help="Those of structure and support, and not that of sound pillars.",
)


@surrogate.command()
@click.option(
    "--out", type=options.PATH, required=True, metavar="FILE", help="Write the surrogate here."
)
@_structure
@_runs
@click.option(
    "--quick",
    is_flag=True,
    help="Try the job out on a few sound pillars. The result is unfit for ratings.",
)
def build(out: Path, structure: bool, runs: Path | None, quick: bool) -> None:
    """Simulate the training pillars and fit the surrogate."""
    from pillarwise.studies.surrogate import sound
    from pillarwise.studies.surrogate import structure as of_structure

    if quick and structure:
        raise click.UsageError("--quick cannot be used with --structure")
    if quick:
        sound.try_out(out, runs)
    elif structure:
        of_structure.build(out, runs)
    else:
        sound.build(out, runs)
    say(f"Wrote {out}", stderr=True)


@surrogate.command()
@click.option(
    "--count", type=click.IntRange(10, 100_000), default=500, show_default=True, metavar="N"
)
@options.seed
@_structure
@_runs
@options.as_json
def check(structure: bool, as_json: bool, **choices: Any) -> None:
    """Compare the installed surrogate with fresh simulations."""
    from pillarwise.studies.surrogate import sound
    from pillarwise.studies.surrogate import structure as of_structure

    document = of_structure.check(**choices) if structure else sound.check(**choices)
    print_document(document, as_json)
