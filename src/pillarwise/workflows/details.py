"""One pillar of a register, looked at closely."""

import threading
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from pillarwise.assessment.addendum import Addendum
from pillarwise.assessment.evaluation import Evaluation
from pillarwise.assessment.mine import Mine
from pillarwise.assessment.rating import Ratings
from pillarwise.assessment.register import Register, pillar_records
from pillarwise.assessment.site import Site
from pillarwise.assessment.writeup.rows import pillar_rows
from pillarwise.errors import InputError
from pillarwise.report.document import Section
from pillarwise.report.pillar_page import pillar_section
from pillarwise.rock.quantities import STRUCTURE
from pillarwise.simulation.proportions import STRESSES
from pillarwise.threads import thread_count

if TYPE_CHECKING:
    from pillarwise.simulation.case import Case
    from pillarwise.simulation.solution import Solution

_ZONES_WITH_STRUCTURE = 8  # enough for a picture, and five times as quick
_NEXT_TO_NOTHING = 0.01  # of the sound strength: a pillar that slides so soon is shown as it is


def simulated_as_rated(
    ratings: Ratings, row: int, site: Site, cancel: threading.Event | None = None
) -> "Solution":
    """A direct simulation of one pillar, with its rock scaled to give it the rated strength.

    So it shows the pillar at its rated FoS, and its figures are those of the register (safety rule 2).
    """
    from pillarwise.simulation.case_keys import make_case
    from pillarwise.simulation.solution import solve, strength_case
    from pillarwise.workflows.pillar_cases import keys_of

    pillars = ratings.pillars
    structure = ratings.resistance.structure
    if pillars.seen("failed")[row]:
        raise InputError("it has failed, and a simulation is of a whole pillar")
    if pillars.is_kind("crown")[row]:
        raise InputError("the simulation is of a pillar between rooms, and not of a crown")
    if not pillars.given("gsi")[row] and not pillars.has_defect[row]:
        raise InputError("a simulation needs the pillar's gsi")
    keys = keys_of(ratings, row)
    case = make_case(keys | {"gsi": min(keys.get("gsi", site.reference_gsi), site.reference_gsi)})
    strength = float(ratings.strengths.governing[row] * keys["stress"] / ratings.loads.stress[row])

    def tested(case: "Case") -> "tuple[float, Solution]":
        solution = solve(strength_case(case), thread_count(), cancel)
        if solution.strength is None:
            raise InputError(f"the simulation gave no answer ({solution.status})")
        return solution.strength, solution

    sound = 0.0
    if structure.affected[row]:
        # Its features keep their own strength, beside rock of the rated one.
        case = case.changed(zones=_ZONES_WITH_STRUCTURE)
        sound = float(structure.settled["sound"][row])
        bare = case.changed(**dict.fromkeys([*STRUCTURE, "fill_stress"]), shear_share=0.0)
        case = case.changed(ucs=keys["ucs"] * sound / tested(bare)[0])
    simulated, test = tested(case)
    scale = strength / simulated if simulated > _NEXT_TO_NOTHING * sound else 1.0
    scaled = {
        name: value * scale for name, value in case.keys.items() if name in ("ucs", *STRESSES)
    }
    mined = solve(case.changed(**scaled), thread_count(), cancel)
    curve = [replace(point, stress=point.stress * scale) for point in test.curve]
    return replace(mined, strength=strength, strength_curve=curve)


def record_of(
    evaluation: Evaluation, mine: Mine, ratings: Ratings, row: int, at_once: bool = False
) -> dict[str, Any]:
    """The register's row for one pillar of a what-if. `at_once` leaves out a yield that needs a solve."""
    methods = evaluation.methods
    rows = np.array([row])
    if not ratings.rated[row]:
        raise InputError(f"there is no rating: {ratings.resistance.trouble[row]}")
    if at_once:
        methods = replace(methods, simulator=replace(methods.simulator, may_solve=False))
    alone = replace(mine, pillars=mine.pillars.take(rows), placements=())
    return pillar_records(pillar_rows(alone, ratings.take(rows), methods, Addendum()).table)[0]


def worst_pillars(register: Register, count: int) -> list[Section]:
    """A page for each of the worst pillars that are not at low risk."""
    pillars = register.pillars
    ratings = register.evaluation.ratings
    formula = register.site.formula
    pages = []
    for pillar in pillar_records(pillars[pillars["risk"] != "low"].head(count)):
        try:
            solution = simulated_as_rated(
                ratings, register.position_of(pillar["id"]), register.site
            )
            pages.append(pillar_section(pillar, formula, solution))
        except InputError as error:
            pages.append(
                pillar_section(pillar, formula, None, f"There is no simulated section: {error}.")
            )
    return pages
