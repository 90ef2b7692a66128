"""Pillars with structure or support, without their scale: what simulation and its surrogates take.

Proportions are case keys, with three differences. The pillar is 1 high. It lies flat, with its planes
measured from the seam and a `shear_share`, never negative, for the dip. And each of the STRESSES is a
share of its sound strength: that of the same pillar with no structure or support. So a joint or a band
keeps its own strength in MPa, whatever the formulas make of the rock.
"""

import numpy as np

from pillarwise.rock.arrays import Columns, Floats
from pillarwise.rock.formulas import METHODS
from pillarwise.rock.structure import SKEW_RIB_LENGTH, Normal, plane_normal

PLANES = ("joint", "fabric")
SOUND = ("width", "length", "room_width", "gsi", "mi", "disturbance")
SUPPORT = ("fill_height", "fill_ucs", "confinement")
STRESSES = (
    *("joint_cohesion", "fabric_cohesion", "band_cohesion", "floor_cohesion"),
    *("fill_ucs", "confinement"),
)
RANGES = {
    "width": METHODS["simulation"].limits("width_to_height"),
    "room_to_width": (0.25, 5.0),
    "gsi": (15.0, 75.0),
    "mi": (4.0, 35.0),
    "shear_share": (0.0, 0.55),
    **{f"{plane}_cohesion": (0.0005, 0.3) for plane in PLANES},
    **{f"{layer}_cohesion": (0.00002, 0.3) for layer in ("band", "floor")},
    "joint_friction": (10.0, 50.0),
    "fabric_friction": (10.0, 50.0),
    "band_friction": (0.0, 40.0),
    "floor_friction": (0.0, 40.0),
    "band_thickness": (0.004, 0.4),
    "floor_to_width": (0.01, 2.0),
    "fill_height": (0.1, 1.0),
    "fill_ucs": (0.004, 0.5),
    "confinement": (0.0, 0.1),
}
"""Over which the surrogates are fitted."""

_NARROWEST = 0.1  # w/h
_AS_THEY_ARE = ("gsi", "mi", "disturbance", *(f"{n}_friction" for n in (*PLANES, "band", "floor")))


def proportions_of(pillars: Columns) -> Columns:
    """From the SOUND keys, `height`, `dip`, `shear_share`, `features_of` and the `sound` strength.

    A pillar too wide for the method is taken at its limit, and so are its rooms (safety rule 8). Fill
    that is loose or very low is left out, since it does nothing for strength.
    """
    height = pillars["height"]
    width = (pillars["width"] / height).clip(_NARROWEST, RANGES["width"][1])
    rooms = np.nan_to_num(pillars["room_width"] / pillars["width"], nan=1.0)
    found = {name: pillars[name] for name in _AS_THEY_ARE}
    found |= {name: pillars[name] / pillars["sound"] for name in STRESSES}
    found |= {
        name: pillars[name] / height
        for name in ("band_thickness", "floor_thickness", "fill_height")
    }
    found |= {
        "width": width,
        "length": width * pillars["length"] / pillars["width"],
        "room_width": width * rooms.clip(*RANGES["room_to_width"]),
        "shear_share": np.abs(pillars["shear_share"]),
        "band_level": 0.5 + np.abs(pillars["band_level"] - 0.5),
    }
    useful = (found["fill_ucs"] >= RANGES["fill_ucs"][0]) & (
        found["fill_height"] >= RANGES["fill_height"][0]
    )
    for name in ("fill_height", "fill_ucs"):
        found[name] = np.where(useful, found[name], np.nan)
    for plane in PLANES:
        found |= _from_the_seam(pillars, plane)
        skew = found[f"{plane}_direction"] % 180 > 0
        found["length"] = np.where(
            skew, np.minimum(found["length"], SKEW_RIB_LENGTH * width), found["length"]
        )
    return found


def _from_the_seam(pillars: Columns, plane: str) -> Columns:
    dip, direction = pillars[f"{plane}_dip"], pillars[f"{plane}_direction"]
    if not np.isnan(dip).all():
        x, y, z = plane_normal(dip, direction, pillars["dip"])
        x = np.where(pillars["shear_share"] == 0, np.abs(x), x * np.sign(pillars["shear_share"]))
        dip = np.degrees(np.arccos(z)).round(6)
        direction = np.degrees(np.arctan2(np.abs(y), x)).round(6)
    return {f"{plane}_dip": dip, f"{plane}_direction": direction}


def normal_of(proportions: Columns, plane: str) -> Normal:
    return plane_normal(proportions[f"{plane}_dip"], proportions[f"{plane}_direction"], 0.0)


def without(proportions: Columns, *features: str) -> Columns:
    blank: Floats = np.full(len(proportions["width"]), np.nan)
    return {n: blank if n.partition("_")[0] in features else c for n, c in proportions.items()}
