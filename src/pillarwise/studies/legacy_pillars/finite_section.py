"""The paper's finite model, 160 m by 80 m: one rib between two rooms, with solid abutments."""

import math
from dataclasses import replace

import numpy as np

from pillarwise.simulation.case import Case
from pillarwise.simulation.fields import Fields, read_fields
from pillarwise.simulation.grid import graded
from pillarwise.simulation.model import model_of
from pillarwise.solver.body import Body, residual_goal
from pillarwise.solver.mesh import Box, Mesh

_HALF_WIDTH = 80.0
_HALF_HEIGHT = 40.0


def finite_section(case: Case) -> tuple[float, Fields]:
    """The pillar's mean stress [MPa], NaN if it found no rest, and the fields.

    A quarter is modelled, with the virgin stress on its top. The pillar has the mesh of its cell.
    """
    cell = model_of(case)
    geometry = case.geometry
    initial = case.stages.initial_stress
    pillar, host = cell.materials.pillar, cell.materials.host
    x, y, z = cell.mesh.lines
    across = int(np.searchsorted(x, geometry.width / 2))
    layers = cell.seam[1]
    far_half = geometry.width + geometry.room_width - x[across:-1][::-1]  # of the room
    x = np.append(x, far_half)
    wall = len(x) - 1
    size = x[-1] - x[-2]
    x = np.append(x, x[-1] + graded(_HALF_WIDTH - x[-1], size, 0, 4 * size)[1:])
    z = np.append(z[:layers], z[layers] + graded(_HALF_HEIGHT - z[layers], size / 2, 0, 2 * size))
    boxes = [
        Box((0, 0, 0), (across, 1, layers), pillar, region="pillar"),
        Box((wall, 0, 0), (len(x) - 1, 1, layers), host),
        Box((0, 0, layers), (len(x) - 1, 1, len(z) - 1), host),
    ]
    mesh = Mesh((x, y, z), boxes, plane=True)
    body = Body(mesh, initial)
    body.fix(mesh.node_lines[0] % (len(x) - 1) == 0, 0)
    body.fix(mesh.node_lines[2] == 0, 2)
    support = body.holding_forces()
    top = mesh.node_lines[2] == len(z) - 1
    goal = residual_goal(
        2e-4 * initial[2], float(mesh.volumes[mesh.within("pillar")].sum()), pillar
    )
    for left in np.linspace(1, 0, 21)[1:]:
        body.external[:] = support * np.where(top, 1, left)
        settled = body.balance(goal, 50_000)
    fields = read_fields(replace(cell, mesh=mesh), body)
    stress = np.average(fields.stress[2], weights=mesh.volumes * fields.in_pillar)
    return float(stress) if settled else math.nan, fields
