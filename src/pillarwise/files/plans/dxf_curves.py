"""The lines that CAD draws for a DXF entity, as points (count, 3) in world coordinates."""

from typing import Any

import numpy as np
from ezdxf import path as paths
from ezdxf.render import MeshBuilder

from pillarwise.errors import InputError
from pillarwise.rock.arrays import Floats

FILLED = {"HATCH", "MPOLYGON", "SOLID", "TRACE"}
_CURVES = {"LWPOLYLINE", "POLYLINE", "LINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE", "SOLID", "TRACE"}
_FRAME_VERTEX = 16  # of a spline-fit polyline: it steers the curve, and is not on it
_TEXT_BOX = 8  # a hatch's path that only keeps a text clear
_PIECES = 16  # between two fit points


def lines_of(entity: Any) -> list[Floats]:
    """Curves come as short straight pieces. Nothing for a mesh, or for what has no extent in plan."""
    lines = _lines(entity)
    for line in lines:
        if not np.abs(line).max(initial=0) < 1e11:
            raise InputError(f"a coordinate on layer '{entity.dxf.layer}' is not a usable number")
    return [line for line in lines if len(line) > 1 and (line[:, :2] != line[0, :2]).any()]


def triangles_of(entity: Any) -> list[Floats]:
    """The faces of a 3DFACE or a mesh, each as three points. Nothing for any other entity."""
    kind = entity.dxftype()
    if kind == "3DFACE":
        corners = np.array([vertex.xyz for vertex in entity.wcs_vertices()])
        return [corners[[0, i - 1, i]] for i in range(2, len(corners))]
    if kind == "MESH":
        mesh = MeshBuilder.from_mesh(entity)
    elif kind == "POLYLINE" and (entity.is_poly_face_mesh or entity.is_polygon_mesh):
        mesh = MeshBuilder.from_polyface(entity)
    else:
        return []
    return [np.array([v.xyz for v in face]) for face in mesh.tessellation(3) if len(face) == 3]


def _lines(entity: Any) -> list[Floats]:
    kind = entity.dxftype()
    if kind in ("HATCH", "MPOLYGON"):
        plane = entity.ocs(), entity.dxf.elevation.z
        loops = [loop for loop in entity.paths if not loop.path_type_flags & _TEXT_BOX]
        curves = (paths.from_hatch_boundary_path(loop, *plane) for loop in loops)
        return [_closed(_flattened(part)) for curve in curves for part in curve.sub_paths()]
    if kind == "LWPOLYLINE" and entity.dxf.extrusion == (0, 0, 1):
        points = np.array(entity.lwpoints.values).reshape(-1, 5)
        if not points[:, 4].any():  # most pillars are such, and this is far quicker than a path
            points[:, 2] = entity.dxf.elevation
            return [_closed(points[:, :3]) if entity.closed else points[:, :3]]
    if kind == "POLYLINE":
        if entity.is_poly_face_mesh or entity.is_polygon_mesh:
            return []
        if on_curve := [v for v in entity.vertices if not v.dxf.flags & _FRAME_VERTEX]:
            entity.vertices[:] = on_curve
        if entity.is_3d_polyline:
            points = np.array([vertex.dxf.location.xyz for vertex in on_curve]).reshape(-1, 3)
            return [_closed(points) if entity.is_closed else points]
    if kind == "SPLINE" and entity.closed and not entity.control_point_count():
        return [_through(np.array(entity.fit_points))]
    return [_flattened(paths.make_path(entity))] if kind in _CURVES else []


def _closed(points: Floats) -> Floats:
    return points if (points[:1] == points[-1:]).all() else np.concatenate([points, points[:1]])


def _flattened(curve: Any) -> Floats:
    corners = np.array([v.xyz for v in curve.control_vertices()] or [(0.0, 0.0, 0.0)])
    size = np.ptp(corners[:, :2], axis=0).max()
    if curve.has_curves and 0 < size < 1e11:
        return np.array([v.xyz for v in curve.flattening(size / 2000)])
    return corners


def _through(fit_points: Floats) -> Floats:
    """A closed spline as CAD fits it: a periodic cubic, by chord length. ezdxf leaves it open."""
    from scipy.interpolate import CubicSpline

    points = _closed(fit_points)
    along = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
    along, distinct = np.unique(along, return_index=True)
    steps = np.interp(np.arange(0, len(along) - 1, 1 / _PIECES), np.arange(len(along)), along)
    return _closed(CubicSpline(along, points[distinct], bc_type="periodic")(steps))
