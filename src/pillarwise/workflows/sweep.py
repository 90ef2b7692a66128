"""`sweep`: many simulations, resumable."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from pillarwise.errors import InputError
from pillarwise.files.disk import PathLike, refuse_overwrite
from pillarwise.files.settings.studies import read_study
from pillarwise.files.simulations.runs import FORMAT, RunLog
from pillarwise.progress import listener
from pillarwise.simulation.batch import as_finished
from pillarwise.simulation.cluster import as_finished_on
from pillarwise.simulation.revision import SOLVER_REVISION
from pillarwise.simulation.study import RESULTS, run
from pillarwise.threads import thread_count
from pillarwise.wording import option

Work = Callable[..., dict[str, Any]]
OtherSolvers = Literal["never", "if_finished", "mixed"]
"""When the stored runs of another revision of the solver are kept."""
_KILLED = {"status": "error", "message": "the run killed its workers"}


@dataclass(frozen=True)
class Runs:
    """The `table` has a row for each case. So many of them were `simulated` now, and the rest were stored."""

    table: pd.DataFrame
    simulated: int


def sweep(
    study: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    mix_solvers: bool = False,
) -> pd.DataFrame:
    """Simulate every case of a study file, or of a mapping with the same keys; a row for each.

    With `out`, rows go to that CSV file as they come, and the same call resumes it. `scheduler` is
    the address of a Dask cluster. The column `solver` has the revision that gave each run. A sweep that
    another revision finished is returned as it is; one that it began is resumed only with `mix_solvers`.
    """
    return run_study(
        study, out, workers=workers, scheduler=scheduler, mix_solvers=mix_solvers
    ).table


def run_study(
    study: PathLike | Mapping[str, Any],
    out: PathLike | None,
    *,
    workers: int | None,
    scheduler: str | None,
    mix_solvers: bool,
) -> Runs:
    """As `sweep`, for a caller that must also know whether anything was left to simulate."""
    if out is not None and Path(out).suffix.lower() != ".csv":
        raise InputError(f"a sweep is written as CSV, so {out} must end in .csv")
    refuse_overwrite([] if out is None else [Path(out)], [study])
    plan = read_study(study)
    cases = [point | dict(plan.fixed) for point in plan.points()]
    others: OtherSolvers = "mixed" if mix_solvers else "if_finished"
    return run_all(
        cases, run, RESULTS, out, workers=workers, scheduler=scheduler, other_solvers=others
    )


def run_all(
    cases: Sequence[Mapping[str, Any]],
    work: Work,
    results: Sequence[str],
    out: PathLike | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    other_solvers: OtherSolvers = "never",
) -> Runs:
    """Do `work` on each case that `out` does not hold yet. `results` are the columns that it gives."""
    study = "s" + hashlib.sha256(json.dumps(cases, sort_keys=True).encode()).hexdigest()[:15]
    log = RunLog(None if out is None else Path(out), [*sorted(cases[0]), *results], study)
    left = [(number, case) for number, case in enumerate(cases, 1) if number not in log.lines]
    _check_solvers(log, out, len(left), other_solvers)
    if log.stored_format < FORMAT and not left:
        return Runs(log.table(), simulated=0)  # so the release that wrote it can still read it
    log.save()
    if not left:
        return Runs(log.table(), simulated=0)

    if log.lines:
        listener().notice(f"Resuming: {len(log.lines):,} of {len(cases):,} runs are done.")
    numbered = partial(_without_number, work)
    if scheduler:
        finished = as_finished_on(scheduler, numbered, left)
    else:
        finished = as_finished(numbered, left, min(workers or thread_count(), thread_count()))
    for (number, case), result in listener().track(finished, len(left), "Simulating"):
        log.add(number, {**case, **(result or _KILLED)})
    log.save()
    return Runs(log.table(), simulated=len(left))


def _check_solvers(log: RunLog, out: PathLike | None, left: int, kept: OtherSolvers) -> None:
    """Refuse the stored runs of another solver, or say that they are kept."""
    others = sorted(log.solvers - {SOLVER_REVISION})
    if not others:
        return
    found = (
        f"{out} has runs by revision {' and '.join(map(str, others))} of the solver, "
        f"and this is revision {SOLVER_REVISION}, whose results differ"
    )
    if kept == "never":
        raise InputError(
            f"{found}. It is left as it is; choose another folder with {option('runs')}"
        )
    if left and kept != "mixed":
        raise InputError(
            f"{found}. It is left as it is, with {len(log.lines):,} runs done and {left:,} to do. "
            f"To run them all afresh, choose another file with {option('out')}. To keep those that are "
            f"done, use {option('mix_solvers')}; the column 'solver' then tells them apart"
        )
    listener().notice(f"{found}. They are kept as they are.")


def _without_number(work: Work, job: tuple[int, Any], *cancel: Any) -> dict[str, Any]:
    return work(job[1], *cancel)
