"""The rated plan and its hazard zones as GeoJSON and DXF."""

from pathlib import Path

from pillarwise.assessment.register import (
    COMPUTED_PREFIX,
    NOT_ASSESSED,
    REMOVED,
    Map,
    Register,
    records,
)
from pillarwise.files.plans import writing
from pillarwise.files.plans.writing import Feature

_SHOWN = [
    *("id", "risk", "p_failure", "fos", "state", "observed", "stress", "strength", "panel_stress"),
    *("tributary_stress", "stress_from", "shed_stress", "cascade_step", "followers"),
    *("p_collapse", "p_collapse_with_arching", "action", "reason", COMPUTED_PREFIX + "stress"),
]
_COLOURS = {"critical": 1, "high": 30, "moderate": 2, "low": 5, NOT_ASSESSED: 8, REMOVED: 9}
_LAYERS = {risk: "PILLARS_" + risk.upper().replace(" ", "_") for risk in _COLOURS}
_LAYERS[REMOVED] = "REMOVED"  # not named as pillars are, so that it is not read back as rock


def write_geojson(register: Register, path: Path) -> None:
    assert register.map is not None
    writing.write_geojson(_features(register, register.map), register.map.frame, path)


def write_dxf(register: Register, path: Path) -> None:
    """A layer for each risk and each grade of hazard; and one each for the names, the FoS, the boundary
    and the assets."""
    drawn = register.map
    assert drawn is not None
    colours = {_LAYERS[risk]: colour for risk, colour in _COLOURS.items()}
    colours |= {_zone_layer(zone.risk): _COLOURS[zone.risk] for zone in drawn.zones}
    writing.write_dxf(_features(register, drawn), drawn.frame, colours, path)


def _features(register: Register, drawn: Map) -> list[Feature]:
    frame = drawn.frame
    rows = records(register.on_plan().filter(_SHOWN))
    features = [writing.boundary_feature(drawn.boundaries, frame)]
    for row, outline in zip(rows, frame.plan_to_grid(drawn.outlines), strict=True):
        texts = {"LABELS": row["id"], "FOS": "" if row["fos"] is None else f"FoS {row['fos']:.2f}"}
        features.append(Feature(outline, _LAYERS[row["risk"]], row, texts))
    for zone in drawn.zones:
        known = {"role": "hazard zone", "hazard": zone.risk, "probability": zone.probability}
        features.append(Feature(frame.level_to_grid(zone.shape), _zone_layer(zone.risk), known))
    if drawn.assets is not None:
        assets = register.tables["assets"].query("fault.isna()").drop(columns="fault")
        shapes = frame.level_to_grid(drawn.assets.shapes_of(assets["id"]))
        for row, shape in zip(records(assets), shapes, strict=True):
            features.append(Feature(shape, "ASSETS", {"role": "asset", **row}))
    return features


def _zone_layer(risk: str) -> str:
    return f"HAZARD_ZONE_{risk.upper()}"
