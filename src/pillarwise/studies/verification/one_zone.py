"""A single zone in a triaxial cell, against Mohr-Coulomb's closed forms."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from pillarwise.solver.body import Body, residual_goal
from pillarwise.solver.material import Material, Strength
from pillarwise.solver.mesh import Box, Mesh
from pillarwise.studies.verification.check import Check

_E = 20_000.0
_COHESION = 5.0
_TENSION = 2.0
_SLOPE = 3.0  # at a friction of 30 degrees
_FLOW = math.tan(math.radians(50)) ** 2  # at a dilation of 10
_UNIAXIAL = 2 * _COHESION * math.sqrt(_SLOPE)
_ROCK = Material(_E, 0.25, Strength(_COHESION, 30, _TENSION), dilation=10)


def strained(
    rock: Material, pressure: float, strains: Sequence[float], axes: Sequence[int] = (2,)
) -> Body:
    """A unit cube under a cell pressure, shortened along some axes by each strain in turn."""
    side = np.array([0.0, 1.0])
    mesh = Mesh((side, side, side), [Box((0, 0, 0), (1, 1, 1), rock)])
    body = Body(mesh, [pressure] * 3)
    body.external[:] = body.holding_forces()
    for axis, lines in enumerate(mesh.node_lines):
        body.fix((lines == 0) | (axis in axes), axis)
    for strain in strains:
        body.increment[list(axes)] = -strain * mesh.positions[list(axes)]
        body.balance(residual_goal(1e-4, 1.0, rock), 2000)
    return body


def checks(quick: bool) -> Iterator[Check]:
    def check(name: str, expected: float, measured: float) -> Check:
        return Check(f"One zone: {name}", "closed form", expected, float(measured), 1e-3)

    push, pull = [5e-4] * 10, [-5e-4] * 10
    yield check("uniaxial strength", _UNIAXIAL, strained(_ROCK, 0, push).zones.stress[2, 0])
    cell = strained(_ROCK, 10, push)
    yield check(
        "triaxial compression, edge s2 = s3", _UNIAXIAL + 10 * _SLOPE, cell.zones.stress[2, 0]
    )
    yield check("dilation", _FLOW, cell.increment[:2, -1].sum() / push[-1])
    extended = strained(_ROCK, 60, pull).zones.stress[2, 0]
    yield check("triaxial extension, edge s1 = s2", (60 - _UNIAXIAL) / _SLOPE, extended)
    yield check("tension", -_TENSION, strained(_ROCK, 0, pull).zones.stress[2, 0])
    uncut = replace(_ROCK, peak=Strength(_COHESION, 30, 1e3))
    apex = strained(uncut, 0, pull, axes=(0, 1, 2)).zones.stress[:3, 0].mean()
    yield check("apex", -_COHESION * math.sqrt(3), apex)
    # Strength is uniaxial x (1 - plastic / critical), and plastic = strain - stress / E.
    soft = replace(_ROCK, residual=Strength(0, 30, 0), critical_strain=0.01)
    softened = _UNIAXIAL * (1 - sum(push) / 0.01) / (1 - _UNIAXIAL / _E / 0.01)
    yield check("softening", softened, strained(soft, 0, push).zones.stress[2, 0])
    yield check(
        "unloading", softened - _E * 2e-4, strained(soft, 0, [*push, -2e-4]).zones.stress[2, 0]
    )
