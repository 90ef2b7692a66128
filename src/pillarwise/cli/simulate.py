"""`pillarwise simulate`."""

import sys
from pathlib import Path
from typing import Any

import click

from pillarwise.cli import options
from pillarwise.cli.terminal import print_json, say
from pillarwise.rock.quantities import CASE_KEYS


@click.command()
@click.argument("case", metavar="[CASE.toml|PLAN]", type=options.PATH, required=False)
@click.option(
    "--pillar", metavar="ID", help="Simulate this pillar of a plan or a table, as it is drawn."
)
@options.properties
@options.site
@options.out_folder("report.html, result.json and pillar.vtu")
@options.as_json
@options.quantity_flags(CASE_KEYS)
def simulate(case: Path | None, out: Path | None, as_json: bool, **keys: Any) -> None:
    """Simulate one pillar in 3D. Each key of the case file is also a flag, which wins."""
    from pillarwise.workflows.simulate import simulate

    solution = simulate(case, out=out, **keys)
    if as_json:
        print_json(solution.to_dict())
    else:
        from pillarwise.report.simulation_page import finding

        say(finding(solution), "bold")
        if solution.rating is not None:
            say(solution.rating.in_words, "bold")
        say(
            f"{solution.zone_count:,} zones, {solution.steps:,} iterations, {solution.seconds:.2f} s."
        )
        say("\n".join(f"- {text}" for text in solution.to_dict()["assumptions"]), "dim")
    if out is not None:
        say(f"Wrote {out / 'report.html'}", stderr=True)
    if not solution.answered:
        sys.exit(options.INCOMPLETE)
