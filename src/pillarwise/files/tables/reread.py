"""A register that comes back as a table, perhaps edited: what it computed is not an input."""

import re
from dataclasses import dataclass, replace

import numpy as np

from pillarwise.assessment.checks import MODES
from pillarwise.assessment.register import CHECK_FIGURES, COMPUTED_PREFIX
from pillarwise.files.tables.cells import (
    ANY_NUMBER,
    FORMULA_GUARD,
    NumberColumn,
    decide_marks,
    text_of,
)
from pillarwise.files.tables.sheets import Row, Sheet
from pillarwise.rock.arrays import Flags, Floats

REREAD = "a register, whose computed cells are computed afresh"
_SIGNS = {"risk", "p_failure", "fos", "tributary_stress", "strength", "reason"}
_ENOUGH_SIGNS = 4
_RESULTS = re.compile(
    r"risk|p_\w+|fos|method|state|strength(_\w+)?|yielded_fraction|flags|reason|action|inspection_months"
    r"|measure_next|margin_\w+|spread|row|(tributary|panel|shed)_stress|stress_from|area|effective_width"
    rf"|grid_error|cascade_step|followers|model_\w+|calibration_factor|structure_ratio|version|format|{COMPUTED_PREFIX}\w+"
    rf"|mode|({'|'.join(MODES)})_({'|'.join(CHECK_FIGURES)})|collapse_area|due"
)
_DAMAGE = re.compile(r"(?:Observed|It is observed) as (failed|unstable)\b")
_SHOWN_TO = {"stress": 0.051}  # a spreadsheet may save a cell as it shows it


def without_results(sheet: Sheet) -> Sheet:
    """The inputs of a register, and any computed cell that was typed over. Another table stays as it is."""
    names = [re.sub(r"\W+", "_", heading.strip().casefold()) for heading in sheet.headings]
    if len(_SIGNS.intersection(names)) < _ENOUGH_SIGNS:
        return sheet
    register = _Register(
        dict(zip(names, sheet.columns, strict=True)), len(sheet.rows), sheet.decimal
    )
    headings = []
    columns = []
    for name, heading, cells in zip(names, sheet.headings, sheet.columns, strict=True):
        if not _RESULTS.fullmatch(name):
            inputs = register.inputs(name)
            if inputs is cells or any(map(text_of, inputs)):
                headings.append(heading)
                columns.append(inputs)
    if "observed" not in names and any(damage := register.damage_in_reasons()):
        headings.append("observed")
        columns.append(damage)
    form = f"{sheet.form}; {REREAD}"
    return replace(sheet, headings=headings, columns=columns, form=form, others={})


@dataclass(frozen=True)
class _Register:
    cells: dict[str, Row]
    count: int
    decimal: str | None

    def inputs(self, name: str) -> Row:
        """A column, with blanks for what the register itself filled in."""
        cells = self.cells[name]
        if name == "id":
            return [FORMULA_GUARD.sub("", c) if isinstance(c, str) else c for c in cells]
        computed = self._computed(name)
        if not computed.any():
            return cells
        given: list[object] = [""] * self.count
        if name == "stress":  # a given stress is shown with what was shed on it
            before = self._numbers("stress") - self._numbers("shed_stress")
            given = ["" if np.isnan(stress) else stress for stress in before.tolist()]
        return [given[i] if computed[i] else cell for i, cell in enumerate(cells)]

    def damage_in_reasons(self) -> Row:
        """The GeoJSON of 0.1.0 says only there that a pillar was seen to be damaged."""
        found = (_DAMAGE.search(text_of(reason)) for reason in self._column("reason"))
        return [match[1] if match else "" for match in found]

    def _computed(self, name: str) -> Flags:
        if any(column.startswith(COMPUTED_PREFIX) for column in self.cells):
            return self._equals(name, COMPUTED_PREFIX + name)
        return self._computed_in_0_1(name)

    def _computed_in_0_1(self, name: str) -> Flags:
        """Such a register does not say what it computed, so that is told from the other columns."""
        if name == "stress":
            return self._equals(name, "tributary_stress") | self._equals(name, "panel_stress")
        if name == "length":
            return np.array(
                [text_of(shape).casefold() == "square" for shape in self._column("shape")]
            )
        derived_from = {"extraction": "room_width", "width_to_height": "width"}.get(name, "")
        return np.isfinite(self._numbers(derived_from))

    def _equals(self, name: str, other: str) -> Flags:
        if other not in self.cells:
            return np.zeros(self.count, dtype=bool)
        slack = _SHOWN_TO.get(name, 0.0)
        return np.isclose(self._numbers(name), self._numbers(other), rtol=1e-5, atol=slack)

    def _column(self, name: str) -> Row:
        return self.cells.get(name, [""] * self.count)

    def _numbers(self, name: str) -> Floats:
        column = NumberColumn.read(self._column(name), ANY_NUMBER)
        decide_marks([column], None, self.decimal)
        return column.values
