"""A remediation as tables: its steps, what it changes, and what is left to fence off."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pillarwise.assessment.collapse import GOVERNING, WITH_ARCHING
from pillarwise.assessment.register import Register
from pillarwise.decisions.danger import beside_danger
from pillarwise.decisions.remediation import Goal, Remediation


@dataclass(frozen=True)
class Outcome:
    """`today` and `after` are the registers without the `plan` and with it."""

    goal: Goal
    plan: Remediation
    today: Register
    after: Register

    @cached_property
    def steps(self) -> pd.DataFrame:
        plan = self.plan
        before = self.today.evaluation.ratings
        after = self.plan.after.ratings
        catalogue = plan.costs.catalogue
        given = after.pillars.numbers
        volumes, walls, costs = plan.costs.shares(plan.choice)
        replaces = plan.costs.replaces(plan.choice)
        columns = {
            "id": before.pillars.ids,
            "measure": catalogue.names[plan.choice],
            "fill_height": given["fill_height"],
            "fill_ucs": given["fill_ucs"],
            "confinement": given["confinement"],
            "volume": volumes,
            "wall_area": walls,
            "cost": costs,
            "remote": beside_danger(self.today.evaluation),
            "replaces_fill": replaces,
            "p_failure_before": before.p_failure,
            "p_failure": after.p_failure,
        }
        applies = {
            "confinement": after.pillars.given("confinement").any(),
            "wall_area": plan.costs.edge.wall,
            "replaces_fill": replaces.any(),
        }
        unused = [name for name, used in applies.items() if not used]
        steps = pd.DataFrame(columns).drop(columns=unused).take(plan.order).reset_index(drop=True)
        steps.insert(0, "step", steps.index + 1)
        return steps

    @cached_property
    def fenced(self) -> pd.DataFrame:
        """The pillars that are left critical or over the target, worst first; and those that are unrated."""
        pillars = self.after.pillars
        left = pillars[
            (pillars["risk"] == "critical") | (pillars["p_failure"] > (self.goal.p_failure or 1))
        ]
        mode = left.get("mode", "pillar")
        unstable = left["observed"] == "unstable"
        short_of_money = self.goal.p_failure is None or self.plan.needed is not None
        in_a_cascade = left["flags"].map(lambda flags: "cascade" in flags)
        causes = {
            "It has failed.": left["observed"] == "failed",
            "It is seen to be unstable: only a later inspection can clear that.": unstable,
            "Its roof may fall, which no measure here prevents.": mode == "roof",
            "Its floor may give way, which no measure here prevents.": mode == "floor",
            "Its crown may cave, which no measure here prevents.": mode == "crown",
            "The budget does not reach it.": short_of_money,
            "It fails under what others shed, whatever is done.": in_a_cascade,
        }
        where = [np.broadcast_to(rows, len(left)).astype(bool) for rows in causes.values()]
        table = left[["id", "risk", "p_failure"]].assign(
            why=np.select(where, list(causes), "No measure on offer is enough for it.")
        )
        unrated = self.after.not_assessed[["id"]].assign(why="It could not be assessed.")
        if unrated.empty:
            return table.reset_index(drop=True)
        return pd.concat([table, unrated], ignore_index=True)

    @property
    def assets(self) -> pd.DataFrame | None:
        """Each one's chance of being affected, and its worst subsidence, before and after."""
        if "assets" not in self.today.tables:
            return None
        before, after = (
            each.tables["assets"][["id", "p_affected", "subsidence"]]
            for each in (self.today, self.after)
        )
        return before.merge(after, on="id", suffixes=("_before", ""))

    @property
    def reached(self) -> bool | None:
        """Whether every pillar meets the target, if there is one."""
        if (target := self.goal.p_failure) is None:
            return None
        return bool(
            self.after.not_assessed.empty and (self.after.pillars["p_failure"] <= target).all()
        )

    @property
    def before_and_after(self) -> list[dict[str, Any]]:
        risk_before, risk_after = self.plan.curve[[0, -1], 2]
        return [_summary(self.today, risk_before), _summary(self.after, risk_after)]


def _summary(register: Register, risk: float) -> dict[str, Any]:
    pillars = register.pillars
    collapses = register.evaluation.collapses
    standing = pillars["p_failure"][pillars["observed"] != "failed"]
    summary = {"risk": float(risk), "p_failure": float(standing.max()) if len(standing) else 1.0}
    if collapses is not None:
        chances = collapses.chance_of_large(register.evaluation.mine.placed)
        summary["p_collapse"] = float(chances[GOVERNING])
        summary["p_collapse_with_arching"] = float(chances[WITH_ARCHING])
    return summary | register.counts
