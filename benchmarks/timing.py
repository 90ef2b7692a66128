"""Timing whole processes. Needs Linux."""

import re
import subprocess
import sys
import time
from pathlib import Path

from pillarwise.cli.options import INCOMPLETE


def process(*arguments, drive=None):
    """Run Python; return the wall seconds and the peak memory in bytes, not counting any workers.

    `drive` is handed the running process, and returns the seconds to report. Memory is read from
    /proc, since what `wait4` reports starts from this process's own.
    """
    start, peak = time.perf_counter(), 0
    output = subprocess.PIPE if drive else subprocess.DEVNULL
    with subprocess.Popen(
        [sys.executable, *map(str, arguments)], stdout=output, stderr=subprocess.DEVNULL
    ) as job:
        try:
            if drive:
                return drive(job), _peak(job)
            while job.poll() is None:
                peak = max(peak, _peak(job))
                time.sleep(0.01)
        finally:
            job.terminate()
    if job.returncode not in (0, INCOMPLETE):  # a model may have no answer for some rows
        raise SystemExit(f"{arguments} failed")
    return time.perf_counter() - start, peak


def _peak(job):
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{job.pid}/status").read_text())
    return 1024 * int(found[1]) if found else 0


def command(*arguments):
    return process("-m", "pillarwise", *arguments)


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result
