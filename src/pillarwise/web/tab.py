"""What one browser tab has open, and what it can ask for."""

import re
import tempfile
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pillarwise.assessment.register import Register, pillar_records
from pillarwise.assessment.site import Site
from pillarwise.decisions.effects import effects_of
from pillarwise.decisions.sliders import Slid, Sliders, slid
from pillarwise.errors import InputError
from pillarwise.files.disk import writing
from pillarwise.files.examples import EXAMPLES
from pillarwise.files.plans.formats import SIDECARS, is_plan
from pillarwise.files.settings.sites import read_site
from pillarwise.files.tables.cells import text_of
from pillarwise.files.tables.meanings import meanings_of
from pillarwise.files.tables.pillars import read_table
from pillarwise.report.findings import further_sections
from pillarwise.report.pages import templates
from pillarwise.report.pillar_page import advice, simulation_in_words, views
from pillarwise.report.register_page import plan_data, register_columns, stability_graph
from pillarwise.web.jobs import Job
from pillarwise.wording import chance
from pillarwise.workflows import details
from pillarwise.workflows.assess import assess, write_register

EXAMPLE_FILES = {
    "plan": ("made-up-plan.dxf", "made-up-plan.csv", "site.toml"),
    "table": ("made-up-mine.csv",),
}
Asked = Mapping[str, Any]


def _html(macro: str, *arguments: Any) -> str:
    return str(getattr(templates().get_template("parts.html").module, macro)(*arguments))


def _is_shapefile(path: Path) -> bool:
    return path.suffix.lower() in (".shp", *SIDECARS)


def _kind(path: Path, data: bytes) -> str:
    if data.startswith(b'{"kind": "pillarwise model"'):
        return "model"
    if path.suffix.lower() == ".toml":
        return "site"
    return "plan" if is_plan(path) or _is_shapefile(path) else "table"


class Tab:
    """`files` has at most one each of a plan, a table, a site and a model."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="pillarwise-", ignore_cleanup_errors=True)
        self.files: dict[str, Path] = {}
        self.job: Job | None = None
        self._register: Register | None = None
        self._sliders: Sliders | None = None
        self._sliding = threading.Lock()  # the sliders go on from the solves of their evaluation

    def close(self) -> None:
        self.stop()
        self._folder.cleanup()

    def stop(self) -> None:
        if self.job is not None:
            self.job.cancel.set()

    def start(self, work: Callable[[Asked, threading.Event], Any], asked: Asked) -> None:
        self.stop()
        self.job = Job(lambda cancel: work(asked, cancel))

    def keep(self, name: str, data: bytes) -> None:
        """Store a file under a harmless form of its name, in place of any earlier one of its kind."""
        name = re.sub(r"[^\w .()-]", "_", name)[-100:].strip(". ") or "table"
        arrived = Path(self._folder.name, "arrived" + Path(name).suffix)
        with writing(Path(name)):
            arrived.write_bytes(data)
            kind = _kind(arrived, data)
            folder = Path(self._folder.name, kind)
            for earlier in folder.glob("*"):  # the files of a shapefile come one by one
                if not (_is_shapefile(earlier) and earlier.stem == Path(name).stem):
                    earlier.unlink()
            folder.mkdir(exist_ok=True)
            arrived.replace(folder / name)
        if arrived.suffix.lower() in SIDECARS:
            name = next(
                (each.name for each in folder.glob("*.[sS][hH][pP]")), f"{Path(name).stem}.shp"
            )
        self.files[kind], self._register = folder / name, None

    def example(self, asked: Asked) -> dict[str, Any]:
        for name in EXAMPLE_FILES[asked["name"]]:
            self.keep(name, (EXAMPLES / name).read_bytes())
        return {}

    def _site(self, asked: Asked) -> Site:
        """The site file, under what the page has corrected."""
        site = read_site(self.files.get("site"))
        typed = read_site({name: asked.get(name, {}) for name in ("columns", "defaults", "plan")})
        reading = replace(
            site.reading,
            columns={**site.reading.columns, **typed.reading.columns},
            sheet=asked.get("sheet") or site.reading.sheet,
        )
        plan = replace(site.plan, unit=typed.plan.unit or site.plan.unit)
        return replace(
            site, reading=reading, defaults={**site.defaults, **typed.defaults}, plan=plan
        )

    def columns(self, asked: Asked) -> dict[str, Any]:
        """How each column of the table is read."""
        found: dict[str, Any] = {
            "files": {kind: path.name for kind, path in self.files.items()},
            "columns": [],
        }
        if "table" in self.files:
            reading = self._site(asked).reading
            sheet = read_table(self.files["table"], reading)
            meanings = meanings_of(sheet, reading)
            found["columns"] = [
                {"heading": heading, "cells": [text_of(cell)[:20] for cell in sheet.columns[j][:3]],
                 "quantity": meanings[j].quantity.name if j in meanings else "ignore",
                 "unit": meanings[j].unit if j in meanings else ""}
                for j, heading in enumerate(sheet.headings)
                if heading
            ]  # fmt: skip
        return found

    def assess(self, asked: Asked, cancel: threading.Event) -> dict[str, Any]:
        source = self.files.get("plan") or self.files.get("table")
        if source is None:
            raise InputError("open a table or a plan first")
        without = [str(name) for name in asked.get("without", [])]
        self._register = self._sliders = None
        register = assess(
            source, self._site(asked), properties=self.files.get("table") if "plan" in self.files else None,
            model=self.files.get("model"), calibrate=bool(asked.get("calibrate")), without=without,
        )  # fmt: skip
        if cancel.is_set():
            raise KeyboardInterrupt
        self._register = register
        further = [_html("section", part) for part in further_sections(register, 25)]
        return {
            "summary": _html("summary", register),
            "further": "".join([_html("not_assessed", register.not_assessed), *further]),
            "basis": _html("bullets", register.assumptions + register.understood),
            "columns": register_columns(register),
            "plan": plan_data(register),
            "graph": stability_graph(register.pillars),
        }

    @property
    def register(self) -> Register:
        if self._register is None:
            raise InputError("there is no assessment yet")
        return self._register

    def pillar(self, asked: Asked) -> dict[str, Any]:
        """A pillar as it is rated, or at once with the `changes` of the sliders."""
        register = self.register
        row = register.position_of(asked["id"])
        if not (changes := asked.get("changes")):
            (record,) = pillar_records(register.pillars[register.pillars["id"] == asked["id"]])
            return self._detail(record) | {"advice": advice(record)}
        quick = self._slid(register, row, changes)
        record = details.record_of(register.evaluation, quick.mine, quick.ratings, 0, at_once=True)
        if quick.unfinished:
            record |= dict.fromkeys(
                ["risk", "p_failure", "p_unstable", "p_stable", "yielded_fraction"]
            )
        return self._detail(record | {"unfinished": quick.unfinished})

    def what_if(self, asked: Asked, cancel: threading.Event) -> dict[str, Any]:
        """The same by a whole evaluation, which also says what becomes of the other pillars."""
        today, row = self.register.evaluation, self.register.position_of(asked["id"])
        then = today.what_if(slid(today.mine, row, asked["changes"]))
        record = details.record_of(then, then.mine, then.ratings, row)
        effects = effects_of(today.ratings, then.ratings, np.arange(len(today.mine.pillars)) == row)
        others = f"With this change, {effects.in_words}" if today.plans else ""
        return self._detail(record | {"unfinished": False}) | {"others": others}

    def simulate(self, asked: Asked, cancel: threading.Event) -> dict[str, Any]:
        from pillarwise.report import sections, simulation_page

        evaluation, row = self.register.evaluation, self.register.position_of(asked["id"])
        if changes := asked.get("changes"):
            evaluation = evaluation.what_if(slid(evaluation.mine, row, changes))
        solution = details.simulated_as_rated(evaluation.ratings, row, self.register.site, cancel)
        solid = None if solution.fields is None else sections.plastic_zone_in_3d(solution.fields)
        return {
            "finding": simulation_in_words(solution),
            "solid": solid,
            "curve": simulation_page.stress_closure(solution),
        }

    def _slid(self, register: Register, row: int, changes: Mapping[str, float]) -> Slid:
        with self._sliding:
            sliders = self._sliders
            if (
                sliders is None
                or sliders.row != row
                or sliders.evaluation is not register.evaluation
            ):
                sliders = self._sliders = Sliders(register.evaluation, row)
            return sliders.at(changes)

    def _detail(self, record: dict[str, Any]) -> dict[str, Any]:
        """The figures are worded here, so that they round as those in the reason do."""
        p_failure, yielded = record["p_failure"], record["yielded_fraction"]
        bound = "about " if record.get("unfinished") else ""
        return {
            "pillar": record,
            "figures": {
                "fos": f"{bound}{record['fos']:.2f}",
                "p": "unknown" if p_failure is None else chance(p_failure),
                "yielded": "n/a" if yielded is None else f"{100 * round(yielded, 2):.0f} %",
            },
            "views": _html("listing", views(record, self.register.site.formula)),
            "advice": [],
        }

    def download(self, name: str) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            write_register(self.register, Path(folder), only=name)
            return Path(folder, name).read_bytes()
