"""Random pillars: does every solve end in an answer, and do the two loadings agree?

python benchmarks/robustness.py [COUNT] [SEED]
"""

import sys
from collections import Counter

import numpy as np

from pillarwise.rock.load import concentration, vertical_stress
from pillarwise.simulation.batch import as_finished
from pillarwise.simulation.case_keys import make_case
from pillarwise.simulation.solution import solve
from pillarwise.threads import thread_count


def random_pillar(random):
    height = random.uniform(2, 15)
    width = height * np.exp(random.uniform(np.log(0.25), np.log(5)))
    shape = random.choice(["square", "rectangular", "rib"])
    return {
        "width": width,
        "height": height,
        "length": width * random.uniform(1, 4) if shape == "rectangular" else None,
        "shape": shape,
        "room_width": random.uniform(4, 20),
        "ucs": random.uniform(20, 350),
        "gsi": random.uniform(15, 95),
        "depth": np.exp(random.uniform(np.log(20), np.log(2000))),
    }


def trial(keys, cancel):
    """The pillar at its own depth, its strength, and the pillar at 0.9 and 1.1 of that strength."""

    def run(**changes):
        solution = solve(make_case(keys | changes), cancel=cancel)
        return solution.status, solution.seconds, solution.restless_steps, solution.strength

    runs = {"random depth": run(), "compress": run(test="compress")}
    sizes = make_case(keys).geometry
    per_metre = vertical_stress(1, 2700) * concentration(
        sizes.width, sizes.length, sizes.room_width
    )
    for share in (0.9, 1.1):
        depth = share * (runs["compress"][3] or 0) / per_metre
        if 0.5 <= depth <= 5000:
            runs[f"at {share}"] = run(depth=depth)
    return runs


def main(count=500, seed=0):
    random = np.random.default_rng(seed)
    results = list(
        as_finished(trial, [random_pillar(random) for _ in range(count)], thread_count())
    )
    expected = {"at 0.9": "equilibrium", "at 1.1": "collapse", "compress": "completed"}
    for name in ("random depth", "compress", "at 0.9", "at 1.1"):
        runs = [(keys, runs[name]) for keys, runs in results if name in runs]
        seconds = [run[1] for _, run in runs]
        print(
            f"{name}: {dict(Counter(run[0] for _, run in runs))}; "
            f"{sum(run[2] > 0 for _, run in runs)} with restless steps; median "
            f"{np.median(seconds):.3f} s, longest {max(seconds):.1f} s"
        )
        for keys, run in runs:
            if run[0] != expected.get(name, run[0]) or run[0] in ("step_limit", "diverged"):
                print(
                    "   ",
                    run[0],
                    {k: round(float(v), 2) for k, v in keys.items() if isinstance(v, float)},
                    keys["shape"],
                )
    both = [runs for _, runs in results if "at 0.9" in runs and "at 1.1" in runs]
    ratios = np.percentile([r["at 1.1"][1] / r["at 0.9"][1] for r in both], [50, 90, 100])
    print(
        "collapse over equilibrium, in time: median {:.1f}, 90 % {:.1f}, most {:.1f}".format(
            *ratios
        )
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
