"""A solved cell as a VTU file, for ParaView."""

from pathlib import Path
from typing import Any

import meshio
import numpy as np

from pillarwise.simulation.fields import OVERSTRESSED, Fields

_VTK_CORNERS = [
    (0, 0, 0),
    (1, 0, 0),
    (1, 1, 0),
    (0, 1, 0),
    (0, 0, 1),
    (1, 0, 1),
    (1, 1, 1),
    (0, 1, 1),
]
_MARKED = ("band", "weak_floor", "fill", "neighbours")


def _of_planes(fields: Fields) -> dict[str, Any]:
    materials = fields.model.materials
    found = dict[str, Any]()
    if materials.joint is not None:
        found = {"slip": fields.slip, "opening": fields.opening}
    if materials.has_own_joint:
        found["joint"] = fields.jointed.astype(np.uint8)
    if materials.pillar.fabric is not None:
        found["fabric_strain"] = fields.fabric_strain
    return found


def write_vtu(fields: Fields, path: Path) -> None:
    mesh = fields.mesh
    shape = [len(lines) for lines in mesh.lines]
    places = [
        np.ravel_multi_index(tuple(mesh.zone_lines + np.reshape(c, (3, 1))), shape)
        for c in _VTK_CORNERS
    ]
    used, first, cells = np.unique(places, return_index=True, return_inverse=True)
    points = [lines[i] for lines, i in zip(mesh.lines, np.unravel_index(used, shape), strict=True)]
    nodes = np.concatenate([mesh.corner(*corner) for corner in _VTK_CORNERS])[first]
    by_zone = {
        "pillar": fields.in_pillar.astype(np.uint8),
        **{
            region: mesh.within(region).astype(np.uint8)
            for region in _MARKED
            if mesh.within(region).any()
        },
        **_of_planes(fields),
        "yielded": fields.yielded,
        "yielded_in_shear": fields.sheared,
        "plastic_strain": fields.plastic_strain,
        "strength_stress_ratio": fields.strength_ratio,
        "overstressed": (fields.strength_ratio < OVERSTRESSED).astype(np.uint8),
        "stress": fields.stress.T,
        "principal_stress": fields.principal.T,
    }
    meshio.write_points_cells(
        path,
        np.column_stack(points),
        [("hexahedron", cells.reshape(8, -1).T)],
        point_data={"displacement": fields.displacement[:, nodes].T},
        cell_data={name: [np.ascontiguousarray(values)] for name, values in by_zone.items()},
        file_format="vtu",
    )
