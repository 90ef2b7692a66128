"""Shapes as GeoJSON and DXF, in the drawing's own coordinates, for a mine's own software."""

import io
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import ezdxf
import numpy as np
import shapely
from ezdxf.lldxf.validator import fix_one_line_text

from pillarwise.assessment.polylines import polylines
from pillarwise.assessment.register import FORMAT
from pillarwise.files.plans.dxf import METRES
from pillarwise.panel.frame import Frame
from pillarwise.version import VERSION

_ENTITIES = "  0\nSECTION\n  2\nENTITIES\n"


@dataclass(frozen=True)
class Feature:
    """A `shape` on the plan's grid. GeoJSON has its `properties`; DXF has it on a `layer`, with its
    `texts` inside it, each on the layer that is its key."""

    shape: Any
    layer: str
    properties: Mapping[str, Any]
    texts: Mapping[str, str] = field(default_factory=dict)


def boundary_feature(boundaries: Sequence[Any], frame: Frame) -> Feature:
    return Feature(
        frame.plan_to_grid(shapely.union_all(boundaries)), "BOUNDARY", {"role": "boundary"}
    )


def write_geojson(features: Sequence[Feature], frame: Frame, path: Path) -> None:
    shapes = shapely.orient_polygons(np.array([each.shape for each in features]))
    geometries = map(json.loads, shapely.to_geojson(frame.grid_to_drawing(shapes)))
    document = {
        "type": "FeatureCollection",
        "pillarwise": {"format": FORMAT, "version": VERSION},
        "crs": {"type": "name", "properties": {"name": _system_name(frame)}},
        "features": [
            {"type": "Feature", "properties": each.properties, "geometry": geometry}
            for each, geometry in zip(features, geometries, strict=True)
        ],
    }
    path.write_text(json.dumps(document, allow_nan=False), encoding="utf-8")


def _system_name(frame: Frame) -> str:
    """Without one, GIS takes GeoJSON for degrees; so a mine's own grid is named too, with its unit."""
    if frame.system is None:
        unit = {1.0: "metre", 0.3048: "foot"}.get(frame.unit, f"{frame.unit:g} metre")
        return f'LOCAL_CS["Mine grid",UNIT["{unit}",{frame.unit!r}],AXIS["x",EAST],AXIS["y",NORTH]]'
    from pyproj import CRS

    system = CRS(frame.system)
    if system.equals("OGC:CRS84", ignore_axis_order=True):
        return "urn:ogc:def:crs:OGC:1.3:CRS84"
    authority = system.to_authority()
    return "urn:ogc:def:crs:{}::{}".format(*authority) if authority else frame.system


def write_dxf(
    features: Sequence[Feature], frame: Frame, colours: Mapping[str, int], path: Path
) -> None:
    """`colours` are AutoCAD's, by layer. The view is of the first feature.

    DXF has no degrees, so a plan that came in them is written on the grid that it was measured on.
    """
    code = next((code for code, metres in METRES.items() if math.isclose(metres, frame.unit)), 0)
    document = ezdxf.new("R2010", units=code)
    space = document.modelspace()
    used = [layer for each in features for layer in (each.layer, *each.texts)]
    for layer in dict.fromkeys([*colours, *used]):
        document.layers.add(layer, color=colours.get(layer, 7))
    shapes = shapely.orient_polygons(np.array([each.shape for each in features]))
    places = shapely.get_coordinates(shapely.point_on_surface(shapes))
    heights = np.sqrt(shapely.area(shapes)) / 7  # of the texts, so that they fit inside
    entities = _Entities(document)
    entities.add_shapes(shapes, [each.layer for each in features])
    for feature, (x, y), height in zip(features, places.tolist(), heights.tolist(), strict=True):
        for line, (layer, text) in enumerate(feature.texts.items()):
            entities.add_text(layer, text, x=x, y=y - 1.5 * line * height, height=height)
    west, south, east, north = shapes[0].bounds
    space.reset_extents((west, south, 0), (east, north, 0))
    view = 1.1 * max(north - south, (east - west) / 1.3)  # a screen is so much wider than high
    document.set_modelspace_vport(view, ((west + east) / 2, (south + north) / 2))
    without_entities = io.StringIO()
    document.write(without_entities)
    text = without_entities.getvalue().replace(_ENTITIES, _ENTITIES + "".join(entities.records), 1)
    path.write_text(text, encoding="utf-8")


class _Entities:
    """The records of a drawing's entities. ezdxf writes all else; for so many of these it is slow."""

    def __init__(self, document: Any) -> None:
        self.records: list[str] = []
        self._next_handle = document.entitydb.next_handle
        self._owner = document.modelspace().layout_key

    def add_shapes(self, shapes: Any, layers: Sequence[str]) -> None:
        for line in polylines(shapes):
            layer = layers[line.owner]
            corners = line.points[:-1] if line.is_ring else line.points  # a flag closes a ring
            tags = "".join(f"10\n{x}\n20\n{y}\n" for x, y in corners.tolist())
            if len(corners) == 1:
                self._add("POINT", layer, f"100\nAcDbPoint\n{tags}30\n0.0\n")
            else:
                head = f"100\nAcDbPolyline\n90\n{len(corners)}\n70\n{int(line.is_ring)}\n"
                self._add("LWPOLYLINE", layer, head + tags)

    def add_text(self, layer: str, text: str, x: float, y: float, height: float) -> None:
        """Centred on x."""
        tags = (
            f"100\nAcDbText\n10\n{x}\n20\n{y}\n30\n0.0\n40\n{height or 1.0}\n1\n{fix_one_line_text(text)}\n"
            f"72\n1\n11\n{x}\n21\n{y}\n31\n0.0\n100\nAcDbText\n"
        )
        self._add("TEXT", layer, tags)

    def _add(self, kind: str, layer: str, tags: str) -> None:
        handle = self._next_handle()
        self.records.append(
            f"0\n{kind}\n5\n{handle}\n330\n{self._owner}\n100\nAcDbEntity\n8\n{layer}\n{tags}"
        )
