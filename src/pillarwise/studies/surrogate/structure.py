"""`surrogate build` and `surrogate check`, for the surrogates of structure and support."""

import json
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
    fit_structure,
    proportions_in,
    ratios_in,
    worse_pairs,
)
from pillarwise.studies.surrogate.structure_trials import RESULTS, RUNS, structure_trials
from pillarwise.workflows.sweep import run_all

_PAIRS = 50_000


def _simulated(
    family: str, design: str, count: int, seed: int, folder: PathLike | None
) -> pd.DataFrame:
    log = None if folder is None else Path(folder, f"{family}-{design}.csv")
    return run_all(structure_trials(family, design, count, seed), simulated_ratios, RESULTS, log)


def build(out: PathLike, runs: PathLike | None = None) -> None:
    """`runs` is a folder."""
    tables = {family: _simulated(family, "sobol", count, 1, runs) for family, count in RUNS.items()}
    write_all({Path(out): text_writer(json.dumps(fit_structure(tables).to_dict()) + "\n")})


def check(count: int = 500, seed: int = 0, runs: PathLike | None = None) -> Document:
    """Against a Latin hypercube of pillars in each family, `count` in all."""
    each = -(-count // len(FAMILIES))
    rows = [
        scores(family, _simulated(family, "lhs", each, seed, runs), seed) for family in FAMILIES
    ]
    text = (
        "Errors are of the ratio; for support, they are a share of it. Each pair of pillars differs "
        "by 5 % in one way for the worse, and is out of order if it gains by that."
    )
    section = Section("Surrogates", [text], {"families": pd.DataFrame(rows)})
    return Document("The surrogates of structure and support against fresh simulations", [section])


def scores(family: str, runs: pd.DataFrame, seed: int) -> dict[str, Any]:
    answered = runs.dropna(subset="supported")
    true = ratios_in(family, answered)
    errors = (_ratio(family, proportions_in(answered)) - true) / np.maximum(true, 1)
    better, worse, left = worse_pairs(family, [seed, 0, 0], _PAIRS)
    gains = _ratio(family, worse) * left / _ratio(family, better) - 1
    return {
        "family": family,
        "pillars": len(runs),
        "answered": len(answered),
        "within_0.05": float(np.mean(np.abs(errors) <= 0.05)),
        "rms_error": float(np.sqrt(np.mean(errors**2))),
        "worst_excess": float(errors.max()),
        "pairs_out_of_order": float(np.mean(gains > 1e-4)),
        "worst_gain": float(gains.max()),
    }


def _ratio(family: str, proportions: Columns) -> Floats:
    surrogate = structure_surrogate()
    return surrogate.credit(proportions) if family == "support" else surrogate.flawed(proportions)
