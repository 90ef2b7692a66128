"""The steps of a whole mine as a table. Its plans are worked one after another."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pillarwise.assessment.evaluation import Evaluation
from pillarwise.decisions.recovery.audit import Audit
from pillarwise.decisions.recovery.district import District
from pillarwise.decisions.recovery.rules import Rules, meeting, tonnes_of

_COLUMNS = ("id", "tonnes", "grade", "worst_fos", "worst_id", "span", "in_full")


def steps_of(
    today: Evaluation,
    after: Evaluation,
    rules: Rules,
    audits: Sequence[tuple[District, Audit]],
    widest: float,
) -> pd.DataFrame:
    """A row for each pillar that is taken, in order, indexed by its position in the mine.

    `widest` is today's widest circle [m]. A step's worst pillar and widest circle may be on another plan.
    """
    pillars = today.mine.pillars
    tonnes = tonnes_of(today)
    met = meeting(today.ratings, rules)
    fos = np.where(met, today.ratings.fos, np.inf)
    fos_after = np.where(met & after.ratings.rated, after.ratings.fos, np.inf)
    steps = {}
    for district, audit in audits:
        fos[district.rows] = np.inf
        elsewhere = int(fos.argmin())
        for k, row in enumerate(district.rows[audit.order].tolist()):
            here = (audit.worst_fos[k], district.rows[audit.worst[k]])
            least, worst = min(here, (fos[elsewhere], elsewhere))
            any_counted = np.isfinite(least)
            widest = max(widest, audit.spans[k])
            steps[row] = {
                "id": pillars.ids[row],
                "tonnes": tonnes[row],
                "grade": pillars.numbers["grade"][row],
                "worst_fos": least if any_counted else np.nan,
                "worst_id": pillars.ids[worst] if any_counted else None,
                "span": widest,
                "in_full": audit.confirmed[k],
            }
        fos[district.rows] = fos_after[district.rows]
    rows = np.array(list(steps), np.intp)
    table = pd.DataFrame(list(steps.values()), index=rows, columns=list(_COLUMNS))
    table.insert(0, "step", np.arange(1, len(table) + 1))
    return table if pillars.given("grade").any() else table.drop(columns="grade")
