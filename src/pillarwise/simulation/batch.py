"""Many solves at once, on threads: the kernels release the interpreter's lock."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from pillarwise.errors import InputError
from pillarwise.progress import listener
from pillarwise.simulation.case import Case
from pillarwise.simulation.cell import cell_mesh
from pillarwise.simulation.solution import solve
from pillarwise.threads import thread_count

_SECONDS_PER_ZONE = 1.5e-4
Job = TypeVar("Job")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Outcome:
    """A solution without its fields. `trouble` says why there is no answer, if there is none."""

    collapsed: bool = False
    strength: float | None = None
    yielded_fraction: float | None = None
    no_peak: bool = False
    trouble: str = ""


def as_finished(
    work: Callable[[Job, threading.Event], Result], jobs: Iterable[Job], workers: int
) -> Iterator[tuple[Job, Result]]:
    """Do the jobs, a few ahead. Once the caller stops listening, the event tells `work` to stop too."""
    cancel, waiting = threading.Event(), iter(jobs)
    with ThreadPoolExecutor(workers) as pool:
        try:
            running = {pool.submit(work, job, cancel): job for job in islice(waiting, 2 * workers)}
            while running:
                done, _ = wait(running, timeout=0.2, return_when=FIRST_COMPLETED)
                for job in islice(waiting, len(done)):
                    running[pool.submit(work, job, cancel)] = job
                for future in done:
                    yield running.pop(future), future.result()
        finally:
            cancel.set()


def solve_each(cases: Iterable[Case]) -> dict[Case, Outcome]:
    """Solve each distinct case once."""
    distinct = list(dict.fromkeys(cases))
    if not distinct:
        return {}
    listener().notice(f"Simulating {len(distinct):,} cases directly: roughly {duration(distinct)}.")
    finished = as_finished(_outcome, distinct, thread_count())
    return dict(listener().track(finished, len(distinct), "Simulating"))


def duration(cases: list[Case]) -> str:
    """How long they will take on an ordinary processor, from the meshes of a sample."""
    sample, zones = cases[:: -(-len(cases) // 20)], 0
    for case in sample:
        with suppress(InputError):
            zones += cell_mesh(case).zone_count
    seconds = 2 + _SECONDS_PER_ZONE * zones / len(sample) * len(cases) / min(
        thread_count(), len(cases)
    )
    size, unit = (1, "s") if seconds < 100 else (60, "min") if seconds < 6000 else (3600, "h")
    return f"{seconds / size:,.0f} {unit}"


def _outcome(case: Case, cancel: threading.Event) -> Outcome:
    try:
        solution = solve(case, cancel=cancel)
    except InputError as error:
        return Outcome(trouble=str(error))
    if not solution.answered:
        return Outcome(trouble=f"it ended in {solution.status}")
    collapsed = solution.status == "collapse"
    return Outcome(collapsed, solution.strength, solution.yielded_fraction, solution.no_peak)
