"""docs/field-cases.md says what the code computes.

The observed states are from Table 1 of Liang et al. (2020). The rest is regression, not verification.
"""

import pandas as pd
import pytest
from conftest import EXAMPLES

import pillarwise
from pillarwise.learning.metrics import share_interval
from pillarwise.rock.formulas import METHODS

PAGE = (EXAMPLES.parent / "docs/field-cases.md").read_text("utf-8")


@pytest.fixture(scope="module")
def liang():
    """The six pillars, rated without their observed state, which is then set beside them."""
    table = pd.read_csv(EXAMPLES / "liang-2020-table-1.csv", dtype={"Samples": str})
    rated = pillarwise.assess(table.drop(columns="Level")).pillars.set_index("id")
    return rated.assign(seen=table.set_index("Samples")["Level"].str.lower())


def test_liangs_rows(liang):
    assert len(liang) == 6
    for pillar in liang.itertuples():
        result = "hit" if pillar.state == pillar.seen else "**miss**"
        assert (
            f"| {pillar.Index} | {pillar.width_to_height:.2f} | {METHODS[pillar.method].title} "
            f"| {pillar.fos:.2f} | {pillar.p_failure:.3f} | {pillar.risk} | {pillar.state} "
            f"| {pillar.seen} | {result} |"
        ) in PAGE
    damage = 1 - liang["p_stable"]
    assert f"{damage['234']:.3f} and {damage['236']:.3f}" in PAGE


def test_the_counts_and_their_intervals(liang):
    def interval(hits):
        low, high = share_interval(hits.sum(), len(hits))
        return f"{100 * low:.0f} % to {100 * high:.0f} %"

    hits = liang["state"] == liang["seen"]
    damaged = liang["seen"] != "stable"
    assert f"{hits.sum()} in 6 is {interval(hits)}" in PAGE
    assert f"stable gets {(~damaged).sum()} in 6" in PAGE
    assert f"one is found: {interval(hits[damaged])}" in PAGE


def test_fankou():
    pillars = pillarwise.assess(EXAMPLES / "fankou.csv").pillars
    assert len(pillars) == 2
    for pillar in pillars.itertuples():
        assert (
            f"| {pillar.id} | {pillar.stress:.0f} | {pillar.fos:.2f} | {pillar.p_failure:.3f} "
            f"| {pillar.risk} | {pillar.state} | {100 * pillar.yielded_fraction:.0f} % |"
        ) in PAGE
