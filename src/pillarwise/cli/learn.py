"""`pillarwise train`, `predict` and `explain`."""

import sys
from pathlib import Path
from typing import Any

import click

from pillarwise.cli import options
from pillarwise.cli.terminal import print_document

_model = click.argument("model", type=options.PATH)
_table = click.argument("table", type=options.PATH)


@click.command()
@_table
@click.option("--target", metavar="COL", help="Column to predict.")
@click.option("--features", metavar="A,B", default="", help="Columns to predict it from.")
@click.option(
    "--levels", metavar="X,Y,Z", default="", help="The target's levels, from best to worst."
)
@click.option("--group", metavar="COL", help="Column of groups to leave out; by default the mine.")
@click.option(
    "--learner",
    metavar="NAME",
    help="For a number: ann, rf, svr, xgboost, elm, kelm or gp; by default the best of them. "
    "For levels: blend (the default), gbdt, xgboost, lightgbm, rf, adaboost, lr, gnb, gp, dt, "
    "mlp, svm or knn.",
)
@click.option("--search", type=click.Choice(["cco", "random"]), help="How to tune.")
@click.option(
    "--population",
    type=int,
    multiple=True,
    metavar="N",
    help="Candidates in a generation; repeat it to compare sizes.",
)
@click.option("--generations", type=int, metavar="N", help="Generations of the search.")
@options.seed
@options.site
@options.out_file("MODEL", "Save the model here, and its report beside it.")
@options.as_json
def train(table: Path, as_json: bool, **choices: Any) -> None:
    """Learn a number or ordered levels from a table."""
    from pillarwise.workflows.train import train

    print_document(train(table, **choices), as_json, choices["out"])


@click.command()
@_model
@_table
@options.site
@options.out_file("FILE.csv", "Write the predictions here.")
@options.as_json
def predict(model: Path, table: Path, site: Path | None, out: Path | None, as_json: bool) -> None:
    """Predict each row of a table that lies within the model's data."""
    from pillarwise.workflows.predict import predict

    document = predict(model, table, site=site, out=out)
    print_document(document, as_json, out)
    sys.exit(options.INCOMPLETE if document.unanswered else 0)


@click.command()
@_model
@_table
@click.option("--level", help="The level whose probability to explain; by default the worst.")
@options.site
@options.out_study
@options.as_json
def explain(model: Path, table: Path, as_json: bool, **choices: Any) -> None:
    """Shapley values: what each feature adds to each prediction."""
    from pillarwise.workflows.explain import explain

    document = explain(model, table, **choices)
    print_document(document, as_json, choices["out"])
    sys.exit(options.INCOMPLETE if document.unanswered else 0)
