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
from pillarwise.assessment.rock_mass import rock_of
from pillarwise.assessment.site import Site
from pillarwise.assessment.writeup.rows import pillar_rows
from pillarwise.errors import InputError
from pillarwise.report.document import Section
from pillarwise.report.pillar_page import pillar_section
from pillarwise.rock import layout, load
from pillarwise.rock.arrays import filled
from pillarwise.threads import thread_count

if TYPE_CHECKING:
    from pillarwise.simulation.solution import Solution


def simulated_as_rated(
    ratings: Ratings, row: int, site: Site, cancel: threading.Event | None = None
) -> "Solution":
    """A direct simulation of one pillar, with its rock scaled to give it the rated strength.

    So it shows the pillar at its rated FoS, and its figures are those of the register (safety rule 2).
    """
    from pillarwise.simulation.case import settled_case
    from pillarwise.simulation.solution import solve, strength_case

    pillars = ratings.pillars
    if pillars.seen("failed")[row]:
        raise InputError("it has failed, and a simulation is of a whole pillar")
    if not pillars.given("gsi")[row]:
        raise InputError("a simulation needs the pillar's gsi")
    sizes = pillars.layout.take(np.array([row]))
    room = max(float(filled(ratings.resistance.rock.rooms[row], sizes.width[0])), 0.1)
    stress, strength = ratings.loads.stress[row], ratings.strengths.governing[row]
    cell = load.concentration(sizes.width, sizes.length, room)
    initial = layout.seam_stresses(replace(sizes, concentration=cell, stress=stress))
    keys = {
        "width": sizes.width[0],
        "length": sizes.length[0],
        "height": sizes.height[0],
        "room_width": room,
        "stress": stress,
        "ucs": pillars.numbers["ucs"][row],
        **{name: column[row] for name, column in rock_of(pillars.numbers, site).items()},
    }
    case = settled_case(
        {name: float(value) for name, value in keys.items()}
        | {"initial_stress": tuple(float(part[0]) for part in initial)}
    )
    tested = solve(strength_case(case), thread_count(), cancel)
    if tested.strength is None:
        raise InputError(f"the simulation gave no answer ({tested.status})")
    scale = float(strength / tested.strength)  # strength is proportional to UCS
    mined = solve(replace(case, ucs=float(keys["ucs"] * scale)), thread_count(), cancel)
    curve = [replace(point, stress=point.stress * scale) for point in tested.curve]
    return replace(mined, strength=float(strength), strength_curve=curve)


def record_of(
    evaluation: Evaluation, mine: Mine, ratings: Ratings, row: int, at_once: bool = False
) -> dict[str, Any]:
    """The register's row for one pillar of a what-if. `at_once` leaves out a yield that needs a solve."""
    methods, rows = evaluation.methods, np.array([row])
    if not ratings.rated[row]:
        raise InputError(f"there is no rating: {ratings.resistance.rock.trouble[row]}")
    if at_once:
        methods = replace(methods, simulator=replace(methods.simulator, may_solve=False))
    alone = replace(mine, pillars=mine.pillars.take(rows), placements=())
    return pillar_records(pillar_rows(alone, ratings.take(rows), methods, Addendum()))[0]


def worst_pillars(register: Register, count: int) -> list[Section]:
    """A page for each of the worst pillars that are not at low risk."""
    pillars, ratings, formula = register.pillars, register.evaluation.ratings, register.site.formula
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
