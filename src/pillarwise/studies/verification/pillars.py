"""Whole pillars: against other programs, statics and a field formula, and against the solver's knobs."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from pillarwise.files.examples import EXAMPLES
from pillarwise.files.settings.documents import read_case
from pillarwise.rock.formulas import lunder_pakalnis
from pillarwise.simulation.case_keys import make_case
from pillarwise.simulation.solution import Solution, solve
from pillarwise.studies.verification.check import Check, worst
from pillarwise.threads import thread_count

_OPENGEOSYS = {0.008: 32.86, 0.016: 46.69, 0.024: 55.53}  # 6.5.9, B-bar, zones 16, fine load steps
_PILLAR = {"height": 4.0, "room_width": 6.0, "ucs": 100.0, "gsi": 75.0}


def run(keys: dict[str, Any], **changes: Any) -> Solution:
    return solve(make_case(keys | changes), thread_count())


def strength(keys: dict[str, Any], **changes: Any) -> float:
    return run(keys, test="compress", **changes).strength or math.nan


def other_programs(quick: bool) -> Iterator[Check]:
    curve = run(read_case(EXAMPLES / "cases/platen.toml")).curve
    for closure, stress in _OPENGEOSYS.items():
        ours = float(np.interp(closure, [p.closure for p in curve], [p.stress for p in curve]))
        yield Check(f"Platen test: MPa at {1000 * closure:g} mm", "OpenGeoSys", stress, ours, 0.02)
    ours = strength(read_case(EXAMPLES / "cases/itasca-square.toml"))
    yield Check("Itasca's square pillar: strength, MPa", "FLAC3D", 43.9, ours, 0.03)


def statics(quick: bool) -> Iterator[Check]:
    """The load is read from the zones at mid-height, not from the gauge that steers the solve."""
    plans: list[tuple[str, dict[str, Any], int]] = [
        ("square", {}, 4),
        ("rectangular", {"length": 12}, 3),
        ("rib", {"shape": "rib"}, 2),
    ]
    for name, plan, factor in plans:
        fields, carried = run(_PILLAR | plan, width=6, depth=380).fields, math.nan
        if fields is not None:
            middle = fields.mesh.zone_lines[2] == 0
            carried = float(
                np.average(fields.stress[2, middle], weights=fields.mesh.volumes[middle])
            )
        expected = 2700 * 9.81e-6 * 380 * factor
        yield Check(f"Tributary load, {name}: MPa", "statics", expected, carried, 0.005)


def calibration(quick: bool) -> Iterator[Check]:
    for ratio in (0.5, 1.0, 2.0) if quick else (0.5, 0.75, 1.0, 1.5, 2.0):
        formula = float(lunder_pakalnis(np.array(ratio), np.array(1.0), np.array(100.0)))
        ours = strength(_PILLAR, width=4 * ratio)
        yield Check(
            f"Calibration, GSI 75, w/h {ratio:g}: MPa", "Lunder-Pakalnis", formula, ours, 0.15
        )


def knobs(quick: bool) -> Iterator[Check]:
    """The worst change over a few pillars. These show consistency, not correctness."""
    plans = [(1.0, 65, "rib"), (0.5, 75, "square")]
    plans += (
        []
        if quick
        else [(1.0, 75, "square"), (2.0, 75, "square"), (1.5, 45, "square"), (2.0, 55, "rib")]
    )
    pillars = [
        _PILLAR | {"width": 4 * ratio, "gsi": gsi, "shape": shape} for ratio, gsi, shape in plans
    ]
    usual = [strength(keys) for keys in pillars]
    finer = 2 * make_case(pillars[0] | {"test": "compress"}).numerics.zones
    turns = [
        (knob, value, 0.02) for knob in ("load_step", "tolerance", "damping") for value in (0.5, 2)
    ]
    for knob, value, limit in [*turns, ("zones", finer, 0.05)]:
        changes = [
            strength(keys, **{knob: value}) / s - 1 for keys, s in zip(pillars, usual, strict=True)
        ]
        yield Check(
            f"Change in strength with {knob} {value:g}", "our default", 0, worst(changes), limit
        )
    wide_rib = _PILLAR | {"width": 12, "room_width": 7, "shape": "rib"}
    finely = strength(wide_rib, load_step=0.2, tolerance=0.2)
    yield Check("A wide rib that spalls: MPa", "fine steps", finely, strength(wide_rib), 0.03)
    loaded = [keys | {"stress": 0.8 * s} for keys, s in zip(pillars, usual, strict=True)]
    changes = [_yielded(run(keys, zones=finer)) - _yielded(run(keys)) for keys in loaded]
    yield Check(
        f"Change in yielded fraction with zones {finer}", "our default", 0, worst(changes), 0.08
    )
    case = make_case(read_case(EXAMPLES / "cases/platen.toml") | {"zones": 24})
    one, two = (solve(case, threads).strength or math.nan for threads in (1, 2))
    yield Check("Platen test on two threads: MPa", "one thread", one, two, 1e-6)


def _yielded(solution: Solution) -> float:
    return math.nan if solution.yielded_fraction is None else solution.yielded_fraction


def strength_ratios() -> list[dict[str, float]]:
    """Simulated strength of square pillars over Lunder-Pakalnis, which ignores GSI."""
    return [
        {"w/h": ratio}
        | {
            f"GSI {gsi}": strength(_PILLAR, width=4 * ratio, gsi=gsi)
            / float(lunder_pakalnis(np.array(ratio), np.array(1.0), np.array(100.0)))
            for gsi in range(15, 96, 10)
        }
        for ratio in (0.5, 1.0, 2.0, 3.0)
    ]
