"""Classifiers, on synthetic cases."""

import io
import runpy
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from conftest import EXAMPLES, SOUND

import pillarwise
from pillarwise.assessment.site import RISKS, Site
from pillarwise.files.learning.cases import read_cases
from pillarwise.learning.blend import formula_alone
from pillarwise.learning.classifiers import CLASSIFIERS
from pillarwise.learning.model import BLEND, Model
from pillarwise.learning.validation import choose_settings
from pillarwise.studies.liang import data, printed
from pillarwise.workflows.train.classification import with_ratio

synthetic_cases = runpy.run_path(str(EXAMPLES / "make_synthetic_cases.py"))["synthetic_cases"]
FRESH = read_cases(synthetic_cases(3000, 99), Site()).cases


def fitted(table):
    cases = read_cases(table, Site()).cases
    return Model(cases, BLEND, choose_settings(cases, BLEND, None, 0), 0)


def log_loss(chances, cases=FRESH):
    return -np.log(chances[np.arange(len(chances)), cases.outputs]).mean()


@pytest.fixture(scope="module")
def large():
    return fitted(synthetic_cases(2000, 0))


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.json"
    return pillarwise.train(EXAMPLES / "synthetic-cases.csv", out=path), path


def test_twenty_cases_are_no_worse_than_the_formula():
    losses = [
        log_loss(fitted(synthetic_cases(20, seed)).predict(FRESH.inputs)) for seed in range(8)
    ]
    assert np.mean(losses) <= log_loss(formula_alone(FRESH.inputs, 3))


def test_twenty_cases_cost_little_even_where_the_formula_is_right():
    random, truth = np.random.default_rng(0), formula_alone(FRESH.inputs, 3)
    cases = replace(FRESH, outputs=(random.random((3000, 1)) > truth.cumsum(1)).sum(1))
    table = synthetic_cases(3000, 99).assign(observed=np.array(cases.levels)[cases.outputs])
    losses = [
        log_loss(fitted(table[k : k + 20]).predict(cases.inputs), cases) for k in range(0, 160, 20)
    ]
    assert np.mean(losses) < 1.02 * log_loss(truth, cases)


def test_two_thousand_cases_teach_what_the_formula_misses_and_stay_calibrated(large):
    chances = large.predict(FRESH.inputs)
    linear = replace(large, settings={"probit": 1.0}).predict(FRESH.inputs)
    assert (
        log_loss(chances) < 0.95 * log_loss(linear) < 0.8 * log_loss(formula_alone(FRESH.inputs, 3))
    )
    for low, high in [(0, 0.1), (0.1, 0.5), (0.5, 0.9), (0.9, 1)]:
        rows = (chances[:, 2] > low) & (chances[:, 2] <= high)
        assert (FRESH.outputs[rows] == 2).mean() == pytest.approx(chances[rows, 2].mean(), abs=0.06)


@pytest.mark.parametrize(("column", "factor"), [(0, 0.9), (1, 1.1), (2, 0.9), (3, 1.1)])
def test_the_model_is_monotone_even_when_its_labels_are_not(large, column, factor):
    table = synthetic_cases(400, 1)
    perverse = fitted(table.assign(observed=table["observed"].mask(table["stress"] < 25, "failed")))
    worse = FRESH.inputs.copy()
    worse[:, column] *= factor
    for model in (large, perverse):
        assert (
            model.predict(worse).cumsum(1) <= model.predict(FRESH.inputs).cumsum(1) + 1e-12
        ).all()


def test_validation_has_intervals_and_leaves_out_mines(training):
    (entry,) = training[0].models
    for scores in (entry["metrics"], entry["grouped_metrics"]):
        for name in ("accuracy", "log_loss", "worst_called_best"):
            assert scores[f"{name}_low"] <= scores[name] < scores[f"{name}_high"]


def test_labels_that_mean_nothing_score_as_chance_despite_duplicates():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.random((40, 3)), columns=list("abc")).assign(
        label=random.choice(["low", "high"], 40)
    )
    scores = pillarwise.train(pd.concat([table] * 3), learner="dt").models[0]["metrics"]
    assert scores["accuracy"] < 0.68


def test_plausible_levels_cover_each_level_and_everything_outside(training):
    table = synthetic_cases(1500, 5)
    found = pillarwise.predict(training[1], table).predictions
    covered = pd.Series(
        [seen in some for seen, some in zip(table["observed"], found["plausible"], strict=True)]
    )
    assert (covered.groupby(table["observed"]).mean() > 0.83).all()
    assert found["plausible"].map(len).mean() < 1.8
    assert set(found["plausible"][found["outside"]].map(len)) == {3}
    own = pillarwise.predict(training[1], EXAMPLES / "synthetic-cases.csv").predictions
    assert own["nearest"][0][0].startswith("synthetic-1 (")


def test_a_synthetic_model_says_so_everywhere(training, cli):
    for command in (
        ["predict", training[1]],
        ["explain", training[1]],
        ["assess", "--model", training[1]],
    ):
        assert "SYNTHETIC" in cli(*command, EXAMPLES / "synthetic-cases.csv").output


def test_a_model_can_only_worsen_a_rating(training):
    table = synthetic_cases(300, 7).drop(columns="observed")
    table.loc[0, "water"] = np.nan
    plain, viewed = (
        pillarwise.assess(table, model=m).pillars.sort_values("row", ignore_index=True)
        for m in (None, training[1])
    )
    rise = viewed["risk"].map(RISKS.index) - plain["risk"].map(RISKS.index)
    assert rise.min() == 0 < rise.max()
    assert (viewed["p_failure"] >= plain["p_failure"]).all()
    assert viewed[["p_failure", "p_unstable", "p_stable"]].sum(axis=1).to_numpy() == pytest.approx(
        1
    )
    assert "model_not_applied" in viewed["flags"][0]
    with pytest.raises(pillarwise.InputError, match="no column for 'joints'"):
        pillarwise.assess(pd.DataFrame([SOUND]), model=training[1])


def test_other_levels_gaps_and_a_rare_level():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(60, 2)), columns=["wet", "scf"])
    table["burst"] = np.where(table["wet"] > 0, "b", "a")
    table.loc[0, "burst"], table.loc[1:5, "scf"], table.loc[6, "burst"] = "c", np.nan, None
    with pytest.raises(pillarwise.InputError, match="the argument levels"):
        pillarwise.train(table, "burst")
    training = pillarwise.train(table, "burst", levels="a,b,c,d")
    assert [row["row"] for row in training.left_out] == [7]
    assert training.models[0]["metrics"]["accuracy"] > 0.85
    found = pillarwise.predict(training.model, table).predictions
    assert all(some[-2:] == ["c", "d"] for some in found["plausible"])


def test_too_few_rows_say_why():
    with pytest.raises(pillarwise.InputError, match="6 usable rows are too few"):
        pillarwise.train(EXAMPLES / "liang-2020-table-1.csv")


def as_liangs(count):
    table = synthetic_cases(count, 3)
    columns = [table["id"], table["width"], table["height"], (table["width"] / table["height"]).round(2),
               table["ucs"], table["stress"], table["observed"].str.replace("uns", "Ins")]  # fmt: skip
    headings = ["Samples", "A1 (m)", "A2 (m)", "A3", "A4 (MPa)", "A5 (MPa)", "Level"]
    return pd.concat(columns, axis=1, keys=headings)


@pytest.mark.parametrize("form", ["xlsx", "docx"])
def test_a_supplement_loads_from_its_zip(form, tmp_path):
    table, inner = as_liangs(30), io.BytesIO()
    if form == "xlsx":
        table.to_excel(inner, index=False, startrow=2)
    else:
        rows = (
            "".join(f"<tc><p><t>{cell}</t></p></tc>" for cell in row)
            for row in [table.columns, *table.to_numpy()]
        )
        with zipfile.ZipFile(inner, "w") as word:
            word.writestr("[Content_Types].xml", "")
            word.writestr(
                "word/document.xml", f"<d xmlns='w'><tr>{'</tr><tr>'.join(rows)}</tr></d>"
            )
    with zipfile.ZipFile(tmp_path / "s001.zip", "w") as outer:
        outer.writestr(f"Table S1.{form}", inner.getvalue())
    assert read_cases(tmp_path / "s001.zip", Site()).cases.inputs == pytest.approx(
        read_cases(table, Site()).cases.inputs
    )


def test_a_table_matches_the_paper_only_if_every_figure_does(monkeypatch):
    cases = with_ratio(read_cases(as_liangs(236), Site()).cases)
    scores = data.baseline_scores(cases)
    assert len(data.differences_from_paper(cases, scores)) == 2
    own = pd.DataFrame(cases.inputs).agg(list(printed.TABLE_2)).round(2)
    monkeypatch.setattr(printed, "TABLE_2", own.T.to_dict("list"))
    assert data.differences_from_paper(cases, scores) == ["the baseline scores differ"]
    assert (
        data.differences_from_paper(cases, scores.assign(paper=scores["accuracy"].round(4))) == []
    )


def test_liangs_study_runs_every_model_and_saves_the_winner(cli, tmp_path):
    as_liangs(45).to_csv(tmp_path / "t.csv", index=False)
    result = cli(
        "reproduce", "liang-2020", tmp_path / "t.csv", "--quick", "--out", tmp_path, "--json"
    ).json
    assert (result["matches_paper"], result["origin"]) == (False, "synthetic")
    assert {row["model"] for row in result["models"]} == set(CLASSIFIERS)
    rated = cli("assess", tmp_path / "t.csv", "--model", tmp_path / "model.json", "--json").json[
        "pillars"
    ]
    assert np.mean([row["model_state"] == row["observed"] for row in rated]) > 0.8


def test_no_level_or_probability_is_given_outside_the_data():
    table = synthetic_cases(60, 1)
    model = pillarwise.train(table, site={"defaults": {"weak_band": "no"}}).model
    asked = table.head(3).assign(weak_band=["no", "yes", "no"])
    asked.loc[2, "ucs"] = 590
    found = pillarwise.predict(model, asked).to_dict()["predictions"]
    assert [(row["value"], row["probabilities"]) == (None, None) for row in found] == [0, 1, 1]
    shown = pillarwise.assess(asked, model=model).pillars.sort_values("row")["model_p_failure"]
    assert shown.isna().tolist() == [False, False, True]


def test_an_unreadable_feature_costs_its_row_even_where_a_gap_would_not():
    table = synthetic_cases(60, 1).assign(water=np.resize([0.1, 0.5, 0.9, np.nan], 60))
    model = pillarwise.train(table).model
    register = pillarwise.assess(table.head(2).assign(water=["", "wet"]), model=model)
    assert len(register.pillars) == 1
    assert "'wet' is not a number" in register.not_assessed["reason"][0]
