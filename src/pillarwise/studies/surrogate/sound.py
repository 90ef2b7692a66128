"""`surrogate build` and `surrogate check`, for the surrogate of sound pillars."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pillarwise.errors import InputError
from pillarwise.files.disk import PathLike, is_among, text_writer, write_all
from pillarwise.learning.metrics import regression_scores
from pillarwise.report.document import Document, Section
from pillarwise.simulation import structure_surrogate
from pillarwise.simulation.study import ANSWERS, Span
from pillarwise.simulation.surrogate import DOMAIN, INSTALLED, Surrogate, default_surrogate
from pillarwise.studies.surrogate.fitting import fit, pillars_of
from pillarwise.studies.surrogate.trials import (
    CHECKING_LOADS,
    SLENDER_LOADS,
    TRAINING_LOADS,
    results,
    run_trial,
    trials,
)
from pillarwise.wording import option
from pillarwise.workflows.sweep import run_all


@dataclass(kw_only=True)
class Accuracy(Document):
    """Over the pillars that the simulator `answered`, and for yield over those left `standing`.

    Errors of strength are shares of it. That of yield is in points of the yielded share.
    """

    answered: int
    strength_within_3_percent: float
    strength_rms_error: float
    strength_worst_excess: float
    collapse_called_rightly: float
    standing: int
    yield_r2: float
    yield_rmse_points: float


def _simulated(pillars: list[dict[str, Any]], folder: PathLike | None, name: str) -> pd.DataFrame:
    log = None if folder is None else Path(folder, f"{name}.csv")
    return run_all(pillars, run_trial, results(pillars[0]), log).table


def build(out: PathLike, runs: PathLike | None = None) -> None:
    """Simulate the training pillars, keeping them in the folder `runs`, and write the surrogate to `out`.

    Slender pillars get more loads, since their yield rises in jumps.
    """
    everywhere = _simulated(trials("sobol", 3072, 1, TRAINING_LOADS), runs, "training")
    slender = _simulated(trials("sobol", 1024, 2, SLENDER_LOADS, reach=0.45), runs, "slender")
    _write(fit(pd.concat([everywhere, slender], ignore_index=True)), out)


def try_out(out: PathLike, runs: PathLike | None = None) -> None:
    """The steps of `build`, on 16 slender pillars and with one round of fitting."""
    if is_among(Path(out), [INSTALLED, structure_surrogate.INSTALLED]):
        raise InputError(
            f"{out} is in use for ratings, for which a quick build is unfit; "
            f"choose another with {option('out')}"
        )
    pillars = trials("sobol", 16, 1, TRAINING_LOADS, reach=0.45)
    _write(fit(_simulated(pillars, runs, "quick"), rounds=1), out)


def _write(surrogate: Surrogate, out: PathLike) -> None:
    write_all({Path(out): text_writer(json.dumps(surrogate.to_dict()) + "\n")})


def check(count: int = 500, seed: int = 0, runs: PathLike | None = None) -> Accuracy:
    """Against a Latin hypercube of pillars, each under 0.1 to 2 times its strength."""
    ratios = Span(*DOMAIN["stress_ratio"], log=True)
    table = _simulated(trials("lhs", count, seed, CHECKING_LOADS, ratios=ratios), runs, "check")
    table = table[table["status_0"].isin(ANSWERS)]
    pillars = pillars_of(table, 0)
    surrogate = default_surrogate()
    strength = surrogate.strength(pillars)
    collapsed = (table["status_0"] == "collapse").to_numpy()
    errors = strength / table["strength"].to_numpy() - 1
    calls_collapse = pillars["stress"] > strength
    standing = ~collapsed & ~calls_collapse
    yielded = surrogate.yielded_fraction(pillars, strength)[standing]
    scores = regression_scores(table["yielded_0"].to_numpy()[standing], yielded)
    accuracy = Accuracy(
        "The surrogate against fresh simulations",
        [],
        answered=len(table),
        strength_within_3_percent=float(np.mean(np.abs(errors) <= 0.03)),
        strength_rms_error=float(np.sqrt(np.mean(errors**2))),
        strength_worst_excess=float(errors.max()),
        collapse_called_rightly=float(np.mean(calls_collapse == collapsed)),
        standing=int(standing.sum()),
        yield_r2=scores["r2"],
        yield_rmse_points=100 * scores["rmse"],
    )
    measures = pd.DataFrame(accuracy.facts.items(), columns=["measure", "value"])
    text = "Yield is scored on the pillars that both the simulator and the surrogate say stand."
    accuracy.sections.append(Section("Surrogate", [text], {"measures": measures}))
    return accuracy
