"""`reproduce liang-2020`: the paper doi:10.3390/math8050765, rerun beside its printed values."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.model_selection import train_test_split

from pillarwise.errors import InputError
from pillarwise.files.disk import PathLike, text_writer
from pillarwise.files.learning.cases import read_cases
from pillarwise.files.learning.models import model_text
from pillarwise.files.settings.sites import SiteLike, read_site
from pillarwise.files.tables.sheets import TableLike
from pillarwise.learning import metrics
from pillarwise.learning.blend import MECHANICS
from pillarwise.learning.classifiers import BOOSTERS, CLASSIFIERS
from pillarwise.learning.folds import in_parallel
from pillarwise.learning.learner import Budget, Settings
from pillarwise.learning.model import ORIGINS, Cases, Model, conformal_thresholds
from pillarwise.learning.tuning import Tuner
from pillarwise.progress import listener
from pillarwise.report.document import Document, Section, Study
from pillarwise.rock.arrays import Floats, Indices
from pillarwise.rock.quantities import STATES
from pillarwise.studies.liang.data import baseline_scores, data_section, differences_from_paper
from pillarwise.studies.liang.sections import by_level, importance, results
from pillarwise.workflows.documents import protect, publish
from pillarwise.workflows.train.classification import with_ratio


def reproduce(
    table: TableLike,
    *,
    quick: bool = False,
    candidates: int = 10,
    seed: int = 0,
    site: SiteLike = None,
    out: PathLike | None = None,
) -> Document:
    """`quick` takes the printed optima in place of a search of so many `candidates` for each model."""
    protect(out, [table, site], ["model.json"])
    reading = read_cases(table, read_site(site), features=MECHANICS)
    cases = reading.cases
    if not cases.pillars or len(cases.levels) != 3:
        raise InputError(
            "the table needs width, height, ucs, stress, and the levels stable, unstable and failed"
        )
    cases = replace(with_ratio(cases), levels=list(STATES))  # the paper also numbers them 1 to 3
    baselines = baseline_scores(cases)
    differences = differences_from_paper(cases, baselines)
    fit, test = train_test_split(np.arange(len(cases.ids)), test_size=0.3, random_state=seed)
    budget = None if quick else Budget("random", candidates, 0)
    settings = {
        name: _tuned(cases, name, fit, budget, seed)
        for name in listener().track(CLASSIFIERS, len(CLASSIFIERS), "Tuning")
    }
    jobs = [(cases, name, chosen, seed, fit, test) for name, chosen in settings.items()]
    tested = dict(
        zip(
            settings,
            listener().track(in_parallel(_tested, jobs), len(jobs), "Fitting"),
            strict=True,
        )
    )
    counts = {
        name: metrics.confusion(cases.outputs[test], metrics.likeliest(found[0]), 3)
        for name, found in tested.items()
    }
    scores = {name: metrics.class_scores(matrix) for name, matrix in counts.items()}
    winner = max(BOOSTERS, key=lambda name: (scores[name]["accuracy"], scores[name]["macro_f1"]))
    verdict = (
        f"This table is not the paper's: {'; '.join(differences)}. So its scores do not reproduce "
        "the paper's."
        if differences
        else "This table matches the paper's Table 2 and both of its baseline scores."
    )
    sections = [
        data_section(
            cases,
            [ORIGINS[cases.origin]] * (cases.origin == "synthetic") + [verdict, *reading.notes[1:]],
            reading.left_out,
        ),
        results(scores, settings, winner, len(test), quick, seed),
        by_level(counts),
        Section(
            "Safety-factor baselines",
            ["Esterhuizen's formula on every row."],
            {"baselines": baselines},
        ),
        importance({name: tested[name][1] for name in BOOSTERS}),
    ]
    thresholds = conformal_thresholds(cases.outputs[test], tested[winner][0])
    model = Model(cases, winner, settings[winner], seed, thresholds, scores[winner])
    facts = {
        "matches_paper": not differences,
        "chosen": winner,
        "origin": cases.origin,
        "seed": seed,
        "unanswered": len(reading.left_out),
    }
    saved = {} if out is None else {"model.json": text_writer(model_text(model))}
    return publish(Study("Liang et al. (2020), rerun", sections, figures=facts), out, saved)


def _tuned(cases: Cases, name: str, fit: Indices, budget: Budget | None, seed: int) -> Settings:
    learner = CLASSIFIERS[name]
    learner.require_rows(len(fit))
    if budget is None or not learner.space:
        return learner.printed
    return (
        Tuner(learner, cases.inputs[fit], cases.outputs[fit], seed, 3, in_parallel)
        .search(budget)
        .settings
    )


def _tested(
    cases: Cases, name: str, settings: Settings, seed: int, fit: Indices, test: Indices
) -> tuple[Floats, Any]:
    """Probabilities on the test rows; and for a booster, its own importances and those by permutation."""
    estimator = cases.fit(name, settings, seed, fit)
    x = cases.inputs[test]
    y = cases.outputs[test]
    chances = estimator.predict_proba(x)
    if name not in BOOSTERS:
        return chances, None
    random = np.random.default_rng(seed)
    own = getattr(estimator.estimator_, "feature_importances_", np.zeros(5))
    shuffled = np.tile(x, (5, 10, 1))
    for j in range(5):
        shuffled[j, :, j] = random.permutation(shuffled[j, :, j])
    right = estimator.predict(shuffled.reshape(-1, 5)).reshape(5, -1) == np.tile(y, 10)
    return chances, (own / (own.sum() or 1), np.mean(chances.argmax(1) == y) - right.mean(1))
