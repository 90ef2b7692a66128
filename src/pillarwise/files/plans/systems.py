"""A drawing's unit and coordinate system: taken from the file where it is plausible, or asked for."""

import math
from typing import TYPE_CHECKING

import numpy as np
import shapely

from pillarwise.assessment.site import PlanRules
from pillarwise.errors import InputError
from pillarwise.files.plans.drawing import Drawing
from pillarwise.panel.frame import Frame
from pillarwise.panel.plan import Shapes, gaps_between
from pillarwise.rock.arrays import Floats
from pillarwise.rock.units import FACTORS
from pillarwise.wording import setting

if TYPE_CHECKING:
    from pyproj import CRS

_USUAL_WIDTH = (0.8, 150.0)  # m, of the median pillar
_FEW_INCHES = 200  # up to so many, a width is as likely in feet: inches are a template's unit
_LIKE_FEET = 39  # "metres" of pillar and room together: few mines are laid out so widely
_LIKE_METRES = 18  # "feet" of the same: few so closely
_DISTORTION = 0.01
_WORLD = (-180, -90, 180, 90)
_WIDEST_IN_DEGREES = 0.05  # of the median line: 5 km
_SAMPLE = 2000


def ask_for_unit(cause: str) -> InputError:
    return InputError(f'{cause}. Say whether it is "m", "mm" or "ft" {setting("plan", "unit")}')


def frame_of(drawing: Drawing, rules: PlanRules) -> Frame:
    """A drawing's unit and system. One in degrees, or on a map that stretches it, is moved onto its
    UTM zone, in place."""
    stated = FACTORS["m"].get(rules.unit or "")
    unit = drawing.unit
    lines = [line for figure in drawing.figures for line in figure.lines]
    if not lines:
        raise InputError("found no outlines in it")
    points = np.concatenate(lines)
    if not np.abs(points).max() < 1e11:
        raise InputError("a coordinate is not a usable number")
    some = lines[:: math.ceil(len(lines) / _SAMPLE)]
    middle = np.median([line[0, :2] for line in some], axis=0)
    size = float(np.median([np.ptp(line[:, :2], axis=0).max() for line in some]))
    like_degrees = size < _WIDEST_IN_DEGREES and (np.abs(middle) <= (360, 90)).all()
    if not (named := rules.crs or drawing.system):
        if like_degrees and not stated:
            raise InputError(
                "the coordinates look like degrees of longitude and latitude, but the file names no "
                f'coordinate system. Name it, such as "EPSG:4326", {setting("plan", "crs")}'
            )
        return Frame(_known(stated or unit, size))
    from pyproj import CRS

    try:
        system = CRS(named).to_2d()
    except RuntimeError:
        raise InputError(f"the coordinate system '{named[:100]}' is not known") from None
    if system.is_geographic and not like_degrees:  # GIS says so of any file that names no system
        return Frame(_known(stated or unit, size))
    drawing.notes.append(f"its coordinate system is {system.name}")
    if grid := _true_grid(system, middle):
        _project(drawing, system, grid)
        drawing.notes.append(f"it is measured on {CRS(grid).name}, as x and y are")
        return Frame(1.0, system.to_wkt(), grid)
    unit = system.axis_info[0].unit_conversion_factor
    if system.name.lower().startswith(("undefined", "unknown engineering")):
        return Frame(_known(stated, size))
    if stated and abs(stated / unit - 1) > 1e-3:
        drawing.warnings.append(
            f"The site's unit, {rules.unit}, is used, though the plan's coordinate system is in "
            f"{system.axis_info[0].unit_name}."
        )
        unit = stated
    return Frame(unit, system.to_wkt())


def _known(unit: float | None, size: float) -> float:
    if unit is None:
        raise ask_for_unit(
            f"the drawing states no unit, and its outlines are about {size:.3g} across"
        )
    return unit


def _true_grid(system: "CRS", middle: Floats) -> str | None:
    """The UTM zone of a place, if the system does not give true lengths there."""
    from pyproj import Proj, Transformer

    if not (system.is_geographic or system.is_projected):
        return None
    to_degrees = Transformer.from_crs(system, system.geodetic_crs, always_xy=True)
    longitude, latitude = to_degrees.transform(*middle)
    if system.is_projected:
        west, south, east, north = system.area_of_use.bounds if system.area_of_use else _WORLD
        if not (south <= latitude <= north and (west > east or west <= longitude <= east)):
            return None  # a mine's own grid, under a borrowed name
        scales = Proj(system).get_factors(longitude, latitude)
        if max(abs(scales.meridional_scale - 1), abs(scales.parallel_scale - 1)) < _DISTORTION:
            return None
    return f"EPSG:{(32601 if latitude >= 0 else 32701) + int((longitude + 180) % 360 // 6)}"


def _project(drawing: Drawing, system: "CRS", grid: str) -> None:
    from pyproj import Transformer

    onto = Transformer.from_crs(system, grid, always_xy=True)
    for line in (line for figure in drawing.figures for line in figure.lines):
        before = line[:, :2].copy()
        line[:, 0], line[:, 1] = onto.transform(*before.T)
        if not (usable := np.isfinite(line).all(1)).all():
            x, y = before[~usable][0]
            raise InputError(f"the point ({x:.8g}, {y:.8g}) lies far from the rest of the plan")
    for label in drawing.labels:
        x, y = onto.transform(*label.at[:2])
        label.at = (x, y, label.at[2])


def check_unit(drawing: Drawing, frame: Frame, pillars: Shapes) -> None:
    """Templates stamp a unit on drawings that are in another, so the pillars must bear it out."""
    sample = pillars[:_SAMPLE]
    width = float(np.median(shapely.length(shapely.minimum_width(sample))))
    doubtful = not _USUAL_WIDTH[0] <= width * frame.unit <= _USUAL_WIDTH[1]
    room = float(np.median(gaps_between(sample)))
    if frame.system is None and frame.unit == FACTORS["m"]["in"]:
        doubtful |= width < _FEW_INCHES
    elif frame.system is None and frame.unit == FACTORS["m"]["ft"]:
        doubtful |= width + room < _LIKE_METRES
    elif frame.system is None and frame.unit == 1:
        doubtful |= drawing.imperial and width >= _LIKE_FEET / 2
        doubtful |= width + room >= _LIKE_FEET and min(width, room) >= _LIKE_FEET / 3
    if doubtful:
        raise ask_for_unit(
            f"in the file's unit its pillars are about {width * frame.unit:.3g} m wide, so that unit "
            "is in doubt"
        )
