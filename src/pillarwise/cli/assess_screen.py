"""A register in the terminal: on one screen, or with every detail. The finding comes last."""

import math
import re
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pillarwise.cli.terminal import console, print_sections, print_table, say
from pillarwise.wording import chance, counted, listed

if TYPE_CHECKING:
    from pillarwise.assessment.register import Register

SCREEN = 36
"""Lines. That leaves a few of forty for the command, its progress and the prompt."""
DETAILED_ROWS = 25
_MOST_ROWS = 12
_LEAST_ROWS = 3
_TABLE_FRAME = 4  # its blank line, headings, rule, and the count of the rest
_HEADINGS = ["Pillar", "Risk", "P(failure)", "FoS", "Action", "Why"]
_TEXTS = ["Pillar", "Risk", "Action", "Why"]
_COLUMN_READ = re.compile(r"'.*' is (?P<quantity>\w+)( in \S+|, converted from .*)?", re.DOTALL)
"""A line of `Register.understood` that says what a heading is. The heading may be any text."""


def print_screen(register: "Register", top: int | None, written: Sequence[str]) -> None:
    """The finding is never cut. The warnings, and then the worst pillars, share what room it leaves."""
    width = console().width
    reading = textwrap.shorten(_reading(register), 2 * width - 10)
    unrated = _not_assessed(register, width)
    closing = _closing(register)
    room = SCREEN - _TABLE_FRAME - _height([reading, *unrated, *written, *closing], width)
    warnings = _warnings(register, room - _LEAST_ROWS, width)
    fitting = min(max(room - _height(warnings, width), _LEAST_ROWS), _MOST_ROWS)
    say(reading, "dim", stderr=True)
    say("")
    _print_pillars(register, fitting if top is None else top, in_full=False)
    for line in unrated:
        say(line)
    for line in [*warnings, *written]:
        say(line, stderr=True)
    say("\n".join(closing), "bold")


def print_details(register: "Register", top: int | None, written: Sequence[str]) -> None:
    from pillarwise.report.findings import further_sections

    print_reading(register)
    _print_pillars(register, DETAILED_ROWS if top is None else top, in_full=True)
    if len(skipped := register.not_assessed):
        lines = map("  {}: {}".format, skipped["id"], skipped["reason"])
        say("\n".join(["\nNot assessed, and so not known to be safe:", *lines]))
    print_sections(further_sections(register, DETAILED_ROWS, with_figures=False))
    say("\n".join(["\nAssumptions:", *(f"- {text}" for text in register.assumptions)]), "dim")
    print_warnings(register, written)
    say("\n".join(_closing(register)), "bold")


def print_reading(register: "Register") -> None:
    say(f"Read {'; '.join(register.understood)}.", "dim", stderr=True)


def print_warnings(register: "Register", written: Sequence[str]) -> None:
    for line in [*(f"Warning: {text}" for text in register.warnings), *written]:
        say(line, stderr=True)


def _height(lines: Sequence[str], width: int) -> int:
    return sum(max(1, math.ceil(len(line) / width)) for line in lines)


def _reading(register: "Register") -> str:
    """The file, what was converted, and the quantities that it gave."""
    first, *rest = register.understood
    converted = [text for text in rest if "converted from" in text]
    logged = [text for text in rest if ", dated " in text]
    columns = [read["quantity"] for text in rest if (read := _COLUMN_READ.fullmatch(text))]
    parts = [
        first.partition(";")[0],
        *converted,
        *logged,
        f"columns: {', '.join(dict.fromkeys(columns))}",
    ]
    return f"Read {'; '.join(parts)}."


def _not_assessed(register: "Register", width: int) -> list[str]:
    if not len(skipped := register.not_assessed):
        return []
    heading = f"Not assessed, and so not known to be safe: {listed(skipped['id'].tolist())}"
    causes = map("{}: {}".format, skipped["id"][:2], skipped["reason"][:2])
    return [heading, *(f"  {textwrap.shorten(cause, 2 * width - 2)}" for cause in causes)]


def _warnings(register: "Register", room: int, width: int) -> list[str]:
    """As many as fit in `room` lines. Those of a danger are left out, since the finding has them."""
    texts = [f"Warning: {text}" for text in register.warnings if text not in register.dangers]
    for count in range(len(texts), 0, -1):
        rest = [f"... and {counted(len(texts) - count, 'more warning')}: see --details."]
        shown = texts if count == len(texts) else [*texts[:count], *rest]
        if _height(shown, width) <= room:
            return shown
    return [f"{counted(len(texts), 'warning')}: see --details."] if texts else []


def _closing(register: "Register") -> list[str]:
    counts = ", ".join(f"{count} {risk}" for risk, count in register.counts.items())
    dangers = [text for text in register.warnings if text in register.dangers]
    finding = " ".join([*register.findings, *dangers])
    return [f"{counts}; {len(register.not_assessed)} not assessed.", "", f"Finding: {finding}"]


def _print_pillars(register: "Register", top: int, in_full: bool) -> None:
    """A `top` of 0 is all of them. In short, a row's reason is its flags, its load and its strength."""
    pillars = register.pillars.head(top) if top else register.pillars
    rows = []
    for row in pillars.fillna({"action": ""}).to_dict("records"):
        flags = ", ".join(
            flag.replace("_", " ") for flag in row["flags"] if flag != "good_rock_assumed"
        )
        load = f"{row['stress']:.1f} MPa on a strength of {row['strength']:.1f}"
        why = row["reason"] if in_full else "; ".join(filter(None, [flags, load]))
        figures = [chance(row["p_failure"]), f"{row['fos']:.2f}"]
        rows.append([row["id"], row["risk"], *figures, row["action"], why])
    if rows:
        print_table(_HEADINGS, rows, _TEXTS, one_line_each=not in_full)
    more = len(register.pillars) - len(pillars)
    hint = "--top 0 lists them" if in_full else "--details gives reasons, tables and assumptions"
    if more:
        say(f"... and {more:,} more, ranked lower; {hint}.")
    elif not in_full:
        say(f"{hint}.", "dim")
