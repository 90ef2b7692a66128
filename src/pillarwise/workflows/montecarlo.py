"""`montecarlo`: one pillar with uncertain inputs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pillarwise.assessment.evaluation import Methods, evaluate
from pillarwise.assessment.intake import lone_pillars
from pillarwise.assessment.mine import Mine
from pillarwise.assessment.simulator import Simulator
from pillarwise.assessment.site import Site
from pillarwise.assessment.yielding import yielded_fractions
from pillarwise.errors import InputError
from pillarwise.files.disk import PathLike
from pillarwise.files.settings.sites import SiteLike, read_site
from pillarwise.files.settings.studies import read_uncertain
from pillarwise.report import learning as plots
from pillarwise.report.document import Document, Section
from pillarwise.rock import layout
from pillarwise.rock.arrays import Columns, Floats
from pillarwise.rock.quantities import COLUMNS
from pillarwise.rock.quantity import Quantity
from pillarwise.simulation.case_keys import overridden
from pillarwise.workflows.documents import protect, publish
from pillarwise.workflows.inputs import SEED

_SAMPLES = Quantity("samples", "", "", 50, 1_000_000, kind="whole")


@dataclass(kw_only=True)
class MonteCarlo(Document):
    """Means over the samples, each with its sampling error. Yield needs a GSI."""

    p_failure: float
    p_failure_error: float
    yielded_fraction: float | None
    yielded_fraction_error: float | None
    summary: pd.DataFrame
    sensitivity: pd.DataFrame
    samples: int
    unanswered: int
    seed: int


def montecarlo(
    case: PathLike | Mapping[str, Any],
    *,
    samples: int = 10_000,
    simulate: bool = False,
    seed: int = 0,
    site: SiteLike = None,
    out: PathLike | None = None,
) -> MonteCarlo:
    """Draw the inputs under a case file's [uncertain], and rate each sample as `assess` would.

    The result has `p_failure` and `yielded_fraction`, each with its sampling error.
    """
    protect(out, [case, site])
    keys, laws = read_uncertain(case)
    if not laws:
        raise InputError(
            "nothing is uncertain; add a line [uncertain], and below it ucs = {sd = 15}"
        )
    if foreign := [name for name in (*keys, *laws) if name not in COLUMNS]:
        raise InputError(
            f"a Monte Carlo run rates pillars as assess does, so it takes no {', '.join(foreign)}"
        )
    samples = _SAMPLES.check(samples)
    seed = SEED.check(seed)
    random = np.random.default_rng(seed)
    drawn = {name: law.quantiles(random.random(samples)) for name, law in sorted(laws.items())}
    rules = read_site(site)
    simulator = Simulator(direct=simulate)
    ratings = evaluate(_sampled(keys, drawn, rules), Methods(simulator)).ratings
    unanswered = ~ratings.rated
    outputs = pd.DataFrame(
        {
            "p_failure": np.where(unanswered, 1.0, ratings.p_failure),
            "fos": ratings.fos,
            "yielded_fraction": yielded_fractions(ratings, rules, simulator),
            "collapse": unanswered | (ratings.fos < 1),
        }
    )
    known = outputs.dropna(axis=1, how="all").astype(float)
    return publish(_result(drawn, known, int(unanswered.sum()), seed, rules), out)


def _result(
    drawn: Columns, outputs: pd.DataFrame, unanswered: int, seed: int, site: Site
) -> MonteCarlo:
    """`outputs` has a row for each sample, and a column for each output that any sample gave."""
    summaries = {name: _summary(name, outputs[name]) for name in outputs.columns}
    summary = pd.DataFrame(summaries.values())
    sensitivity = _sensitivity(drawn, outputs)
    text = [
        f"{len(outputs):,} samples of independent inputs, with random seed {seed}. The mean p_failure "
        f"includes a model error of sd {site.model_sd:g}; collapse is the share that fail by their inputs "
        "alone. The yielded fraction is 1 for a collapse, and is no probability.",
    ]
    if unanswered:
        text.append(f"{unanswered} samples gave no answer, and count as failures.")
    figures = {
        name: plots.histogram(np.asarray(outputs[name].dropna()), name)
        for name in ("yielded_fraction", "fos")
        if name in outputs
    }
    most = (
        "The share of the variance that each input explains alone. "
        f"{sensitivity['input'].iloc[0]} matters most."
    )
    sections = [
        Section("Monte Carlo", text, {"summary": summary}, figures),
        Section("What matters", [most], {"sensitivity": sensitivity}),
    ]
    of_yield = summaries.get("yielded_fraction", {})
    return MonteCarlo(
        "An uncertain pillar",
        sections,
        p_failure=summaries["p_failure"]["mean"],
        p_failure_error=summaries["p_failure"]["sampling_error"],
        yielded_fraction=of_yield.get("mean"),
        yielded_fraction_error=of_yield.get("sampling_error"),
        summary=summary,
        sensitivity=sensitivity,
        samples=len(outputs),
        unanswered=unanswered,
        seed=seed,
    )


def _sensitivity(drawn: Columns, outputs: pd.DataFrame) -> pd.DataFrame:
    """The share of the variance of the FoS, and of yield, that each input explains; the greatest first."""
    explained = [output for output in ("fos", "yielded_fraction") if output in outputs]
    rows = [
        {"input": name} | {output: _explained(values, outputs[output]) for output in explained}
        for name, values in drawn.items()
    ]
    return pd.DataFrame(rows).sort_values("fos", ascending=False)


def _sampled(keys: Mapping[str, Any], drawn: Columns, site: Site) -> Mine:
    """A pillar for each sample. A width varies at fixed centres; what is drawn does not follow it."""
    mine = lone_pillars(len(next(iter(drawn.values()))), overridden(keys, drawn), site)
    if drawn.keys().isdisjoint(("width", "width_to_height", "height")):
        return mine
    given = mine.pillars.numbers
    sizes = mine.pillars.layout
    usual = np.full(len(mine.pillars), keys.get("width", sizes.width.mean()))
    moved = layout.narrowed({**given, "width": usual}, usual - sizes.width)
    following = {"length", "room_width", "extraction", "stress"} - drawn.keys()
    return mine.edited({name: moved[name] for name in following})


def _summary(name: str, values: pd.Series) -> dict[str, Any]:
    """An output's mean, its sampling error, and its percentiles unless it is a share of the samples."""
    error = float(values.std() / values.count() ** 0.5)
    row = {"quantity": name, "mean": values.mean()}
    if name == "collapse":  # none seen is not never, so the error is at least that of one
        return row | {"sampling_error": max(error, 1 / len(values))}
    percentiles = {f"p{k}": values.quantile(k / 100) for k in (5, 50, 95)}
    return row | {"sampling_error": error} | percentiles


def _explained(drawn: Floats, output: pd.Series) -> float:
    """The first-order sensitivity index, from the output's means in bins of the input."""
    if not output.var() > 0:
        return 0.0
    bins = int(len(drawn) ** (1 / 3))
    ranks = drawn.argsort().argsort()
    means = output.groupby(ranks * bins // len(drawn)).transform("mean")
    by_chance = (bins - 1) / len(drawn)
    return max(0.0, float(means.var() / output.var()) - by_chance)
