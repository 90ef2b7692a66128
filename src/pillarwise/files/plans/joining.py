"""A plan file, joined by id to its properties."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pillarwise.assessment.intake import Drawn
from pillarwise.assessment.inventory import Inventory
from pillarwise.assessment.site import PlanRules, Site
from pillarwise.errors import InputError, located
from pillarwise.files.plans.drawing import LEFT, Drawing, place_of
from pillarwise.files.plans.elevations import ask_for_level
from pillarwise.files.plans.formats import plan_files, read_drawing
from pillarwise.files.plans.names import name_of
from pillarwise.files.plans.survey import Survey, survey_of
from pillarwise.files.plans.systems import ask_for_unit
from pillarwise.files.tables.cells import text_of
from pillarwise.files.tables.headings import interpret
from pillarwise.files.tables.meanings import (
    id_columns,
    mapped_columns,
    matching,
    meanings_of,
    places_of,
)
from pillarwise.files.tables.pillars import inventory_of, read_table
from pillarwise.files.tables.reread import without_results
from pillarwise.files.tables.sheets import Row, Sheet, TableLike
from pillarwise.rock.arrays import Floats, filled
from pillarwise.threads import waited_for
from pillarwise.wording import counted

_OF_A_LOG = {"id", "observed", "inspected", "surveyed"}
_STOREY = 1.5  # pillar heights: outlines further apart are not floor and roof
_FEET = (2.6, 4.0)  # a drawn width over that in the table, where feet were taken for metres


def read_plan(
    path: Path, properties: TableLike | None, site: Site
) -> tuple[Sheet, Inventory, Drawn]:
    """A row for each outline, and then one, which is a fault, for each feature or row without one."""
    files, source = plan_files(path)
    with located(path.name):
        drawing = waited_for(lambda: read_drawing(files, site.reading), "Reading the plan")
        site = replace(site, plan=_rules_that_apply(drawing, site.plan))
        survey = waited_for(lambda: survey_of(drawing, site.plan), "Finding the pillars")
    table = None if properties is None else without_results(read_table(properties, site.reading))
    sheet = own_sheet(survey) if table is None else _joined(survey, table, site, drawing.warnings)
    sheet.source = source | {
        f"properties_{k}": v for k, v in (table.source if table else {}).items()
    }
    read = f"{len(survey.plan)} outlines in units of {survey.frame.unit:g} m"
    sheet.form = "; ".join([read, *drawing.notes, *([table.form] if table else [])])
    inventory = inventory_of(sheet, site.reading)
    inventory.warnings += dict.fromkeys(drawing.warnings)
    inventory.entities = drawing.account()
    inventory.understood.insert(1, _in_words(inventory.entities))
    with located(path.name):
        _check_against_table(survey, inventory, site)
    _take_from_drawing(survey, inventory, site)
    levels = survey.elevations.levels
    return sheet, inventory, Drawn(survey.plan, survey.frame, np.where(levels == 0, np.nan, levels))


def _rules_that_apply(drawing: Drawing, rules: PlanRules) -> PlanRules:
    """The site's rules, less the layers that a GIS plan of bare pillars and a boundary cannot have.

    So a site file that names the layers of its CAD drawings serves for such a plan too.
    """
    layers = {figure.layer.casefold() for figure in drawing.figures}
    if "" not in layers or not layers <= {"", "boundary"}:
        return rules
    unmatched: dict[str, Any] = {}
    for key in ("pillar_layers", "boundary_layers", "label_layers"):
        names = getattr(rules, key)
        if names and not layers >= {name.strip().casefold() for name in names.split(",")}:
            unmatched[key] = None
    if unmatched:
        drawing.notes.append(f"it has no layers for the site's {', '.join(unmatched)}")
    return replace(rules, **unmatched)


def _in_words(entities: pd.DataFrame) -> str:
    counts = entities.groupby("read_as")["count"].sum()
    read = [f"{n:,} as {what}" for what, n in counts.items() if not str(what).startswith(LEFT)]
    left = [f"{n:,} ({str(what)[len(LEFT) :]})" for what, n in counts.items() if LEFT in str(what)]
    return (
        f"of {counts.sum():,} entities, read: {', '.join(read)}; left: {', '.join(left) or 'none'}"
    )


def _known(survey: Survey, inventory: Inventory, site: Site, name: str) -> Floats:
    """A quantity of each outline, from its row or else from the site's defaults."""
    return filled(
        inventory.numbers[name][: len(survey.plan)], float(site.defaults.get(name, np.nan))
    )


def _check_against_table(survey: Survey, inventory: Inventory, site: Site) -> None:
    """The heights tell floor and roof from two levels, and the widths tell feet from metres."""
    steps = survey.elevations.steps
    heights = _known(survey, inventory, site, "height")
    if (too_far := steps > _STOREY * heights).any():
        i = too_far.argmax()
        raise ask_for_level(
            f"{name_of(survey.pillars[i])} is {heights[i]:g} m high, but outlines on and round it lie "
            f"{steps[i]:.3g} m apart in elevation"
        )
    stated = inventory.numbers["width"][: len(survey.plan)]
    if site.plan.unit is None and (given := ~np.isnan(stated)).any():
        ratio = float(np.median(survey.plan.widths[given] / stated[given]))
        if _FEET[0] < ratio < _FEET[1] and survey.frame.system is None:
            raise ask_for_unit(f"its pillars are {ratio:.1f} times as wide as the table says")


def _take_from_drawing(survey: Survey, inventory: Inventory, site: Site) -> None:
    """Failures that a layer's name reports, and the dip: the steeper of that drawn and that given."""
    count = len(survey.plan)
    measured = survey.elevations
    if failed := [i for i, pillar in enumerate(survey.pillars) if pillar.failed]:
        inventory.words["observed"][failed] = "failed"
        inventory.headings.setdefault("observed", "layer")
        inventory.understood.append(f"{counted(len(failed), 'pillar')} failed, by the layer's name")
    if (dipping := ~np.isnan(measured.dips)).any():
        dips = np.fmax(measured.dips, _known(survey, inventory, site, "dip"))
        inventory.numbers["dip"][:count][dipping] = dips[dipping]
        inventory.headings.setdefault("dip", "elevations")
    spans = np.multiply([pillar.span for pillar in survey.pillars], survey.frame.unit).round(2)
    if (taller := spans > 1.1 * _known(survey, inventory, site, "height")).any():
        inventory.numbers["height"][:count][taller] = spans[taller]
        inventory.warnings.append(
            f"For {counted(int(taller.sum()), 'pillar')} floor and roof are drawn further apart than the "
            "height given; the drawn height is used."
        )


def _labels(survey: Survey) -> list[list[str]]:
    return [
        *(pillar.labels for pillar in survey.pillars),
        *(each.names for each in survey.shapeless),
    ]


def own_sheet(survey: Survey) -> Sheet:
    """The ids, and the properties that the file itself holds. Rows count the outlines."""
    properties = [
        {
            name: value
            for figure in pillar.figures
            for name, value in figure.properties.items()
            if value != ""
        }
        for pillar in survey.pillars
    ] + [figure.properties for figure in survey.shapeless]
    headings = {name.casefold().strip(): name for found in reversed(properties) for name in found}
    folded = [
        {name.casefold().strip(): value for name, value in found.items()} for found in properties
    ]
    columns: list[Row] = [[_cell(found.get(name, "")) for found in folded] for name in headings]
    ids = [
        (pillar.labels[0] + pillar.part) if pillar.labels else f"at {place_of(pillar.shape)}"
        for pillar in survey.pillars
    ] + [(figure.names or [""])[0] for figure in survey.shapeless]
    rows = list(range(1, len(ids) + 1))
    faults = dict.fromkeys(
        range(len(survey.pillars), len(ids)), "its feature has no usable geometry"
    )
    sheet = Sheet(["id", *headings.values()], [ids, *columns], rows, "", decimal=".", faults=faults)
    return without_results(sheet)


def _cell(value: object) -> str | int | float:
    return value if isinstance(value, int | float) else str(value)


def _joined(survey: Survey, table: Sheet, site: Site, warnings: list[str]) -> Sheet:
    """A row for each outline, with its cells from the plan and the table; then the table's other rows."""
    mapped = mapped_columns(site.reading)
    if not (of_ids := id_columns(table.headings, mapped)):
        raise InputError("the table of properties needs a column of ids, to join it to the plan")
    names = [text_of(name) for name in table.columns[of_ids[0]]]
    given = {meaning.quantity.name for meaning in meanings_of(table, site.reading).values()}
    if len(set(names)) < len(names) and given <= _OF_A_LOG:
        table = _ids_of_log(table, names)
        names = list(dict.fromkeys(names))
        of_ids = [0]
    own = own_sheet(survey)
    own_ids = own.columns[0]

    place = places_of(names)
    matches = [_row_named(labels, place) for labels in _labels(survey)]
    if "treated" in given:  # what `remediate` wrote has all that is known, under the plan's own ids
        matches = [place.get(str(name), i) for name, i in zip(own_ids, matches, strict=True)]
        own = _without_restated(own, table, mapped)
    if all(i is None for i in matches):
        raise InputError(f"no id of the table, such as '{names[0]}', labels a pillar on the plan")
    extra = sorted(set(range(len(names))) - set(matches))
    order = [*matches, *extra]
    kept = [j for j in range(len(table.headings)) if j not in of_ids]
    table_headings = [table.headings[j] for j in kept]
    _refuse_given_twice(own.headings[1:], table_headings, mapped)

    parts = {k: pillar.part for k, pillar in enumerate(survey.pillars)}
    ids = [
        own_id if i is None or names[i] == own_id else names[i] + parts.get(k, "")
        for k, (i, own_id) in enumerate(zip(matches, own_ids, strict=True))
    ]
    if lacking := [str(name) for name, i in zip(ids, matches, strict=True) if i is None]:
        warnings.append(
            f"The table has no row for {counted(len(lacking), 'pillar')}: "
            f"{', '.join(lacking[:10])}."
        )
    ids += [names[i] for i in extra]
    faults = own.faults | {k: table.faults[i] for k, i in enumerate(order) if i in table.faults}
    faults |= {
        k: f"row {table.rows[i]}: no outline on the plan has this id"
        for k, i in enumerate(extra, len(matches))
        if place[names[i]] == i  # or else it is in the table twice, which is said later
    }
    of_plan = [[*column, *[""] * len(extra)] for column in own.columns[1:]]
    of_table = [["" if i is None else table.columns[j][i] for i in order] for j in kept]
    return replace(
        table,
        headings=["id", *own.headings[1:], *table_headings],
        columns=[ids, *of_plan, *of_table],
        rows=[0 if i is None else table.rows[i] for i in order],
        faults=faults,
    )


def _ids_of_log(log: Sheet, names: list[str]) -> Sheet:
    """For a table with a row for each visit: its ids, each once, with the log as a further sheet."""
    rows = dict(zip(names, log.rows, strict=True))
    others = log.others | {"log": log}
    return Sheet(["id"], [list(rows)], list(rows.values()), log.form, others=others)


def _row_named(labels: list[str], place: Mapping[str, int]) -> int | None:
    """The position in the table of the first of a pillar's labels that is there."""
    forms = (form for label in labels for form in (label, matching(label)))
    return next((place[form] for form in forms if form in place), None)


def _without_restated(own: Sheet, table: Sheet, mapped: Mapping[str, str]) -> Sheet:
    """The plan's own sheet with only its ids, and the notes that the table lacks."""
    stated = {"", *map(str.casefold, table.headings)}
    left = [
        j
        for j, heading in enumerate(own.headings)
        if j == 0 or not (interpret(heading, mapped) or heading.casefold() in stated)
    ]
    return replace(
        own, headings=[own.headings[j] for j in left], columns=[own.columns[j] for j in left]
    )


def _refuse_given_twice(on_plan: list[str], in_table: list[str], mapped: Mapping[str, str]) -> None:
    def quantity_of(heading: str) -> str | None:
        meaning = interpret(heading, mapped)
        return meaning.quantity.name if meaning else None

    taken = set(map(quantity_of, in_table)) - {None}
    if twice := [heading for heading in on_plan if quantity_of(heading) in taken]:
        raise InputError(f"both the plan and the table give {', '.join(twice)}; take it out of one")
