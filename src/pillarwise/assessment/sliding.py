"""The chance that a pillar slides on a joint, on its fabric or on a band.

It has nearly its whole strength on a plane just flatter than the friction angle, and next to none on one
just steeper; and it is much the same either side of the dip at which the plane daylights. No factor on
strength can express the doubt in those angles, so this is a way to fail of its own, by Jaeger's statics.
"""

from collections.abc import Mapping

import numpy as np
from scipy.special import ndtr

from pillarwise.assessment.pillars import Pillars
from pillarwise.rock import load
from pillarwise.rock.arrays import Columns, Floats, filled, taken
from pillarwise.rock.features import CAUTIOUS, features_of
from pillarwise.rock.structure import Normal, daylight_dip, friction_to_hold, plane_normal
from pillarwise.simulation.proportions import PLANES
from pillarwise.simulation.worst import ways_to_lie

FRICTION_SD = 3.0
"""Degrees: the doubt in a friction angle. A cautious stand-in is taken as its lower 5 % bound."""
DIP_SD = 3.0
"""Degrees: the doubt in the dip of a joint or a fabric."""

_CAUTION = 1.645  # standard deviations


def sliding_chances(pillars: Pillars, stress: Floats) -> Columns:
    """For each defect that some pillar has, at its worst; under a `stress` that no support bears."""
    given, sizes = pillars.numbers, pillars.layout
    banded = (pillars.has("band") | (pillars.banded & pillars.given("band_friction"))) & (
        given["dip"] > 0
    )
    if not (rows := pillars.has("joint") | pillars.has("fabric") | banded).any():
        return {}
    some = taken(given, rows)
    known = features_of(some) | {
        name: getattr(sizes, name)[rows] for name in ("width", "length", "height")
    }
    known |= {"dip": some["dip"], "stress": stress[rows], "stress_ratio": sizes.stress_ratio[rows]}
    found = {plane: _on_planes(plane, known, some) for plane in PLANES}
    share_jointed = filled(np.minimum(known["joints_per_pillar"], 1), 0.0)
    found["joint"] *= share_jointed
    known |= {
        name: filled(some[name], CAUTIOUS[name]) for name in ("band_friction", "band_cohesion")
    }
    found["band"] = banded[rows] * _slips("band", plane_normal(0.0, 0.0, 0.0), 0.0, known, some)
    chances = {defect: np.zeros(len(rows)) for defect in found}
    for defect, chance in found.items():
        chances[defect][rows] = chance
    return chances


def _on_planes(plane: str, known: Columns, given: Columns) -> Floats:
    """It must both daylight and slip. The two are taken as independent, which errs high."""
    chance = np.zeros(len(known["dip"]))
    for rows, ways in ways_to_lie(known, plane):
        some, their = taken(known, rows), taken(given, rows)
        for way in ways:
            normal = plane_normal(way[f"{plane}_dip"], way[f"{plane}_direction"], some["dip"])
            both = _daylights(normal, some, their) * _slips(plane, normal, DIP_SD, some, their)
            chance[rows] = np.maximum(chance[rows], both)
    return chance


def shape_doubt(given: Mapping[str, Floats], width: Floats, height: Floats) -> Floats:
    """The sd of ln(w/h), from the `_sd` columns."""
    sizes = {"width": width, "height": height, "width_to_height": width / height}
    return np.asarray(
        np.sqrt(sum(np.nan_to_num(given[f"{n}_sd"] / size) ** 2 for n, size in sizes.items()))
    )


def shear_doubt(given: Mapping[str, Floats], stress_ratio: Floats) -> Floats:
    """The sd of the share of shear, likewise."""
    dip = given["dip"]
    dip_sd = filled(given["dip_sd"], 0.0)
    ratio_sd = filled(given["stress_ratio_sd"], 0.0)
    by_dip = load.shear_share(stress_ratio, dip + dip_sd) - load.shear_share(
        stress_ratio, dip - dip_sd
    )
    lowest = np.maximum(stress_ratio - ratio_sd, 0.1)
    by_ratio = load.shear_share(stress_ratio + ratio_sd, dip) - load.shear_share(lowest, dip)
    return np.asarray(np.hypot(by_dip, by_ratio) / 2)


def _daylights(normal: Normal, known: Columns, given: Columns) -> Floats:
    direction = np.degrees(np.arctan2(normal[1], normal[0]))
    steepest = daylight_dip(direction, known["width"], known["length"], known["height"])
    doubt = shape_doubt(given, known["width"], known["height"])
    sd = np.hypot(DIP_SD, np.degrees(doubt * np.sin(2 * np.radians(steepest)) / 2))
    return np.asarray(ndtr((steepest - np.degrees(np.arccos(normal[2]))) / sd))


def _slips(defect: str, normal: Normal, dip_sd: float, known: Columns, given: Columns) -> Floats:
    """With no `stress_ratio`, it is the worse of the two ends of its range."""
    friction = known[f"{defect}_friction"] + _CAUTION * FRICTION_SD * np.isnan(
        given[f"{defect}_friction"]
    )
    loads = [(known["stress_ratio"], known["stress"])]
    if (open_ratio := (known["dip"] > 0) & np.isnan(given["stress_ratio"])).any():
        computed = open_ratio & np.isnan(given["stress"])
        lighter = known["stress"] * np.where(computed, load.at_lowest_stress_ratio(known["dip"]), 1)
        loads.append(
            (np.where(open_ratio, load.LOWEST_STRESS_RATIO, known["stress_ratio"]), lighter)
        )
    chances = []
    for ratio, stress in loads:
        shear = load.shear_share(ratio, known["dip"])
        needed = friction_to_hold(normal, shear, stress, known[f"{defect}_cohesion"])
        lean_sd = np.degrees(shear_doubt(given, ratio) / (1 + shear**2))
        sd = np.sqrt(FRICTION_SD**2 + dip_sd**2 + lean_sd**2)
        # No doubt in the friction can take it below nothing.
        chances.append(
            np.minimum(
                ndtr((needed - friction) / sd), ndtr(needed / np.hypot(dip_sd, lean_sd + 0.1))
            )
        )
    return filled(np.max(chances, axis=0), 0.0)
