"""Two classical problems of plane plasticity, held to the errors that Itasca publishes for FLAC3D."""

import math
from collections.abc import Iterator

import numpy as np

from pillarwise.simulation.grid import graded
from pillarwise.solver.body import Body, residual_goal
from pillarwise.solver.material import Material, Strength
from pillarwise.solver.mesh import Box, Mesh
from pillarwise.studies.verification.check import Check


def _material(bulk: float, shear: float, strength: Strength, dilation: float = 0) -> Material:
    poisson = (3 * bulk - 2 * shear) / (6 * bulk + 2 * shear)
    return Material(2 * shear * (1 + poisson), poisson, strength, dilation=dilation)


def hole_errors(size: float, dilation: float) -> tuple[float, float]:
    """Mean errors of radial and hoop stress within three radii of a hole of radius 1 m.

    Zones that the wall cuts count by their solid share.
    """
    far = 30.0
    cohesion = 3.45
    slope = 3.0
    lines = graded(40, size, 2, 10 * size)
    count = len(lines) - 1
    middles = (lines[1:] + lines[:-1]) / 2
    solid = np.clip((np.hypot(middles[:, None, None], middles) - 1) / size + 0.5, 0, 1)
    rock = _material(3900, 2800, Strength(cohesion, 30, 1e3), dilation)
    ground = Box((0, 0, 0), (count, 1, count), rock, solid)
    mesh = Mesh((lines, np.array([0.0, 1.0]), lines), [ground], plane=True)
    body = Body(mesh, [far] * 3)
    for axis in (0, 2):
        body.fix(mesh.node_lines[axis] % count == 0, axis)
    support = body.holding_forces()
    for left in np.linspace(1, 0, 21)[1:]:
        body.external[:] = support * left
        body.balance(residual_goal(1e-3, 4.0, rock), 3000)
    # Salencon (1969).
    shift = 2 * cohesion * math.sqrt(slope) / (slope - 1)
    reach = (2 / (slope + 1) * (far + shift) / shift) ** (1 / (slope - 1))
    at_reach = shift * (reach ** (slope - 1) - 1)
    x, _, z = mesh.centres
    r = np.hypot(x, z)
    inner = shift * (r ** (slope - 1) - 1)
    relief = (far - at_reach) * (reach / r) ** 2
    radial = np.where(r < reach, inner, far - relief)
    hoop = np.where(r < reach, slope * inner + shift * (slope - 1), far + relief)
    xx, _, zz, _, _, xz = body.zones.stress
    ours = (xx * x * x + zz * z * z + 2 * xz * x * z) / r**2
    near = (r > 1) & (r < 3)
    return (
        float(np.abs(ours - radial)[near].sum() / radial[near].sum()),
        float(np.abs(xx + zz - ours - hoop)[near].sum() / hoop[near].sum()),
    )


def footing_pressure(size: float, thickness: float | None = None, friction: float = 0) -> float:
    """The limit pressure [MPa] under a rough strip 6 m wide, on weightless ground of cohesion 0.1 MPa.

    With a `thickness`, that is a layer on rough, rigid rock. It dilates at its `friction`.
    """
    x, z = graded(20, size, 20, 1), -graded(10, size, 5, 1)[::-1]
    if thickness is not None:
        x = graded(20, size, 5, 1)
        z = np.linspace(-thickness, 0, max(round(thickness / size), 8) + 1)
    rock = _material(200, 100, Strength(0.1, friction, 1e3), friction)
    ground = Box((0, 0, 0), (len(x) - 1, 1, len(z) - 1), rock)
    mesh = Mesh((x, np.array([0.0, 1.0]), z), [ground], plane=True)
    body = Body(mesh)
    across, _, up = mesh.positions
    footing = (up == 0) & (across < 3 + size / 4)
    body.fix(across == 0, 0)
    body.fix(footing | (across == x[-1]) | (up == z[0]), 0, 2)
    body.measure_at(footing)
    body.increment[2, footing] = -0.125 * (1 + friction / 5) / 25
    for _ in range(25):
        body.balance(residual_goal(1e-5, 40.0, rock), 5000)
    return body.reaction / (3 + size / 2)  # the step in velocity lies within the next zone


def checks(quick: bool) -> Iterator[Check]:
    """Without dilation this rock is unstable in plane strain: zones under a tenth of the radius let
    it form shear bands, which the closed form rules out. So only the dilating hole is refined."""
    size = 0.1 if quick else 0.05
    for dilation, zone in [(0, 0.125), (30, size)]:
        errors = hole_errors(zone, dilation)
        for name, error in zip(("radial", "hoop"), errors, strict=True):
            title = f"Hole, dilation {dilation}, zones {zone} m: error of {name} stress"
            yield Check(title, "Salencon", 0, error, 0.021)
    shrunk = sum(errors) / sum(hole_errors(2 * size, 30))
    yield Check("Hole: error over that of zones twice the size", "convergence", 0, shrunk, 0.75)
    pressure = footing_pressure(0.25 if quick else 0.125)
    yield Check(
        "Rough footing: limit pressure, MPa", "Prandtl", 0.1 * (2 + math.pi), pressure, 0.02
    )
