"""What a register says of collapses: their chance in the mine and in each area, and the key pillars."""

import math
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pillarwise.assessment.addendum import Addendum
from pillarwise.assessment.cautions import LARGE_COLLAPSE, Caution
from pillarwise.assessment.collapse import (
    GOVERNING,
    SAMPLES,
    WITH_ARCHING,
    Collapses,
    count_of,
)
from pillarwise.assessment.evaluation import MOST_SAMPLED, USUALLY_SAMPLED, Evaluation
from pillarwise.learning.metrics import share_interval
from pillarwise.rock.arrays import Flags
from pillarwise.wording import (
    Danger,
    counted,
    decisive,
    option,
    percent,
    percent_range,
    those_that_apply,
)

if TYPE_CHECKING:
    from pillarwise.assessment.key_pillars import Losses

_SIZES = (1, 2, 3, 5, LARGE_COLLAPSE, 25, 50, 100, 250, 1000)
_LIKELY = 0.1  # the chance from which a large collapse is told of as a danger
_SMALL_COLLAPSE = 3
_KEY_PILLARS = 15


def collapses_addendum(evaluation: Evaluation) -> Addendum:
    standing = max(int((~plan.missing & ~plan.failed).sum()) for plan in evaluation.plans)
    if (collapses := evaluation.collapses) is None:
        return _not_computed(evaluation, standing)
    from pillarwise.assessment.key_pillars import losses_of

    losses = losses_of(evaluation)
    table = _by_size(collapses, standing)
    chances = collapses.share_of(count_of(collapses.in_large))
    chances[:, ~evaluation.mine.placed | evaluation.mine.pillars.seen("failed")] = np.nan
    each = {"p_collapse": chances[GOVERNING], "p_collapse_with_arching": chances[WITH_ARCHING]}
    has_cascade = any(cascade.steps.any() for cascade in evaluation.cascades)
    text = "A key pillar: if it is lost, others follow."
    return Addendum(
        columns={"followers": losses.followers, **each},
        remarks=[Caution("key_pillar", losses.followers > 0, text)],
        tables={"key_pillars": _key_pillars(evaluation, losses), "collapse": table},
        findings=_findings(table, has_cascade) + (reservation(evaluation) if len(table) else []),
        basis=[_basis(evaluation, collapses)],
    )


def _basis(evaluation: Evaluation, collapses: Collapses) -> str:
    shared = evaluation.mine.site.plan.shared_error
    return decisive(
        f"Collapse probabilities come from {collapses.samples:,} samples of every pillar's strength, "
        f"with {shared:.0%} of the variance shared across a domain: an assumption. A collapse is a "
        "group of adjoining pillars that fail, besides those seen as failed. The lower end of a range "
        "credits arching, and the upper end is by the governing loads. Both may be high, since a "
        "formula's scatter already holds the variation within a panel.",
        moves_a_rating=evaluation.ratings.flagged("collapse_likely").any(),
    )


def left_out(evaluation: Evaluation) -> Flags:
    """The pillars that the samples do not know: the unrated, and those that have no place."""
    mine = evaluation.mine
    known = evaluation.ratings.rated & (mine.placed | mine.lone_crowns)
    return ~known & ~mine.pillars.removed


def reservation(evaluation: Evaluation) -> list[str]:
    """What must go with any chance of a collapse."""
    count = int(left_out(evaluation).sum())
    text = (
        f"The chances of a collapse rest on no knowledge of {counted(count, 'pillar')} that could not be "
        "assessed or placed, and may be far too low."
    )
    return those_that_apply((count, text))


def _not_computed(evaluation: Evaluation, standing: int) -> Addendum:
    cause = ""
    if evaluation.mine.placed.sum() > USUALLY_SAMPLED:
        cause = f": that runs unasked up to {USUALLY_SAMPLED:,} pillars on a plan"
    finding = f"The chance of a large collapse was not computed, nor were key pillars{cause}."
    return Addendum(
        findings=those_that_apply((standing >= LARGE_COLLAPSE, finding)),
        basis=[
            "Key pillars and the probability of a collapse were not computed, so no risk allows for "
            f"them. Ask with {option('cascades')}, for up to {MOST_SAMPLED:,} pillars."
        ],
    )


def _key_pillars(evaluation: Evaluation, losses: "Losses") -> pd.DataFrame:
    """The pillars whose loss fails another pillar, or is expected to."""
    keys = pd.DataFrame({"id": evaluation.mine.pillars.ids, **vars(losses)})
    keys = keys[(losses.followers > 0) | (losses.added_failures >= 1)].astype({"followers": int})
    worst_first = keys.sort_values(["followers", "added_failures"], ascending=False, kind="stable")
    return worst_first.head(_KEY_PILLARS).reset_index(drop=True)


def _by_size(collapses: Collapses, standing: int) -> pd.DataFrame:
    """The chance of a collapse of each size or more, with its 95 % interval and with arching."""
    rows = []
    for size in (size for size in _SIZES if size <= standing):
        counts = (collapses.largest >= size).sum(axis=1)
        distinct = math.ceil(counts[GOVERNING] * collapses.samples / SAMPLES)
        low, high = share_interval(distinct, collapses.samples)
        chances = collapses.share_of(counts)
        rows.append((size, chances[GOVERNING], low, high, chances[WITH_ARCHING]))
    return pd.DataFrame(
        rows, columns=["at_least", "probability", "low", "high", "probability_with_arching"]
    )


def _findings(table: pd.DataFrame, has_cascade: bool) -> list[str]:
    """The chance of a large collapse, and of the largest that is half as likely as a small one."""
    sizes = table[table["at_least"] >= _SMALL_COLLAPSE].set_index("at_least")
    if sizes.empty:
        return []
    large = min(LARGE_COLLAPSE, sizes.index[-1])
    seen = sizes["probability"][sizes["low"] > 0]
    if seen.empty:
        bound = percent(sizes["high"].iloc[0])
        return [
            f"No sample had {_SMALL_COLLAPSE} or more pillars collapse: its chance is under {bound}."
        ]
    likely = seen.index[seen >= seen.iloc[0] / 2][-1]

    def chance_of(size: int) -> str:
        if size not in seen:
            return f"under {percent(sizes['high'][size])}"
        return percent_range(sizes["probability_with_arching"][size], seen[size])

    first, *rest = sorted({large, likely})
    text = f"The chance of a collapse of {first:,} or more adjoining pillars is {chance_of(first)}"
    text += "".join(f", and of {size:,} or more, {chance_of(size)}" for size in rest)
    if has_cascade:
        text += (
            ". A pillar's own P(failure) may be higher, since it takes today's cascade as certain"
        )
    elif seen.iloc[0] >= 0.01:
        text += ". A pillar's own P(failure) leaves out what its neighbours would shed on it"
    is_likely = seen.get(large, 0.0) >= _LIKELY
    return [Danger(f"{text}.") if is_likely else f"{text}."]
