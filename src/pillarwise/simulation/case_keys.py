"""From the keys of a case file to a Case: checked, and with its layout and stresses settled."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from pillarwise.errors import InputError
from pillarwise.rock import layout
from pillarwise.rock.arrays import Columns
from pillarwise.rock.features import (
    DEFECTS,
    DEFINED_BY,
    DESCRIBES,
    contradictions,
    features_of,
    has,
    stray,
)
from pillarwise.rock.load import LOWEST_STRESS_RATIO, WORST_STRESS_RATIO, shear_share
from pillarwise.rock.quantities import CASE_KEYS, STRUCTURE, checked
from pillarwise.simulation.case import DEFAULTS, Case
from pillarwise.simulation.materials import materials_of
from pillarwise.simulation.proportions import SOUND, proportions_of
from pillarwise.simulation.structure_surrogate import structure_surrogate
from pillarwise.simulation.worst import with_worst

_INITIAL = ("initial_stress_x", "initial_stress_y", "initial_stress_z")
_WORTH_CHANGING = 0.02  # of the strength, before the usual choice gives way to a worse one
_OUTDATES = {
    "room_width": ("extraction",),
    "extraction": ("room_width",),
    "length": ("shape",),
    "depth": ("stress", *_INITIAL),
}


def make_case(keys: Mapping[str, Any]) -> Case:
    """A dipping seam with no `stress_ratio` takes the worse end of its range, as the surrogate judges it."""
    values = DEFAULTS | checked(keys, CASE_KEYS)
    if not values["dip"] or "stress_ratio" in values:
        return _settled(values)
    if "initial_stress_z" in values:
        return _settled(values | {"stress_ratio": _implied_stress_ratio(values)})
    usual, other = (
        _settled(values | {"stress_ratio": k}) for k in (WORST_STRESS_RATIO, LOWEST_STRESS_RATIO)
    )
    return other if _rough_fos(other) < (1 - _WORTH_CHANGING) * _rough_fos(usual) else usual


def _implied_stress_ratio(values: Mapping[str, Any]) -> float:
    """That which gives the initial stresses, if one principal stress is vertical."""
    along, across = values.get("initial_stress_x", 0.0), values["initial_stress_z"]
    sine = math.sin(math.radians(values["dip"])) ** 2
    vertical = across * (1 - sine) - along * sine
    horizontal = along * (1 - sine) - across * sine
    if not (vertical * horizontal > 0 and 0.1 <= horizontal / vertical <= 6):
        raise InputError(
            "the initial stresses do not settle the shear on this dip; give stress_ratio too"
        )
    return float(horizontal / vertical)


def _rough_fos(case: Case) -> float:
    keys = case.keys
    features = {name: np.array([keys.get(name, math.nan)], float) for name in STRUCTURE}
    ratio = structure_surrogate().flawed(proportions_of(features | _roughly(keys)))
    return float(ratio[0]) / (case.stages.stress or 1)


def _roughly(keys: Mapping[str, Any]) -> Columns:
    """For the surrogate's choices alone, a pillar is as strong as its rock, and of good rock if not known."""
    plain = Case.of(
        {name: value for name, value in keys.items() if name not in (*STRUCTURE, "fill_stress")}
    )
    peak = materials_of(plain).pillar.peak
    assert peak is not None
    known = {**keys, "gsi": keys.get("gsi") or 65.0, "sound": peak.uniaxial}
    return {
        name: np.array([known[name]], float)
        for name in (*SOUND, "height", "dip", "shear_share", "sound")
    }


def _settled(values: dict[str, Any]) -> Case:
    given = {name: values.get(name, math.nan) for name in layout.INPUTS}
    if values.get("shape") == "rib":
        given["length"] = values.get("length", math.inf)
    plan = layout.resolve(given)
    _check_geometry(values, given, plan)
    initial = _initial_stress(values, plan)
    stress = float(plan.stress)
    if "initial_stress_z" in values and "stress" not in values:
        stress = initial[2] * float(plan.concentration)
    if values["test"] == "excavate" and not stress > 0:
        raise InputError("excavate needs a load: give depth or stress, or set test to compress")
    values = values | {
        "width": float(plan.width),
        "length": float(plan.length),
        "height": float(plan.height),
        "room_width": 0.0 if values["test"] == "platen" else float(plan.room_width),
        "stress": stress if stress > 0 else None,
        "initial_stress": initial,
        "shear_share": round(float(shear_share(plan.stress_ratio, plan.dip)), 12),
        "zones": values["zones"] + values["zones"] % 2,
    }
    _check_loading(values)
    return Case.of(values | _features(values))


def overridden(keys: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """The keys with some changed, less those that say in other terms what a change says."""
    outdated = {old for new in changes for old in _OUTDATES.get(new, ())}
    if changes.get("shape") in ("square", "rib"):
        outdated.add("length")
    sizes = {"width", "height"}
    if "width_to_height" in changes:
        outdated.add("height" if "width" in changes else "width")
    elif sizes <= {*keys, *changes} and sizes & set(changes):
        outdated.add("width_to_height")
    return {name: value for name, value in keys.items() if name not in outdated} | dict(changes)


def _check_geometry(
    values: Mapping[str, Any], given: Mapping[str, float], plan: layout.Layout
) -> None:
    if math.isnan(plan.width + plan.height):
        raise InputError("give width and height, or one of them and width_to_height")
    if layout.ratio_conflicts(given["width"], given["height"], given["width_to_height"]) > 1:
        raise InputError("width_to_height contradicts width and height; give two of the three")
    if values.get("shape") == "square" and layout.not_square(plan.width, plan.length):
        raise InputError("shape is square, but length is not the width")
    if values["test"] != "platen" and math.isnan(plan.concentration):
        raise InputError("give room_width or extraction")
    if values["test"] == "excavate" and "closure" in values:
        raise InputError("closure belongs to a loading test; set test to compress or platen")


def _initial_stress(values: Mapping[str, Any], plan: layout.Layout) -> tuple[float, ...]:
    """As given; else that of the depth when excavating, and none in a loading test.

    Starting a loading test unstressed makes strength a property of the pillar, not of its depth.
    """
    if stated := [name for name in _INITIAL if name in values]:
        if len(stated) < 3 or values["test"] == "platen":
            raise InputError(f"give all of {', '.join(_INITIAL)}, and none in a platen test")
        return tuple(values[name] for name in _INITIAL)
    if values["test"] != "excavate":
        return (0.0, 0.0, 0.0)
    return tuple(float(stress) for stress in layout.seam_stresses(plan))


def _check_loading(values: Mapping[str, Any]) -> None:
    if values["platens"] == "smooth" and values["test"] != "platen":
        raise InputError("smooth platens belong to the platen test; set test to platen")
    if values["platens"] == "smooth" and values["shear_share"]:
        raise InputError("smooth platens cannot bear the shear of a dipping seam")
    for name in ("fill_height", "floor_thickness"):
        if values["test"] == "platen" and values.get(name):
            raise InputError(
                f"{name} needs rooms, and a platen test has none; set test to compress"
            )


def _features(values: Mapping[str, Any]) -> dict[str, Any]:
    """The keys of each feature that is there, with none left blank; and None for those that are not."""
    given = {name: np.array([values.get(name, math.nan)], float) for name in STRUCTURE}
    for name, where, cause in contradictions(given, np.array([values["height"]])):
        if where[0]:
            raise InputError(f"{name}: {cause(0)}")
    for name, where in stray(given):
        if where[0]:
            raise InputError(f"{name} needs {DEFINED_BY[DESCRIBES[name]][0]}")
    if "fill_stress" in values and "fill_height" not in values:
        raise InputError("fill_stress needs fill_height")
    features = features_of(given)
    if any(has(given, defect)[0] for defect in DEFECTS):
        features = with_worst(features | _roughly(values), _WORTH_CHANGING)
    keys = {
        name: None if np.isnan(features[name][0]) else float(features[name][0])
        for name in STRUCTURE
    }
    placed_at = values.get("fill_stress", values["stress"] or 0.0)
    return keys | {"fill_stress": placed_at if keys["fill_height"] else None}
