"""The whole-mine loads of a small panel, against the 3D solver's."""

from collections.abc import Iterator

import numpy as np

from pillarwise.panel.seam import Seam
from pillarwise.rock.arrays import Floats
from pillarwise.simulation.grid import graded, unfolded
from pillarwise.solver.body import Body, residual_goal
from pillarwise.solver.material import Material
from pillarwise.solver.mesh import Box, Mesh
from pillarwise.studies.verification.check import Check
from pillarwise.studies.verification.panels import regular_panel

_PITCH = 14.0
_WIDTH = 6.0
_HALF_HEIGHT = 2.0
_EDGE = 39.0
_FAR = 300.0
_MISSING = (3, 2)  # beside the middle, so that its two sides differ


def stresses_in_3d(size: float) -> Floats:
    """Of 5 x 5 elastic pillars [x, y] deep in a virgin stress of 1. Half of y and of z is modelled."""
    half = np.append(np.arange(0, _EDGE, size), _EDGE + graded(_FAR, size, 0, 3 * size))
    seam = np.linspace(0, _HALF_HEIGHT, round(2 * _HALF_HEIGHT / size) + 1)
    x = unfolded(half)
    y = half
    z = np.append(seam, _HALF_HEIGHT + graded(_FAR, size / 2, 0, 1.5 * size)[1:])
    middles = np.meshgrid((x[1:] + x[:-1]) / 2, (y[1:] + y[:-1]) / 2)
    places = np.round(np.divide(middles, _PITCH)).astype(int) + 2
    in_pillar = (np.abs(middles - _PITCH * (places - 2)) < _WIDTH / 2).all(0)
    in_pillar &= (places[0] != _MISSING[0]) | (places[1] != _MISSING[1])
    solid = in_pillar | (np.abs(middles) > _EDGE).any(0)
    rock = Material(20_000, 0.25)
    layers = len(seam) - 1
    shares = np.tile(solid.astype(float), (layers, 1, 1))
    boxes = [
        Box((0, 0, 0), (len(x) - 1, len(y) - 1, layers), rock, shares, region="seam"),
        Box((0, 0, layers), (len(x) - 1, len(y) - 1, len(z) - 1), rock),
    ]
    mesh = Mesh((x, y, z), boxes)
    body = Body(mesh, (1, 1, 1))
    for axis, lines in enumerate(mesh.node_lines):
        body.fix((lines == 0) | (lines == lines.max()), axis)
    body.balance(residual_goal(1e-3, 25 * _WIDTH**2, rock), 20_000)
    column, row = mesh.zone_lines[:2]
    stresses = np.full((5, 5), np.nan)
    for i, j in np.ndindex(5, 3):
        this_pillar = in_pillar & (places[0] == i) & (places[1] == j + 2)
        own = this_pillar[row, column] & mesh.within("seam")
        if own.any():
            stresses[i, [2 - j, 2 + j]] = body.zones.stress[2, own].mean()
    return stresses


def checks(quick: bool) -> Iterator[Check]:
    panel = regular_panel(5, 5, depth=5000)
    missing = np.zeros((5, 5), dtype=bool)
    missing[_MISSING] = True
    ours = Seam(panel, panel.usual_cell).stresses(missing.ravel()).reshape(5, 5)
    errors = (ours / stresses_in_3d(1.0 if quick else 0.5) - 1)[~missing]
    for side, error in [("lowest", errors.min()), ("highest", errors.max())]:
        yield Check(
            f"5 x 5 panel with a pillar missing: {side} error of a load",
            "the 3D solver",
            0,
            float(error),
            0.1,
        )
