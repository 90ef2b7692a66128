"""Plans from shapefiles, GeoPackages, GeoJSON and KML, through GDAL."""

import json
import re
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS, Transformer
from shapely.errors import ShapelyError

from pillarwise.assessment.site import Reading
from pillarwise.errors import InputError
from pillarwise.files.disk import decode
from pillarwise.files.plans.drawing import NOT_AN_OUTLINE, Drawing, Figure, Label, limit_size
from pillarwise.files.plans.layer_names import WALLS, marks_extraction, role_of
from pillarwise.files.tables.cells import text_of
from pillarwise.files.tables.extracted import says_extracted
from pillarwise.files.tables.headings import interpret, key
from pillarwise.files.tables.meanings import id_columns, mapped_columns

# GDAL goes by content, and some of its formats point at other files and at addresses.
_SIGNATURES = {
    ".shp": rb"\x00\x00\x27\x0a",
    ".gpkg": rb"SQLite format 3",
    ".kml": rb"(?s)(?!.{0,4096}<OGR).{0,4096}?<(\w+:)?kml\b",
}
_KML_DISPLAY = {
    *("timestamp", "begin", "end", "altitudeMode", "tessellate", "extrude", "visibility"),
    *("drawOrder", "icon", "snippet", "id"),
}
_LAYER_FIELDS = ("role", "layer", "layername")
_STATUS_FIELDS = ("type", "kind", "class", "category", "feature", "status", "state", "risk")
_LONG_WORDS = ("height", "depth", "width", "length", "stress", "density", "state", "ratio")
_TEXT_FIELDS = ("text", "label")
_A_BOUNDARY = re.compile(r"(mined? |panel )?(boundary|perimeter|workings|void)|mined area")


@dataclass(frozen=True)
class Layer:
    name: str
    system: str | None
    shapes: Any
    fields: pd.DataFrame
    hidden: list[bool]


def read_gis(files: dict[str, bytes], plans: list[str], reading: Reading) -> Drawing:
    """GeoJSON that names no coordinate system is in degrees if it can be, and otherwise in metres."""
    layers, system = read_layers(files, plans, reading)
    in_json = all(name.lower().endswith("json") for name in plans)
    drawing = Drawing(unit=1.0 if in_json else None, system=system, has_ids=True)
    for layer in layers:
        title = layer.name if len(layers) > 1 else ""
        _add(drawing, layer, title, reading)
    return drawing


def read_layers(
    files: dict[str, bytes], plans: list[str], reading: Reading, lenient: bool = False
) -> tuple[list[Layer], str | None]:
    """The layers, all in one coordinate system, and that system.

    If `lenient`, a GeoJSON feature with bad geometry is kept without any, and not refused.
    """
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # what GDAL cannot make a shape of is listed as a row
        try:
            layers = [
                layer
                for name in plans
                for layer in _layers(name, files, Path(folder), reading, lenient)
            ]
        except (DataSourceError, DataLayerError, UnicodeDecodeError) as error:
            cause = str(error).replace(folder, "").split(";")[0]
            raise InputError(f"not a readable GIS file ({cause})") from None
    system = next((layer.system for layer in layers if layer.system), None)
    return [_moved(layer, system) for layer in layers], system


def _moved(layer: Layer, system: str | None) -> Layer:
    if not layer.system or CRS(layer.system).equals(system):
        return layer
    onto = Transformer.from_crs(layer.system, system, always_xy=True)
    shapes = shapely.transform(layer.shapes, onto.transform, include_z=None, interleaved=False)
    return replace(layer, system=system, shapes=shapes)


def _layers(
    name: str, files: dict[str, bytes], folder: Path, reading: Reading, lenient: bool
) -> list[Layer]:
    stem = Path(name).stem
    suffix = Path(name).suffix.lower()
    path = Path(tempfile.mkdtemp(dir=folder), "plan" + suffix)
    options = {}
    if suffix.endswith("json"):
        path.write_text(_plain_geojson(files[name], reading, lenient), encoding="utf-8")
        options = {"DATE_AS_STRING": "YES"}
    elif not re.match(_SIGNATURES[suffix], files[name]):
        raise InputError(f"{name} is not what its name says, or is damaged")
    else:
        for other in (other for other in files if Path(other).stem.lower() == stem.lower()):
            path.with_suffix(Path(other).suffix.lower()).write_bytes(files[other])
    if suffix == ".shp" and not all(path.with_suffix(s).exists() for s in (".shx", ".dbf")):
        raise InputError("a shapefile needs its .shx and .dbf files with it, and its .prj")
    layers = []
    for title, geometry in pyogrio.list_layers(path):
        if geometry is None:
            continue
        about, _, shapes, columns = pyogrio.raw.read(
            path, layer=title, datetime_as_string=True, **options
        )
        limit_size(outlines=len(shapes))
        fields = pd.DataFrame(dict(zip(about["fields"], columns, strict=True)), range(len(shapes)))
        hidden = [False] * len(shapes)
        if suffix == ".kml":
            hidden = (fields["visibility"] == 0).tolist() if "visibility" in fields else hidden
            fields = _kml_fields(fields)
        if suffix == ".shp":
            fields = fields.rename(columns=partial(_in_full, mapped=mapped_columns(reading)))
        called = title if suffix in (".gpkg", ".kml") else stem
        shapes = shapely.from_wkb(shapes, on_invalid="fix")
        if len(shapes):
            layers.append(Layer(called, about["crs"], shapes, fields, hidden))
    return layers


def _in_full(name: str, mapped: dict[str, str]) -> str:
    """A shapefile cuts the names of its fields to ten letters, as in `pillar_hei`."""
    stem, _, cut = name.rpartition("_")
    if len(name) < 10 or len(cut) < 2 or key(name) in mapped or interpret(name, {}):
        return name
    guesses = [f"{stem}_{word}" for word in _LONG_WORDS if word.startswith(cut.casefold())]
    return guesses[0] if len(guesses) == 1 and interpret(guesses[0], {}) else name


def _kml_fields(fields: pd.DataFrame) -> pd.DataFrame:
    """Without what only serves display. GDAL makes up ids like `layer.1`, which are no names."""
    own_ids = "id" in fields and not fields["id"].astype(str).str.contains(r"\.\d+$").all()
    return fields.drop(columns=list(_KML_DISPLAY - ({"id"} if own_ids else set())), errors="ignore")


def _plain_geojson(data: bytes, reading: Reading, lenient: bool) -> str:
    """Only the features and the name of the coordinate system, so that no link is followed."""
    try:
        document = json.loads(decode(data, reading.encoding)[0])
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"not readable JSON: {error}") from None
    if isinstance(document, dict) and document.get("type") == "Feature":
        document["features"] = [dict(document)]
    features = document.get("features") if isinstance(document, dict) else None
    if not isinstance(features, list):
        raise InputError("a plan in GeoJSON is a FeatureCollection of polygons")
    limit_size(outlines=len(features))
    plain: dict[str, Any] = {"type": "FeatureCollection"}
    if stated := document.get("crs"):
        plain["crs"] = {"type": "name", "properties": {"name": _system_named(stated)}}
    mapped = mapped_columns(reading)

    @cache
    def id_fields(names: tuple[str, ...]) -> list[str]:
        return [names[j] for j in id_columns(names, mapped)]

    plain["features"] = [
        _plain_feature(each, number, id_fields, lenient) for number, each in enumerate(features, 1)
    ]
    return json.dumps(plain)


def _system_named(stated: Any) -> str:
    try:
        given = stated["properties"] if isinstance(stated, dict) else {"name": stated}
        return str(CRS(given.get("name") or given["code"]).to_wkt())
    except (RuntimeError, LookupError, AttributeError):
        raise InputError(f"its coordinate system, {str(stated)[:100]}, is not known") from None


def _plain_feature(
    feature: Any, number: int, id_fields: Callable[[tuple[str, ...]], list[str]], lenient: bool
) -> dict[str, Any]:
    """A feature's geometry and properties. Its own `id` joins those, unless one of them names it."""
    given = None
    try:
        given = dict(feature.get("properties") or {})
        geometry = feature.get("geometry")
        geometry = _sound(geometry) if geometry else None
    except (AttributeError, TypeError, ValueError, LookupError, ShapelyError) as error:
        if given is None or not lenient:
            raise InputError(f"feature {number} cannot be read: {error}") from None
        geometry = None
    if feature.get("id") is not None:
        names = [given[name] for name in id_fields(tuple(given))]
        if all(name in (None, "") for name in names):
            given["id"] = feature["id"]
    return {"type": "Feature", "properties": given, "geometry": geometry}


def _sound(geometry: Any) -> Any:
    """GDAL drops a ring with a bad number in it without a word, so Shapely reads it first."""
    shape = shapely.geometry.shape(geometry)
    if not np.isfinite(shapely.get_coordinates(shape)).all():
        raise ValueError("a coordinate is not a usable number")
    return json.loads(shapely.to_geojson(shape))


def _add(drawing: Drawing, layer: Layer, title: str, reading: Reading) -> None:
    """Add a layer's features to a drawing: its points as labels, and the rest as figures."""
    shapes = layer.shapes
    fields = layer.fields.astype(object).where(layer.fields.notna(), "")
    headings = list(fields.columns)
    ids = [headings[j] for j in id_columns(headings, mapped_columns(reading))]
    naming = [*ids, *(heading for heading in headings if key(heading) in _TEXT_FIELDS)]
    layer_field = next((h for name in _LAYER_FIELDS for h in headings if key(h) == name), None)
    statuses = [heading for heading in headings if key(heading) in _STATUS_FIELDS]
    rows = fields.to_dict("records") or [{} for _ in shapes]
    limit_size(vertices=int(shapely.get_num_coordinates(shapes).sum()))
    for shape, row, hidden in zip(shapes, rows, layer.hidden, strict=True):
        given = {str(name): value for name, value in row.items()}
        names = [name for heading in naming if (name := text_of(given[heading]))]
        on = _layer_of(given, layer_field, statuses, names, title)
        kind = "no geometry" if shape is None or shape.is_empty else shape.geom_type
        if "Point" not in kind:
            lines, filled = _lines(shape)
            properties = {h: given[h] for h in headings if h not in (*ids, layer_field)}
            figure = Figure(
                on,
                kind,
                lines,
                filled=filled,
                hidden=hidden,
                names=names[:1],
                properties=properties,
            )
            drawing.figures.append(figure)
        elif names or marks_extraction(on):
            x, y, z = np.nan_to_num(shapely.get_coordinates(shape, include_z=True)[0])
            drawing.labels.append(Label(on, kind, [*names, on][0], (x, y, z), hidden))
        else:
            drawing.left[on, kind, NOT_AN_OUTLINE] += 1


def _layer_of(
    given: dict[str, Any], field: str | None, statuses: list[str], names: list[str], title: str
) -> str:
    """A feature's layer: its own field for that, or a word of its status or its name, or the file's."""
    named = text_of(given[field]) if field else ""
    words = [text_of(given[heading]) for heading in statuses]
    gone = next((word for word in words if says_extracted(word)), None)
    if gone and role_of(named or title) not in WALLS:
        return "extracted pillars"
    told = [word for word in [*words, *names] if _A_BOUNDARY.fullmatch(word.casefold())]
    return named or next(iter(told), title)


def _lines(shape: Any) -> tuple[list[Any], bool]:
    """A shape's rings or lines, and whether they are the rings of an area."""
    if shape is None or shape.is_empty:
        return [], False
    parts = [shape] if shape.geom_type == "Polygon" else shapely.get_parts(shapely.get_parts(shape))
    rings = shapely.get_rings(parts)
    lines = rings if len(rings) else [part for part in parts if part.length]
    points = [shapely.get_coordinates(line, include_z=True) for line in lines]
    for line in points:
        line[np.isnan(line[:, 2]), 2] = 0
    return points, bool(len(rings))
