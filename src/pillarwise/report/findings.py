"""A register's further tables, with what they mean: for the page and for the terminal."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from pillarwise.assessment.register import Register
from pillarwise.assessment.writeup.inspections import RATED
from pillarwise.report.document import Section
from pillarwise.report.pages import Figure, figure, line
from pillarwise.report.tables import rounded

_CURVES = 6

_DIGITS = {
    **dict.fromkeys(["stress", "stress_before", "strength", "panel_stress"], 1),
    **dict.fromkeys(["fos", "fos_before", "computed_fos", "added_failures"], 2),
    **dict.fromkeys(["applied_factor", "applied_sd", "factor_in_use"], 2),
    **dict.fromkeys(["tilt", "strain", "sinkhole"], 1),
    "subsidence": 2,
    "distance": 0,
}
"""As in the register, so that no figure is printed in two ways."""

_TABLES = {
    "what_if": (
        "What the removal does",
        "The other pillars that now fail, or are at a higher risk. Stress is in MPa.",
    ),
    "changes": (
        "Since the earlier register",
        "Every change of risk or observation, and every fall in FoS, with what has changed.",
    ),
    "inspection_problems": (
        "Inspections that conflict, or cannot be used",
        "Correct each at its source, or inspect the pillar again.",
    ),
    "cascade": (
        "Failures under today's load",
        "Step 1 fails outright; each later step fails under what the earlier ones shed. Stress is "
        "the load that fails it; that and strength are in MPa.",
    ),
    "key_pillars": (
        "Key pillars",
        "If one is lost, its followers fail too. Added failures is the rise in the expected "
        "number of other pillars that fail.",
    ),
    "collapse": (
        "Probability of a collapse",
        "That at least so many adjoining pillars fail under the governing loads, with a 95 % interval "
        "for the sampling alone; and the same if the ground arches.",
    ),
    "areas": (
        "Each area, and the ground above it",
        "The probability of a collapse of twelve or more, or of all that stand, that takes in some of its "
        "pillars; that of any fall there that moves the surface; and the greatest movement if the whole "
        "area closes. Subsidence is in m, and tilt and strain in mm/m.",
    ),
    "assets": (
        "Assets on the surface",
        "Each one's chance of being affected, and its worst movement: subsidence in m, and tilt and strain "
        "in mm/m. Sinkhole is the depth of one that could open, and distance is to the workings, both in m. "
        "The elastic trough reaches past the angle of draw, so an asset beyond may still show movement.",
    ),
    "scenarios": (
        "Ageing",
        "The number of pillars in each state, in each scenario. ageing.csv has every pillar.",
    ),
    "calibration": (
        "Calibration to the inspections",
        "True strength over computed, and the scatter about that, with 90 % intervals. "
        "A full calibration uses the applied values.",
    ),
    "calibrated": (
        "Ratings that the calibration moved",
        "Each with the risk and FoS that it would have without.",
    ),
    "disagreements": (
        "Pillars that disagree",
        "Their observed state had under a 5 % chance by the computed FoS, which is that before any "
        "calibration or cascade. Look for a cause in those that are worse.",
    ),
    "entities": (
        "What the drawing held",
        "Every entity, by layer and kind, and what it was read as. Check that no rock was left.",
    ),
}
BACKGROUND = ("calibration", "calibrated", "entities")
"""The tables that show how the ratings came about."""
CONSEQUENCES = tuple(name for name in _TABLES if name not in BACKGROUND)
"""The tables that say what follows from them."""


def further_sections(
    register: Register, most_rows: int, with_figures: bool = True, names: Iterable[str] = _TABLES
) -> Iterator[Section]:
    """A section for each of the named tables that the register has, and that has anything to tell."""
    for name in names:
        if name not in register.tables:
            continue
        table = _telling_rows(name, register.tables[name])
        if not len(table):
            continue
        title, text = _TABLES[name]
        if len(table) > most_rows:
            text += f" The first {most_rows} of {len(table):,} are shown; register.xlsx has all."
        shown = _rounded(_telling_columns(name, table).head(most_rows))
        figures = _figures(name, register) if with_figures else {}
        yield Section(title, [text], {name: shown}, figures)


def _telling_columns(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """The columns that a reader needs, under the names and in the units of the table's text."""
    if name == "calibration":
        return _compact_fits(table.drop(columns="method"))
    if name == "cascade":
        return table.drop(columns="panel_stress")
    if name in ("areas", "assets"):
        return _per_mille(table.dropna(axis=1, how="all"))
    if name == "disagreements":
        return table.rename(columns={"fos": "computed_fos"})
    return table


def _figures(name: str, register: Register) -> dict[str, Figure]:
    if name == "areas":
        from pillarwise.report.surface_plan import surface_plan

        return surface_plan(register)
    return _ageing(register) if name == "scenarios" else {}


def _per_mille(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(**(1000 * table.filter(["tilt", "strain"])))


def _telling_rows(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """Without the rows that say nothing to a reader; register.xlsx keeps them."""
    if name == "calibration":
        return table[table["method"] == RATED]
    if name == "collapse":
        return table[(table["low"] == 0).cumsum() <= 1]  # up to the first size that no sample had
    return table


def _rounded(table: pd.DataFrame) -> pd.DataFrame:
    columns = {
        name: np.array(rounded(table[name], digits), float)
        for name, digits in _DIGITS.items()
        if name in table
    }
    return table.assign(**columns)


def _compact_fits(fits: pd.DataFrame) -> pd.DataFrame:
    """With each interval in the column of its estimate."""
    spans = {}
    for name in ("factor", "sd"):
        estimates = fits[[name, f"{name}_low", f"{name}_high"]].to_numpy()
        spans[name] = [f"{best:.2f} ({low:.2f} to {high:.2f})" for best, low, high in estimates]
    return fits.assign(**spans).filter(regex="(?<!_low)(?<!_high)$")


def _ageing(register: Register) -> dict[str, Figure]:
    """Curves over the years for the worst pillars that stand today, by their titles."""
    pillars = register.pillars
    stands = (pillars[["state", "observed"]] != "failed").all(axis=1)
    shown = pillars.loc[stands, "id"].head(_CURVES)
    ageing = register.tables["ageing"]
    figures = {}
    for scenario, rows in ageing[ageing["id"].isin(shown)].groupby("scenario", sort=False):
        for name, title in [("fos", "FoS"), ("p_failure", "P(failure)")]:
            curves = [
                line(str(pillar), some["year"], some[name], i, mode="lines+markers")
                for i, (pillar, some) in enumerate(rows.groupby("id", sort=False))
            ]
            axis = {"title": title, "rangemode": "tozero"}
            figures[f"{scenario}: {title} of the worst standing pillars"] = figure(
                curves, "Years from today", axis, height=320, showlegend=True
            )
    return figures
