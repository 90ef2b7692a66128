"""Printing. Results go to stdout and everything else to stderr; users' text is never markup."""

import json
import re
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pillarwise.progress import Item, Listener

if TYPE_CHECKING:
    from rich.console import Console

    from pillarwise.report.document import Document, Section

_MOST_ROWS = 100
_STYLES = {"critical": "bold red", "high": "dark_orange", "moderate": "yellow"}


def printable(text: str) -> str:
    """Text without control characters, and without what the terminal cannot encode."""
    encoding = sys.stdout.encoding or "utf-8"
    text = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text)
    return text.encode(encoding, "replace").decode(encoding)


def console(stderr: bool = False) -> "Console":
    from rich.console import Console

    screen = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not screen.is_terminal:
        screen.width = max(screen.width, 140)
    return screen


def say(text: str, style: str | None = None, stderr: bool = False) -> None:
    console(stderr).print(printable(text), style=style, soft_wrap=True)


class ProgressBars(Listener):
    """Bars on a terminal. A log file, and a job of unknown length, get a line now and then."""

    def __init__(self) -> None:
        self._last = time.monotonic()
        self._known: list[str] = []
        self._has_heard = False

    def so_far(self, text: str) -> None:
        """Only the first is of the mine as it is; any later ones are of what-ifs."""
        if not self._has_heard:
            self._known = [text]
            self._has_heard = True

    def caught_up(self) -> None:
        self._known = []

    def notice(self, text: str) -> None:
        if self._known:
            say(self._known.pop(), "bold", stderr=True)
        say(text, stderr=True)

    def pulse(self, text: str) -> None:
        if time.monotonic() > self._last + 10:
            self.notice(text)
            self._last = time.monotonic()

    def track(self, items: Iterable[Item], total: int, label: str) -> Iterator[Item]:
        if sys.stderr.isatty():
            from rich.progress import track

            screen = console(stderr=True)
            yield from track(items, f"{label} ({total:,})", total, console=screen, transient=True)
            return
        for done, item in enumerate(items, 1):
            yield item
            self.pulse(f"{label}: {done:,} of {total:,}")


def print_json(document: Mapping[str, Any]) -> None:
    print(json.dumps(document, allow_nan=False))


def print_table(
    headings: Sequence[str],
    rows: Iterable[Sequence[str]],
    text: Sequence[str],
    one_line_each: bool = False,
) -> None:
    """The columns named in `text` are set left; the rest are numbers.

    With `one_line_each`, the last column is cut to the room that the others leave.
    """
    from rich import box
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for heading in headings:
        justify: Any = "left" if heading in text else "right"
        table.add_column(
            printable(heading), justify=justify, no_wrap=heading not in text, overflow="fold"
        )
    if one_line_each:
        table.expand = True
        table.columns[-1].ratio = 1
        for column in table.columns:
            column.no_wrap = True
            column.overflow = "ellipsis"
    for row in rows:
        table.add_row(*(Text(printable(cell), _STYLES.get(cell, "")) for cell in row))
    console().print(table)


def print_document(document: "Document", as_json: bool, out: Path | None = None) -> None:
    if as_json:
        print_json(document.to_dict())
    else:
        print_sections(document.sections)
    if out is not None:
        say(f"Wrote {out / 'report.html' if out.is_dir() else out}", stderr=True)


def print_sections(sections: Iterable["Section"]) -> None:
    from pillarwise.report.tables import cells, text_columns

    for section in sections:
        if section.detail:
            continue
        if section.text or section.tables:
            say(f"\n{section.title}", "bold")
        for text in section.text:
            say(text)
        for table in section.tables.values():
            say("")
            print_table(list(table.columns), cells(table.head(_MOST_ROWS)), text_columns(table))
            if len(table) > _MOST_ROWS:
                say(f"... and {len(table) - _MOST_ROWS:,} more; see them with --json or --out.")
