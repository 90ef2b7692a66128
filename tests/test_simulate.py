import math
import signal
import subprocess
import sys
import threading
import time

import meshio
import numpy as np
import pandas as pd
import pytest
from conftest import EXAMPLES

from pillarwise import InputError, assess, simulate
from pillarwise.simulation import batch
from pillarwise.simulation.case_keys import make_case
from pillarwise.simulation.solution import solve
from pillarwise.solver.body import Body

FANKOU = EXAMPLES / "cases/fankou.toml"
PILLAR = {"width": 4, "height": 4, "room_width": 6, "ucs": 120, "gsi": 65}  # made-up


def test_fankou_stands_as_a_rib_and_collapses_as_a_square(cli):
    rib, square = (cli("simulate", FANKOU, "--shape", s, "--json") for s in ("rib", "square"))
    assert (rib.exit_code, rib.json["status"], rib.json["core_yielded"]) == (
        0,
        "equilibrium",
        False,
    )
    assert 0.1 < rib.json["yielded_fraction"] < 0.5  # the paper prints 0.2
    assert rib.json["curve"][-1]["stress"] == pytest.approx(51.34, rel=0.005)  # tributary
    assert (square.exit_code, square.json["status"]) == (0, "collapse")
    assert square.json["strength"] < square.json["stress"] == pytest.approx(141.2, abs=0.1)
    worst, other = assess(EXAMPLES / "fankou.csv").to_dict()["pillars"]
    assert (worst["risk"], worst["state"], worst["yielded_fraction"]) == ("critical", "failed", 1)
    assert "collapse" in worst["flags"]
    assert "collapse" not in other["flags"]


@pytest.mark.parametrize("plan", [{}, {"shape": "rib", "width": 10}, {"length": 9, "gsi": 40}])
def test_the_two_loadings_agree(plan):
    strength = simulate(PILLAR | plan, test="compress").strength
    statuses = [
        solve(make_case(PILLAR | plan | {"stress": s * strength})).status for s in (0.9, 1.1)
    ]
    assert statuses == ["equilibrium", "collapse"]


def test_a_very_light_load_is_carried_as_exactly_as_a_heavy_one():
    fields = simulate(PILLAR, ucs=350, gsi=95, depth=5).fields
    middle = fields.mesh.zone_lines[2] == 0
    carried = np.average(fields.stress[2, middle], weights=fields.mesh.volumes[middle])
    assert carried == pytest.approx(2700 * 9.81e-6 * 5 * 2.5**2, rel=0.005)


def test_an_elastic_rib_between_platens_has_the_stiffness_of_hookes_law():
    # With Poisson's ratio 0 the bonded ends do not matter: stress = E x closure / height.
    rock = {"modulus": 10_000, "poisson": 0, "cohesion": 100, "friction": 30}
    curve = simulate(rock, test="platen", shape="rib", width=3, height=4, closure=0.002).curve
    assert (curve[-1].closure, curve[-1].stress) == pytest.approx((0.002, 5.0), rel=2e-3)


def test_a_slender_pillar_has_the_uniaxial_strength_of_its_rock():
    solution = simulate(PILLAR, width=1, test="compress")
    assert solution.strength == pytest.approx(solution.material.peak.uniaxial, rel=0.02)


def test_brittle_rock_starts_at_its_cohesion_and_gains_from_confinement():
    brittle = {"modulus": 60_000, "cohesion": 50, "friction": 0, "tension": 10, "dilation": 30,
               "residual_cohesion": 15, "residual_friction": 48, "critical_strain": 0.002,
               "friction_strain": 0.005, "test": "compress", "shape": "rib", "height": 4,
               "room_width": 6}  # fmt: skip
    slender, squat = (simulate(brittle, width=width).strength for width in (1, 12))
    assert slender == pytest.approx(100, rel=0.1)  # Tresca's 2c; the corners start a little sooner
    assert squat > 1.5 * slender


def test_a_weak_floor_lowers_the_strength():
    rib = PILLAR | {"shape": "rib", "test": "compress", "width": 8}
    punched = simulate(rib, host="yielding", host_ucs=30, host_gsi=30)
    assert punched.strength < 0.7 * simulate(rib).strength
    assert punched.fields.yielded[~punched.fields.in_pillar].any()


def test_itascas_pillar_takes_another_length():
    coarse = {"zones": 4, "width_zones": 10, "host_zones": 5}
    square, long = (
        simulate(EXAMPLES / "cases/itasca-square.toml", length=n, **coarse) for n in (11, 22)
    )
    assert long.status == "completed"
    assert long.strength > square.strength


def test_a_flag_displaces_what_the_file_says_in_other_terms():
    case = simulate(FANKOU, width_to_height=1, extraction=0.5, depth="100 ft").case
    assert (case.geometry.width, case.geometry.room_width) == pytest.approx((3, 3))
    assert case.stages.stress == pytest.approx(2 * 30.48 * 3460 * 9.81e-6)


def test_out_writes_a_page_and_zones_that_tally(cli, tmp_path):
    result = cli(
        "simulate", FANKOU, "--shape", "square", "--depth", 130, "--out", tmp_path, "--json"
    )
    grid = meshio.read(tmp_path / "pillar.vtu")
    corners, data = grid.points[grid.cells[0].data], {k: v[0] for k, v in grid.cell_data.items()}
    edges = corners[:, [1, 3, 4]] - corners[:, [0]]
    volumes = np.linalg.det(edges) * data["pillar"]
    assert len(volumes) == result.json["zone_count"]
    assert volumes.sum() == pytest.approx(6 * 6 * 3 / 8)
    assert np.average(data["yielded"], weights=volumes) == pytest.approx(
        result.json["yielded_fraction"]
    )
    assert data["strength_stress_ratio"][data["pillar"] == 1].min() == pytest.approx(1, abs=0.03)
    assert "Plastic zone" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"zones": 500}, "the limit is 4,000,000"),
        ({"gsi": None}, "give ucs and gsi"),
        ({"room_width": None}, "give room_width"),
        ({"depth": None}, "needs a load"),
        ({"widht": 3}, "did you mean width"),
        ({"width": math.nan}, "impossible"),
        ({"width_to_height": 3}, "contradicts"),
        ({"residual_cohesion": 200}, "exceeds cohesion"),
        ({"initial_stress_x": 5}, "give all of"),
    ],
)
def test_unusable_cases(change, message):
    with pytest.raises(InputError, match=message):
        simulate(PILLAR | {"depth": 100} | change)


def test_running_out_of_steps_gives_no_numbers(cli, tmp_path):
    result = cli("simulate", FANKOU, "--max-steps", 50, "--json", "--out", tmp_path)
    assert (result.exit_code, result.json["status"]) == (3, "step_limit")
    assert result.json["strength"] is result.json["yielded_fraction"] is None


def test_divergence_gives_no_numbers(cli, monkeypatch):
    restart = Body.restart

    def poisoned(body, guess=1.0):
        restart(body, guess)
        body.increment[0, 20] = np.nan

    monkeypatch.setattr(Body, "restart", poisoned)
    result = cli("simulate", FANKOU, "--json")
    assert (result.exit_code, result.json["status"]) == (3, "diverged")
    assert result.json["strength"] is result.json["yielded_fraction"] is None


def test_assess_solves_each_distinct_case_once(monkeypatch):
    solved = []
    monkeypatch.setattr(batch, "solve", lambda case, **k: solved.append(case) or solve(case, **k))
    assess(pd.DataFrame(PILLAR | {"depth": depth} for depth in (100, 100, 100, 120)), simulate=True)
    assert sorted(case.stages.test for case in solved) == ["compress", "excavate", "excavate"]


@pytest.mark.parametrize(
    "keys",
    [{"width": 0.63, "length": 1.71, "height": 2.15, "room_width": 16.6, "ucs": 43.18,
      "gsi": 40.54, "stress": 4.3},
     {"width": 2.12174, "height": 5.16307, "room_width": 14.6983, "ucs": 219.793, "gsi": 46.5757,
      "mi": 10.4603, "stress": 5.461049, "stress_ratio": 2.34562}],
)  # fmt: skip
def test_a_small_pillar_under_a_wide_roof_stands_below_its_strength(keys):
    assert solve(make_case(keys | {"max_steps": 30_000})).status == "equilibrium"


def test_a_cancelled_solve_stops():
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(KeyboardInterrupt):
        solve(make_case(PILLAR | {"depth": 100}), cancel=cancel)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_ends_a_long_solve_cleanly():
    code = (
        "import signal, sys, pillarwise; from pillarwise.cli import main\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "pillarwise.simulate(sys.argv[1]); print(flush=True)\n"
        "main(['simulate', sys.argv[1], '--shape', 'square', '--zones', '100'])"
    )
    with subprocess.Popen([sys.executable, "-c", code, FANKOU], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        time.sleep(3)
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(60) == 130  # the solve would take hours
        finally:
            process.kill()
