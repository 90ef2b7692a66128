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
from pillarwise.rock.arrays import Columns, Floats, among, filled, taken
from pillarwise.rock.features import CAUTIOUS, features_of
from pillarwise.rock.structure import Normal, daylight_dip, friction_to_hold, plane_normal
from pillarwise.simulation.proportions import PLANES
from pillarwise.simulation.worst import ways_to_lie

FRICTION_SD = 3.0
"""Degrees: the doubt in a friction angle. A cautious stand-in is taken as its lower 5 % bound."""
DIP_SD = 3.0
"""Degrees: the doubt in the dip of a joint or a fabric."""

_CAUTION = 1.645  # standard deviations from the mean to the lower 5 % bound


def sliding_chances(pillars: Pillars, stress: Floats) -> Columns:
    """By defect, each pillar's chance of sliding on it at its worst; empty if none could slide.

    `stress` [MPa] is that part of the load which no support bears.
    """
    has_band = pillars.has("band") | (pillars.banded & pillars.given("band_friction"))
    dipping_band = has_band & (pillars.numbers["dip"] > 0)
    rows = pillars.has("joint") | pillars.has("fabric") | dipping_band
    if not rows.any():
        return {}
    given = taken(pillars.numbers, rows)
    sizes = pillars.layout
    known = features_of(given) | {
        "width": sizes.width[rows],
        "length": sizes.length[rows],
        "height": sizes.height[rows],
        "dip": given["dip"],
        "stress": stress[rows],
        "stress_ratio": sizes.stress_ratio[rows],
    }
    chances = {plane: _on_planes(plane, known, given) for plane in PLANES}
    share_jointed = filled(np.minimum(known["joints_per_pillar"], 1), 0.0)
    chances["joint"] *= share_jointed
    chances["band"] = np.where(dipping_band[rows], _on_band(known, given), 0.0)
    return {defect: among(rows, chance, 0.0) for defect, chance in chances.items()}


def _on_band(known: Columns, given: Columns) -> Floats:
    """The chance of sliding on a band. It lies along the seam, so it always daylights."""
    strength = {
        name: filled(given[name], CAUTIOUS[name]) for name in ("band_friction", "band_cohesion")
    }
    along_the_seam = plane_normal(0.0, 0.0, 0.0)
    return _slips("band", along_the_seam, known | strength, given, dip_sd=0.0)


def _on_planes(plane: str, known: Columns, given: Columns) -> Floats:
    """The chance of sliding on a joint or a fabric, in the worst way that it may lie.

    It must both daylight and slip. The two are taken as independent, which errs high.
    """
    chance = np.zeros(len(known["dip"]))
    for rows, ways in ways_to_lie(known, plane):
        some = taken(known, rows)
        their = taken(given, rows)
        for way in ways:
            normal = plane_normal(way[f"{plane}_dip"], way[f"{plane}_direction"], some["dip"])
            daylights = _daylights(normal, some, their)
            slips = _slips(plane, normal, some, their, dip_sd=DIP_SD)
            chance[rows] = np.maximum(chance[rows], daylights * slips)
    return chance


def shape_doubt(given: Mapping[str, Floats], width: Floats, height: Floats) -> Floats:
    """The sd of ln(w/h), from the `_sd` columns."""
    sizes = {"width": width, "height": height, "width_to_height": width / height}
    shares = [np.nan_to_num(given[f"{name}_sd"] / size) for name, size in sizes.items()]
    return np.asarray(np.sqrt(sum(share**2 for share in shares)))


def shear_doubt(given: Mapping[str, Floats], stress_ratio: Floats) -> Floats:
    """The sd of the share of shear, from `dip_sd` and `stress_ratio_sd`."""
    dip = given["dip"]
    dip_sd = filled(given["dip_sd"], 0.0)
    ratio_sd = filled(given["stress_ratio_sd"], 0.0)
    steeper = load.shear_share(stress_ratio, dip + dip_sd)
    flatter = load.shear_share(stress_ratio, dip - dip_sd)
    by_dip = steeper - flatter
    lowest = np.maximum(stress_ratio - ratio_sd, 0.1)
    by_ratio = load.shear_share(stress_ratio + ratio_sd, dip) - load.shear_share(lowest, dip)
    return np.asarray(np.hypot(by_dip, by_ratio) / 2)


def _daylights(normal: Normal, known: Columns, given: Columns) -> Floats:
    """The chance that a plane is flat enough to come out of every wall."""
    direction = np.degrees(np.arctan2(normal[1], normal[0]))
    steepest = daylight_dip(direction, known["width"], known["length"], known["height"])
    doubt = shape_doubt(given, known["width"], known["height"])
    sd = np.hypot(DIP_SD, np.degrees(doubt * np.sin(2 * np.radians(steepest)) / 2))
    dip_to_seam = np.degrees(np.arccos(normal[2]))
    return np.asarray(ndtr((steepest - dip_to_seam) / sd))


def _slips(defect: str, normal: Normal, known: Columns, given: Columns, dip_sd: float) -> Floats:
    """The chance that a plane needs more friction than it has, under the worse of its loads."""
    friction = known[f"{defect}_friction"]
    is_stand_in = np.isnan(given[f"{defect}_friction"])
    mean_friction = np.where(is_stand_in, friction + _CAUTION * FRICTION_SD, friction)
    chances = []
    for stress_ratio, stress in _possible_loads(known, given):
        shear = load.shear_share(stress_ratio, known["dip"])
        needed = friction_to_hold(normal, shear, stress, known[f"{defect}_cohesion"])
        lean_sd = np.degrees(shear_doubt(given, stress_ratio) / (1 + shear**2))  # of the load
        sd = np.sqrt(FRICTION_SD**2 + dip_sd**2 + lean_sd**2)
        needs_more = ndtr((needed - mean_friction) / sd)
        # No doubt in the friction can take it below nothing.
        needs_any = ndtr(needed / np.hypot(dip_sd, lean_sd + 0.1))
        chances.append(np.minimum(needs_more, needs_any))
    return filled(np.max(chances, axis=0), 0.0)


def _possible_loads(known: Columns, given: Columns) -> list[tuple[Floats, Floats]]:
    """The stress ratio and stress [MPa] as rated; and at the lowest ratio, where none is given."""
    as_rated = known["stress_ratio"], known["stress"]
    open_ratio = (known["dip"] > 0) & np.isnan(given["stress_ratio"])
    if not open_ratio.any():
        return [as_rated]
    lowest = np.where(open_ratio, load.LOWEST_STRESS_RATIO, known["stress_ratio"])
    computed = open_ratio & np.isnan(given["stress"])
    lighter = known["stress"] * np.where(computed, load.at_lowest_stress_ratio(known["dip"]), 1)
    return [as_rated, (lowest, lighter)]
