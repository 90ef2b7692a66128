"""Jobs on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from pillarwise.errors import InputError, needs_extra


def as_finished_on(
    scheduler: str, work: Callable[[Any], Any], jobs: Iterable[Any]
) -> Iterator[tuple[Any, Any]]:
    """Each job with its result. A job that keeps killing its workers gives None."""
    with needs_extra("cluster"):
        from distributed import Client, KilledWorker, as_completed
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from None
    with client:
        waiting = iter(jobs)
        running = dict[Any, Any]()
        finished = as_completed(loop=client.loop)

        def top_up() -> None:
            room = 4 * max(1, sum(client.nthreads().values())) - len(running)
            for job in islice(waiting, max(room, 0)):
                future = client.submit(work, job, pure=False)
                running[future] = job
                finished.add(future)

        top_up()
        for future in finished:
            killed = future.status == "error" and isinstance(future.exception(), KilledWorker)
            yield running.pop(future), None if killed else future.result()
            top_up()
