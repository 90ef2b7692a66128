"""The field sheet as a spreadsheet, to fill in and bring back."""

from pathlib import Path

import pandas as pd

from pillarwise.assessment.register import records
from pillarwise.decisions.rounds import KEEP_OUT
from pillarwise.files.inspections.reading import BLANK, PRINTED
from pillarwise.rock.quantities import STATES

_WIDTHS = (7, 14, 21, 13, 12, 12, 15, 18, 13, 13, 11, 50)


def write_sheet(pillars: pd.DataFrame, path: Path) -> None:
    """Dates and conditions are checked as they are typed."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Font, PatternFill
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Inspections")
    for letter, width in zip("ABCDEFGHIJKL", _WIDTHS, strict=True):
        sheet.column_dimensions[letter].width = width
    sheet.column_dimensions["I"].number_format = "yyyy-mm-dd"
    sheet.freeze_panes = "C2"
    sheet.print_title_rows = "1:1"
    sheet.page_setup.orientation = "landscape"
    last = len(pillars) + 1
    sheet.auto_filter.ref = f"A1:L{last}"
    dates = DataValidation("date", "36526", operator="greaterThan", sqref=f"I2:I{last}")
    dates.error = "Write a date, as 2024-06-30."
    dates.errorStyle = "warning"
    dates.showErrorMessage = True
    words = ",".join([*STATES, "no access"])
    sheet.data_validations.append(dates)
    sheet.data_validations.append(DataValidation("list", f'"{words}"', sqref=f"J2:J{last}"))

    def text(value: str | None, **style: object) -> object:
        """Never a formula, whatever it starts with."""
        if not value:
            return None
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("?", value))
        cell.data_type = "s"
        for name, setting in style.items():
            setattr(cell, name, setting)
        return cell

    bold = Font(bold=True)
    red = Font(bold=True, color="B2182B")
    to_fill = PatternFill("solid", start_color="FFF3C4")
    told = [text(heading, font=bold) for heading in (PRINTED[0], "id", *PRINTED[1:])]
    sheet.append([*told, *(text(heading, font=bold, fill=to_fill) for heading in BLANK)])
    for row in records(pillars):
        access = text(row["access"], **({"font": red} if row["access"] == KEEP_OUT else {}))
        size = None if row["width"] is None else round(row["width"], 2)
        known = [row[name] for name in ("risk", "due", "inspected", "observed")]
        sheet.append([row["line"], text(row["id"]), access, *map(text, known), size])
    book.save(path)
