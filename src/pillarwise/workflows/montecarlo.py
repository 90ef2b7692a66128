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
from pillarwise.simulation.case_keys import overridden
from pillarwise.workflows.documents import protect, publish

MAX_SAMPLES = 1_000_000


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
    if not 50 <= samples <= MAX_SAMPLES:
        raise InputError(f"samples must be 50 to {MAX_SAMPLES:,}")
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
    known = {
        str(name): values.astype(float)
        for name, values in outputs.dropna(axis=1, how="all").items()
    }
    summary = pd.DataFrame(_summary(name, values) for name, values in known.items())
    shares = pd.DataFrame(
        {"input": name}
        | {
            output: _explained(values, known[output])
            for output in ("fos", "yielded_fraction")
            if output in known
        }
        for name, values in drawn.items()
    ).sort_values("fos", ascending=False)
    text = [
        f"{samples:,} samples of independent inputs, with random seed {seed}. The mean p_failure includes a "
        f"model error of sd {rules.model_sd:g}; collapse is the share that fail by their inputs alone. The "
        "yielded fraction is 1 for a collapse, and is no probability.",
    ]
    if unanswered.any():
        text.append(f"{unanswered.sum()} samples gave no answer, and count as failures.")
    figures: dict[str, Any] = {
        name: plots.histogram(np.asarray(known[name].dropna()), name)
        for name in ("yielded_fraction", "fos")
        if name in known
    }
    most = (
        f"The share of the variance that each input explains alone. {shares['input'].iloc[0]} "
        "matters most."
    )
    means = summary.set_index("quantity")
    estimates: dict[str, Any] = {
        name + end: means.at[name, column] if name in known else None
        for name in ("p_failure", "yielded_fraction")
        for end, column in [("", "mean"), ("_error", "sampling_error")]
    }
    sections = [
        Section("Monte Carlo", text, {"summary": summary}, figures),
        Section("What matters", [most], {"sensitivity": shares}),
    ]
    result = MonteCarlo(
        "An uncertain pillar",
        sections,
        summary=summary,
        sensitivity=shares,
        samples=samples,
        unanswered=int(unanswered.sum()),
        seed=seed,
        **estimates,
    )
    return publish(result, out)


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
    """With no collapse in the samples, its error is that of one: none seen is not never."""
    error = max(
        float(values.std() / values.count() ** 0.5), 1 / len(values) if name == "collapse" else 0
    )
    spread = {} if name == "collapse" else {f"p{k}": values.quantile(k / 100) for k in (5, 50, 95)}
    return {"quantity": name, "mean": values.mean(), "sampling_error": error, **spread}


def _explained(drawn: Floats, output: pd.Series) -> float:
    """The first-order sensitivity index, from the output's means in bins of the input."""
    bins = int(len(drawn) ** (1 / 3))
    means = output.groupby(drawn.argsort().argsort() * bins // len(drawn)).transform("mean")
    return (
        max(0.0, float(means.var() / output.var()) - (bins - 1) / len(drawn))
        if output.var() > 0
        else 0.0
    )
