"""The parts of a report that are laid out for paper: the first actions, the plan and the register."""

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pillarwise.assessment.actions import ACTIONS
from pillarwise.assessment.register import NOT_ASSESSED, REMOVED, Register, records
from pillarwise.report.pages import INK, RISK_FILLS
from pillarwise.report.screen_data import worst_first
from pillarwise.rock.quantities import DAMAGED
from pillarwise.wording import chance, listed

if TYPE_CHECKING:
    from pillarwise.report.drawn_plan import DrawnPlan

FILLS = RISK_FILLS | {NOT_ASSESSED: "#6f7780", REMOVED: "#ffffff"}
_MOST_NAMED = 12  # for one action
_PLAN_HEIGHT = 520  # pixels
_ALL_UP_TO, _LEAST_PRINTED, _MOST_PRINTED = 500, 50, 2000
_MOST_SPELLED = 5  # flags in words; the row of a pillar with more would be too tall
_HEADINGS = {
    "rank": "Rank",
    "id": "Pillar",
    "risk": "Risk",
    "p_failure": "P(failure)",
    "fos": "FoS",
    "strength": "Strength",
    "stress": "Load",
    "width_to_height": "w/h",
    "method": "By",
    "observed": "Observed",
    "action": "Action",
    "notes": "Notes",
}


@dataclass(frozen=True)
class Action:
    name: str
    text: str
    pillars: str


def first_actions(register: Register) -> list[Action]:
    """The most urgent first, each with its worst pillars."""
    pillars = register.pillars
    overdue = pillars["id"][["inspection_overdue" in flags for flags in pillars["flags"]]]
    by_action = {
        name: (text, pillars["id"][pillars["action"] == name]) for name, text in ACTIONS.items()
    }
    unrated = register.not_assessed
    text, excluded = by_action["exclude"]
    by_action["exclude"] = (
        text,
        pd.concat([excluded, unrated["id"][unrated["observed"].isin(DAMAGED)]]),
    )
    monitor = by_action.pop("monitor")
    by_action |= {
        "complete": (
            "Correct its data. Until then, it is not known to be safe.",
            unrated["id"],
        ),
        "inspect": ("Its inspection is overdue.", overdue),
        "monitor": monitor,
    }
    return [
        Action(name.capitalize(), text, listed(ids.tolist(), _MOST_NAMED))
        for name, (text, ids) in by_action.items()
        if len(ids)
    ]


def plan_keys(register: Register) -> dict[str, str]:
    if register.map is None:
        return {}
    present = set(register.on_plan()["risk"])
    return {risk: fill for risk, fill in FILLS.items() if risk in present} | {
        "solid rock": "#dfe4e8"
    }


def drawn_plans(register: Register) -> "list[DrawnPlan]":
    """One for each mine, that of the worst pillar first."""
    if (drawn := register.map) is None:
        return []
    from pillarwise.report.drawn_plan import Layer, Named, drawn_plan

    risks, mines = register.on_plan()["risk"].to_numpy(), np.array(drawn.plans)
    order, plans = worst_first(register), []
    for mine in dict.fromkeys(mines[order].tolist()):
        layers = [Layer([drawn.boundaries[mine]], "#fff")]
        layers += [
            Layer(
                drawn.outlines[(mines == mine) & (risks == risk)],
                fill,
                fill if risk in ("high", "critical") else INK,
            )
            for risk, fill in FILLS.items()
        ]
        named = [
            Named(
                drawn.outlines[i], drawn.ids[i], FILLS[risks[i]], 2.0 if risks[i] == "low" else 4.0
            )
            for i in order
            if mines[i] == mine
        ]
        window = drawn.boundaries[mine].bounds
        plans.append(
            drawn_plan(drawn.names[mine] or "unnamed", layers, named, window, _PLAN_HEIGHT)
        )
    return plans


@dataclass(frozen=True)
class PrintedRegister:
    """A row's reasons are short `notes`, each explained once below. `extent` says which rows are there."""

    headings: dict[str, str]
    rows: list[dict[str, str]]
    notes: dict[str, str]
    extent: str
    numbers: tuple[str, ...] = ("rank", "p_failure", "fos", "strength", "stress", "width_to_height")


def printed_register(register: Register) -> PrintedRegister:
    pillars = register.pillars
    count = len(pillars)
    if count > _ALL_UP_TO:
        count = min(max(int((pillars["risk"] != "low").sum()), _LEAST_PRINTED), _MOST_PRINTED)
    shown = pillars.head(count)
    notes = _notes(register, shown)
    numbers = {flag: k for k, flag in enumerate(notes, 1)}
    rows = []
    for rank, pillar in enumerate(records(shown), 1):
        flags = [flag for flag in pillar["flags"] if flag in notes]
        spelled = [flag.replace("_", " ") for flag in flags[:_MOST_SPELLED]]
        mode = pillar.get("mode") or "pillar"
        rows.append(
            {
                "rank": str(rank),
                "id": pillar["id"],
                "risk": pillar["risk"],
                "p_failure": chance(pillar["p_failure"]).replace("under ", "<"),
                "fos": f"{pillar['fos']:.2f}",
                "strength": f"{pillar['strength']:.1f}",
                "stress": f"{pillar['stress']:.1f}",
                "width_to_height": f"{pillar['width_to_height']:.2f}",
                "method": _title(pillar["method"]) if mode == "pillar" else f"{mode} check",
                "observed": "\n".join(filter(None, [pillar["observed"], pillar["inspected"]])),
                "action": pillar["action"] or "",
                "notes": ", ".join(
                    [*spelled, *(str(numbers[flag]) for flag in flags[_MOST_SPELLED:])]
                ),
            }
        )
    extent = f"All {count:,} rated pillars, worst first."
    if count < len(pillars):
        extent = f"The worst {count:,} of {len(pillars):,}; register.xlsx lists them all."
    headings = {name: text for name, text in _HEADINGS.items() if any(row[name] for row in rows)}
    keyed = {f"{numbers[flag]}, {flag.replace('_', ' ')}": text for flag, text in notes.items()}
    return PrintedRegister(headings, rows, keyed, extent)


def _title(method: str) -> str:
    """Its first word, which is enough beside the table of methods."""
    return "simulation" if method == "simulation" else method.partition("_")[0].capitalize()


def _notes(register: Register, shown: pd.DataFrame) -> dict[str, str]:
    """What each flag of these rows says. One that only repeats the column of observations is left out."""
    texts = defaultdict(list)
    for flag, text in register.flag_texts:
        texts[flag].append(text)
    used = dict.fromkeys(flag for flags in shown["flags"] for flag in flags)
    return {
        flag: " Or: ".join(texts[flag])
        or "Its strength allows for that; register.xlsx says by how much."
        for flag in used
        if not flag.startswith("observed_")
    }
