"""A register that comes back as a table, perhaps edited: what it computed is not an input."""

import re
from dataclasses import replace

import numpy as np

from pillarwise.files.tables.cells import ANY_NUMBER, NumberColumn, settle_marks, text_of
from pillarwise.files.tables.headings import key
from pillarwise.files.tables.sheets import Row, Sheet
from pillarwise.rock.arrays import Floats
from pillarwise.rock.quantities import COLUMNS

_SIGNS = {"risk", "p_failure", "fos", "tributary_stress", "strength", "reason"}
_ENOUGH_SIGNS = 4
_RESULTS = re.compile(
    r"risk|p_\w+|fos|method|state|strength(_\w+)?|yielded_fraction|flags|reason|action|inspection_months"
    r"|measure_next|margin_\w+|spread|row|(tributary|panel|shed)_stress|stress_from|area|effective_width"
    r"|grid_error|cascade_step|followers|model_\w+|calibration_factor|version|format"
)
_DERIVED = ("stress", "length", "gsi", "extraction")
"""Inputs that a register fills in for some rows, and repeats for others."""


def without_results(sheet: Sheet) -> Sheet:
    """The inputs of a register. Any other table is returned as it is."""
    names = [re.sub(r"\W+", "_", heading.strip().casefold()) for heading in sheet.headings]
    if len(_SIGNS.intersection(names)) < _ENOUGH_SIGNS:
        return sheet
    register = _Register(sheet, names)
    headings, columns = [], []
    for name, heading, cells in zip(names, sheet.headings, sheet.columns, strict=True):
        if _RESULTS.fullmatch(name) or (name == "width_to_height" and "width" in names):
            continue
        inputs = register.inputs(name, cells)
        if any(map(text_of, inputs)) or name not in _DERIVED:
            headings.append(heading)
            columns.append(inputs)
    form = f"{sheet.form}; a register, whose computed columns are computed afresh"
    return replace(sheet, headings=headings, columns=columns, form=form)


class _Register:
    def __init__(self, sheet: Sheet, names: list[str]) -> None:
        self._sheet, self._cells = sheet, dict(zip(names, sheet.columns, strict=True))

    def inputs(self, name: str, cells: Row) -> Row:
        """A column, with blanks for what the register itself filled in."""
        if name == "id":
            return [re.sub(r"^'(?=[-=+@])", "", c) if isinstance(c, str) else c for c in cells]
        if name == "stress":
            return self._given_stress(cells)
        if name == "length":
            computed = [key(shape) == "square" for shape in self._words("shape")]
        elif name == "gsi":
            computed = ["gsi_assumed" in flags for flags in self._words("flags")]
        elif name == "extraction":
            computed = list(map(bool, self._words("room_width")))
        else:
            return cells
        return ["" if drop else cell for cell, drop in zip(cells, computed, strict=True)]

    def _given_stress(self, cells: Row) -> Row:
        """A register of 0.1.0 has no `stress_from`. There, a stress was given if it is neither load."""
        stress = self._numbers("stress")
        if "stress_from" in self._cells:
            computed = np.isin(self._words("stress_from"), ["tributary", "whole_mine"])
        else:
            loads = [self._numbers(name) for name in ("tributary_stress", "panel_stress")]
            computed = np.asarray(np.isclose(stress, loads, rtol=1e-5).any(0))
        shed = self._numbers("shed_stress")
        given = np.maximum(stress - shed, COLUMNS["stress"].low)
        return [
            "" if computed[i] else float(given[i]) if shed[i] > 0 and stress[i] > 0 else cell
            for i, cell in enumerate(cells)
        ]

    def _words(self, name: str) -> list[str]:
        return [text_of(cell) for cell in self._cells.get(name, [""] * len(self._sheet.rows))]

    def _numbers(self, name: str) -> Floats:
        column = NumberColumn.read(self._cells.get(name, [""] * len(self._sheet.rows)), ANY_NUMBER)
        settle_marks([column], None, self._sheet.decimal)
        return column.values
