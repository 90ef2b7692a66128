"""The rated plan and its hazard zones as GeoJSON and DXF, in the drawing's own coordinates."""

import json
import math
from pathlib import Path
from typing import Any

import ezdxf
import numpy as np
import pandas as pd
import shapely

from pillarwise.assessment.register import (
    COMPUTED_PREFIX,
    FORMAT,
    NOT_ASSESSED,
    REMOVED,
    Register,
    records,
)
from pillarwise.files.plans.dxf import METRES
from pillarwise.panel.frame import Frame
from pillarwise.version import VERSION

_SHOWN = [
    *("id", "risk", "p_failure", "fos", "state", "observed", "stress", "strength", "panel_stress"),
    *(
        "tributary_stress",
        "stress_from",
        "shed_stress",
        "cascade_step",
        "followers",
        "p_collapse",
        "p_collapse_with_arching",
        "action",
        "reason",
    ),
]
ZONE, ASSET = "hazard zone", "asset"
_COLOURS = {"critical": 1, "high": 30, "moderate": 2, "low": 5, NOT_ASSESSED: 8, REMOVED: 9}


def _rated(register: Register) -> tuple[pd.DataFrame, Any, Any]:
    """The register's rows, the outlines that they belong to, and the boundary: on the grid."""
    drawn = register.map
    assert drawn is not None
    in_metres = [*drawn.outlines, shapely.union_all(drawn.boundaries)]
    shapes = shapely.orient_polygons(drawn.frame.plan_to_grid(in_metres))
    return register.on_plan().filter([*_SHOWN, COMPUTED_PREFIX + "stress"]), shapes[:-1], shapes[-1]


def _above(register: Register) -> tuple[list[dict[str, Any]], Any]:
    """The hazard zones and then the assets: what is known of each, and its shape on the grid."""
    drawn = register.map
    assert drawn is not None
    known = [
        {"role": ZONE, "hazard": zone.risk, "probability": zone.probability} for zone in drawn.zones
    ]
    shapes = [zone.shape for zone in drawn.zones]
    if drawn.assets is not None:
        rows = register.tables["assets"].query("fault.isna()").drop(columns="fault")
        known += [{"role": ASSET, **row} for row in records(rows)]
        shapes += list(drawn.assets.shapes_of(rows["id"]))
    return known, shapely.orient_polygons(drawn.frame.level_to_grid(np.array(shapes, dtype=object)))


def write_geojson(register: Register, path: Path) -> None:
    assert register.map is not None
    rows, outlines, boundary = _rated(register)
    frame = register.map.frame
    known, above = _above(register)
    pairs = zip(
        [{"role": "boundary"}, *records(rows), *known],
        shapely.to_geojson(frame.grid_to_drawing([boundary, *outlines, *above])),
        strict=True,
    )
    features = [
        {"type": "Feature", "properties": found, "geometry": json.loads(shape)}
        for found, shape in pairs
    ]
    document = {
        "type": "FeatureCollection",
        "pillarwise": {"format": FORMAT, "version": VERSION},
        "crs": {"type": "name", "properties": {"name": _system_name(frame)}},
        "features": features,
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


def write_dxf(register: Register, path: Path) -> None:
    """A layer for each risk, one for the names, one for the FoS and one for the boundary; one for each
    grade of hazard zone, and one for the assets.

    DXF has no degrees, so a plan that came in them is written on the grid that it was measured on.
    """
    assert register.map is not None
    rows, outlines, boundary = _rated(register)
    unit = register.map.frame.unit
    code = next((code for code, metres in METRES.items() if math.isclose(metres, unit)), 0)
    document = ezdxf.new("R2010", units=code)
    space = document.modelspace()
    layers = {risk: "PILLARS_" + risk.upper().replace(" ", "_") for risk in _COLOURS}
    layers[REMOVED] = "REMOVED"  # not named as pillars are, so that it is not read back as rock
    for risk, layer in layers.items():
        document.layers.add(layer, color=_COLOURS[risk])
    for layer in ("BOUNDARY", "LABELS", "FOS"):
        document.layers.add(layer)

    def draw(shape: Any, layer: str) -> None:
        for part in shapely.get_parts(shape):
            for ring in shapely.get_rings(part):
                space.add_lwpolyline(ring.coords[:-1], close=True, dxfattribs={"layer": layer})
            if part.geom_type == "LineString":
                space.add_lwpolyline(part.coords, dxfattribs={"layer": layer})
            elif part.geom_type == "Point":
                space.add_point(part.coords[0], dxfattribs={"layer": layer})

    draw(boundary, "BOUNDARY")
    for known, shape in zip(*_above(register), strict=True):
        layer = f"HAZARD_ZONE_{known['hazard'].upper()}" if known["role"] == ZONE else "ASSETS"
        if layer not in document.layers:
            document.layers.add(layer, color=_COLOURS.get(known.get("hazard", ""), 4))
        draw(shape, layer)
    points, sizes = (
        shapely.get_coordinates(shapely.point_on_surface(outlines)),
        shapely.area(outlines) ** 0.5 / 7,
    )
    for row, outline, (x, y), size in zip(records(rows), outlines, points, sizes, strict=True):
        draw(outline, layers[row["risk"]])
        texts = {"LABELS": row["id"], "FOS": "" if row["fos"] is None else f"FoS {row['fos']:.2f}"}
        for line, (layer, text) in enumerate(texts.items()):
            centred = {
                "layer": layer,
                "halign": 1,
                "insert": (x, y),
                "align_point": (x, y - 1.5 * line * size),
            }
            space.add_text(text, height=size, dxfattribs=centred)
    west, south, east, north = boundary.bounds
    space.reset_extents((west, south, 0), (east, north, 0))
    view = 1.1 * max(
        north - south, (east - west) / 1.3
    )  # a screen is at least so much wider than high
    document.set_modelspace_vport(view, ((west + east) / 2, (south + north) / 2))
    document.saveas(path)
