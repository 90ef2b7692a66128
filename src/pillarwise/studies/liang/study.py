"""`reproduce liang-2020`: the paper doi:10.3390/math8050765, rerun beside its printed values."""

from dataclasses import dataclass, replace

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
from pillarwise.report.document import Document, Section
from pillarwise.rock.arrays import Floats, Indices
from pillarwise.rock.quantities import STATES
from pillarwise.studies.liang.data import baseline_scores, data_section, differences_from_paper
from pillarwise.studies.liang.sections import Importances, by_level, importance, results
from pillarwise.workflows.documents import protect, publish
from pillarwise.workflows.train.classification import with_ratio

_SHUFFLES = 10  # of the test rows, for each indicator


@dataclass(kw_only=True)
class Rerun(Document):
    """`chosen` is the best booster, `origin` that of the table, and so many of its rows are `unanswered`."""

    matches_paper: bool
    chosen: str
    origin: str
    seed: int
    unanswered: int


@dataclass(frozen=True)
class _Tested:
    """The `chances` of each level for the test rows. Only a booster has `importances`."""

    chances: Floats
    importances: Importances | None = None


def reproduce(
    table: TableLike,
    *,
    quick: bool = False,
    candidates: int = 10,
    seed: int = 0,
    site: SiteLike = None,
    out: PathLike | None = None,
) -> Rerun:
    """`quick` takes the printed optima in place of a search of so many `candidates` for each model."""
    protect(out, [table, site], ["model.json"])
    reading = read_cases(table, read_site(site), features=MECHANICS)
    cases = _as_in_the_paper(reading.cases)
    baselines = baseline_scores(cases)
    differences = differences_from_paper(cases, baselines)
    fit, test = train_test_split(np.arange(len(cases.ids)), test_size=0.3, random_state=seed)
    budget = None if quick else Budget("random", candidates, 0)
    settings = {
        name: _tuned(cases, name, fit, budget, seed)
        for name in listener().track(CLASSIFIERS, len(CLASSIFIERS), "Tuning")
    }
    jobs = [(cases, name, chosen, seed, fit, test) for name, chosen in settings.items()]
    fitted = listener().track(in_parallel(_tested, jobs), len(jobs), "Fitting")
    tested = dict(zip(settings, fitted, strict=True))
    counts = {
        name: metrics.confusion(cases.outputs[test], metrics.likeliest(found.chances), 3)
        for name, found in tested.items()
    }
    scores = {name: metrics.class_scores(matrix) for name, matrix in counts.items()}
    winner = max(BOOSTERS, key=lambda name: (scores[name]["accuracy"], scores[name]["macro_f1"]))
    notes = [ORIGINS["synthetic"]] if cases.origin == "synthetic" else []
    notes += [_verdict(differences), *reading.notes[1:]]
    sections = [
        data_section(cases, notes, reading.left_out),
        results(scores, settings, winner=winner, tested=len(test), quick=quick, seed=seed),
        by_level(counts),
        Section(
            "Safety-factor baselines",
            ["Esterhuizen's formula on every row."],
            {"baselines": baselines},
        ),
        importance(
            {name: found.importances for name, found in tested.items() if found.importances}
        ),
    ]
    thresholds = conformal_thresholds(cases.outputs[test], tested[winner].chances)
    model = Model(cases, winner, settings[winner], seed, thresholds, scores[winner])
    rerun = Rerun(
        "Liang et al. (2020), rerun",
        sections,
        matches_paper=not differences,
        chosen=winner,
        origin=cases.origin,
        seed=seed,
        unanswered=len(reading.left_out),
    )
    saved = {} if out is None else {"model.json": text_writer(model_text(model))}
    return publish(rerun, out, saved)


def _as_in_the_paper(cases: Cases) -> Cases:
    """With its five indicators, and its three levels by name; it also numbers them 1 to 3."""
    if not cases.pillars or len(cases.levels) != 3:
        raise InputError(
            "the table needs width, height, ucs, stress, and the levels stable, unstable and failed"
        )
    return replace(with_ratio(cases), levels=list(STATES))


def _verdict(differences: list[str]) -> str:
    if not differences:
        return "This table matches the paper's Table 2 and both of its baseline scores."
    return (
        f"This table is not the paper's: {'; '.join(differences)}. So its scores do not reproduce "
        "the paper's."
    )


def _tuned(cases: Cases, name: str, fit: Indices, budget: Budget | None, seed: int) -> Settings:
    learner = CLASSIFIERS[name]
    learner.require_rows(len(fit))
    if budget is None or not learner.space:
        return learner.printed
    tuner = Tuner(learner, cases.inputs[fit], cases.outputs[fit], seed, 3, spread=in_parallel)
    return tuner.search(budget).settings


def _tested(
    cases: Cases, name: str, settings: Settings, seed: int, fit: Indices, test: Indices
) -> _Tested:
    """Fit a learner on the rows to `fit`, and try it on those to `test`."""
    estimator = cases.fit(name, settings, seed, fit)
    inputs = cases.inputs[test]
    levels = cases.outputs[test]
    chances = estimator.predict_proba(inputs)
    if name not in BOOSTERS:
        return _Tested(chances)
    random = np.random.default_rng(seed)
    count = len(cases.features)
    own = getattr(estimator.estimator_, "feature_importances_", np.zeros(count))
    shuffled = np.tile(inputs, (count, _SHUFFLES, 1))
    for j in range(count):
        shuffled[j, :, j] = random.permutation(shuffled[j, :, j])
    called = estimator.predict(shuffled.reshape(-1, count)).reshape(count, -1)
    accuracy = np.mean(chances.argmax(1) == levels)
    when_shuffled = (called == np.tile(levels, _SHUFFLES)).mean(1)
    return _Tested(chances, Importances(own / (own.sum() or 1), accuracy - when_shuffled))
