"""The solver's speed, threads, memory and response to Ctrl-C: python benchmarks/solver.py"""

import signal
import subprocess
import sys
import time

import numpy as np
from timing import command

from pillarwise.files.examples import EXAMPLES
from pillarwise.files.settings.documents import read_case
from pillarwise.simulation.case_keys import make_case
from pillarwise.simulation.solution import solve


def seconds(keys, threads=1, repeats=5):
    return np.median([solve(make_case(keys), threads).seconds for _ in range(repeats)])


pillar = {"width": 4, "height": 4, "room_width": 6, "ucs": 100, "gsi": 75}
print(f"default compress at w/h 1: {seconds(pillar | {'test': 'compress'}):.3f} s")
for stress in (25, 38, 47, 85):
    status = solve(make_case(pillar | {"stress": stress})).status
    print(f"  excavated under {stress} MPa: {status}, {seconds(pillar | {'stress': stress}):.3f} s")

itasca = read_case(EXAMPLES / "cases/itasca-square.toml")
one, two = (seconds(itasca, threads, 3) for threads in (1, 2))
print(f"Itasca's pillar: {one:.2f} s on one thread, {two:.2f} s on two, {one / two:.2f} times")

large = ["simulate", EXAMPLES / "cases/platen.toml", "--zones", "128"]  # 1,048,576 zones
_, peak = command(*large, "--closure", "0.0001", "--tolerance", "4")
print(f"a million zones: {peak / 128**2 / 64:.0f} bytes a zone, the whole process included")

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would inherit "ignore"
with subprocess.Popen(
    [sys.executable, "-m", "pillarwise", *large], stderr=subprocess.DEVNULL
) as job:
    time.sleep(6)
    job.send_signal(signal.SIGINT)
    start = time.perf_counter()
print(f"Ctrl-C at a million zones: stopped in {time.perf_counter() - start:.2f} s")
