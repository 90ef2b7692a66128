import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import twins
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import pillarwise
from pillarwise.solver.body import Body
from pillarwise.solver.material import Material, Strength
from pillarwise.solver.mesh import Box, Mesh
from pillarwise.studies.verification import SUITES

rocks = st.builds(
    lambda poisson, cohesion, friction, share, tension: Material(
        10_000, poisson, Strength(cohesion, friction, tension), dilation=share * friction
    ),
    st.floats(0, 0.45), st.floats(0.5, 20), st.just(0) | st.floats(5, 70), st.floats(0, 1),
    st.sampled_from([0, 0.4, 3, 1000]),
)  # fmt: skip
# Whole numbers often coincide, which is where edges and corners are.
principal = st.integers(-4, 6).map(lambda n: 15.0 * n) | st.floats(-60, 150)


def brick(rock, size=(1, 1, 1)):
    mesh = Mesh(tuple(np.array([0.0, side]) for side in size), [Box((0, 0, 0), (1, 1, 1), rock)])
    return Body(mesh)


@settings(max_examples=600)
@given(rocks, st.tuples(principal, principal, principal), st.integers(0, 50))
def test_return_matches_the_twin(rock, trial, turn):
    axes = Rotation.random(rng=turn).as_matrix() if turn else np.eye(3)
    strain = axes @ np.diag(np.linalg.solve(twins.hooke(rock), trial)) @ axes.T
    body = brick(rock)
    body.increment[:] = -strain @ body.mesh.positions
    body.accept()
    stress, plastic = twins.returned(axes @ np.diag(trial) @ axes.T, rock, rock.peak)
    scale = 1 + np.abs(trial).max()
    expected = stress[[0, 1, 2, 0, 1, 0], [0, 1, 2, 1, 2, 2]]
    assert body.zones.stress[:, 0] == pytest.approx(expected, abs=3e-4 * scale)
    assert body.zones.plastic_strain[0] == pytest.approx(plastic, abs=3e-4 * scale / rock.modulus)


@given(rocks, st.integers(0, 10**6))
def test_forces_of_a_distorted_zone_match_the_twin(rock, seed):
    random = np.random.default_rng(seed)
    size, moved = random.uniform(0.5, 2, 3), random.normal(0, 1e-3, (8, 3))
    body, ours = brick(rock, size), []
    for node in range(8):
        body.restart()
        body.increment[:] = moved.T
        body.measure_at(np.arange(8) == node)
        body.relax(0, 1)
        ours.append(body.reaction)
    assert ours == pytest.approx(twins.zone_forces(size, moved, rock)[:, 2], abs=5e-3)


def test_a_nan_reaches_the_residual():
    body = brick(Material(10_000, 0.25, Strength(5, 30, 0)))
    body.increment[0, 3] = np.nan
    assert not body.relax(1e9, 5)
    assert np.isnan(body.residual)


@pytest.mark.parametrize("suite", SUITES, ids=lambda suite: f"{suite.__module__}.{suite.__name__}")
def test_quick_verification(suite):
    checks = list(suite(True))
    assert checks
    assert [check for check in checks if not check.passed] == []


def test_kernels_are_vector_code(tmp_path):
    code = (
        "import pillarwise; from pillarwise.solver.element import add_forces as f\n"
        "from pillarwise.solver.lanes import WIDTH\n"
        "pillarwise.simulate(width=2, height=4, ucs=100, gsi=60, test='platen')\n"
        "print(f.inspect_llvm(f.signatures[0]).count(f'fmul contract <{WIDTH} x float>'))"
    )
    assert int(python(code, NUMBA_CACHE_DIR=tmp_path)) > 300


def test_cache_is_reused_outside_the_install_and_never_stale(tmp_path):
    package = shutil.copytree(Path(pillarwise.__file__).parent, tmp_path / "pillarwise")
    code = (
        "from pillarwise.studies.verification.one_zone import _ROCK, strained\n"
        "from pillarwise.solver.relaxation import iterate\n"
        "print(round(strained(_ROCK, 0, [5e-3]).zones.stress[2, 0], 1), len(iterate.stats.cache_hits))"
    )
    where = {"PYTHONPATH": tmp_path, "NUMBA_CACHE_DIR": tmp_path / "cache"}
    assert [python(code, **where) for _ in range(2)] == ["17.3 0", "17.3 1"]
    assert not list(package.rglob("*.nbi"))
    law = package / "solver/mohr_coulomb.py"
    law.write_text(law.read_text().replace("2 * root *", "4 * root *"))
    assert python(code, **where) == "34.6 0"


def test_solver_loads_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    code = "from pillarwise.solver.relaxation import iterate; print(iterate.stats.cache_path)"
    assert python(code, NUMBA_CACHE_DIR=tmp_path / "file/cache") == "None"


def python(code, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip()


@pytest.mark.parametrize("plane", [False, True])
def test_a_coarse_grid_reaches_the_same_equilibrium_sooner(plane):
    """Closed form: a free elastic column that is shortened by a share e bears E e, or in plane strain
    E e / (1 - nu^2)."""
    lines = np.linspace(0, 1, 13), np.linspace(0, 1, 2 if plane else 13), np.geomspace(1, 5, 31)
    rock = Material(10_000, 0.25)
    stop = len(lines[1]) - 1
    boxes = [Box((0, 0, 0), (12, stop, 10), rock), Box((0, 0, 10), (12, stop, 30), rock)]
    iterations = []
    for coarsely in (False, True):
        body = Body(mesh := Mesh(lines, boxes, plane))
        top = mesh.node_lines[2] == 30
        for axis in range(3):
            body.fix(mesh.node_lines[axis] == 0, axis)
        body.fix(top, 2)
        if coarsely:
            body.coarsen()
        body.increment[2, top] = -0.004
        assert body.balance(1e-10, 20_000)
        assert body.zones.stress[2] == pytest.approx(10 / (1 - plane / 16), rel=0.005)
        iterations.append(body.iterations)
    assert iterations[1] < 0.6 * iterations[0]
