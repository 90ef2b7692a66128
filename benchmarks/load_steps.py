"""Wide ribs of good rock, by default and with fine steps: python benchmarks/load_steps.py [COUNT] [SEED]

Their walls fail in shear bands, so of all pillars these turn most on the path of loading.
"""

import sys

import numpy as np

from pillarwise.simulation.batch import as_finished
from pillarwise.simulation.case_keys import make_case
from pillarwise.simulation.solution import solve
from pillarwise.threads import thread_count

FINE = {"load_step": 0.2, "tolerance": 0.2}


def random_rib(random):
    width = 4 * random.uniform(1.8, 6)
    return {
        "test": "compress",
        "shape": "rib",
        "height": 4,
        "width": width,
        "room_width": width * np.exp(random.uniform(np.log(0.15), np.log(2))),
        "ucs": 100,
        "gsi": random.uniform(55, 95),
    }


def excess(keys, cancel):
    """The default strength over that with fine steps, in per cent."""
    usual, fine = (solve(make_case(keys | steps), cancel=cancel).strength for steps in ({}, FINE))
    return 100 * (usual / fine - 1)


def main(count=200, seed=0):
    random = np.random.default_rng(seed)
    ribs = [random_rib(random) for _ in range(count)]
    results = list(as_finished(excess, ribs, thread_count()))
    for lowest, highest in [(55, 65), (65, 80), (80, 95)]:
        found = np.array([each for keys, each in results if lowest <= keys["gsi"] < highest])
        print(
            f"GSI {lowest} to {highest}: {len(found)} ribs, mean {found.mean():+.1f} %, from "
            f"{found.min():+.1f} to {found.max():+.1f} %; {np.sum(abs(found) <= 2)} within 2 %"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
