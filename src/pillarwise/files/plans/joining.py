"""A plan file, joined by id to its properties."""

from dataclasses import replace
from pathlib import Path

from pillarwise.assessment.intake import Drawn
from pillarwise.assessment.inventory import Inventory
from pillarwise.assessment.site import Site
from pillarwise.errors import InputError, located
from pillarwise.files.disk import read_bytes, source_of
from pillarwise.files.plans.drawing import Drawing, checked_plan, place_of
from pillarwise.files.tables.cells import text_of
from pillarwise.files.tables.headings import interpret, key
from pillarwise.files.tables.pillars import id_columns, inventory_of, mapped_columns, read_table
from pillarwise.files.tables.reread import without_results
from pillarwise.files.tables.sheets import Row, Sheet, TableLike
from pillarwise.rock.units import FACTORS
from pillarwise.wording import counted


def read_plan(
    path: Path, properties: TableLike | None, site: Site
) -> tuple[Sheet, Inventory, Drawn]:
    """A row for each outline, and then one, which is a fault, for each row of the table without one."""
    data, unit = read_bytes(path), FACTORS["m"].get(site.plan.unit or "")
    with located(path.name):
        if path.suffix.lower() == ".dxf":
            from pillarwise.files.plans.dxf import read_dxf

            drawing = read_dxf(path, site.plan, unit)
        else:
            from pillarwise.files.plans.geojson import read_geojson

            drawing = read_geojson(data, site.reading, unit)
        plan, warnings = checked_plan(drawing, unit is not None)
    table = None if properties is None else without_results(read_table(properties, site.reading))
    sheet = _own_sheet(drawing) if table is None else _joined(drawing, table, site, warnings)
    sheet.source = source_of(path, data) | {
        f"properties_{k}": v for k, v in (table.source if table else {}).items()
    }
    sheet.form = "; ".join(
        [
            f"{len(plan)} outlines in units of {drawing.unit:g} m",
            *drawing.notes,
            *([table.form] if table else []),
        ]
    )
    inventory = inventory_of(sheet, site.reading)
    inventory.warnings += warnings
    return sheet, inventory, Drawn(plan, drawing.unit or 1.0)


def _own_sheet(drawing: Drawing) -> Sheet:
    """The ids, and the properties that the file itself holds. Rows count the outlines."""
    headings = {
        name.casefold().strip(): name for found in reversed(drawing.properties) for name in found
    }
    folded = [
        {name.casefold().strip(): value for name, value in found.items()}
        for found in drawing.properties
    ]
    columns: list[Row] = [
        [
            value
            if isinstance(value := found.get(name), int | float)
            else ""
            if value is None
            else str(value)
            for found in folded
        ]
        for name in headings
    ]
    ids = [
        labels[0] if labels else f"at {place_of(shape)}"
        for labels, shape in zip(drawing.labels, drawing.pillars, strict=True)
    ]
    rows = list(range(1, len(ids) + 1))
    return without_results(
        Sheet(["id", *headings.values()], [ids, *columns], rows, "", decimal=".")
    )


def _matching(name: object) -> str:
    """A spreadsheet turns 007 into 7, and a draughtsman p1 into P1."""
    return text_of(name).casefold().lstrip("0") or text_of(name)


def _joined(drawing: Drawing, table: Sheet, site: Site, warnings: list[str]) -> Sheet:
    mapped = mapped_columns(site.reading)
    if not (named := id_columns(table.headings, mapped)):
        raise InputError("the table of properties needs a column of ids, to join it to the plan")
    names = [text_of(name) for name in table.columns[named[0]]]
    place = {_matching(name): i for i, name in enumerate(names)} | {
        name: i for i, name in enumerate(names)
    }
    matches = [
        next((place[k] for label in labels for k in (label, _matching(label)) if k in place), None)
        for labels in drawing.labels
    ]
    if all(i is None for i in matches):
        raise InputError(f"no id of the table, such as '{names[0]}', labels a pillar on the plan")
    own, extra = _own_sheet(drawing), sorted(set(range(len(names))) - set(matches))
    order, padding = [*matches, *extra], [""] * len(extra)

    def meaning(heading: str) -> str:
        found = interpret(heading, mapped)
        return found.quantity.name if found else key(heading)

    kept = [j for j in range(len(table.headings)) if j not in named]
    taken = {meaning(table.headings[j]) for j in kept}
    mine = [j for j, heading in enumerate(own.headings) if j and meaning(heading) not in taken]
    if twice := [h for h in own.headings[1:] if meaning(h) in taken and interpret(h, mapped)]:
        raise InputError(f"both the plan and the table give {', '.join(twice)}; take it out of one")
    ids = [own.columns[0][k] if i is None else names[i] for k, i in enumerate(order)]
    faults = {k: table.faults[i] for k, i in enumerate(order) if i in table.faults}
    faults |= {
        k: f"row {table.rows[i]}: no outline on the plan has this id"
        for k, i in enumerate(extra, len(matches))
    }
    if lacking := [str(ids[k]) for k, i in enumerate(matches) if i is None]:
        warnings.append(
            f"The table has no row for {counted(len(lacking), 'pillar')}: "
            f"{', '.join(lacking[:10])}."
        )
    return replace(
        table,
        headings=["id", *(own.headings[j] for j in mine), *(table.headings[j] for j in kept)],
        columns=[ids, *([*own.columns[j], *padding] for j in mine),
                 *(["" if i is None else table.columns[j][i] for i in order] for j in kept)],
        rows=[0 if i is None else table.rows[i] for i in order],
        faults=faults,
    )  # fmt: skip
