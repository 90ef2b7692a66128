"""Grid lines for a model: fine at the pillar's walls and corners, and coarser away from them."""

import math

import numpy as np

from pillarwise.rock.arrays import Floats
from pillarwise.rock.structure import SKEW_RIB_LENGTH, plane_normal
from pillarwise.simulation.case import Case, Planes

_ACROSS = 0.8  # a zone's size over width / zones, at most: a slender pillar needs zones across too
_CROWDING = 0.6  # layers thin towards the roof, where the corner concentrates stress
_OVER_A_BAND = 2.0  # times as many zones across: the pressure on a band falls steeply to the walls
_SIDEWAYS = 0.7  # the part of the mesh's effect on softening that comes from the zones' width
_ACROSS_A_TOE = 3.5  # zones, at the default
_FINEST_TOE = 6.0  # the most that a toe's zones are divided
_DRAWN_ZONES = 12.0  # times `zones` squared: the most in the plan of a drawn pillar


def graded(distance: float, size: float, even: float, doubling: float) -> Floats:
    """Grid lines from 0 to `distance`. Zones are about `size` as far as `even`, and beyond it they
    gain another `size` in every `doubling`."""
    even = min(even, distance)
    stretched = even + doubling * math.log1p((distance - even) / doubling)
    steps = np.linspace(0, stretched, max(1, round(stretched / size)) + 1)
    return np.minimum(steps, even) + doubling * np.expm1(np.maximum(steps - even, 0) / doubling)


def unfolded(half: Floats) -> Floats:
    """Lines that start at 0, with their mirror image before them."""
    return np.append(-half[:0:-1], half)


def _is_even(case: Case) -> bool:
    """Whether the pillar's zones are all alike, as in the models of others that we compare with."""
    return case.stages.test == "platen" or case.numerics.width_zones is not None


def wall_size(case: Case) -> float:
    """The size of a zone at the pillar's wall [m]."""
    geometry = case.geometry
    numerics = case.numerics
    if numerics.width_zones is not None:
        return geometry.width / numerics.width_zones
    if _is_even(case) and not case.has_structure:
        return geometry.height / numerics.zones
    size = min(geometry.height, _ACROSS * geometry.width) / numerics.zones
    return size / _OVER_A_BAND if case.band else size


def softening_zones(case: Case) -> float:
    """The `zones` of an ordinary mesh on which rock would soften as it does on this one."""
    finer = case.band is not None and case.numerics.width_zones is None
    return float(case.numerics.zones * (_OVER_A_BAND**_SIDEWAYS if finer else 1))


def cutting_plane(case: Case) -> Planes | None:
    """The plane through the centre along which blocks may part: the joint, or else one of the fabric.

    Fabric alone cannot slip along a plane that is skew to the grid, and would lock. Between smooth
    platens it slips evenly, and needs none. Between rough ones it has none unless it daylights, so that it
    is the law that other programs have.
    """
    if case.joint is not None or case.fabric is None or case.boundaries.platens == "smooth":
        return case.joint
    normal = np.abs(plane_normal(case.fabric.dip, case.fabric.direction, case.geometry.dip))
    if normal.max() == 1 or (
        case.stages.test == "platen" and _behind_corner(case, case.fabric) > 0
    ):
        return None
    return case.fabric


def _behind_corner(case: Case, planes: Planes) -> float:
    """How far the pillar's corner stands out beyond a plane through its centre [m]."""
    geometry = case.geometry
    normal = np.array(plane_normal(planes.dip, planes.direction, geometry.dip))
    if geometry.outline is None:
        length = SKEW_RIB_LENGTH * geometry.width if geometry.shape == "rib" else geometry.length
        reach = np.abs(normal[:2]) @ (geometry.width, length)
    else:
        reach = np.ptp(np.array(geometry.outline.exterior.coords) @ normal[:2])
    return float(reach - normal[2] * geometry.height) / 2


def toe_widths(case: Case) -> Floats:
    """How far the cutting plane comes out behind the pillar's corner [m], along x, y and z, or else 0.

    That toe alone stops the pillar from sliding. Of x and y, it is given for the one that it dips along.
    """
    planes = cutting_plane(case)
    widths = np.zeros(3)
    if planes is None or case.numerics.width_zones:
        return widths
    normal = np.abs(plane_normal(planes.dip, planes.direction, case.geometry.dip))
    if (behind := _behind_corner(case, planes)) > 0 and normal[2] > 0:
        axes = [int(normal[1] > normal[0]), 2]
        widths[axes] = behind / normal[axes]
    return widths


def with_toe(case: Case, lines: Floats, toe: float) -> Floats:
    """Lines that end at a wall or the roof, with finer ones there if they would not resolve a `toe`."""
    if not toe:
        return lines
    size = toe / _ACROSS_A_TOE * 12 / case.numerics.zones
    return _finer_at_end(case, lines, max(size, (lines[-1] - lines[-2]) / _FINEST_TOE), toe)


def _finer_at_end(case: Case, lines: Floats, size: float, reach: float) -> Floats:
    """The lines with zones of a `size` up to `reach` from their end, which then grow to meet the rest."""
    depths = lines[-1] - lines[::-1]
    scale = case.numerics.zones / 12
    even = size * np.arange(math.ceil(reach / size - 1e-6) + 1)
    kept = depths[depths >= min(even[-1] + depths[1] * scale, depths[-1])]
    if size >= depths[1] or kept[0] < even[-1] + size:
        return lines
    between = even[-1] + graded(kept[0] - even[-1], 1.3 * size, 0, 1.5 * size * scale)
    return np.asarray(lines[-1] - np.concatenate([even, between[1:-1], kept])[::-1])


def _doubling(case: Case, size: float) -> float:
    return size * case.numerics.zones / 8


def across_pillar(case: Case, side: float) -> Floats:
    """Lines from the centre of a rectangular pillar to its wall."""
    size = wall_size(case)
    geometry = case.geometry
    even = math.inf if _is_even(case) else min(geometry.height, geometry.width)
    inside = side / 2 - graded(side / 2, size, even, 4 * _doubling(case, size))[::-1]
    inside[0] = 0
    return inside


def across_room(case: Case, distance: float, size: float, slowly: float = 1) -> Floats:
    """Distances from a wall, where zones have a `size`. They grow `slowly` times less than is usual."""
    even = math.inf if case.numerics.width_zones else 0
    return graded(distance, size, even, slowly * _doubling(case, size))[1:]


def across_outline(case: Case) -> tuple[Floats, Floats]:
    """Even lines over the bounds of an outline, whose walls may be anywhere."""
    left, near, right, far = case.geometry.outline.bounds
    coarsest = math.sqrt((right - left) * (far - near) / _DRAWN_ZONES) / case.numerics.zones
    size = max(wall_size(case), coarsest)
    x, y = (
        np.linspace(low, high, max(2, round((high - low) / size)) + 1)
        for low, high in [(left, right), (near, far)]
    )
    return x, y


def through_rock(case: Case, thickness: float, from_mirror: bool = False) -> Floats:
    """Lines up through some of the pillar's rock, crowded at each end but a plane of symmetry."""
    height = case.geometry.height
    half = thickness if from_mirror else thickness / 2
    up = np.linspace(0, 1, max(1, round(case.numerics.zones * half / height)) + 1)
    lines = half * (up + (0 if _is_even(case) else _CROWDING) * up * (1 - up))
    if toe := toe_widths(case)[2]:
        lines = with_toe(case, lines, toe)
    if case.band or case.floor or case.stages.shear_share:  # the rock cracks at its ends
        lines = _finer_at_end(case, lines, wall_size(case), case.geometry.width / 8)
    return lines if from_mirror else half + unfolded(lines)


def through_weak_layer(case: Case, thickness: float) -> Floats:
    """Lines away from the pillar's rock, through a layer that flows."""
    size = wall_size(case)
    least = 2 * max(1, round(case.numerics.zones / 6))
    even = min(case.geometry.width, case.geometry.height) / 2
    return graded(thickness, min(size, thickness / least), even, 4 * _doubling(case, size))


def through_host(case: Case, size: float, thickness: float) -> Floats:
    """Lines away from the seam, where zones have a `size`."""
    if case.numerics.host_zones is None:
        return graded(thickness, size, 0, _doubling(case, size))
    doubling = thickness / 2.5
    return graded(thickness, doubling * math.log(3.5) / case.numerics.host_zones, 0, doubling)
