"""Rating and simulating made-up pillars with structure: python benchmarks/structure.py"""

import time

import numpy as np
import pandas as pd

import pillarwise
from pillarwise.files.examples import EXAMPLES


def timed(work, repeats=3):
    """The median seconds, after one run that compiles and loads."""
    seconds = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return np.median(seconds[1:])


random, count = np.random.default_rng(0), 100_000
height = random.uniform(3, 12, count)
table = {
    "width": height * random.uniform(0.5, 3, count),
    "height": height,
    "room_width": random.uniform(6, 15, count),
    "ucs": random.uniform(80, 250, count),
    "gsi": random.uniform(45, 80, count),
    "depth": random.uniform(50, 300, count),
}
joints, dips = {"joint_dip": random.uniform(20, 90, count)}, {"dip": random.uniform(1, 45, count)}
bands = {"band_thickness": random.uniform(0.02, 0.5, count)}
features = {
    "plain": {},
    "jointed": joints,
    "banded": bands,
    "dipping": dips,
    "jointed and dipping": joints | dips,
}
for name, columns in features.items():
    pillars = pd.DataFrame(table | columns)
    print(f"{count:,} {name} pillars: {timed(lambda p=pillars: pillarwise.assess(p), 1):.1f} s")

pillar = {"height": 8, "room_width": 10, "ucs": 150, "gsi": 65, "depth": 120}
for keys in [
    {"width": 8},
    {"width": 6, "joint_dip": 60},
    {"width": 8, "joint_dip": 60},
    {"width": 16, "joint_dip": 60},
    {"width": 8, "dip": 20},
    {"width": 8, "band_thickness": 0.2},
]:
    print(f"simulate {keys}: {timed(lambda k=keys: pillarwise.simulate(pillar | k)):.2f} s")
plan = {"properties": EXAMPLES / "made-up-plan.csv", "pillar": "C4"}
print(
    f"a drawn pillar: {timed(lambda: pillarwise.simulate(EXAMPLES / 'made-up-plan.dxf', **plan)):.2f} s"
)
