"""A study's findings, written once for the page, the terminal and JSON."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from pillarwise.assessment.register import records
from pillarwise.report.pages import Figure, render
from pillarwise.version import VERSION


@dataclass
class Section:
    """Tables are keyed by their name in JSON, and figures by their caption.

    A section of `detail` is for the page and JSON, and is left out of the terminal.
    """

    title: str
    text: list[str] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    figures: dict[str, Figure] = field(default_factory=dict)
    detail: bool = False


@dataclass
class Document:
    """`facts` go into JSON as they are. Each of them, and each table, is also an attribute.

    The page of one that is `to_sign` ends with a block for that.
    """

    title: str
    sections: list[Section]
    facts: dict[str, Any] = field(default_factory=dict)
    to_sign: bool = False

    def to_dict(self) -> dict[str, Any]:
        tables = {
            name: records(t) for section in self.sections for name, t in section.tables.items()
        }
        notes = [text for section in self.sections for text in section.text]
        return {"version": VERSION, **tables, **self.facts, "notes": notes}

    def __getattr__(self, name: str) -> Any:
        own = vars(self)
        for found in [
            own.get("facts", {}),
            *(section.tables for section in own.get("sections", [])),
        ]:
            if name in found:
                return found[name]
        raise AttributeError(name)

    def page(self) -> str:
        return render("document.html", document=self)
