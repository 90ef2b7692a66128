"""Reading the input of a command that takes a table or a plan."""

from pathlib import Path

import numpy as np
import pandas as pd

from pillarwise.assessment.intake import Drawn, mine_of
from pillarwise.assessment.inventory import Inventory
from pillarwise.assessment.mine import Mine
from pillarwise.assessment.site import Site
from pillarwise.errors import InputError
from pillarwise.files.plans.formats import is_plan
from pillarwise.files.tables.pillars import inventory_of, read_table
from pillarwise.files.tables.reread import without_results
from pillarwise.files.tables.sheets import Sheet, TableLike
from pillarwise.rock.quantities import STOPE_KINDS
from pillarwise.wording import counted


def read_mine(
    table: TableLike,
    site: Site,
    properties: TableLike | None = None,
    terrain: TableLike | None = None,
    assets: TableLike | None = None,
) -> Mine:
    return mine_read(*read_input(table, properties, site), site, terrain, assets)


def mine_read(
    cells: Sheet,
    inventory: Inventory,
    drawn: Drawn | None,
    site: Site,
    terrain: TableLike | None,
    assets: TableLike | None,
) -> Mine:
    """From what `read_input` gives."""
    if terrain is None and assets is None:
        return mine_of(inventory, site, drawn)
    from pillarwise.workflows.surface import mine_under

    return mine_under(terrain, assets, cells, inventory, drawn, site)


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

    given, mines = inventory.numbers, inventory.words["mine"]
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
