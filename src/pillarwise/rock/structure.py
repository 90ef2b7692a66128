"""Closed forms for planes of weakness in a pillar.

Planes are given by their unit normal in the seam's frame: x is across the width and down the dip, y
along the length, and z across the seam. The pillar's load acts along (`shear_share`, 0, 1).
Everything broadcasts.
"""

from typing import TypeAlias

import numpy as np

from pillarwise.rock.arrays import Floats, Numbers

Normal: TypeAlias = tuple[Floats, Floats, Floats]

SKEW_RIB_LENGTH = 4.0
"""In widths. A plane that crosses a rib aslant weakens one stretch of it, which is taken alone."""


def plane_normal(dip: Numbers, direction: Numbers, seam_dip: Numbers) -> Normal:
    """A plane's unit normal, which points up out of the seam.

    Its `dip` is from the horizontal, and its `direction` from the seam's own. All are in degrees.
    """
    dip, direction, seam_dip = np.radians(dip), np.radians(direction), np.radians(seam_dip)
    forward = np.sin(dip) * np.cos(direction)
    x = forward * np.cos(seam_dip) - np.cos(dip) * np.sin(seam_dip)
    z = forward * np.sin(seam_dip) + np.cos(dip) * np.cos(seam_dip)
    up = np.where(z < 0, -1.0, 1.0)
    y = np.sin(dip) * np.sin(direction)
    return (up * x).round(12), (up * y).round(12), (up * z).round(12)


def load_obliquity(normal: Normal, shear_share: Numbers) -> Floats:
    """The angle [degrees] between the load and a plane's normal: the friction that would hold it."""
    across = (shear_share * normal[0] + normal[2]) / np.sqrt(1 + np.square(shear_share))
    return np.asarray(np.degrees(np.arccos(np.clip(across, -1, 1))))


def jaeger(normal: Normal, shear_share: Numbers, friction: Numbers, cohesion: Numbers) -> Floats:
    """The mean pillar stress [MPa] at which a plane slips, if it takes the whole load (Jaeger, 1960).

    It is infinite where friction alone holds the plane. On a flat seam it is
    2 c / ((1 - tan(friction) / tan(dip)) sin(2 dip)).

    >>> print(f"{jaeger(plane_normal(60, 0, 0), 0, 30, 1):.3f}")
    3.464
    """
    spare = np.radians(load_obliquity(normal, shear_share) - friction)
    drive = normal[2] * np.sqrt(1 + np.square(shear_share)) * np.sin(spare)
    slips = drive > 1e-9
    return np.where(
        slips, cohesion * np.cos(np.radians(friction)) / np.where(slips, drive, 1), np.inf
    )


def friction_to_hold(
    normal: Normal, shear_share: Numbers, stress: Numbers, cohesion: Numbers
) -> Floats:
    """The friction angle [degrees] at which `jaeger` is the `stress`; negative if cohesion holds it."""
    angle = np.radians(load_obliquity(normal, shear_share))
    traction = stress * normal[2] * np.sqrt(1 + np.square(shear_share))
    shear = traction * np.sin(angle)
    across = traction * np.cos(angle)
    return np.asarray(np.degrees(np.arctan2(shear - cohesion, np.maximum(across, 1e-12))))


def daylight_dip(direction: Numbers, width: Numbers, length: Numbers, height: Numbers) -> Floats:
    """The steepest dip to the seam [degrees] at which a plane through the centre comes out of every wall.

    >>> print(daylight_dip(0.0, 4.0, np.inf, 4.0).round(6))
    45.0
    """
    length = _finite_length(width, length)
    turn = np.radians(direction)
    across_the_plan = np.abs(np.cos(turn)) * width + np.abs(np.sin(turn)) * length
    return np.asarray(np.degrees(np.arctan2(height, across_the_plan)))


def toe_share(normal: Normal, width: Numbers, length: Numbers, height: Numbers) -> Floats:
    """The share of a rectangular pillar's plan where a plane through its centre is in roof or floor.

    Rock there runs unbroken from floor to roof. With none, the plane daylights in every wall.

    >>> print(toe_share(plane_normal(45, 0, 0), 8.0, 8.0, 4.0).round(6))
    0.5
    """
    length = _finite_length(width, length)
    across, along = np.abs(normal[0]) * width, np.abs(normal[1]) * length
    major = np.maximum(np.maximum(across, along), 1e-9)
    minor = np.maximum(np.minimum(across, along), 1e-6 * major)
    reach = normal[2] * height
    # The plane's level over the plan is the sum of two uniform variables: a trapezoid.
    corners = np.maximum(major + minor - reach, 0) ** 2 / (4 * major * minor)
    return np.where(reach < major - minor, 1 - reach / major, corners)


def _finite_length(width: Numbers, length: Numbers) -> Floats:
    """A pillar's length [m], or for a rib that of the stretch which is taken alone."""
    return np.where(np.isinf(length), SKEW_RIB_LENGTH * width, length)
