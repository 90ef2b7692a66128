"""Random pillars with structure and support: every solve must end in an answer."""

import math
import threading
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import shapely

from pillarwise.progress import listener
from pillarwise.simulation.batch import as_finished
from pillarwise.simulation.case import Case
from pillarwise.simulation.case_keys import make_case
from pillarwise.simulation.solution import solve
from pillarwise.studies.verification.check import Check
from pillarwise.threads import thread_count


def random_case(random: np.random.Generator) -> Case:
    """With one or two features, mined under a random depth or else tested to failure."""
    height = random.uniform(2, 15)
    width = height * _log_uniform(random, 0.3, 2.5)
    shape = random.choice(["square", "rectangular", "rib", "drawn"], p=[0.35, 0.15, 0.4, 0.1])
    keys: dict[str, Any] = {
        "test": random.choice(["excavate", "compress"]),
        "width": width,
        "height": height,
        "room_width": random.uniform(4, 20),
        "ucs": random.uniform(40, 300),
        "gsi": random.uniform(30, 85),
        "depth": _log_uniform(random, 20, 1000),
    }
    if shape == "rib":
        keys["shape"] = shape
    if shape == "rectangular":
        keys["length"] = width * random.uniform(1, 2.5)
    features = _features(random, height)
    for chosen in random.choice(len(features), random.integers(1, 3), replace=False):
        keys |= features[chosen]
    case = make_case(keys)
    if shape != "drawn":
        return case
    angles = np.linspace(0, 2 * np.pi, 9)[1:] + random.uniform(0, 1)
    reach = width * random.uniform(0.5, 0.7, len(angles))
    corners = np.column_stack([np.cos(angles), np.sin(angles)]) * reach[:, None]
    return case.changed(outline=shapely.Polygon(corners))


def _features(random: np.random.Generator, height: float) -> list[dict[str, float]]:
    """The keys of one of each kind of structure and support, for a pillar of this height [m]."""
    spread = partial(_log_uniform, random)

    def strength(name: str, lowest_friction: float) -> dict[str, float]:
        cohesion = spread(0.02, 5) if random.random() < 0.85 else 0.0
        friction = random.uniform(lowest_friction, 45)
        return {f"{name}_friction": friction, f"{name}_cohesion": cohesion}

    def planes(name: str) -> dict[str, float]:
        direction = random.choice([0, random.uniform(0, 360)])
        attitude = {f"{name}_dip": random.uniform(0, 90), f"{name}_direction": direction}
        return attitude | strength(name, 10)

    return [
        planes("joint"),
        planes("fabric"),
        {"band_thickness": height * spread(0.002, 0.3), "band_level": random.random()}
        | strength("band", 0),
        {"floor_thickness": spread(0.1, 6)} | strength("floor", 0),
        {"dip": random.uniform(0, 70), "stress_ratio": spread(0.5, 3)},
        {
            "fill_height": height * random.uniform(0.1, 1),
            "fill_ucs": random.choice([0, spread(0.3, 8)]),
        },
        {"confinement": spread(0.02, 1)},
    ]


def _log_uniform(random: np.random.Generator, low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))


def checks(quick: bool) -> Iterator[Check]:
    def answered(case: Case, cancel: threading.Event) -> bool:
        return solve(case, cancel=cancel).answered

    random = np.random.default_rng(0)
    cases = [random_case(random) for _ in range(300)]
    if quick:
        cases = [case for case in cases if case.geometry.shape == "rib"][:12]
    finished = as_finished(answered, cases, thread_count())
    count = sum(result for _, result in listener().track(finished, len(cases), "Random pillars"))
    yield Check(
        "Random pillars with structure or support that end in an answer",
        "all",
        len(cases),
        count,
        0,
    )
