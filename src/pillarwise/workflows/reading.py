"""Reading the input of a command that takes a table or a plan."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd

from pillarwise.assessment.intake import Drawn, mine_of
from pillarwise.assessment.inventory import Inventory
from pillarwise.assessment.log import Entry, Place
from pillarwise.assessment.mine import Mine
from pillarwise.assessment.site import Site
from pillarwise.decisions.surveys import fill_blank_widths, with_surveys
from pillarwise.errors import InputError, located
from pillarwise.files.inspections.joining import join_log, table_entries
from pillarwise.files.plans.formats import is_plan
from pillarwise.files.tables.pillars import inventory_of, read_table
from pillarwise.files.tables.reread import without_results
from pillarwise.files.tables.sheets import Sheet, TableLike
from pillarwise.rock.quantities import COLUMNS, STATES, STOPE_KINDS
from pillarwise.wording import counted
from pillarwise.workflows.inputs import Inputs

if TYPE_CHECKING:
    from pillarwise.learning.model import Model


@dataclass(frozen=True)
class MineAsRead:
    """`observations` are what its own table says was seen, and `carried` what an earlier register does."""

    mine: Mine
    model: "Model | None"
    observations: Sequence[Entry]
    carried: Sequence[Entry]

    @property
    def places(self) -> list[Place]:
        pillars = self.mine.pillars
        figures = np.column_stack(
            [pillars.numbers["x"], pillars.numbers["y"], pillars.layout.width]
        )
        known = self.mine.placed & np.isfinite(figures).all(axis=1)
        return [
            Place(name, *row)
            for name, row in zip(pillars.ids[known], figures[known].tolist(), strict=True)
        ]


Amendment: TypeAlias = Callable[[Inventory], None]


def read_mine(inputs: Inputs, amend: Amendment | None = None) -> MineAsRead:
    """From files to a Mine. `amend` may change the table's values before the inspections are joined."""
    site = inputs.site
    cells, inventory, drawn = read_input(inputs.table, inputs.properties, site)
    inventory.warnings += inputs.warnings
    model = None if inputs.model is None else _read_model(inputs, cells, inventory)
    if amend is not None:
        amend(inventory)
    of_table = table_entries(inventory, inputs.recorded) if inputs.additions else {}
    carried = [of_table.pop(i) for i in inventory.carried if i in of_table]
    of_sheets = [replace(entry, recorded=inputs.recorded) for entry in inventory.log]
    surveys = {}
    if log := [*inputs.log, *of_sheets]:
        surveys = join_log(inventory, log, site, inputs.recorded)
    if drawn is None:
        fill_blank_widths(inventory, surveys)
    if inputs.terrain is None and inputs.assets is None:
        mine = mine_of(inventory, site, drawn)
    else:
        from pillarwise.workflows.surface import mine_under

        mine = mine_under(inputs.terrain, inputs.assets, cells, inventory, drawn, site)
    if surveys:
        mine = with_surveys(mine, surveys, inputs.recorded)
    if inputs.places:
        mine = replace(mine, account=replace(mine.account, vanished=_vanished(mine, inputs.places)))
    return MineAsRead(mine, model, [*of_table.values(), *of_sheets], carried)


def _vanished(mine: Mine, places: Sequence[Place]) -> tuple[Place, ...]:
    """The places whose pillars the input no longer has. One that another has taken was only renamed."""
    ids = set(mine.pillars.ids.tolist())
    missing = [each for each in places if each.pillar not in ids]
    if not mine.placements or not missing:
        return ()
    import shapely

    outlines = np.concatenate([placement.plan.outlines for placement in mine.placements])
    points = shapely.points([(each.x, each.y) for each in missing])
    taken = set(shapely.STRtree(outlines).query(points, "intersects")[0].tolist())
    return tuple(each for k, each in enumerate(missing) if k not in taken)


def _read_model(inputs: Inputs, sheet: Sheet, inventory: Inventory) -> "Model":
    """Check the model, and add those of its features that are no quantities to the inventory."""
    from pillarwise.files.learning.features import FeatureTable
    from pillarwise.files.learning.models import read_model

    assert inputs.model is not None
    model = read_model(inputs.model)
    if model.cases.levels != list(STATES):
        raise InputError(
            f"assess takes a model of the levels {', '.join(STATES)}; for this one, use predict"
        )
    table = FeatureTable(sheet, inputs.site)
    with located("the model needs more"):
        for name in model.cases.features:
            if name != "weak_band" and not (name in COLUMNS and COLUMNS[name].numeric):
                inventory.features[name] = table.values(name)
    for i, causes in table.faults.items():
        inventory.faults[i] = list(dict.fromkeys([*inventory.faults[i], *causes]))
    return model


def read_input(
    table: TableLike, properties: TableLike | None, site: Site
) -> tuple[Sheet, Inventory, Drawn | None]:
    """The cells of the table, the pillars that they give, and the plan if there is one."""
    if is_plan(table):
        from pillarwise.files.plans.joining import read_plan

        return read_plan(Path(str(table)), properties, site)
    if properties is not None:
        raise InputError("a table of properties goes with a plan, not with another table")
    cells = without_results(read_table(table, site.reading))
    inventory = inventory_of(cells, site.reading)
    if inventory.given("elevation").any():
        _take_dips(inventory, site)
    return cells, inventory, None


def _take_dips(inventory: Inventory, site: Site) -> None:
    """A row with no dip takes that of the elevations round it, if that is steeper than any default."""
    from pillarwise.files.plans.elevations import dips_among

    given = inventory.numbers
    mines = inventory.words["mine"]
    points = np.column_stack([given["x"], given["y"], given["elevation"]])
    usable = np.isfinite(points).all(axis=1) & ~np.isin(inventory.words["kind"], STOPE_KINDS)
    dips = np.full(len(inventory), np.nan)
    for _, rows in pd.Series(np.flatnonzero(usable)).groupby(mines[usable]):
        dips[rows] = dips_among(points[rows])
    if (taken := ~inventory.given("dip") & (dips > float(site.defaults.get("dip", 0)))).any():
        given["dip"][taken] = dips[taken]
        inventory.headings.setdefault("dip", "elevations")
        inventory.warnings.append(
            f"By their elevations, {counted(taken.sum(), 'pillar')} with no dip are taken to dip at up to "
            f"{dips[taken].max():.0f} degrees."
        )
