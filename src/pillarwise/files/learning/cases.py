"""A table to learn from: which column is the target, which are features, and which rows are usable."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillarwise.assessment.site import Site
from pillarwise.errors import InputError
from pillarwise.files.learning.features import FeatureTable
from pillarwise.files.learning.levels import looks_like_levels, read_levels
from pillarwise.files.learning.models import saved_cases
from pillarwise.files.tables.conditions import MAY_BE_OBSERVED
from pillarwise.files.tables.headings import interpret, key
from pillarwise.files.tables.pillars import read_table
from pillarwise.files.tables.sheets import TableLike
from pillarwise.learning.blend import MECHANICS
from pillarwise.learning.learner import MAX_ROWS
from pillarwise.learning.model import Cases
from pillarwise.rock.arrays import Flags, Floats
from pillarwise.rock.quantities import CASE_KEYS
from pillarwise.simulation.study import RESULTS
from pillarwise.wording import option

MAX_FEATURES = 50
MIN_ROWS = 10
_ROCK = ("gsi", "ldf", "dip", "disturbance", "weak_band")
"""The features of a table of pillars, besides its mechanics."""
_MADE_UP = re.compile(r"synthetic|made[\s_-]?up", re.IGNORECASE)


@dataclass(frozen=True)
class CasesAsRead:
    """`groups` has each case's mine, or is None. `left_out` has `id`, `row` and `reason`."""

    cases: Cases
    groups: NDArray[Any] | None
    left_out: list[dict[str, Any]]
    notes: list[str]


def read_cases(
    source: TableLike,
    site: Site,
    target: str | None = None,
    features: Sequence[str] = (),
    levels: Sequence[str] = (),
    group: str | None = None,
) -> CasesAsRead:
    """The rows of a table, or those that a model file was trained on."""
    if (saved := saved_cases(source)) is not None:
        choices = {"target": target, "features": features, "levels": levels, "group": group}
        return _from_model(saved, [name for name, value in choices.items() if value])
    table = FeatureTable(read_table(source, site.reading, filter(None, [target, *features])), site)
    headings = table.sheet.headings
    if len(table.ids) > MAX_ROWS:
        raise InputError(f"{len(table.ids):,} rows is over the limit of {MAX_ROWS:,} for training")
    swept = {"run", "study", *RESULTS} <= set(headings)
    target_column = table.require(
        target or ("yielded_fraction" if swept else _usual_target(headings))
    )
    target = headings[target_column]
    group_column = table.require(group) if group else table.find("mine")
    has_levels = bool(levels) or looks_like_levels(table, target_column)
    if has_levels and not swept and _allows_mechanics(features) and table.describes_pillars:
        table.as_pillars(ignore=[target])

    ordered, outputs = (
        read_levels(table, target_column, levels) if has_levels else ([], table.values(target))
    )
    blank = np.flatnonzero(np.isnan(outputs)).tolist()
    table.record(target_column, {i: "the value is missing" for i in blank if i not in table.faults})
    if features:
        chosen = _named(table, features, target_column)
    else:
        chosen = _offered(table, {target_column, group_column}, swept, site)
    inputs = table.matrix(chosen) if chosen else np.zeros((len(outputs), 0))

    sound = _sound_rows(table)
    inputs, outputs = inputs[sound], outputs[sound]
    kept = _informative(table, inputs)
    if not _varies(outputs) and table.pillars is None:
        raise InputError(
            f"'{target}' is the same in every usable row, so there is nothing to learn"
        )
    constant = {name: inputs[:, j] for j, name in enumerate(chosen) if j not in kept}
    cases = Cases(
        target=target,
        features=[chosen[j] for j in kept],
        levels=ordered,
        pillars=table.pillars is not None,
        origin="simulation" if swept else "synthetic" if _is_made_up(table) else "table",
        ids=np.array(table.ids)[sound].tolist(),
        inputs=inputs[:, kept],
        outputs=outputs.astype(np.intp) if has_levels else outputs,
        held=_held(table, constant, swept),
    )
    groups = None
    if group_column is not None:
        groups = np.array([word.casefold() for word in table.words(group_column)])[sound]
    left_out = _left_out(table)
    notes = _account(cases, _unused(table, cases, {target_column, group_column}), len(left_out))
    if swept:
        notes += _mixed_solvers(table)
    return CasesAsRead(cases, groups, left_out, notes)


def _allows_mechanics(features: Sequence[str]) -> bool:
    """Whether the features that were asked for, if any, include what a strength formula needs."""
    named = {meaning.quantity.name for name in features if (meaning := interpret(name, {}))}
    has_size = bool(named & {"width", "width_to_height"})
    return not features or ({"ucs", "stress"} <= named and has_size)


def _informative(table: FeatureTable, inputs: Floats) -> list[int]:
    """The columns of `inputs` to learn from: those that vary, and a pillar's mechanics in any case."""
    always = len(MECHANICS) if table.pillars else 0
    kept = [j for j in range(inputs.shape[1]) if j < always or _varies(inputs[:, j])]
    if not 0 < len(kept) <= MAX_FEATURES:
        raise InputError(
            f"{len(kept)} numeric columns vary; name 1 to {MAX_FEATURES} with {option('features')}"
        )
    return kept


def _unused(table: FeatureTable, cases: Cases, taken: set[int | None]) -> list[str]:
    """The headings of the columns that are no feature or id, and not `taken` for another use."""
    features = {table.find(name.partition("=")[0]) for name in cases.features}
    used = {*taken, *table.id_columns, *features}
    return [heading for j, heading in enumerate(table.sheet.headings) if heading and j not in used]


def _left_out(table: FeatureTable) -> list[dict[str, Any]]:
    return [
        {"id": table.ids[i], "row": table.sheet.rows[i], "reason": "; ".join(causes)}
        for i, causes in sorted(table.faults.items())
    ]


def _from_model(cases: Cases, chosen: list[str]) -> CasesAsRead:
    if chosen:
        raise InputError(
            f"a model file is trained again on its own columns, so leave out {option(chosen[0])}"
        )
    if cases.pillars and "width_to_height" in cases.features:
        # Training adds it for the learners that take it; the others need the mechanics to come first.
        kept = [j for j, name in enumerate(cases.features) if name != "width_to_height"]
        features = [cases.features[j] for j in kept]
        cases = replace(cases, features=features, inputs=cases.inputs[:, kept])
    note = "The rows are those of a saved model, which keeps no mines or other groups to leave out."
    return CasesAsRead(cases, None, [], [*_account(cases, [], 0), note])


def _mixed_solvers(table: FeatureTable) -> list[str]:
    column = table.find("solver")
    revisions = [] if column is None else sorted(set(table.words(column)))
    if len(revisions) < 2:
        return []
    return [
        f"The runs mix revisions {' and '.join(revisions)} of the solver, whose results differ."
    ]


def _usual_target(headings: list[str]) -> str:
    for usual in ({"observed"}, {"level", "label", "class", "stability", "state"}, MAY_BE_OBSERVED):
        found = [
            heading
            for heading in headings
            if key(heading).removeprefix("pillar") in usual
            or ((meaning := interpret(heading, {})) and meaning.quantity.name in usual)
        ]
        if len(found) == 1:
            return found[0]
    raise InputError(
        f"say which column to predict with {option('target')}; there are {', '.join(headings[:30])}"
    )


def _named(table: FeatureTable, features: Sequence[str], target_column: int) -> list[str]:
    chosen = list(MECHANICS) if table.pillars else []
    for name in features:
        meaning = interpret(name, {}) if table.pillars else None
        if meaning and meaning.quantity.name in (*MECHANICS, "width_to_height"):
            continue
        if (column := table.require(name)) == target_column:
            raise InputError(f"'{name}' is the target, so it cannot be a feature")
        chosen += [meaning.quantity.name] if meaning else _expanded(table, column)
    return list(dict.fromkeys(chosen))


def _offered(table: FeatureTable, taken: set[int | None], swept: bool, site: Site) -> list[str]:
    """The columns that are features unless the user says otherwise."""
    columns = [j for j, heading in enumerate(table.sheet.headings) if heading and j not in taken]
    if swept:
        keys = [j for j in columns if table.sheet.headings[j] in CASE_KEYS]
        return [name for j in keys for name in _expanded(table, j)]
    known = []
    if table.pillars:
        stated = {*table.pillars.headings, *site.defaults}
        known = [*MECHANICS, *(name for name in _ROCK if name in stated)]
        columns = [j for j in columns if table.meaning(j) is None]
    numeric = [j for j in columns if j not in table.id_columns and _is_numeric(table, j)]
    return known + [table.sheet.headings[j] for j in numeric]


def _expanded(table: FeatureTable, column: int) -> list[str]:
    heading = table.sheet.headings[column]
    if heading in CASE_KEYS and not CASE_KEYS[heading].numeric:
        return [f"{heading}={word}" for word in sorted(set(table.words(column)) - {""})]
    return [heading]


def _is_numeric(table: FeatureTable, column: int) -> bool:
    cells = table.cells(column)
    numbers = int(np.isfinite(cells.values).sum())
    counts_rows = np.array_equal(np.diff(cells.values), np.ones(len(cells.values) - 1))
    return (
        2 * numbers >= len(cells.values) and 20 * len(cells.faults) <= numbers and not counts_rows
    )


def _varies(values: NDArray[Any]) -> bool:
    return len(np.unique(values[~np.isnan(values)])) > 1


def _held(table: FeatureTable, constant: Mapping[str, Floats], swept: bool) -> dict[str, Any]:
    """The values of the `constant` features that bound a model: all of a sweep's, and a pillar's rock."""
    held = {}
    for name, values in constant.items():
        bounds_the_model = swept or (table.pillars and name in _ROCK)
        if bounds_the_model and not np.isnan(values).all():
            stem, _, choice = name.partition("=")
            held[stem] = choice or float(np.nanmax(values))
    return held


def _is_made_up(table: FeatureTable) -> bool:
    sheet = table.sheet
    texts = [sheet.title, sheet.source.get("file", ""), *sheet.headings]
    texts += {cell for column in sheet.columns for cell in column if isinstance(cell, str)}
    return bool(_MADE_UP.search("\n".join(texts)))


def _sound_rows(table: FeatureTable) -> Flags:
    """Which rows have no fault. Too few of them are refused."""
    sound = np.ones(len(table.ids), dtype=bool)
    sound[list(table.faults)] = False
    if (count := int(sound.sum())) < MIN_ROWS:
        causes = ["; ".join(causes) for causes in table.faults.values()][:10]
        raise InputError(
            "\n".join([f"{count} usable rows are too few; {MIN_ROWS} are needed", *causes])
        )
    return sound


def _account(cases: Cases, unused: list[str], left_out: int) -> list[str]:
    aim = f"the levels {' < '.join(cases.levels)}" if cases.levels else "a number"
    notes = [
        f"{len(cases.ids):,} rows give '{cases.target}', {aim}, from {', '.join(cases.features)}."
    ]
    if unused:
        notes.append(f"Columns that are not features: {', '.join(unused)}.")
    if left_out:
        notes.append(f"{left_out} rows are left out, and listed.")
    if gaps := int(np.isnan(cases.inputs).sum()):
        notes.append(f"{gaps} gaps take the median of the rows that are being fitted.")
    return notes
