"""Whether a table is the paper's, and what it holds."""

from typing import Any

import numpy as np
import pandas as pd

from pillarwise.learning.model import Cases
from pillarwise.report import learning as plots
from pillarwise.report.document import Section
from pillarwise.rock.formulas import esterhuizen
from pillarwise.rock.quantities import STATES
from pillarwise.studies.liang import printed
from pillarwise.wording import those_that_apply


def baseline_scores(cases: Cases) -> pd.DataFrame:
    width, height, _, ucs, stress = cases.inputs.T
    fos = esterhuizen(width, height, ucs) / stress
    return pd.DataFrame(
        {
            "limits": name,
            "failed_below": failed,
            "stable_above": stable,
            "accuracy": np.mean(
                np.select([fos > stable, fos >= failed], [0, 1], 2) == cases.outputs
            ),
            "paper": score,
        }
        for name, (failed, stable, score) in printed.BASELINES.items()
    )


def _statistics(cases: Cases) -> pd.DataFrame:
    values = pd.DataFrame(cases.inputs, columns=printed.INDICATORS)
    return values.agg(list(printed.TABLE_2))


def differences_from_paper(cases: Cases, baselines: pd.DataFrame) -> list[str]:
    """Each way in which a table is not the paper's, in words.

    Statistics are held to the printed digits, allowing for either kind of standard deviation.
    """
    paper = np.array(list(printed.TABLE_2.values()))
    slack = 0.011 + np.array([0, 0, 0, 0.003])[:, None] * paper
    off = int((np.abs(_statistics(cases).to_numpy() - paper) > slack).sum())
    return those_that_apply(
        (
            len(cases.ids) != printed.CASES,
            f"it has {len(cases.ids)} usable rows, not {printed.CASES}",
        ),
        (off, f"{off} of the 20 statistics of Table 2 differ"),
        (
            (np.abs(baselines["accuracy"] - baselines["paper"]) > 1e-4).any(),
            "the baseline scores differ",
        ),
    )


def data_section(cases: Cases, text: list[str], left_out: list[dict[str, Any]]) -> Section:
    values = pd.DataFrame(cases.inputs, columns=printed.INDICATORS).assign(level=cases.outputs)
    correlations = values.corr().fillna(0)
    ours = _statistics(cases).T.assign(correlation=correlations["level"])
    paper = pd.DataFrame(
        printed.TABLE_2 | {"correlation": printed.CORRELATIONS}, printed.INDICATORS
    )
    both = (
        pd.concat({"ours": ours, "paper": paper}, names=["source", "indicator"])
        .swaplevel()
        .sort_index()
    )
    tables = {
        "statistics": both.reset_index(),
        "class_counts": pd.DataFrame(
            {"level": STATES, "cases": np.bincount(cases.outputs, minlength=3)}
        ),
        **({"left_out": pd.DataFrame(left_out)} if left_out else {}),
    }
    figures = {
        name: plots.boxes(
            {level: column[cases.outputs == k] for k, level in enumerate(STATES)}, name
        )
        for name, column in zip(printed.INDICATORS, cases.inputs.T, strict=True)
    }
    figures["Pearson correlations"] = plots.matrix(
        correlations.to_numpy(), list(values.columns), "", "", signed=True
    )
    return Section("Data", text, tables, figures)
