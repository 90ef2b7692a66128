"""The lines and texts of a DXF drawing, out of their blocks and in world coordinates."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
import shapely
from ezdxf import path as paths

from pillarwise.errors import InputError
from pillarwise.files.plans.drawing import limit_size
from pillarwise.rock.arrays import Floats

Lines: TypeAlias = dict[str, list[Floats]]
Texts: TypeAlias = dict[str, list[tuple[str, Any]]]

MAX_ENTITIES = 2_000_000
_DEEPEST = 20  # blocks within blocks
_CURVES = {"LWPOLYLINE", "POLYLINE", "LINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE"}


def contents(document: Any) -> tuple[Lines, Texts]:
    """Lines as points in plan, and texts with their places, by layer."""
    lines, texts, vertices = defaultdict(list), defaultdict(list), 0
    _count(document.modelspace(), {}, 0)
    for entity, layer in _exploded(document.modelspace(), "0"):
        kind = entity.dxftype()
        if kind in _CURVES and (points := _points(entity)) is not None:
            lines[layer].append(points)
            limit_size(0, vertices := vertices + len(points))
        elif kind in ("TEXT", "ATTRIB", "MTEXT") and entity.plain_text().strip():
            texts[layer].append((" ".join(entity.plain_text().split()), _place(entity)))
    return dict(lines), dict(texts)


def _points(entity: Any) -> Floats | None:
    """A curve as short straight pieces; None for a mesh, or for what has no extent in plan."""
    if entity.dxftype() == "POLYLINE" and (entity.is_poly_face_mesh or entity.is_polygon_mesh):
        return None
    curve = paths.make_path(entity)
    corners = np.array([v.xyz[:2] for v in curve.control_vertices()] or [(0, 0)])
    if not (size := np.ptp(corners, axis=0).max()) < 1e11:
        raise InputError(f"a coordinate on layer '{entity.dxf.layer}' is not a usable number")
    if size and curve.has_curves:
        return np.array([v.xyz[:2] for v in curve.flattening(size / 2000)])
    return corners if size else None


def _place(text: Any) -> Any:
    at = (
        text.dxf.insert if text.dxftype() == "MTEXT" else text.ocs().to_wcs(text.get_placement()[1])
    )
    return shapely.Point(at.x, at.y)


def _count(entities: Iterable[Any], known: dict[str, int], depth: int) -> int:
    """The entities that blocks would unfold to, so that a file that multiplies them is refused first."""
    total = 0
    for entity in entities:
        total += 1
        if entity.dxftype() == "INSERT":
            if (name := entity.dxf.name) not in known and depth < _DEEPEST:
                known[name] = _count(entity.block() or [], known, depth + 1)
            total += entity.mcount * (1 + known.get(name, MAX_ENTITIES))
        if total > MAX_ENTITIES:
            raise InputError(
                f"it unfolds to over {MAX_ENTITIES:,} entities, or a block holds itself"
            )
    return total


def _exploded(entities: Iterable[Any], outer: str) -> Iterator[tuple[Any, str]]:
    """Inside a block, layer 0 means the layer of its reference."""
    for entity in entities:
        own = entity.dxf.layer.casefold() if entity.dxf.is_supported("layer") else "0"
        layer = outer if own == "0" else own
        if entity.dxftype() != "INSERT":
            yield entity, layer
            continue
        for single in entity.multi_insert() if entity.mcount > 1 else [entity]:
            yield from _exploded([*single.attribs, *single.virtual_entities()], layer)
