"""The solver beside that of another checkout, on one thread: python benchmarks/releases.py OTHER/src

Each case is solved by one and then by the other, five times over, so that a noisy machine favours neither.
"""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parent.parent
CASES = {
    "platen test, zones 32": ("platen.toml", 32),
    "Itasca's pillar": ("itasca-square.toml", 20),
}
SOLVE = """
import sys, pillarwise
solution = pillarwise.simulate(sys.argv[1], zones=int(sys.argv[2]))
print(solution.seconds, solution.steps, solution.strength)
"""


def solved(source, name, zones):
    environment = os.environ | {"PYTHONPATH": str(source), "PILLARWISE_THREADS": "1"}
    command = [sys.executable, "-c", SOLVE, ROOT / "examples/cases" / name, str(zones)]
    output = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    return [float(word) for word in output.split()]


for title, case in CASES.items():
    runs = [[solved(source, *case) for source in (sys.argv[1], ROOT / "src")] for _ in range(5)]
    other, own = np.median(runs, axis=0)
    print(
        f"{title}: {other[0]:.2f} s against {own[0]:.2f} s, {other[0] / own[0]:.2f} times; "
        f"{other[1]:.0f} and {own[1]:.0f} iterations; {other[2]:.2f} and {own[2]:.2f} MPa"
    )
