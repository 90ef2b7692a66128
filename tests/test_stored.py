"""Files that release 0.1.0 wrote or read, all of made-up data, open whole.

Expected values are those in the files themselves: regression, not verification.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xgboost

import pillarwise
from pillarwise.files.learning.models import model_text, read_model, saved_cases
from pillarwise.files.registers.spreadsheets import read_register
from pillarwise.learning.classifiers import CLASSIFIERS
from pillarwise.learning.model import Model
from pillarwise.learning.regressors import REGRESSORS
from pillarwise.simulation.revision import SOLVER_REVISION
from pillarwise.workflows import sweep

STORED = Path(__file__).with_name("stored") / "0.1.0"
STUDY = STORED / "made-up-study.toml"
CASES = STORED / "synthetic-cases.csv"
MODELS = [
    *(f"levels-{name}" for name in ("blend", *CLASSIFIERS)),
    *(f"number-{name}" for name in REGRESSORS),
    "sweep-gp",
]
ISSUED = pd.read_csv(STORED / "register.csv", dtype={"id": str}).set_index("id").sort_index()
RATED = ISSUED.drop("B3")


def by_id(table):
    return table.set_index("id").sort_index()


@pytest.mark.parametrize("kind", ["csv", "xlsx", "json"])
def test_a_register_is_compared_with(kind):
    rows = by_id(read_register(STORED / f"register.{kind}"))
    assert rows["risk"].to_dict() == ISSUED["risk"].to_dict()
    for name in ("fos", "width", "height", "ucs"):
        assert rows[name].tolist() == pytest.approx(ISSUED[name].tolist(), nan_ok=True)
    unseen = RATED[["width", "height", "ucs", "stress"]]
    today = by_id(pillarwise.assess(unseen, compare=STORED / f"register.{kind}").pillars)
    assert today.loc[["B2", "A3"], "observed"].tolist() == ["failed", "unstable"]


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_register_is_assessed_again(kind):
    register = pillarwise.assess(STORED / f"register.{kind}")
    assert register.not_assessed["id"].tolist() == ["B3"]
    pillars = by_id(register.pillars)
    assert pillars["risk"].to_dict() == RATED["risk"].to_dict()
    for name in ("width", "length", "height", "ucs", "ucs_sd", "gsi", "depth", "density", "x", "y"):
        assert pillars[name].tolist() == pytest.approx(RATED[name].tolist())


@pytest.mark.parametrize("kind", ["geojson", "dxf"])
def test_a_rated_plan_is_a_plan(kind):
    site = {"defaults": {"height": 4, "ucs": 150, "depth": 200}}
    pillars = by_id(pillarwise.assess(STORED / f"register.{kind}", site).pillars)
    assert pillars.index.tolist() == ISSUED.index.tolist()
    for name in ("area", "x", "y"):
        assert pillars[name].drop("B3").tolist() == pytest.approx(RATED[name].tolist())
    if kind == "geojson":  # the DXF holds no observations
        assert pillars.loc[["B2", "A3"], "risk"].tolist() == ["critical", "high"]


def test_a_site_keeps_its_meaning_and_serves_a_plan_without_layers():
    register = pillarwise.assess(STORED / "made-up-plan.geojson", STORED / "made-up-site.toml")
    pillars = by_id(register.pillars)
    for name in ("height", "density", "ucs_sd", "strength_hedley_grant"):
        assert pillars[name].tolist() == pytest.approx(RATED[name].tolist())
    assert pillars.loc[["B2", "A3"], "inspection_months"].tolist() == [0.25, 1]
    assert {10, 25} <= set(register.tables["ageing"]["year"])
    assert "no layers for the site's pillar_layers" in register.understood[0]


def test_cases_give_what_they_did():
    """The strength [MPa] is that of 0.1.0."""
    assert pillarwise.simulate(STORED / "made-up-case.toml").strength == pytest.approx(
        75.45, rel=0.02
    )
    sampled = pillarwise.montecarlo(STORED / "made-up-uncertain.toml", samples=200)
    assert set(sampled.sensitivity["input"]) == {"ucs", "gsi", "width", "depth", "mi"}


@pytest.mark.parametrize("name", MODELS)
def test_a_model_predicts_what_it_did(name):
    if name == "levels-xgboost" and not xgboost.__version__.startswith("3.2."):
        pytest.skip("saved with XGBoost 3.2; a later one may fit otherwise, which is then refused")
    path = STORED / f"{name}.json"
    body = json.loads(path.read_bytes())["model"]
    model = read_model(path)
    assert model.learner == name.partition("-")[2]
    assert (model.settings, model.thresholds) == (body["settings"], body["thresholds"])
    assert model.cases.inputs.tolist() == body["cases"]["inputs"]
    assert model.predict(model.cases.inputs[:20]) == pytest.approx(
        np.array(body["remembered"]), rel=0.01, abs=0.01
    )


@pytest.fixture
def drifted(monkeypatch):
    """A stored model, under libraries that now fit otherwise."""
    predict = Model.predict
    monkeypatch.setattr(Model, "predict", lambda *given: 0.9 * predict(*given) + 0.1 / 3)
    return STORED / "levels-lr.json"


def test_a_model_that_refits_otherwise_rates_nothing(drifted, cli):
    for ask in (pillarwise.predict, pillarwise.explain):
        with pytest.raises(pillarwise.InputError, match="differ by up to"):
            ask(drifted, CASES)
    refused = cli("assess", CASES, "--model", drifted)
    assert refused.exit_code == 2
    assert "--learner lr" in refused.stderr


def test_such_a_model_is_trained_again_from_its_own_rows(drifted, cli, tmp_path):
    assert cli("train", drifted, "--learner", "lr", "--out", tmp_path / "new.json").exit_code == 0
    old, new = saved_cases(drifted), read_model(tmp_path / "new.json").cases
    assert (new.ids, new.origin, new.levels) == (old.ids, "synthetic", old.levels)
    assert np.array_equal(new.inputs, old.inputs)
    assert np.array_equal(new.outputs, old.outputs)
    blend = pillarwise.train(drifted).model.cases
    assert np.array_equal(blend.inputs, saved_cases(STORED / "levels-blend.json").inputs)
    with pytest.raises(pillarwise.InputError, match="its own columns"):
        pillarwise.train(drifted, "water")


def test_a_change_that_spares_the_training_rows_is_noticed(tmp_path, monkeypatch):
    model = read_model(STORED / "levels-lr.json")
    (tmp_path / "model.json").write_text(model_text(model))
    predict = Model.predict

    def changed(self, inputs):
        known = (inputs[:, None] == self.cases.inputs).all(2).any(1)
        return np.where(known[:, None], predict(self, inputs), 1 / 3)

    monkeypatch.setattr(Model, "predict", changed)
    with pytest.raises(pillarwise.InputError, match="differ by up to"):
        read_model(tmp_path / "model.json")


def test_a_finished_sweep_is_read_and_neither_rerun_nor_rewritten(tmp_path, cli, monkeypatch):
    original = STORED / "sweep-finished.csv"
    out = Path(shutil.copy(original, tmp_path))
    monkeypatch.setattr(sweep, "run", pytest.fail)
    result = cli("sweep", STUDY, "--out", out, "--json")
    assert result.exit_code == 0
    assert "revision 1 of the solver" in result.stderr
    runs = pd.DataFrame(result.json["runs"])
    assert runs["strength"].tolist() == pytest.approx(pd.read_csv(original)["strength"].tolist())
    assert set(runs["solver"]) == {1}
    assert out.read_bytes() == original.read_bytes()
    cases = pillarwise.train(out, "strength", learner="gp", population=4, generations=0).model.cases
    before = saved_cases(STORED / "sweep-gp.json")
    assert (cases.features, cases.held) == (before.features, before.held)
    assert np.array_equal(cases.outputs, before.outputs)


def test_an_unfinished_sweep_mixes_solvers_only_when_told_to(tmp_path, cli):
    original = STORED / "sweep-unfinished.csv"
    out = Path(shutil.copy(original, tmp_path))
    refused = cli("sweep", STUDY, "--out", out)
    assert refused.exit_code == 2
    assert "5 runs done and 9 to do" in refused.stderr
    assert "--mix-solvers" in refused.stderr
    assert out.read_bytes() == original.read_bytes()

    assert cli("sweep", STUDY, "--out", out, "--mix-solvers").exit_code == 0
    runs, before = pd.read_csv(out), pd.read_csv(STORED / "sweep-finished.csv")
    assert runs["solver"].tolist() == [1] * 5 + [SOLVER_REVISION] * 9
    assert runs["strength"][:5].tolist() == before["strength"][:5].tolist()
    assert runs["strength"].tolist() == pytest.approx(before["strength"].tolist(), rel=0.03)
    assert cli("sweep", STUDY, "--out", out).exit_code == 0
    training = pillarwise.train(out, "strength", learner="gp", population=4, generations=0)
    assert "solver" not in training.features
    assert any("mix revisions 1 and" in line for line in training.sections[0].text)


def test_todays_sweep_outlasts_the_next_solver(tmp_path, monkeypatch):
    out = tmp_path / "runs.csv"
    runs = pillarwise.sweep(STUDY, out)
    whole = out.read_bytes()
    monkeypatch.setattr(sweep, "SOLVER_REVISION", SOLVER_REVISION + 1)
    monkeypatch.setattr(sweep, "run", pytest.fail)
    pd.testing.assert_frame_equal(pillarwise.sweep(STUDY, out), runs)
    assert out.read_bytes() == whole
    out.write_bytes(whole[:-40])
    with pytest.raises(pillarwise.InputError, match="13 runs done and 1 to do"):
        pillarwise.sweep(STUDY, out)
