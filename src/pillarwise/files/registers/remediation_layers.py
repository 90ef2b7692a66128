"""A remediation as GeoJSON and DXF: the pillars to treat, and those to fence off."""

from pathlib import Path

from pillarwise.assessment.register import Map, records
from pillarwise.decisions.remediation.outcome import Outcome
from pillarwise.files.plans import writing
from pillarwise.files.plans.writing import Feature

_COLOURS = {"TREAT": 5, "TREAT_REMOTELY": 30, "FENCE_OFF": 1}


def write_geojson(outcome: Outcome, path: Path) -> None:
    assert outcome.today.map is not None
    writing.write_geojson(_features(outcome, outcome.today.map), outcome.today.map.frame, path)


def write_dxf(outcome: Outcome, path: Path) -> None:
    drawn = outcome.today.map
    assert drawn is not None
    writing.write_dxf(_features(outcome, drawn), drawn.frame, _COLOURS, path)


def _features(outcome: Outcome, drawn: Map) -> list[Feature]:
    outlines = dict(zip(drawn.ids, drawn.frame.plan_to_grid(drawn.outlines), strict=True))
    features = [writing.boundary_feature(drawn.boundaries, drawn.frame)]
    for step in records(outcome.steps[outcome.steps["id"].isin(outlines)]):
        texts = {"LABELS": step["id"], "STEPS": f"{step['step']}: {step['measure']}"}
        layer = "TREAT_REMOTELY" if step["remote"] else "TREAT"
        features.append(Feature(outlines[step["id"]], layer, {"role": "treat", **step}, texts))
    for row in records(outcome.fenced[outcome.fenced["id"].isin(outlines)]):
        features.append(Feature(outlines[row["id"]], "FENCE_OFF", {"role": "fence off", **row}))
    return features
