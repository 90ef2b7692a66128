"""The inputs that a register shows as it understood them (safety rule 11), and which it filled in."""

from typing import Any

import numpy as np
import pandas as pd

from pillarwise.assessment.cautions import room_widths
from pillarwise.assessment.loading import tributary_stress
from pillarwise.assessment.mine import Mine
from pillarwise.assessment.rating import Ratings
from pillarwise.assessment.register import COMPUTED_PREFIX
from pillarwise.rock.arrays import filled
from pillarwise.rock.quantities import ROOF, SCATTERED, STRUCTURE

_FILLED_IN = ("width", "length", "height", "gsi", "consequence")
_OPTIONAL = [
    *("mine", "domain", "panel", "kind", "x", "y", "elevation", "consequence"),
    *("depth", "least_cover", "density", "dip", "stress_ratio"),
    *("gsi", "rmr", "q", "mi", "disturbance", "ldf", "weak_band", "residual_stress"),
    *STRUCTURE,
    *ROOF,
    *("grade", "keep", "treated", "surveyed", "earlier_width", "earlier_surveyed"),
    *(f"{name}_sd" for name in SCATTERED),
]


def input_columns(ratings: Ratings, stated: frozenset[str]) -> dict[str, Any]:
    """The sizes and loads as understood, and those other inputs that are `stated` or were used."""
    pillars = ratings.pillars
    loads = ratings.loads
    sizes = pillars.layout
    rib = np.isinf(sizes.length)
    origins = np.array(["given", "whole_mine", "tributary"], dtype=object)
    origin = np.select([pillars.given("stress"), loads.stress == loads.elastic], [0, 1], 2)
    columns: dict[str, Any] = {
        "row": pillars.rows,
        "shape": np.select([rib, sizes.length > sizes.width], ["rib", "rectangular"], "square"),
        "width": sizes.width,
        "length": np.where(rib, np.nan, sizes.length),
        "height": sizes.height,
        "width_to_height": sizes.width_to_height,
        "room_width": filled(sizes.room_width.round(9), room_widths(pillars, loads)),
        "extraction": 1 - 1 / loads.concentration,
        "tributary_stress": tributary_stress(pillars, loads),
        "stress_from": origins[origin],
    }
    shed_stress = loads.stress - pillars.numbers["stress"]
    if (shed_stress > 0).any():
        columns["shed_stress"] = shed_stress
    columns["ucs"] = pillars.numbers["ucs"]
    structure = ratings.resistance.structure
    if structure.affected.any():
        columns["structure_ratio"] = structure.ratios.all

    inputs = {**pillars.numbers, **pillars.words, "ldf": ratings.resistance.ldf}
    shown = stated | {name for name in ("ldf", "gsi") if np.isfinite(inputs[name]).any()}
    return columns | {name: inputs[name] for name in _OPTIONAL if name in shown}


def computed_inputs(rows: pd.DataFrame, mine: Mine) -> pd.DataFrame:
    """The inputs that the `rows` show although nobody gave them. They are indexed by position.

    With these, a register that is read again can tell its own figures from ones typed over them.
    """
    given = {name: column[rows.index] for name, column in mine.pillars.numbers.items()}
    own_extraction = np.isclose(given["extraction"], rows["extraction"])
    drawn = any(placement.drawn for placement in mine.placements)
    # Where a table cannot show the outlines or the extraction that was given, the rooms stand in.
    rooms_stand_in = drawn | (~np.isnan(given["extraction"]) & ~own_extraction)
    computed = {name: np.isnan(given[name]) for name in _FILLED_IN} | {
        "width_to_height": ~np.isnan(given["width"] + given["height"]),
        "extraction": ~own_extraction,
        "room_width": np.isnan(given["room_width"]) & ~rooms_stand_in,
        "ldf": (given["ldf"] != np.asarray(rows.get("ldf"))) & pd.notna(rows.get("ldf")),
        "stress": given["stress"] != rows["stress"].to_numpy(),
    }
    return pd.DataFrame(
        {
            COMPUTED_PREFIX + name: rows[name].where(where)
            for name, where in computed.items()
            if name in rows and (name == "stress" or where.any())
        }
    )
