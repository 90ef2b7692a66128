"""The platen test in pillarwise and in OpenGeoSys, on the same mesh and one thread each.

pip install ogs==6.5.9; python benchmarks/opengeosys.py [--fabric] [--steps N] [ZONES ...]

OpenGeoSys runs with the fastest settings known to stay within 1 % of a run with 48 load steps. Its
time is the solve time that it reports itself, without start-up. With fabric our platen rides freely.
OpenGeoSys has no such support, so it is given our ride, and the shear that it then needs is printed.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import jinja2
import meshio
import numpy as np

from pillarwise.files.examples import EXAMPLES
from pillarwise.files.settings.documents import read_case
from pillarwise.files.simulations.vtu import write_vtu
from pillarwise.simulation.case_keys import make_case
from pillarwise.simulation.solution import solve

# The corners of a hexahedron's low x, y and z faces, and of its top.
FACES = {
    "face0": [0, 3, 7, 4],
    "face1": [0, 1, 5, 4],
    "face2": [0, 1, 2, 3],
    "platen": [4, 5, 6, 7],
}


def rides(case):
    """How far the platen has moved along x at each sixth of the closure."""
    if case.fabric is None:
        return [0] * 7
    moved = [0]
    for sixths in range(1, 7):
        fields = solve(case.changed(closure=case.stages.closure * sixths / 6)).fields
        moved.append(float(fields.displacement[0, fields.mesh.corner(0, 0, 1)[-1]]))
    return moved


def write_project(solution, folder, steps):
    """Hand our own mesh over, and return the nodes of the platen."""
    case, mesh, rock = solution.case, solution.fields.mesh, solution.case.rock
    write_vtu(solution.fields, folder / "ours.vtu")
    grid = meshio.read(folder / "ours.vtu")
    meshio.Mesh(grid.points, grid.cells).write(folder / "pillar.vtu")
    layers = [*(mesh.zone_lines == 0), mesh.zone_lines[2] == mesh.zone_lines[2].max()]
    for (name, corners), zones in zip(FACES.items(), layers, strict=True):
        nodes, quads = np.unique(grid.cells[0].data[zones][:, corners], return_inverse=True)
        face = meshio.Mesh(
            grid.points[nodes], [("quad", quads)], {"bulk_node_ids": nodes.astype("u8")}
        )
        face.write(folder / f"{name}.vtu")
    material = {
        "YoungModulus": rock.modulus,
        "PoissonRatio": rock.poisson,
        "Cohesion": rock.cohesion,
        "FrictionAngle": rock.friction,
        "DilatancyAngle": rock.dilation,
        "TransitionAngle": 29,
        "TensionCutOffParameter": 0.1,
    }
    supports = [("face1", 1, "held"), ("face2", 2, "held")]
    supports += [("platen", 0, "riding"), ("platen", 1, "held"), ("platen", 2, "driven")]
    axes, travel = {}, -case.stages.closure
    if case.fabric is None:
        supports.append(("face0", 0, "held"))
        travel /= 2
    else:
        supports += [("face2", 0, "held"), ("face2", 1, "held")]
        material |= {
            "PlaneCohesion": case.fabric.cohesion,
            "PlaneFrictionAngle": case.fabric.friction,
            "PlaneDilatancyAngle": 0,
        }
        # Its planes are square to the first axis, and it wants that a unit vector to the last bit.
        x, z = np.sin(np.radians(case.fabric.dip)), np.cos(np.radians(case.fabric.dip))
        axes = {"axis0": f"{x} 0 {z}", "axis1": "0 1 0", "axis2": f"{-z} 0 {x}"}
    template = jinja2.Template(Path(__file__).with_name("platen.prj").read_text())
    text = template.render(
        material=material,
        travel=travel,
        supports=supports,
        axes=axes,
        rides=rides(case),
        step=6 / steps,
    )
    (folder / "platen.prj").write_text(text)
    return nodes


def opengeosys(solution, steps):
    """Seconds, and the mean stress on the platen (thirds of the closure, xyz)."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        platen = write_project(solution, folder, steps)
        environment = os.environ | {"OMP_NUM_THREADS": "1", "OGS_ASM_THREADS": "1"}
        command = [shutil.which("ogs") or Path(sys.executable).with_name("ogs"), "platen.prj"]
        log = subprocess.check_output(command, cwd=folder, env=environment, text=True)
        forces = {
            float(path.stem.removeprefix("step_")): meshio.read(path).point_data["NodalForces"][
                platen
            ]
            for path in folder.glob("step_*.vtu")
        }
    seconds = sum(map(float, re.findall(r"Solving process #0 took ([\d.e+-]+) s", log)))
    x, y, _ = solution.fields.mesh.lines
    return seconds, np.abs([forces[t].sum(0) for t in (2, 4, 6)]) / (np.ptp(x) * np.ptp(y))


parser = argparse.ArgumentParser()
parser.add_argument("zones", type=int, nargs="*")
parser.add_argument("--fabric", action="store_true")
parser.add_argument("--steps", type=int, default=6, help="the least that OpenGeoSys takes")
asked = parser.parse_args()
keys = read_case(EXAMPLES / ("cases/fabric.toml" if asked.fabric else "cases/platen.toml"))
for zones in asked.zones or ([8, 16] if asked.fabric else [16, 32]):
    case = make_case(keys | {"zones": zones})
    runs = [solve(case) for _ in range(5)]
    peer_seconds, stresses = opengeosys(runs[0], asked.steps)
    seconds, peer, curve = np.median([run.seconds for run in runs]), stresses[:, 2], runs[0].curve
    closures = case.stages.closure * np.arange(1, 4) / 3
    ours = np.interp(closures, [p.closure for p in curve], [p.stress for p in curve])
    shear = (
        f"; its shear is {(stresses[:, 0] / peer).max():.1%} of its load" if asked.fabric else ""
    )
    print(
        f"zones {zones}: OpenGeoSys {peer_seconds:.2f} s, {peer.round(2)} MPa; pillarwise "
        f"{seconds:.3f} s, {ours.round(2)} MPa; {peer_seconds / seconds:.0f} times faster, within "
        f"{np.abs(ours / peer - 1).max():.1%}{shear}"
    )
