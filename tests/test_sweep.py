import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest

import pillarwise
from pillarwise.files.settings.studies import read_study
from pillarwise.simulation import solution

FIXED = {"shape": "rib", "height": 4, "room_width": 6, "depth": 300, "gsi": 60, "zones": 4}
STUDY = {"design": "lhs", "runs": 6, "fixed": FIXED, "vary": {"ucs": [60, 200], "width": [3, 8]}}


@pytest.mark.parametrize("design", ["lhs", "sobol"])
def test_each_stratum_is_drawn_once(design):
    vary = {
        "ucs": [100, 116],
        "depth": {"low": 10, "high": 1000, "scale": "log"},
        "shape": ["rib", "square"],
    }
    points = pd.DataFrame(read_study({"design": design, "runs": 16, "vary": vary}).points())
    assert sorted(points["ucs"].astype(int)) == list(range(100, 116))
    assert (points["depth"] < 100).sum() == (points["shape"] == "rib").sum() == 8


def test_a_grid_has_every_combination():
    points = read_study(
        {"vary": {"ucs": [50, 90], "gsi": {"low": 40, "high": 80, "count": 3}}}
    ).points()
    assert [tuple(point.values()) for point in points] == [
        (u, g) for u in (50, 90) for g in (40, 60, 80)
    ]


@pytest.mark.parametrize(
    ("study", "message"),
    [({"vary": {"uc": [1, 2]}}, "did you mean ucs"), ({"vary": {"ucs": [50, 9000]}}, "impossible"),
     ({"fixed": {"ucs": 50}, "vary": {"ucs": [50, 90]}}, "twice"), ({"fixed": FIXED}, "nothing varies"),
     ({"vary": {name: {"low": 5, "high": 9, "count": 500} for name in ("ucs", "gsi", "width")}}, "limit")],
)  # fmt: skip
def test_a_bad_study_is_named(study, message):
    with pytest.raises(pillarwise.InputError, match=message):
        pillarwise.sweep(study)


def test_a_run_equals_simulate_and_bad_ones_stop_nothing(monkeypatch):
    real = solution.solve_with_strength

    def breaks(case, **options):
        return 1 / 0 if case.rock.mi == 9 else real(case, **options)

    monkeypatch.setattr(solution, "solve_with_strength", breaks)
    keys = FIXED | {"ucs": 100, "width": 6}
    runs = pillarwise.sweep({"fixed": keys, "vary": {"dilation": [5, 60], "mi": [8, 9]}})
    assert runs["status"].tolist() == ["equilibrium", "error", "invalid", "error"]
    monkeypatch.undo()
    assert runs["strength"][0] == pillarwise.simulate(keys, dilation=5, mi=8).strength


def test_it_resumes_from_any_byte_and_refuses_another_study(tmp_path):
    out = tmp_path / "runs.csv"
    pillarwise.sweep(STUDY, out, workers=1)
    whole = out.read_bytes()
    for cut in (0, whole.index(b"\n") + 1, len(whole) // 2, len(whole) - 9, len(whole) - 1):
        out.write_bytes(whole[:cut])
        pillarwise.sweep(STUDY, out)
        assert out.read_bytes() == whole
    for text, study in [(whole, STUDY | {"seed": 1}), (b"my,own\n1,2\n", STUDY)]:
        out.write_bytes(text)
        with pytest.raises(pillarwise.InputError, match="different study"):
            pillarwise.sweep(study, out)
        assert out.read_bytes() == text


def test_a_finished_sweep_does_not_claim_to_be_written_again(saved, tmp_path, cli):
    fixed = "\n".join(f"{name} = {value!r}" for name, value in FIXED.items())
    study = saved(f"[fixed]\nwidth = 6\n{fixed}\n[vary]\nucs = [100]", "s.toml")
    out = tmp_path / "runs.csv"
    assert f"Wrote {out}" in cli("sweep", study, "--out", out).stdout
    again = cli("sweep", study, "--out", out)
    assert f"{out} had them all already" in again.stdout
    assert "Wrote" not in again.stdout
    assert "Resuming" not in again.stderr


def test_a_killed_sweep_loses_and_doubles_nothing(saved, tmp_path, cli):
    fixed = "\n".join(f"{name} = {value!r}" for name, value in FIXED.items())
    study = saved(
        f"design = 'sobol'\nruns = 80\n[fixed]\nwidth = 6\n{fixed}\n[vary]\nucs = [40, 200]",
        "s.toml",
    )
    out = tmp_path / "runs.csv"
    with subprocess.Popen(
        [sys.executable, "-m", "pillarwise", "sweep", study, "--out", out]
    ) as job:
        while job.poll() is None and not (out.exists() and out.read_text().count("\n") > 5):
            time.sleep(0.005)
        job.kill()
    assert 5 < out.read_text().count("\n") < 81
    assert cli("sweep", study, "--out", out).exit_code == 0
    resumed = pd.read_csv(out)
    assert resumed["run"].tolist() == list(range(1, 81))
    assert np.array_equal(resumed["strength"], pillarwise.sweep(study)["strength"])


def test_a_dask_cluster_gives_the_same_table():
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        remote = pillarwise.sweep(STUDY, scheduler=cluster.scheduler_address)
    pd.testing.assert_frame_equal(remote, pillarwise.sweep(STUDY))


def test_a_missing_extra_names_its_command(cli, saved, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = cli("sweep", saved("[vary]\nucs = [50]", "s.toml"), "--scheduler", "unused")
    assert result.exit_code == 2
    assert 'pip install ".[cluster]"' in result.stderr
