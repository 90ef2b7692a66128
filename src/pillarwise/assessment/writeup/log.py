"""What a register says of the dates of inspections, and of entries that conflict or cannot be used."""

import numpy as np
import pandas as pd

from pillarwise.assessment.addendum import Addendum, joined
from pillarwise.assessment.cautions import Caution
from pillarwise.assessment.due import Ages
from pillarwise.assessment.evaluation import Evaluation
from pillarwise.assessment.mine import Account
from pillarwise.wording import Danger, agreeing, counted, listed, those_that_apply


def log_addendum(evaluation: Evaluation) -> Addendum:
    return joined([_of_problems(evaluation.mine.account), _of_dates(evaluation)])


def _of_problems(account: Account) -> Addendum:
    if not account.problems:
        return Addendum()
    table = pd.DataFrame(account.problems, columns=["id", "place", "problem"])
    names = table["id"].replace("", "a row with no id").unique().tolist()
    former = {place.pillar for place in account.vanished}
    vanished = [name for name in account.unplaced_damage if name in former]
    unknown = [name for name in account.unplaced_damage if name not in former]
    return Addendum(
        tables={"inspection_problems": table},
        findings=those_that_apply(
            (
                unknown,
                Danger(
                    f"Damage was seen at {listed(unknown)}, but no pillar has that id. Find which is "
                    "meant, before relying on the ratings."
                ),
            ),
            (
                vanished,
                Danger(
                    f"Keep people away from the place of {listed(vanished)}: seen damaged, and no longer in "
                    "the input."
                ),
            ),
        ),
        warnings=[f"Inspections conflict, or cannot be used, for {listed(names, 8)}."],
    )


def _of_dates(evaluation: Evaluation) -> Addendum:
    ratings = evaluation.ratings
    site = evaluation.mine.site
    pillars = ratings.pillars
    if not pillars.given("inspected").any():
        return Addendum()
    ages = Ages.of(pillars, site)
    standing = ratings.rated & ~pillars.seen("failed")
    old = ages.old & pillars.seen("stable")
    overdue = ages.overdue(ratings.levels) & standing
    stale = (old | overdue) & pillars.seen("stable") & standing
    limit = f"{site.old_inspection:g} years"
    columns = {
        "inspected": np.where(pillars.given("inspected"), pillars.words["inspected"], np.nan)
    }
    if site.inspection:
        columns["due"] = np.where(standing, ages.due(ratings.levels), np.array(None))
    return Addendum(
        columns=columns,
        remarks=[
            Caution("inspection_overdue", overdue, "Its inspection is overdue."),
            Caution("inspection_old", old & ~ages.unclear, f"Last seen over {limit} ago."),
            Caution("inspection_old", old & ages.unclear, "The date of its inspection is unclear."),
        ],
        findings=those_that_apply(
            (
                overdue.any(),
                f"{counted(overdue.sum(), 'pillar')} {agreeing(overdue.sum(), 'is', 'are')} overdue "
                "for inspection.",
            )
        ),
        warnings=those_that_apply(
            (
                stale.any(),
                f"The 'stable' of {counted(stale.sum(), 'pillar')} is overdue, old or unclearly dated "
                f"({listed(pillars.ids[stale])}), so it is no good news for calibration.",
            )
        ),
        basis=[
            f"The latest dated inspection counts, but a failed pillar stays failed. Ages are as of "
            f"{site.date}, and an inspection is assumed to be old after {limit}."
        ],
    )
