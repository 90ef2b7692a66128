"""The parts of a report that are laid out for paper: the first actions, the plan and the register."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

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
_ALL_UP_TO = 500  # pillars; of more, those at low risk are not printed
_LEAST_PRINTED = 50
_MOST_PRINTED = 2000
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
    unrated = register.not_assessed
    texts = {name: text for name, text in ACTIONS.items() if name != "monitor"} | {
        "complete": "Correct its data. Until then, it is not known to be safe.",
        "inspect": "Its inspection is overdue.",
        "monitor": ACTIONS["monitor"],
    }
    ids = {name: pillars["id"][pillars["action"] == name].tolist() for name in ACTIONS}
    ids["exclude"] += unrated["id"][unrated["observed"].isin(DAMAGED)].tolist()
    ids["complete"] = unrated["id"].tolist()
    is_overdue = ["inspection_overdue" in flags for flags in pillars["flags"]]
    ids["inspect"] = pillars["id"][is_overdue].tolist()
    return [
        Action(name.capitalize(), text, listed(ids[name], _MOST_NAMED))
        for name, text in texts.items()
        if ids[name]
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

    risks = register.on_plan()["risk"].to_numpy()
    mines = np.array(drawn.plans)
    order = worst_first(register)
    plans = []
    for mine in dict.fromkeys(mines[order].tolist()):
        boundary = drawn.boundaries[mine]
        layers = [Layer([boundary], "#fff")]
        for risk, fill in FILLS.items():
            stroke = fill if risk in ("high", "critical") else INK  # so they show, however small
            layers.append(Layer(drawn.outlines[(mines == mine) & (risks == risk)], fill, stroke))
        named = []
        for i in order:
            if mines[i] == mine:
                reach = 2.0 if risks[i] == "low" else 4.0
                named.append(Named(drawn.outlines[i], drawn.ids[i], FILLS[risks[i]], reach))
        title = drawn.names[mine] or "unnamed"
        plans.append(
            drawn_plan(title, layers, named, window=boundary.bounds, most_height=_PLAN_HEIGHT)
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
    rows = [_row(rank, pillar, numbers) for rank, pillar in enumerate(records(shown), 1)]
    extent = f"All {count:,} rated pillars, worst first."
    if count < len(pillars):
        extent = f"The worst {count:,} of {len(pillars):,}; register.xlsx lists them all."
    headings = {name: text for name, text in _HEADINGS.items() if any(row[name] for row in rows)}
    keyed = {f"{numbers[flag]}, {flag.replace('_', ' ')}": text for flag, text in notes.items()}
    return PrintedRegister(headings, rows, keyed, extent)


def _row(rank: int, pillar: Mapping[str, Any], note_numbers: Mapping[str, int]) -> dict[str, str]:
    flags = [flag for flag in pillar["flags"] if flag in note_numbers]
    spelled = [flag.replace("_", " ") for flag in flags[:_MOST_SPELLED]]
    numbered = [str(note_numbers[flag]) for flag in flags[_MOST_SPELLED:]]
    mode = pillar.get("mode") or "pillar"
    return {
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
        "notes": ", ".join([*spelled, *numbered]),
    }


def _title(method: str) -> str:
    """The first word of a method's name, which is enough beside the table of methods."""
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
