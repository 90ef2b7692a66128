"""Shapes as GeoJSON and DXF, in the drawing's own coordinates, for a mine's own software."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import ezdxf
import numpy as np
import shapely

from pillarwise.assessment.register import FORMAT
from pillarwise.files.plans.dxf import METRES
from pillarwise.panel.frame import Frame
from pillarwise.version import VERSION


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
    sizes = shapely.area(shapes) ** 0.5 / 7
    for feature, shape, (x, y), size in zip(features, shapes, places, sizes, strict=True):
        _draw(space, shape, {"layer": feature.layer})
        for line, (layer, text) in enumerate(feature.texts.items()):
            centred = {"halign": 1, "insert": (x, y), "align_point": (x, y - 1.5 * line * size)}
            space.add_text(text, height=size, dxfattribs={"layer": layer, **centred})
    west, south, east, north = shapes[0].bounds
    space.reset_extents((west, south, 0), (east, north, 0))
    view = 1.1 * max(north - south, (east - west) / 1.3)  # a screen is so much wider than high
    document.set_modelspace_vport(view, ((west + east) / 2, (south + north) / 2))
    document.saveas(path)


def _draw(space: Any, shape: Any, attributes: dict[str, str]) -> None:
    for part in shapely.get_parts(shape):
        for ring in shapely.get_rings(part):
            space.add_lwpolyline(ring.coords[:-1], close=True, dxfattribs=attributes)
        if part.geom_type == "LineString":
            space.add_lwpolyline(part.coords, dxfattribs=attributes)
        elif part.geom_type == "Point":
            space.add_point(part.coords[0], dxfattribs=attributes)
