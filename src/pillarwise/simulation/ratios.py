"""What structure and support do to a pillar's strength, by simulating its proportions."""

import threading
from collections.abc import Mapping
from typing import Any

from pillarwise.rock.features import FILL_PLACED_AT
from pillarwise.simulation.case import Case
from pillarwise.simulation.proportions import SOUND, STRESSES, SUPPORT
from pillarwise.simulation.solution import solve

_UCS = 100.0  # MPa. Strength is proportional to UCS, so any will do.


def case_of(proportions: Mapping[str, Any]) -> Case:
    """A compression test, with the stresses as they stand."""
    return Case.of({"test": "compress", "height": 1.0, "ucs": _UCS, **proportions})


def simulated_ratios(
    proportions: Mapping[str, Any], cancel: threading.Event | None = None
) -> dict[str, float | None]:
    """`flawed` is strength with the structure, and `supported` with the support too, each over the
    sound strength. They are None where a solve gave no answer."""
    given = {name: value for name, value in proportions.items() if value is not None}
    case = case_of({name: given[name] for name in (*SOUND, "zones") if name in given})
    if (sound := solve(case, cancel=cancel).strength) is None:
        return {"flawed": None, "supported": None}
    given |= {name: given[name] * sound for name in STRESSES if name in given}
    case = case.changed(**{name: value for name, value in given.items() if name not in SUPPORT})
    flawed = solve(case, cancel=cancel).strength if case.has_structure else sound
    supported = flawed
    if flawed is not None and (support := {name: given[name] for name in SUPPORT if name in given}):
        if "fill_height" in support:
            support["fill_stress"] = FILL_PLACED_AT * flawed
        supported = solve(case.changed(**support), cancel=cancel).strength
    return {
        name: None if strength is None else strength / sound
        for name, strength in [("flawed", flawed), ("supported", supported)]
    }
