"""The things in a DXF, Surpac or GIS file, as Shapely shapes in the file's own coordinates."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely

from pillarwise.assessment.site import Reading
from pillarwise.errors import InputError, located
from pillarwise.files.plans.drawing import NOT_AN_OUTLINE, Drawing, Figure, Label
from pillarwise.files.plans.formats import gis_among, plan_files, read_drawing
from pillarwise.files.surface.coordinates import Stated
from pillarwise.files.tables.cells import text_of
from pillarwise.files.tables.headings import key
from pillarwise.panel.plan import Shapes
from pillarwise.rock.arrays import Flags, Words
from pillarwise.wording import listed

_UNREAD = ("REGION", "3DSOLID", "ACAD_PROXY_ENTITY", "MLINE", "SURFACE", "AECC")


@dataclass(frozen=True)
class Features:
    """One element, or row of `fields`, for each feature. A shape is None where there is none."""

    shapes: Shapes
    layers: Words
    hidden: Flags
    fields: pd.DataFrame
    labels: list[Label]
    stated: Stated
    form: str
    source: dict[str, str]
    warnings: list[str]


def read_features(path: Path, reading: Reading, as_ground: bool) -> Features:
    """`as_ground`, a drawing gives lines, points and triangles with their levels. Otherwise closed
    lines are areas, and a block reference is one feature."""
    files, source = plan_files(path)
    with located(path.name):
        if names := gis_among(files):
            return _from_gis(files, names, reading, source, lenient=not as_ground)
        drawing = read_drawing(files, reading, whole=True)
        is_dxf = any(name.lower().endswith(".dxf") for name in files)
        shapes = _ground_shapes(drawing) if as_ground else _footprints(drawing)
    fields = [{"name": next(iter(figure.names), ""), **figure.properties} for figure in shapes]
    return Features(
        shapes=np.array(list(shapes.values()), dtype=object),
        layers=np.array([figure.layer for figure in shapes], dtype=object),
        hidden=np.array([figure.hidden for figure in shapes], dtype=bool),
        fields=pd.DataFrame(index=range(len(shapes))) if as_ground else pd.DataFrame(fields),
        labels=[label for label in drawing.labels if not label.hidden],
        stated=Stated(unit=drawing.unit),
        form="a DXF drawing" if is_dxf else "Surpac strings",
        source=source,
        warnings=[*drawing.warnings, *_unread(drawing)],
    )


def _from_gis(
    files: dict[str, bytes],
    names: list[str],
    reading: Reading,
    source: dict[str, str],
    lenient: bool,
) -> Features:
    from pillarwise.files.plans.gis import read_layers

    layers, system = read_layers(files, names, reading, lenient)
    if not layers:
        raise InputError("it holds no features")
    fields = pd.concat([layer.fields.astype(object) for layer in layers], ignore_index=True)
    titles = [layer.name for layer in layers for _ in layer.shapes]
    if own := [heading for heading in fields if key(str(heading)) in ("layer", "layername")]:
        named = zip(fields[own[0]].fillna(""), titles, strict=True)
        titles = [text_of(name) or title for name, title in named]
    in_json = all(name.lower().endswith("json") for name in names)
    return Features(
        shapes=np.concatenate([layer.shapes for layer in layers]),
        layers=np.array(titles, dtype=object),
        hidden=np.concatenate([layer.hidden for layer in layers]),
        fields=fields,
        labels=[],
        stated=Stated(system, presumed=in_json),
        form="GIS features",
        source=source,
        warnings=[],
    )


def _ground_shapes(drawing: Drawing) -> dict[Figure, Any]:
    shapes = {
        spot: shapely.points(spot.lines[0][0]) for spot in drawing.spots if spot.kind != "INSERT"
    }
    for figure in drawing.figures:
        if figure.kind == "segment" and np.ptp(figure.lines[0][:, 2]):
            # Surpac keeps spot heights as one string, whose line is not on the ground.
            shapes[figure] = shapely.multipoints(figure.lines[0])
        elif not figure.filled:
            shapes[figure] = shapely.multilinestrings(list(map(shapely.linestrings, figure.lines)))
    return shapes | {mesh: _faces(mesh) for mesh in drawing.meshes}


def _faces(mesh: Figure) -> Any:
    if not np.isfinite(corners := np.array(mesh.lines)).all():
        raise InputError(f"a coordinate on layer '{mesh.layer}' is not a usable number")
    return shapely.multipolygons(shapely.polygons(corners[:, [0, 1, 2, 0]]))


def _footprints(drawing: Drawing) -> dict[Figure, Any]:
    """A block reference has the shape of what it shows, or else is a point."""
    shapes = {figure: _footprint(figure) for figure in drawing.figures}
    shapes |= {spot: shapely.points(spot.lines[0][0, :2]) for spot in drawing.spots}
    for mesh in drawing.meshes:
        shapes[mesh] = shapely.union_all(shapely.make_valid(shapely.get_parts(_faces(mesh))))
    shown = defaultdict(list)
    for figure in list(shapes):
        if figure.reference is not None:
            part = shapes.pop(figure)
            if not figure.hidden:
                shown[figure.reference].append(part)
    return shapes | {reference: shapely.union_all(parts) for reference, parts in shown.items()}


def _footprint(figure: Figure) -> Any:
    parts = []
    for line in (line[:, :2] for line in figure.lines):
        closed = (
            len(line) > 3 and np.hypot(*(line[0] - line[-1])) <= 1e-6 * np.ptp(line, axis=0).max()
        )
        parts.append(
            shapely.make_valid(shapely.Polygon(line) if closed else shapely.LineString(line))
        )
    return reduce(shapely.union, parts)


def _unread(drawing: Drawing) -> list[str]:
    counts = Counter[str]()
    for (layer, kind, cause), count in drawing.left.items():
        if cause == NOT_AN_OUTLINE and any(word in kind for word in _UNREAD):
            counts[f"{kind} on layer '{layer}'"] += count
    things = [f"{count:,} {what}" for what, count in counts.items()]
    return [f"{listed(things)} cannot be read; explode them into lines."] if things else []
