"""The level of the ground above given places, from a table, a drawing or a GeoTIFF."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from pillarwise.assessment.site import Reading
from pillarwise.errors import InputError, located
from pillarwise.files.disk import read_bytes, source_of
from pillarwise.files.plans.drawing import refuse
from pillarwise.files.plans.formats import is_plan
from pillarwise.files.surface import rasters
from pillarwise.files.surface.contours import densified, refuse_crossings
from pillarwise.files.surface.coordinates import (
    Stated,
    apart,
    are_usable,
    bounds_of,
    conversion_of,
    vertical_unit,
)
from pillarwise.files.surface.features import read_features
from pillarwise.files.surface.ground import FACE, LINE, ground_of
from pillarwise.files.surface.levels import parting, without_stand_ins
from pillarwise.files.surface.points import name_of, places_in, read_points
from pillarwise.files.surface.triangles import between_points, on_faces
from pillarwise.files.tables.sheets import TableLike
from pillarwise.panel.frame import Frame
from pillarwise.progress import listener
from pillarwise.rock.arrays import Floats, Indices
from pillarwise.wording import counted

_FAR = 100.0  # m from the nearest known level


@dataclass(frozen=True)
class GroundLevels:
    """`levels` [m] has one for each asked point, and NaN where the terrain does not cover it."""

    levels: Floats
    source: dict[str, str]
    understood: str
    warnings: list[str]


def read_ground_levels(
    terrain: TableLike, points: Floats, frame: Frame, reading: Reading
) -> GroundLevels:
    """The ground above `points` (n, 2), which are in level coordinates.

    A terrain that covers none of them is refused.
    """
    listener().pulse("Reading the terrain")
    job = _Job(np.asarray(points, dtype=float).reshape(-1, 2), frame, reading)
    if isinstance(terrain, pd.DataFrame):
        return job.from_table(terrain)
    if Path(terrain).suffix.lower() in rasters.SUFFIXES:
        return job.from_raster(Path(terrain))
    return job.from_drawing(Path(terrain)) if is_plan(terrain) else job.from_table(terrain)


@dataclass
class _Job:
    """`notes` and `warnings` grow with each decision."""

    asked: Floats
    frame: Frame
    reading: Reading
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def from_table(self, table: TableLike) -> GroundLevels:
        sheet = read_points(table, self.reading)
        with located(name_of(table)):
            listener().pulse("Reading the terrain's numbers")
            places = places_in(sheet, "xyz", self.reading)
            refuse(list(places.faults.values()))
            self.notes.append(f"{counted(len(sheet.rows), 'point')} from {places.form}")
            known = self._placed(places.points, places.stated)
            if doubt := parting(known[:, 2]):
                self.warnings.append(f"{doubt}.")
            levels = self._between(known, np.array(sheet.rows))
            return self._result(levels, known, sheet.source)

    def from_drawing(self, path: Path) -> GroundLevels:
        features = read_features(path, self.reading, as_ground=True)
        with located(path.name):
            listener().pulse("Finding the ground in the drawing")
            ground = ground_of(features, self.reading)
            self.notes.append(ground.form)
            self.warnings += [*features.warnings, *ground.warnings]
            known = self._placed(ground.points, replace(features.stated, vertical=ground.vertical))
            if (ground.kinds == FACE).all():
                levels = on_faces(known.reshape(-1, 4, 3)[:, :3], self.asked)
                return self._result(levels, known, features.source)
            if doubt := parting(known[:, 2]):
                if not ground.named:
                    raise InputError(f"{doubt}. Put the ground alone on a layer named 'topo'")
                self.warnings.append(f"{doubt}.")
            if (on_lines := ground.kinds == LINE).any():
                along, lines = densified(known[on_lines], ground.parts[on_lines])
                refuse_crossings(along, lines)
                known = np.vstack([along, known[~on_lines]])
            return self._result(self._between(known), known, features.source)

    def from_raster(self, path: Path) -> GroundLevels:
        data = read_bytes(path)
        with located(path.name), rasters.opened(data) as raster:
            stated = rasters.stated_by(raster)
            corners = rasters.corners_of(raster)
            conversion = conversion_of(stated, corners, self.frame)
            unit, how = vertical_unit(stated, conversion, self.frame)
            values, weights = rasters.cells_around(raster, conversion.to_file(self.asked))
            scale, offset = raster.scales[0], raster.offsets[0]
            values, warnings = without_stand_ins(values, unit * abs(scale))
            weighted = np.where(weights > 1e-9, weights * values, 0).sum(axis=1)
            form = f"a GeoTIFF of {raster.width:,} by {raster.height:,} cells"
            self.notes += [form, conversion.how, how]
            self.warnings += [*conversion.warnings, *warnings]
            if (values == 0).all(axis=1).any():
                self.warnings.append(
                    "over the plan it has cells of 0, which may stand for no data."
                )
            levels = (weighted * scale + offset) * unit
            return self._result(levels, conversion.to_level(corners), source_of(path, data))

    def _placed(self, points: Floats, stated: Stated) -> Floats:
        """From the file's x, y and z to metres on the plan's grid."""
        if not len(points):
            raise InputError("it holds no points")
        conversion = conversion_of(stated, points[:, :2], self.frame)
        unit, how = vertical_unit(stated, conversion, self.frame)
        places = conversion.to_level(points[:, :2])
        if not (usable := are_usable(places)).all():
            x, y, _ = points[~usable][0]
            raise InputError(f"the point ({x:.8g}, {y:.8g}) cannot be placed on the plan's grid")
        levels, warnings = without_stand_ins(points[:, 2], unit)
        self.notes += [conversion.how, how]
        self.warnings += [*conversion.warnings, *warnings]
        return np.column_stack([places, levels * unit])

    def _between(self, known: Floats, rows: Indices | None = None) -> Floats:
        levels, distances = between_points(known, self.asked, rows)
        if (distances > _FAR).any():
            self.warnings.append(
                f"parts of the plan are up to {np.nanmax(distances):,.0f} m from its nearest level, "
                "so the ground there is a rough estimate."
            )
        return levels

    def _result(self, levels: Floats, known: Floats, source: dict[str, str]) -> GroundLevels:
        if len(levels) and np.isnan(levels).all():
            raise apart("the terrain", bounds_of(known), bounds_of(self.asked))
        warnings = [f"Terrain: {warning}" for warning in self.warnings]
        return GroundLevels(levels, source, "; ".join(self.notes), warnings)
