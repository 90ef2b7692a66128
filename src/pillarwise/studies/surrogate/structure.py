"""`surrogate build` and `surrogate check`, for the surrogates of structure and support."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pillarwise.files.disk import PathLike, text_writer, write_all
from pillarwise.report.document import Document, Section
from pillarwise.rock.arrays import Columns, Floats
from pillarwise.simulation.ratios import simulated_ratios
from pillarwise.simulation.structure_surrogate import FAMILIES, structure_surrogate
from pillarwise.studies.surrogate.structure_fitting import (
    answers_in,
    fit_structure,
    proportions_in,
    worse_pairs,
)
from pillarwise.studies.surrogate.structure_trials import RESULTS, RUNS, structure_trials
from pillarwise.workflows.sweep import run_all

_PAIRS = 50_000


def _simulated(
    family: str, population: str, design: str, count: int, seed: int, folder: PathLike | None
) -> pd.DataFrame:
    log = None if folder is None else Path(folder, f"{family}-{population}-{design}.csv")
    trials = structure_trials(family, design, count, seed, population)
    return run_all(trials, simulated_ratios, RESULTS, log).table


def build(out: PathLike, runs: PathLike | None = None) -> None:
    """Simulate each family's pillars, keeping them in the folder `runs`; write the surrogates to `out`."""
    tables = {}
    for family, counts in RUNS.items():
        parts = enumerate(counts.items(), 1)
        tables[family] = pd.concat(
            [_simulated(family, kind, "sobol", count, seed, runs) for seed, (kind, count) in parts]
        )
    write_all({Path(out): text_writer(json.dumps(fit_structure(tables).to_dict()) + "\n")})


def check(count: int = 500, seed: int = 0, runs: PathLike | None = None) -> Document:
    """Against Latin hypercubes of `count` pillars in all, of which three in four are usual ones."""
    rows = []
    for family in FAMILIES:
        row: dict[str, Any] = {"family": family}
        for kind, share in [("usual", 0.75), ("whole", 0.25)]:
            each = math.ceil(share * count / len(FAMILIES))
            table = _simulated(family, kind, "lhs", each, seed, runs)
            row |= {f"{kind}_{name}": value for name, value in accuracy(family, table).items()}
        rows.append(row | order(family, seed))
    text = (
        "Errors are of the ratio, for usual pillars and over the whole ranges. Each pair of pillars "
        "differs by 5 % in one way for the worse, and is out of order if it gains by that."
    )
    section = Section("Surrogates", [text], {"families": pd.DataFrame(rows)})
    return Document("The surrogates of structure and support against fresh simulations", [section])


def accuracy(family: str, runs: pd.DataFrame) -> dict[str, float]:
    """The errors of a family's surrogate on some runs, as ratios. A run with no answer is missed."""
    errors = _answer(family, proportions_in(runs)) - answers_in(family, runs)
    return {
        "pillars": len(runs),
        "within_0.05": float(np.mean(np.abs(errors) <= 0.05)),
        "rms_error": float(np.sqrt(np.nanmean(errors**2))),
        "worst_excess": float(np.nanmax(errors)),
    }


def order(family: str, seed: int) -> dict[str, float]:
    """How often a change for the worse gains strength, and the most it gains, over the sound strength."""
    better, worse, left = worse_pairs(family, [seed, 1], _PAIRS)
    gains = _answer(family, worse) * left - _answer(family, better)
    return {"pairs_out_of_order": float(np.mean(gains > 1e-4)), "worst_gain": float(gains.max())}


def _answer(family: str, proportions: Columns) -> Floats:
    surrogate = structure_surrogate()
    return surrogate.gain(proportions) if family == "support" else surrogate.flawed(proportions)
