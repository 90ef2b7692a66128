"""From a file's coordinates to level coordinates: horizontal metres on the plan's grid."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from pillarwise.errors import InputError
from pillarwise.panel.frame import Frame
from pillarwise.rock.arrays import Flags, Floats
from pillarwise.rock.units import FACTORS
from pillarwise.wording import setting

Bounds: TypeAlias = tuple[float, float, float, float]
"""West, south, east and north."""

_FOOT = FACTORS["m"]["ft"]
_UNIT_NAMES = {1.0: "metres", _FOOT: "feet", 0.001: "millimetres", 0.0254: "inches"}
_LARGEST_COORDINATE = 1e9  # m
_WIDEST_IN_DEGREES = 2.0  # no site is so small in metres or feet


@dataclass(frozen=True)
class Stated:
    """What a file says of its coordinates. `unit` and `vertical` are in metres.

    A unit that was `typed` in a heading is no template's stamp. A `presumed` system is only the
    format's default. `degrees` is whether the headings are longitude and latitude.
    """

    system: str | None = None
    unit: float | None = None
    vertical: float | None = None
    typed: bool = False
    presumed: bool = False
    degrees: bool = False


@dataclass
class Conversion:
    """The file's x and y are multiplied by `before`, moved by the `transformer`, and multiplied
    by `after`. `unit` is the file's own, in metres, and 1 for degrees. `how` says it in words."""

    unit: float
    how: str
    before: float = 1.0
    transformer: Any = None
    after: float = 1.0
    warnings: list[str] = field(default_factory=list)

    def to_level(self, points: Floats) -> Floats:
        return self._moved(points * self.before, "FORWARD") * self.after

    def to_file(self, points: Floats) -> Floats:
        return self._moved(points / self.after, "INVERSE") / self.before

    def _moved(self, points: Floats, direction: str) -> Floats:
        if self.transformer is None:
            return points
        x, y = points.T.tolist()
        moved = np.column_stack(self.transformer.transform(x, y, direction=direction))
        return np.where(np.isfinite(moved), moved, np.nan)


def conversion_of(stated: Stated, points: Floats, frame: Frame) -> Conversion:
    """How a file with those (n, 2) `points` lies on the plan."""
    points = points[np.isfinite(points).all(axis=1)]
    theirs = _system(stated.system)
    grid = _system(frame.grid or frame.system)
    if grid is not None and not grid.is_projected:
        grid = None
    in_range = bool(len(points) and (np.median(np.abs(points), axis=0) <= (360, 90)).all())
    like_degrees = in_range and not stated.typed and _are_close_and_fine(points)
    if theirs is not None and theirs.is_projected:
        if grid is not None:
            return _transformed(theirs, grid, frame)
        unit = unit_of(theirs)
        how = f"in {theirs.name} ({unit_name(unit)}), taken as the plan's grid, which has no name"
        return Conversion(unit, how, after=_as_the_plans(unit, frame))
    if theirs is not None and theirs.is_geographic:
        if stated.presumed and not (like_degrees or (in_range and grid is not None)):
            conversion = _on_the_plan(None, frame, trusted=True)
            if in_range:
                conversion.warnings.append(
                    "its coordinates are taken as the plan's, not as degrees."
                )
            return conversion
        if len(points) and not in_range:
            raise InputError(f"it names {theirs.name}, but its coordinates cannot be degrees")
        return _transformed(theirs, _needed(grid, f"it is in degrees ({theirs.name})"), frame)
    plans = _system(frame.system)
    if stated.degrees or like_degrees or (in_range and frame.grid and plans.is_geographic):
        grid = _needed(grid, "its coordinates look like degrees of longitude and latitude")
        if plans.is_geographic:
            return _transformed(plans, grid, frame, "taken to be in the plan's own")
        conversion = _transformed(_system("EPSG:4326"), grid, frame, "taken to be in")
        conversion.warnings.append("its degrees name no datum, and are taken as WGS 84.")
        return conversion
    unit_stated = stated.unit if theirs is None else unit_of(theirs)
    return _on_the_plan(unit_stated, frame, trusted=stated.typed or grid is not None)


def vertical_unit(stated: Stated, conversion: Conversion, frame: Frame) -> tuple[float, str]:
    """The unit of levels in metres, and how it was settled. A doubt goes into the warnings."""
    unit = stated.vertical
    system = _system(stated.system)
    if unit is None and system is not None and not stated.presumed and len(system.axis_info) > 2:
        if system.axis_info[2].direction == "down":
            raise InputError(f"{system.name} gives depths, and levels are needed")
        unit = float(system.axis_info[2].unit_conversion_factor)
    if unit is not None:
        return unit, f"levels in {unit_name(unit)}, as stated"
    name = unit_name(conversion.unit)
    if not stated.typed and not _same(conversion.unit, frame.unit):
        conversion.warnings.append(
            f"it states no unit for its levels. They are taken in {name}, though the plan is in "
            f"{unit_name(frame.unit)}."
        )
    return conversion.unit, f"levels taken in {name}, as it states no unit for them"


def unit_name(unit: float) -> str:
    names = (name for length, name in _UNIT_NAMES.items() if _same(unit, length))
    return next(names, f"units of {unit:g} m")


def are_usable(points: Floats) -> Flags:
    return np.asarray((np.abs(points) < _LARGEST_COORDINATE).all(axis=1))


def bounds_of(points: Floats) -> Bounds:
    west, south = np.nanmin(points[:, :2], axis=0)
    east, north = np.nanmax(points[:, :2], axis=0)
    return west, south, east, north


def apart(what: str, theirs: Bounds, plan: Bounds) -> InputError:
    """The error for `what`, such as "the terrain", that misses the plan, with the likely cause."""
    west, south, east, north = theirs
    causes = {
        "They overlap, but it has nothing at the plan's own places": np.array(theirs),
        "They would meet with x and y swapped": np.array([south, west, north, east]),
        "They would meet if it were in feet, and read as metres": np.multiply(theirs, _FOOT),
        "They would meet if it were in metres, and read as feet": np.divide(theirs, _FOOT),
        "They would meet if it were in millimetres, and read as metres": np.divide(theirs, 1e3),
        "They would meet if it were in metres, and read as millimetres": np.multiply(theirs, 1e3),
    }
    fitting = (
        cause
        for cause, box in causes.items()
        if (box[:2] <= plan[2:]).all() and (box[2:] >= plan[:2]).all()
    )
    hint = next(fitting, "Is it in another coordinate system, or of another site?")
    return InputError(
        f"no part of {what} lies over the plan: its extent is {_extent(theirs)}, and the plan's is "
        f"{_extent(plan)}. {hint}"
    )


def _extent(bounds: Bounds) -> str:
    west, south, east, north = bounds
    return f"x {west:,.0f} to {east:,.0f} m, y {south:,.0f} to {north:,.0f} m"


def _system(name: str | None) -> Any:
    """The pyproj system of that name. None for no name, or for the stand-ins that GIS writes for none."""
    if not name:
        return None
    from pyproj import CRS

    try:
        system = CRS(name)
    except RuntimeError:
        raise InputError(f"the coordinate system '{name[:100]}' is not known") from None
    return None if system.name.lower().startswith(("undefined", "unknown engineering")) else system


def unit_of(system: Any) -> float:
    return 1.0 if system.is_geographic else float(system.axis_info[0].unit_conversion_factor)


def _same(unit: float, other: float) -> bool:
    return abs(unit / other - 1) < 1e-3


def _as_the_plans(unit: float, frame: Frame) -> float:
    """Feet are the plan's feet: the survey foot shifts a state's grid by metres."""
    return frame.unit if _same(unit, frame.unit) else unit


def _are_close_and_fine(points: Floats) -> bool:
    """Whether most points are too close together, or too finely given, to be in metres or feet."""
    low, high = np.quantile(points, [0.1, 0.9], axis=0, method="nearest")
    span = (high - low).max()
    fine = bool((np.abs(points - points.round(3)) > 1e-9).any())
    return bool(0 < span < _WIDEST_IN_DEGREES / 4 or (span < _WIDEST_IN_DEGREES and fine))


def _needed(grid: Any, cause: str) -> Any:
    if grid is None:
        raise InputError(
            f"{cause}, but the plan names no projected coordinate system to move it to. Name "
            f"one {setting('plan', 'crs')}, or give this file in the plan's coordinates"
        )
    return grid


def _transformed(system: Any, grid: Any, frame: Frame, lead: str = "in") -> Conversion:
    from pyproj import Transformer

    conversion = Conversion(unit_of(system), f"{lead} {system.name}", after=frame.unit)
    ends = system.to_2d(), grid.to_2d()
    if ends[0].equals(ends[1]):
        conversion.how += ", as the plan is"
        return conversion
    conversion.how += f", moved to {grid.name}"
    for rough in (False, True):
        try:
            conversion.transformer = Transformer.from_crs(
                *ends, always_xy=True, allow_ballpark=rough
            )
        except RuntimeError:
            continue
        if rough:
            conversion.warnings.append(
                "no shift from its datum to the plan's is known, so it may be some 100 m out."
            )
        return conversion
    raise InputError(f"there is no way from {system.name} to the plan's {grid.name}")


def _on_the_plan(unit: float | None, frame: Frame, *, trusted: bool) -> Conversion:
    """For a file that names no system. A unit that is not `trusted` may be a template's stamp."""
    if unit is not None and not trusted and not _same(unit, frame.unit):
        raise InputError(
            f"it says that it is in {unit_name(unit)}, and the plan is in {unit_name(frame.unit)}. "
            "Templates stamp a unit on drawings that are in another, so save it in the plan's unit, "
            "and with that unit stated"
        )
    conversion = Conversion(frame.unit, "", after=frame.unit)
    if frame.grid and (plans := _system(frame.system)).is_projected:
        conversion = _transformed(plans, _system(frame.grid), frame)
    conversion.how = "taken in the plan's coordinates"
    if unit is None:
        conversion.how += f" and its {unit_name(conversion.unit)}, as it states neither"
        return conversion
    conversion.how += f", in {unit_name(unit)} as stated"
    if not _same(unit, conversion.unit):
        conversion.before = unit / conversion.unit
        conversion.unit = unit
    return conversion
