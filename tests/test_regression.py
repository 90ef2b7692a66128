"""`train`, `predict` and `explain` on a made-up numeric target, and model files."""

import hashlib
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pillarwise
from pillarwise.files.learning.models import read_model
from pillarwise.learning.folds import holdout, twins
from pillarwise.learning.regressors import REGRESSORS
from pillarwise.learning.shapley import shapley_values

SMALL = {"population": 4, "generations": 1}
TABLE = pd.DataFrame(
    np.random.default_rng(0).uniform([2, 50, 0], [12, 200, 1], (60, 3)),
    columns=["width", "ucs", "noise"],
)
TABLE["out"] = TABLE["ucs"] * TABLE["width"] ** 0.5 / 10


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.json"
    pillarwise.train(TABLE, "out", learner="gp", out=path)
    return path


def test_every_learner_is_tuned_scored_and_reported(cli, tmp_path):
    TABLE.to_csv(tmp_path / "t.csv", index=False)
    result = cli("train", tmp_path / "t.csv", "--target", "out", "--population", 4, "--population", 5,
                 "--generations", 0, "--out", tmp_path / "m", "--json").json  # fmt: skip
    assert {m["name"] for m in result["models"]} == {
        "ann",
        "rf",
        "svr",
        "xgboost",
        "elm",
        "kelm",
        "gp",
    }
    assert result["chosen"] == result["models"][0]["name"]
    assert result["models"][0]["metrics"]["r2"] > 0.99
    page = (tmp_path / "m.report.html").read_text(encoding="utf-8")
    assert all(part in page for part in ("population 5", "5 % band", "Error curves"))


def test_by_default_the_slow_learners_try_their_shortlists(tmp_path):
    training = pillarwise.train(TABLE, "out", out=tmp_path / "model.json")
    settings = {model["name"]: model["settings"] for model in training.models}
    assert settings.keys() == REGRESSORS.keys()
    for name, learner in REGRESSORS.items():
        assert settings[name].keys() == learner.space.keys()
        assert all(learner.space[key].allows(value) for key, value in settings[name].items())
        if learner.shortlist:
            assert any(listed.items() <= settings[name].items() for listed in learner.shortlist)
    assert training.models[0]["metrics"]["r2"] > 0.99
    assert "tried only a few usual settings" in " ".join(training.to_dict()["notes"])
    assert read_model(tmp_path / "model.json").learner == training.chosen


def test_the_test_rows_play_no_part_in_tuning():
    _, test = holdout(twins(TABLE.iloc[:, :3].to_numpy()), 0.2, 0)
    spoiled = TABLE.assign(out=TABLE["out"].mask(TABLE.index.isin(test), 1e4 * TABLE["noise"]))
    clean, dirty = (
        pillarwise.train(t, "out", learner="kelm", **SMALL).models[0] for t in (TABLE, spoiled)
    )
    assert (clean["settings"], clean["metrics"]["cv_rmse"]) == (
        dirty["settings"],
        dirty["metrics"]["cv_rmse"],
    )
    assert dirty["metrics"]["r2"] < 0 < clean["metrics"]["r2"]


def test_whole_groups_are_held_out():
    table = TABLE.assign(mine=np.arange(60) % 3)
    training = pillarwise.train(table, "out", learner="kelm", **SMALL)
    assert "scored on 20 others, of other groups" in " ".join(training.to_dict()["notes"])
    assert "mine" not in training.features


def test_predict_converts_units_flags_outside_and_keeps_every_row(model, cli, saved, tmp_path):
    table = saved(
        "id;UCS;Width (ft);noise\n=1+1;100;29,5276;0,5\nb;500;30;0,5\nc;;30;0,5\nd;x;30;0,5\n"
    )
    result = cli("predict", model, table, "--json", "--out", tmp_path / "p.csv")
    a, b, c, d = result.json["predictions"]
    assert result.exit_code == 3
    assert (a["value"], a["outside"]) == (pytest.approx(30, rel=0.01), False)
    assert (b["outside"], b["reason"]) == (True, "ucs is outside the training range")
    assert (b["value"], c["value"], d["value"]) == (None, None, None)
    explained = pillarwise.explain(model, table)
    assert (explained.explanations["id"].tolist(), len(explained.left_out)) == (["=1+1"], 3)
    assert "ucs is missing" in c["reason"]
    assert "'x' is not a number" in d["reason"]
    assert pd.read_csv(tmp_path / "p.csv")["id"].tolist() == ["'=1+1", "b", "c", "d"]


def test_a_model_takes_the_sites_default_for_a_gap_or_a_missing_column(model):
    asked, site = (
        pd.DataFrame({"ucs": [100, None], "width": 9, "noise": 0.5}),
        {"defaults": {"ucs": 100}},
    )
    for table in (asked, asked.drop(columns="ucs")):
        values = pillarwise.predict(model, table, site=site).predictions["value"]
        assert values.to_numpy() == pytest.approx(30, rel=0.01)


def test_a_sweeps_results_are_no_features_and_its_fixed_keys_bound_the_model():
    fixed = {
        "shape": "rib",
        "height": 4,
        "width": 6,
        "room_width": 6,
        "zones": 4,
        "test": "compress",
    }
    runs = pillarwise.sweep(
        {"design": "lhs", "runs": 16, "fixed": fixed, "vary": {"ucs": [60, 200], "gsi": [40, 70]}}
    )
    model = pillarwise.train(runs, "strength", learner="gp").model
    assert model.cases.features == ["gsi", "ucs"]
    asked = pd.DataFrame(
        {"gsi": 55, "ucs": 120, "height": [4, 8, 4], "shape": ["rib", "rib", "square"]}
    )
    assert pillarwise.predict(model, asked).predictions["outside"].tolist() == [
        False,
        True,
        True,
    ]


def test_shapley_values_equal_shaps(model, tmp_path):
    import shap

    trained = read_model(model)
    explained = pillarwise.explain(model, TABLE.head(6), out=tmp_path)
    theirs = shap.KernelExplainer(trained.predict, trained.background).shap_values(
        trained.cases.inputs[:6], l1_reg=False, silent=True
    )
    assert pd.DataFrame(list(explained.explanations["shapley"])).to_numpy() == pytest.approx(
        theirs, abs=1e-6
    )
    assert explained.importance["feature"].tolist() == ["ucs", "width", "noise"]
    assert all(
        kind in (tmp_path / "report.html").read_text(encoding="utf-8")
        for kind in ("Every row", '"waterfall"')
    )


def test_sampled_shapley_values_are_exact_for_pairwise_terms():
    rows = np.random.default_rng(0).normal(size=(3, 12))
    _, values = shapley_values(
        lambda x: x @ np.arange(12) + x[:, 0] * x[:, 1], rows, np.zeros((1, 12))
    )
    expected = rows * np.arange(12)
    expected[:, :2] += rows[:, :1] * rows[:, 1:2] / 2
    assert values == pytest.approx(expected)


def resealed(text, **changes):
    stored = json.loads(text)
    stored["model"] |= changes
    stored["sha256"] = hashlib.sha256(
        json.dumps(stored["model"], sort_keys=True).encode()
    ).hexdigest()
    return json.dumps(stored).encode()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:500], "damaged"),
        (lambda text: text.replace(b"7", b"8", 40), "damaged"),
        (lambda text: pickle.dumps(print), "not a model file"),
        (lambda text: b"[]", "not a model file"),
        (lambda text: text.replace(b'"format": 1', b'"format": 2'), "later pillarwise"),
        (lambda text: resealed(text, learner="os.system"), "damaged"),
        (
            lambda text: resealed(text, learner="rf", settings={"n_estimators": 10**9}),
            "out of range",
        ),
    ],
)
def test_a_damaged_model_is_named(model, tmp_path, spoil, message):
    (tmp_path / "bad").write_bytes(spoil(model.read_bytes()))
    with pytest.raises(pillarwise.InputError, match=message):
        read_model(tmp_path / "bad")


@pytest.mark.parametrize("name", ["rf", "blend"])
def test_stored_models_of_format_1_still_predict_what_they_did(name):
    path = Path(__file__).with_name("stored") / f"model-1-{name}.json"
    model, remembered = read_model(path), json.loads(path.read_bytes())["model"]["remembered"]
    assert model.predict(model.cases.inputs[:20]) == pytest.approx(
        np.array(remembered), rel=0.1, abs=0.01
    )
