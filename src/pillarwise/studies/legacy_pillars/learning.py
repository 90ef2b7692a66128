"""The paper's learning (sections 3.1.2 and 4.2): 100 simulations, six tuned models, and Fankou."""

import numpy as np
import pandas as pd

from pillarwise.assessment.site import Site
from pillarwise.files.examples import EXAMPLES
from pillarwise.files.learning.cases import read_cases
from pillarwise.files.settings.studies import read_uncertain
from pillarwise.learning.learner import Budget
from pillarwise.learning.model import Model
from pillarwise.learning.regressors import REGRESSORS
from pillarwise.report.document import Section
from pillarwise.workflows.explain import explanation
from pillarwise.workflows.montecarlo import montecarlo
from pillarwise.workflows.sweep import sweep
from pillarwise.workflows.train.regression import regress
from pillarwise.workflows.train.scored import Scored

# R2, RMSE and MAE in points, VAF and the ranking score.
TABLE_3 = {
    "ann": (0.8194, 6.1454, 4.1386, 82.4893, 10),
    "rf": (0.8815, 4.9782, 4.4194, 91.5206, 18),
    "svr": (0.8394, 5.7954, 4.1199, 83.9755, 14),
    "xgboost": (0.9036, 4.4904, 3.9539, 93.1193, 24),
    "elm": (0.7850, 6.7055, 5.7518, 81.5216, 4),
    "kelm": (0.8672, 5.2698, 4.5454, 90.0707, 14),
}
_MEASURES = ["r2", "rmse", "mae", "vaf", "ranking_score"]
_FANKOU = EXAMPLES / "cases/fankou-uncertain.toml"


def learning(quick: bool) -> list[Section]:
    runs = sweep(EXAMPLES / "study.toml")
    cases = read_cases(runs, Site()).cases
    budgets = [Budget()] if quick else [Budget("cco", size, 100) for size in (30, 60, 90, 120)]
    model, models, sections = regress(cases, list(TABLE_3), budgets, seed=0)
    collapses = int((runs["status"] == "collapse").sum())
    text = (
        "The paper does not list its 100 runs, so these are a Latin hypercube over its five "
        f"inputs. {collapses} of them collapse, and yield jumps to 100 % there, which makes ours a "
        "harder target than the paper's. RMSE and MAE are in points. Its Table 2 does not define "
        "fitness; ours is five-fold RMSE."
    )
    shapley = explanation(model, cases.ids, cases.inputs)
    shapley.importance.text.append("The paper's order is depth, w/h, UCS, GSI, span.")
    beside = Section(
        "Six tuned models", [text, *sections[0].text], {"models": _beside_table_3(models)}
    )
    sampled = _monte_carlo(model, 100 if quick else 1000)
    return [beside, *sections[1:], shapley.importance, shapley.highest, sampled]


def _beside_table_3(models: list[Scored]) -> pd.DataFrame:
    """Two rows for each model: ours, and the paper's."""
    rows = []
    for model in models:
        name = model["name"]
        ours = {measure: float(model["metrics"][measure]) for measure in _MEASURES}
        ours |= {measure: 100 * ours[measure] for measure in ("rmse", "mae")}  # in points
        paper = dict(zip(_MEASURES, TABLE_3[name], strict=True))
        rows += [
            {"model": name, "source": "ours", **ours, "settings": model["settings"]},
            {"model": name, "source": "paper", **paper, "settings": REGRESSORS[name].printed},
        ]
    return pd.DataFrame(rows)


def _monte_carlo(model: Model, samples: int) -> Section:
    rows = []
    for title, direct in [("default surrogate", False), ("direct simulation", True)]:
        found = montecarlo(_FANKOU, samples=samples, simulate=direct)
        assert found.yielded_fraction is not None
        assert found.yielded_fraction_error is not None
        rows.append(
            {
                "by": title,
                "yielded_%": 100 * found.yielded_fraction,
                "sampling_error": 100 * found.yielded_fraction_error,
                "p_failure": found.p_failure,
            }
        )
    keys, laws = read_uncertain(_FANKOU)
    random = np.random.default_rng(0)
    drawn = {name: law.quantiles(random.random(samples)) for name, law in sorted(laws.items())}
    # The model knows ribs 10 m high under 2,700 kg/m3; this is the same pillar, scaled to those.
    drawn["room_width"] = drawn["room_width"] * model.cases.held["height"] / keys["height"]
    drawn["depth"] = np.full(samples, keys["depth"] * keys["density"] / 2700)
    inputs = np.column_stack([drawn[name] for name in model.cases.features])
    rows.append(
        {"by": f"{model.learner} on 100 runs", "yielded_%": 100 * model.predict(inputs).mean()}
    )
    text = (
        f"{samples:,} samples, the same for each row. Table 4 contradicts itself: its sd of w/h, "
        "0.9, cannot fit its range of 1.2 to 2.2, its coefficients of variation are not sd over "
        "mean, and the pillar's own UCS of 125 lies under its minimum. Each input is read as a "
        "normal with the printed mean and sd, cut at the printed range. "
        f"{model.beyond(inputs).any(1).mean():.0%} of the samples lie outside the data of the "
        "model on 100 runs."
    )
    table = pd.DataFrame([*rows, {"by": "paper", "yielded_%": 19.393}])
    return Section(
        "Fankou by Monte Carlo", [text], {"monte_carlo": table}, found.sections[0].figures
    )
