"""A study's findings, written once for the page, the terminal and JSON."""

from dataclasses import dataclass, field, fields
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
    """The page of one that is `to_sign` ends with a block for that.

    A command's result is a subclass, whose further fields go into JSON beside the sections' tables.
    """

    title: str
    sections: list[Section] = field(repr=False)
    to_sign: bool = False

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: table for part in self.sections for name, table in part.tables.items()}

    @property
    def notes(self) -> list[str]:
        return [text for part in self.sections for text in part.text]

    @property
    def facts(self) -> dict[str, Any]:
        """A subclass's own fields, but for those that it keeps out of JSON by `repr=False`."""
        own = fields(self)[len(fields(Document)) :]
        return {each.name: getattr(self, each.name) for each in own if each.repr}

    def to_dict(self) -> dict[str, Any]:
        plain = {
            name: records(value) if isinstance(value, pd.DataFrame) else value
            for name, value in (self.tables | self.facts).items()
        }
        return {"version": VERSION, **plain, "notes": self.notes}

    def page(self) -> str:
        return render("document.html", document=self)


@dataclass
class Study(Document):
    """The result of a study or a look at the past, whose `figures` go into JSON as they are."""

    figures: dict[str, Any] = field(default_factory=dict, kw_only=True)

    @property
    def facts(self) -> dict[str, Any]:
        return self.figures
