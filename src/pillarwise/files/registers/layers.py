"""The rated plan as GeoJSON and DXF, in the drawing's own coordinates, for a mine's own software."""

import json
from pathlib import Path
from typing import Any

import ezdxf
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
from pillarwise.version import VERSION

_SHOWN = [
    *("id", "risk", "p_failure", "fos", "state", "observed", "stress", "strength", "panel_stress"),
    *(
        "tributary_stress",
        "stress_from",
        "shed_stress",
        "cascade_step",
        "followers",
        "action",
        "reason",
    ),
]
_COLOURS = {"critical": 1, "high": 30, "moderate": 2, "low": 5, NOT_ASSESSED: 8, REMOVED: 9}


def _rated(register: Register) -> tuple[pd.DataFrame, Any, Any]:
    """The register's rows, the outlines that they belong to, and the boundary."""
    drawn = register.map
    assert drawn is not None
    in_metres = [*drawn.outlines, shapely.union_all(drawn.boundaries)]
    shapes = shapely.orient_polygons(shapely.transform(in_metres, lambda p: p / drawn.unit))
    return register.on_plan().filter([*_SHOWN, COMPUTED_PREFIX + "stress"]), shapes[:-1], shapes[-1]


def write_geojson(register: Register, path: Path) -> None:
    rows, outlines, boundary = _rated(register)
    pairs = zip(
        [{"role": "boundary"}, *records(rows)],
        shapely.to_geojson([boundary, *outlines]),
        strict=True,
    )
    features = [
        {"type": "Feature", "properties": found, "geometry": json.loads(shape)}
        for found, shape in pairs
    ]
    document = {
        "type": "FeatureCollection",
        "pillarwise": {"format": FORMAT, "version": VERSION},
        "features": features,
    }
    path.write_text(json.dumps(document, allow_nan=False), encoding="utf-8")


def write_dxf(register: Register, path: Path) -> None:
    """A layer for each risk, one for the names, one for the FoS and one for the boundary."""
    assert register.map is not None
    rows, outlines, boundary = _rated(register)
    codes = {metres: code for code, metres in METRES.items()}
    document = ezdxf.new("R2010", units=codes[register.map.unit])
    space = document.modelspace()
    layers = {risk: "PILLARS_" + risk.upper().replace(" ", "_") for risk in _COLOURS}
    layers[REMOVED] = "REMOVED"  # not named as pillars are, so that it is not read back as rock
    for risk, layer in layers.items():
        document.layers.add(layer, color=_COLOURS[risk])
    for layer in ("BOUNDARY", "LABELS", "FOS"):
        document.layers.add(layer)

    def draw(shape: Any, layer: str) -> None:
        for ring in shapely.get_rings(shapely.get_parts(shape)):
            space.add_lwpolyline(ring.coords[:-1], close=True, dxfattribs={"layer": layer})

    draw(boundary, "BOUNDARY")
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
    document.saveas(path)
