"""The platen test in pillarwise and in OpenGeoSys, on the same mesh and one thread each.

pip install ogs==6.5.9; python benchmarks/opengeosys.py [ZONES ...]

OpenGeoSys runs with the fastest settings known to stay within 1 % of a run with 48 load steps. Its
time is the solve time that it reports itself, without start-up.
"""

import os
import re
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


def write_project(solution, folder):
    """Hand our own mesh over, and return the nodes of the platen."""
    case, mesh = solution.case, solution.fields.mesh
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
        "YoungModulus": case.modulus,
        "PoissonRatio": case.poisson,
        "Cohesion": case.cohesion,
        "FrictionAngle": case.friction,
        "DilatancyAngle": case.dilation,
        "TransitionAngle": 29,
        "TensionCutOffParameter": 0.1,
    }
    template = jinja2.Template(Path(__file__).with_name("platen.prj").read_text())
    (folder / "platen.prj").write_text(template.render(material=material, travel=-case.closure / 2))
    return nodes


def opengeosys(solution):
    """Seconds, and the mean stress at each third of the closure."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        platen = write_project(solution, folder)
        environment = os.environ | {"OMP_NUM_THREADS": "1", "OGS_ASM_THREADS": "1"}
        command = [Path(sys.executable).with_name("ogs"), "platen.prj"]
        log = subprocess.check_output(command, cwd=folder, env=environment, text=True)
        forces = {
            float(path.stem.removeprefix("step_")): meshio.read(path).point_data["NodalForces"][
                platen, 2
            ]
            for path in folder.glob("step_*.vtu")
        }
    seconds = sum(map(float, re.findall(r"Solving process #0 took ([\d.e+-]+) s", log)))
    return seconds, np.array([abs(forces[t].sum()) for t in (2, 4, 6)]) / (
        solution.case.width / 2
    ) ** 2


for zones in map(int, sys.argv[1:] or [16, 32]):
    case = make_case(read_case(EXAMPLES / "cases/platen.toml") | {"zones": zones})
    runs = [solve(case) for _ in range(5)]
    peer_seconds, peer = opengeosys(runs[0])
    seconds = np.median([run.seconds for run in runs])
    ours = np.array([point.stress for point in runs[0].curve[2::2]])
    print(
        f"zones {zones}: OpenGeoSys {peer_seconds:.2f} s, {peer.round(2)} MPa; pillarwise "
        f"{seconds:.3f} s, {ours.round(2)} MPa; {peer_seconds / seconds:.0f} times faster, within "
        f"{np.abs(ours / peer - 1).max():.1%}"
    )
