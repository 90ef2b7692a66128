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
    """The worst pillar and the `widest` circle may be on another plan, and the pillar on none."""
    pillars = today.mine.pillars
    tonnes = tonnes_of(today)
    met = meeting(today.ratings, rules)
    ids = np.append(pillars.ids, np.array(None))
    fos = np.where(met, today.ratings.fos, np.inf)
    steps = {}
    for district, audit in audits:
        fos[district.rows] = np.inf
        elsewhere = int(fos.argmin())
        for k, row in enumerate(district.rows[audit.order].tolist()):
            least, worst = min(
                (audit.worst_fos[k], district.rows[audit.worst[k]]), (fos[elsewhere], elsewhere)
            )
            least, worst = (least, worst) if np.isfinite(least) else (np.nan, -1)
            widest = max(widest, audit.spans[k])
            grade = pillars.numbers["grade"][row]
            steps[row] = (
                ids[row],
                tonnes[row],
                grade,
                least,
                ids[worst],
                widest,
                audit.confirmed[k],
            )
        fos[district.rows] = np.where(met & after.ratings.rated, after.ratings.fos, np.inf)[
            district.rows
        ]
    table = pd.DataFrame(list(steps.values()), np.array(list(steps), np.intp), list(_COLUMNS))
    table.insert(0, "step", np.arange(1, len(table) + 1))
    return table if pillars.given("grade").any() else table.drop(columns="grade")
