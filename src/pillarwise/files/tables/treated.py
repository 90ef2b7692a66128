"""A mine's inputs as a table that reads back as the same mine, with the same site file and any plan."""

from pathlib import Path

import numpy as np
import pandas as pd

from pillarwise.assessment.mine import Mine
from pillarwise.files.registers.spreadsheets import write_csv
from pillarwise.files.tables.headings import key
from pillarwise.files.tables.meanings import mapped_columns
from pillarwise.rock.quantities import COLUMNS


def inputs_of(mine: Mine) -> pd.DataFrame:
    """Every value as it was understood, in the product's own units.

    A row that could not be used says so in place of its UCS, so that no default can make it whole.
    """
    pillars = mine.pillars
    account = mine.account
    columns = {}
    for name, quantity in COLUMNS.items():
        if pillars.given(name).any() or name == "treated":
            columns[name] = pillars.numbers[name] if quantity.numeric else pillars.words[name]
    table = pd.DataFrame(columns)
    if (endless := np.isinf(pillars.numbers["length"])).any():
        table["length"] = table["length"].mask(endless)
    if pillars.faulty.any():
        causes = pd.Series(account.faults, table.index, dtype=object)
        table["ucs"] = table["ucs"].astype(object).mask(pillars.faulty, "not assessed: " + causes)
    table = table.rename(columns=lambda name: _heading(name, mine))
    if pillars.removed.any():
        table["Is extracted"] = np.where(pillars.removed, "yes", "no")
    notes = {name: cells for name, cells in account.notes.items() if name not in table}
    return table.assign(**notes)


def _heading(name: str, mine: Mine) -> str:
    """A heading for a quantity, to which the site file gives no meaning of its own."""
    mapped = mapped_columns(mine.site.reading)
    unit = COLUMNS[name].symbol
    spellings = [f"{filler}{name}" for filler in ("", "pillar ", "mean ", "average ")]
    return next((each for each in spellings if key(each) not in mapped), f"{name} ({unit})")


def write_inputs(mine: Mine, path: Path) -> None:
    """With the decimal mark and the encoding that the site file says its tables have."""
    table = inputs_of(mine)
    reading = mine.site.reading
    if reading.decimal == ",":
        table = table.map(
            lambda cell: str(cell).replace(".", ",") if isinstance(cell, float) else cell, "ignore"
        )
    write_csv(table, path)
    if reading.encoding is not None:
        path.write_bytes(path.read_bytes().decode("utf-8-sig").encode(reading.encoding, "replace"))
