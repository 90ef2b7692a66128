"""`verify`, `reproduce legacy-pillars` and `surrogate build` as commands, in small."""

import json
from dataclasses import replace
from importlib import import_module

import pandas as pd
import pytest

from pillarwise.learning.folds import in_turn
from pillarwise.learning.learner import Budget
from pillarwise.simulation import structure_surrogate, surrogate
from pillarwise.studies import verification
from pillarwise.studies.legacy_pillars import series
from pillarwise.studies.surrogate import fitting, sound, structure, structure_fitting


def test_verify_writes_the_checks_of_a_group(cli, tmp_path):
    result = cli("verify", "--quick", "--only", "one_zone", "--out", tmp_path, "--json")
    assert result.exit_code == 0, result.stderr
    assert result.json["passed"]
    assert len(result.json["checks"]) == len(list(verification.one_zone.checks(True))) > 0
    assert json.loads((tmp_path / "result.json").read_bytes())["checks"] == result.json["checks"]
    assert "Only these groups were run: one_zone" in (tmp_path / "report.html").read_text("utf-8")


def test_verify_fails_when_one_check_does(cli, monkeypatch):
    good = next(iter(verification.one_zone.checks(True)))
    bad = replace(good, measured=2 * good.expected + 1)
    monkeypatch.setattr(verification, "SUITES", (lambda quick: [good, bad],))
    result = cli("verify", "--quick")
    assert result.exit_code == 3
    assert "1 checks pass and 1 fail" in result.stdout


def test_verify_names_its_groups(cli):
    result = cli("verify", "--only", "pilars")
    assert result.exit_code == 2
    assert "one_zone, plasticity, pillars" in result.stderr


def test_the_legacy_paper_is_set_beside_its_printed_values(cli, tmp_path, monkeypatch):
    """On coarse meshes, with 24 runs, a token search and 50 samples."""
    learning = import_module("pillarwise.studies.legacy_pillars.learning")  # a function hides it
    study = (learning.EXAMPLES / "study.toml").read_text("utf-8")
    small = study.replace("runs = 100", "runs = 24").replace("[fixed]", "[fixed]\nzones = 4")
    (tmp_path / "study.toml").write_text(small, "utf-8")
    monte_carlo = learning._monte_carlo
    monkeypatch.setattr(learning, "EXAMPLES", tmp_path)
    monkeypatch.setattr(learning, "Budget", lambda: Budget(population=4, generations=0))
    monkeypatch.setattr(learning, "_monte_carlo", lambda model, _: monte_carlo(model, 50))
    monkeypatch.setitem(series.SETTING, "zones", 4)
    result = cli("reproduce", "legacy-pillars", "--quick", "--out", tmp_path / "out", "--json")
    assert result.exit_code == 0, result.stderr
    assert [trend["ours_agrees"] for trend in result.json["trends"]] == [True] * 7
    models = pd.DataFrame(result.json["models"]).set_index(["source", "model"])
    assert set(models.loc["ours"].index) == set(learning.TABLE_3)
    assert models.loc[("paper", "xgboost"), "r2"] == 0.9036  # the paper's Table 3
    assert models.loc["ours", "r2"].notna().all()
    # The paper has 20 % for the Fankou pillar, which only a rib comes near.
    assert result.json["fankou"][0]["ours_%"] == pytest.approx(20, abs=10)
    assert "Fankou by Monte Carlo" in (tmp_path / "out/report.html").read_text("utf-8")


def test_a_quick_surrogate_fits_its_runs_and_refuses_stale_ones(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "_PAIRS", 2000)
    shipped = surrogate.INSTALLED.read_bytes()
    command = ("surrogate", "build", "--quick", "--out", tmp_path / "s.json", "--runs", tmp_path)
    assert cli(*command).exit_code == 0
    assert surrogate.INSTALLED.read_bytes() == shipped
    monkeypatch.setattr(surrogate, "INSTALLED", tmp_path / "s.json")
    built = surrogate.default_surrogate.__wrapped__()
    runs = pd.read_csv(tmp_path / "quick.csv")
    assert len(runs) == 16
    strengths = built.strength(fitting.pillars_of(runs))
    assert strengths == pytest.approx(runs["strength"].to_numpy(), rel=0.05)

    runs.assign(solver=1).to_csv(tmp_path / "quick.csv", index=False)
    stale = cli(*command)
    assert stale.exit_code == 2
    assert "revision 1 of the solver" in stale.stderr
    assert "--runs" in stale.stderr


def test_a_quick_surrogate_never_replaces_the_installed_one(cli, saved, monkeypatch):
    installed = saved("{}", "installed.json")
    monkeypatch.setattr(sound, "INSTALLED", installed)
    result = cli("surrogate", "build", "--quick", "--out", installed)
    assert result.exit_code == 2
    assert "unfit" in result.stderr
    assert installed.read_text() == "{}"


def test_the_surrogates_of_structure_are_built_and_fit_their_runs(cli, tmp_path, monkeypatch):
    """With 48 pillars of each family, and one small round of fitting.

    So many would take the solver minutes, so the installed surrogates answer in its place.
    """
    installed = structure_surrogate.structure_surrogate()

    def ratios(trial, *cancel):
        proportions = structure_fitting.proportions_in(pd.DataFrame([trial], dtype=float))
        flawed = float(installed.flawed(proportions)[0])
        return {"flawed": flawed, "supported": flawed + float(installed.gain(proportions)[0])}

    monkeypatch.setattr(structure, "simulated_ratios", ratios)
    monkeypatch.setattr(structure, "RUNS", {family: {"whole": 48} for family in structure.RUNS})
    monkeypatch.setattr(structure_fitting, "in_parallel", in_turn)
    for name, small in {"_TAUGHT": 90, "_PAIRS": 90, "_ROUNDS": 1, "_HIDDEN": (8,)}.items():
        monkeypatch.setattr(structure_fitting, name, small)
    shipped = structure_surrogate.INSTALLED.read_bytes()
    out = tmp_path / "structure.json"
    result = cli("surrogate", "build", "--structure", "--out", out, "--runs", tmp_path)
    assert result.exit_code == 0, result.stderr
    assert structure_surrogate.INSTALLED.read_bytes() == shipped

    monkeypatch.setattr(structure_surrogate, "INSTALLED", out)
    built = structure_surrogate.structure_surrogate.__wrapped__()
    monkeypatch.setattr(structure, "structure_surrogate", lambda: built)
    for family in structure_surrogate.FAMILIES:
        runs = pd.read_csv(tmp_path / f"{family}-whole-sobol.csv")
        assert len(runs) == 48
        assert structure.accuracy(family, runs)["rms_error"] < 0.1, family
