"""`sweep`: many simulations, resumable."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from pillarwise.errors import InputError
from pillarwise.files.disk import PathLike, refuse_overwrite
from pillarwise.files.settings.studies import read_study
from pillarwise.files.simulations.runs import RunLog
from pillarwise.progress import listener
from pillarwise.simulation.batch import as_finished
from pillarwise.simulation.cluster import as_finished_on
from pillarwise.simulation.study import RESULTS, run
from pillarwise.threads import thread_count

Work = Callable[..., dict[str, Any]]
_KILLED = {"status": "error", "message": "the run killed its workers"}


def sweep(
    study: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Simulate every case of a study file, or of a mapping with the same keys; a row for each.

    With `out`, rows go to that CSV file as they come, and the same call resumes it. `scheduler` is
    the address of a Dask cluster.
    """
    if out is not None and Path(out).suffix.lower() != ".csv":
        raise InputError(f"a sweep is written as CSV, so {out} must end in .csv")
    refuse_overwrite([] if out is None else [Path(out)], [study])
    plan = read_study(study)
    cases = [point | dict(plan.fixed) for point in plan.points()]
    return run_all(cases, run, RESULTS, out, workers, scheduler)


def run_all(
    cases: Sequence[Mapping[str, Any]],
    work: Work,
    results: Sequence[str],
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Do `work` on each case that `out` does not hold yet."""
    study = "s" + hashlib.sha256(json.dumps(cases, sort_keys=True).encode()).hexdigest()[:15]
    log = RunLog(None if out is None else Path(out), [*sorted(cases[0]), *results], study)
    left = [job for job in enumerate(cases, 1) if job[0] not in log.lines]
    if log.lines:
        listener().notice(f"Resuming: {len(log.lines):,} of {len(cases):,} runs are done.")
    numbered = partial(_without_number, work)
    finished = (
        as_finished_on(scheduler, numbered, left)
        if scheduler and left
        else as_finished(numbered, left, min(workers or thread_count(), thread_count()))
    )
    for (number, case), result in listener().track(finished, len(left), "Simulating"):
        log.add(number, {**case, **(result or _KILLED)})
    return log.tidy()


def _without_number(work: Work, job: tuple[int, Any], *cancel: Any) -> dict[str, Any]:
    return work(job[1], *cancel)
