"""One pillar of a mine as a case for the simulator, under the load that its rating has."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from pillarwise.assessment.evaluation import Evaluation
from pillarwise.assessment.rating import Ratings
from pillarwise.errors import InputError
from pillarwise.rock import layout, load
from pillarwise.rock.arrays import filled
from pillarwise.rock.quantities import STRUCTURE
from pillarwise.simulation.case import Case
from pillarwise.simulation.case_keys import make_case

_LEAST_ROOM = 0.1  # m


def keys_of(ratings: Ratings, row: int) -> dict[str, Any]:
    """A pillar as the keys of a case file. Structure that its input leaves open is as it was rated."""
    pillars = ratings.pillars
    structure = ratings.resistance.structure
    sizes = pillars.layout.take(np.array([row]))
    room = max(float(filled(ratings.resistance.rock.rooms[row], sizes.width[0])), _LEAST_ROOM)
    stress = ratings.loads.stress[row]
    ratio = sizes.stress_ratio
    features = {}
    if structure.affected[row]:
        features = {name: structure.settled[name][row] for name in STRUCTURE}
        stress /= structure.settled["relief"][row]
        if structure.settled["shear_share"][row] < 0 and not pillars.given("stress_ratio")[row]:
            ratio = np.array([load.LOWEST_STRESS_RATIO])
    if np.isnan(features.get("fill_height", 0)):
        del features["fill_ucs"]
    cell = load.concentration(sizes.width, sizes.length, room)
    initial = layout.seam_stresses(
        replace(sizes, concentration=cell, stress=stress, stress_ratio=ratio)
    )
    keys = {
        "width": sizes.width[0],
        "length": sizes.length[0],
        "height": sizes.height[0],
        "room_width": room,
        "stress": stress,
        "stress_ratio": ratio[0],
        **{name: pillars.numbers[name][row] for name in ("dip", "ucs", "gsi", "mi", "disturbance")},
        **{f"initial_stress_{axis}": part[0] for axis, part in zip("xyz", initial, strict=True)},
        **features,
    }
    known = {name: float(value) for name, value in keys.items() if np.isfinite(value)}
    return known | ({} if "length" in known else {"shape": "rib"})


def case_in_place(evaluation: Evaluation, row: int, keys: Mapping[str, Any]) -> Case:
    """The pillar as it is drawn, if it is on a plan. `keys` are those that only a case has."""
    ratings = evaluation.ratings
    pillars = evaluation.ratings.pillars
    own = keys_of(ratings, row)
    if "gsi" not in own and "cohesion" not in keys:
        raise InputError("a simulation needs the pillar's gsi")
    if keys.get("test", "excavate") != "excavate":
        own = {name: value for name, value in own.items() if not name.startswith("initial_")}
    for placement, cascade in zip(evaluation.mine.placements, evaluation.cascades, strict=True):
        if row in placement.rows and "length" in own:
            from pillarwise.simulation.drawn import as_drawn

            plan = placement.standing
            index = int(np.argmax(placement.rows == row))
            gone = cascade.down | pillars.removed[placement.rows] | (placement.rows == row)
            case = make_case({**own, **keys})
            return as_drawn(case, plan.outlines[index], plan.outlines[~gone], plan.boundary)
    return make_case({**own, **keys})
