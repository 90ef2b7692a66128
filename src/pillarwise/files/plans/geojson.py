"""Plans from GeoJSON."""

import json
import re
from typing import Any

import shapely
from shapely.errors import ShapelyError

from pillarwise.assessment.site import Reading
from pillarwise.errors import InputError
from pillarwise.files.disk import decode
from pillarwise.files.plans.drawing import Drawing, limit_size
from pillarwise.files.tables.cells import text_of
from pillarwise.files.tables.headings import key
from pillarwise.files.tables.pillars import id_columns, mapped_columns

_MERCATOR = re.compile(r"\b(3857|900913|3395|102100)\b")


def read_geojson(data: bytes, reading: Reading, unit: float | None) -> Drawing:
    """Coordinates are in metres, unless the site says otherwise."""
    try:
        document = json.loads(decode(data, reading.encoding)[0])
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"not readable JSON: {error}") from None
    features = document.get("features") if isinstance(document, dict) else None
    if not isinstance(features, list):
        raise InputError("a plan in GeoJSON is a FeatureCollection of polygons")
    limit_size(len(features), 0)
    if _MERCATOR.search(system := str(document.get("crs", ""))):
        raise InputError(
            "Mercator coordinates stretch every pillar; export the plan in the mine's grid, or in UTM"
        )
    stated = 1.0 if not re.search(r"f(ee|oo)t|ftUS", system, re.IGNORECASE) else None
    drawing, skipped = Drawing([], [], [], unit or stated), 0
    for number, feature in enumerate(features, 1):
        try:
            skipped += not _add(drawing, feature, reading)
        except (ShapelyError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise InputError(f"feature {number} cannot be read: {error}") from None
    drawing.notes += [f"{skipped} points are not used"] * bool(skipped)
    return drawing


def _add(drawing: Drawing, feature: dict[str, Any], reading: Reading) -> bool:
    """Whether the feature is an outline."""
    given = {str(name): value for name, value in (feature.get("properties") or {}).items()}
    role = "".join(str(given.pop(name)) for name in list(given) if key(name) == "role")
    if not feature.get("geometry"):
        raise ValueError("it has no geometry")
    parts = list(shapely.get_parts(shapely.geometry.shape(feature["geometry"])))
    if parts and all(part.geom_type == "Point" for part in parts):
        return False
    parts = [
        shapely.Polygon(p) if p.geom_type == "LineString" and p.is_closed else p for p in parts
    ]
    if not parts or any(part.geom_type != "Polygon" or part.is_empty for part in parts):
        raise ValueError("it is not a closed outline")
    if key(role) == "boundary":
        drawing.mined += parts
        return True
    if len(parts) > 1:
        raise ValueError(f"it has {len(parts)} separate parts; give each pillar its own feature")
    headings = list(given)
    names = [given.pop(headings[j]) for j in id_columns(headings, mapped_columns(reading))]
    drawing.labels.append(
        [text_of(n) for n in (*names, feature.get("id")) if n not in (None, "")][:1]
    )
    drawing.pillars += parts
    drawing.properties.append(given)
    return True
