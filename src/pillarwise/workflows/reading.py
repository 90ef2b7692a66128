"""Reading the input of a command that takes a table or a plan."""

from pathlib import Path

from pillarwise.assessment.intake import Drawn
from pillarwise.assessment.inventory import Inventory
from pillarwise.assessment.site import Site
from pillarwise.errors import InputError
from pillarwise.files.plans.formats import is_plan
from pillarwise.files.tables.pillars import inventory_of, read_table
from pillarwise.files.tables.reread import without_results
from pillarwise.files.tables.sheets import Sheet, TableLike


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
    return cells, inventory_of(cells, site.reading), None
