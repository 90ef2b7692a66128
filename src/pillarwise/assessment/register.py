"""The register: every row of the input, ranked or listed with the reason why not."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pillarwise.assessment.addendum import Addendum
from pillarwise.assessment.checks import MODES
from pillarwise.assessment.evaluation import Evaluation
from pillarwise.assessment.site import RISKS, Site
from pillarwise.errors import InputError
from pillarwise.version import VERSION

if TYPE_CHECKING:
    from pillarwise.assessment.assets import Assets
    from pillarwise.assessment.surface import Surface, Zone
    from pillarwise.panel.frame import Frame
    from pillarwise.panel.plan import Shapes

FORMAT = 1
"""The version of stored registers: CSV, XLSX, JSON, GeoJSON and DXF."""
STRENGTH_PREFIX = "strength_"
CHECK_FIGURES = (
    "fos",
    "capacity",
    "demand",
    "p_failure",
    "span",
    "stress",
    "deflection",
    "buckling_fos",
)
"""In tables, each comes after the name of its mode: `roof_fos`."""
COMPUTED_PREFIX = "computed_"
"""In files, before the name of an input: its value, where the register filled that in."""
NOT_ASSESSED = "not assessed"
"""In place of a risk, in files that list every row."""
REMOVED = "removed"
"""Likewise, for a pillar that is extracted or taken away."""


@dataclass(frozen=True)
class Map:
    """The outlines as they stand, in metres, with each one's id and the number of its plan.

    `names` and `boundaries` are by plan. `frame` leads back to the drawing's coordinates.
    """

    outlines: "Shapes"
    ids: list[str]
    plans: list[int]
    names: list[str]
    boundaries: list[Any]
    frame: "Frame"
    surface: "Surface | None"
    assets: "Assets | None"

    @property
    def zones(self) -> "list[Zone]":
        """The hazard zones, worst first. That of low risk is shown only beside others, or with assets."""
        zones = [] if self.surface is None else self.surface.zones
        only_low = [zone.risk for zone in zones] == ["low"]
        return [] if only_low and self.assets is None else zones


@dataclass(frozen=True)
class Register:
    """`pillars` is worst first. `not_assessed` and `removed` have `id`, `row`, `reason` and `observed`.

    `findings` are the sentences that the result leads with. `dangers` are those findings and warnings
    that tell of one, and `decisive` those assumptions that move these ratings. `flag_texts` has each flag
    that is raised, with each sentence for it. `computed` goes with `pillars`: see COMPUTED_PREFIX.

    `tables` has those that apply of: calibration, calibrated, disagreements, inspection_problems,
    cascade, key_pillars, collapse, areas, assets, what_if, scenarios, ageing, changes and entities.
    """

    pillars: pd.DataFrame
    not_assessed: pd.DataFrame
    removed: pd.DataFrame
    findings: list[str]
    warnings: list[str]
    understood: list[str]
    assumptions: list[str]
    dangers: frozenset[str]
    decisive: frozenset[str]
    flag_texts: list[tuple[str, str]]
    not_checked: str
    source: dict[str, str]
    site: Site
    tables: dict[str, pd.DataFrame]
    seed: int | None
    map: Map | None = field(repr=False)
    computed: pd.DataFrame = field(repr=False)
    evaluation: Evaluation = field(repr=False)

    @property
    def finding(self) -> str:
        return " ".join(self.findings)

    @property
    def counts(self) -> dict[str, int]:
        """The number of pillars at each risk, worst first."""
        return {risk: int((self.pillars["risk"] == risk).sum()) for risk in reversed(RISKS)}

    def position_of(self, name: str) -> int:
        """Where a rated pillar is in the evaluation."""
        ratings = self.evaluation.ratings
        found = np.flatnonzero((ratings.pillars.ids == name) & ratings.rated)
        if not len(found):
            raise InputError(f"pillar '{name}' was not assessed; see the list below the register")
        return int(found[0])

    def with_addendum(self, addendum: Addendum) -> "Register":
        """With the tables and words of an analysis that needs the register itself."""
        return replace(
            self,
            tables=self.tables | dict(addendum.tables),
            warnings=[*addendum.warnings, *self.warnings],
            assumptions=[*self.assumptions, *addendum.basis],
        )

    def every_row(self) -> pd.DataFrame:
        """One table of all the rows of the input.

        Those not assessed come first, so that they cannot pass for low risks; those removed, last.
        """
        pillars = pd.concat([self.pillars, self.computed], axis=1)
        parts = [
            self.not_assessed.assign(risk=NOT_ASSESSED),
            pillars,
            self.removed.assign(risk=REMOVED),
        ]
        rows = pd.concat([part for part in parts if len(part)], ignore_index=True)
        return rows.reindex(columns=pillars.columns)

    def on_plan(self) -> pd.DataFrame:
        """A row for each outline of the map, in its order."""
        assert self.map is not None
        rows = self.every_row().drop_duplicates("id").set_index("id")
        return rows.reindex(pd.Index(self.map.ids, name="id")).reset_index()

    def to_dict(self) -> dict[str, Any]:
        """The document that `assess --json` prints."""
        return {
            "format": FORMAT,
            "version": VERSION,
            "seed": self.seed,
            "source": self.source,
            "finding": self.finding,
            "understood": self.understood,
            "warnings": self.warnings,
            "assumptions": self.assumptions,
            "not_checked": self.not_checked,
            "pillars": pillar_records(self.pillars),
            "not_assessed": records(self.not_assessed),
            "removed": records(self.removed),
            **{name: records(table) for name, table in self.tables.items()},
        }


def pillar_records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows as plain values, with the strengths gathered by method, and the checks that ran by mode."""
    strengths = table.filter(regex=f"^{STRENGTH_PREFIX}")
    checks = {mode: table.filter(regex=f"^{mode}_({'|'.join(CHECK_FIGURES)})$") for mode in MODES}
    gathered = [name for part in (strengths, *checks.values()) for name in part.columns]
    pillars = records(table.drop(columns=gathered))
    by_method = records(strengths.rename(columns=lambda c: c.removeprefix(STRENGTH_PREFIX)))
    for pillar, values in zip(pillars, by_method, strict=True):
        known = {name: value for name, value in values.items() if value is not None}
        pillar.update(strengths=known, flags=list(pillar["flags"]), checks={})
    for mode, figures in checks.items():
        if not len(figures.columns):
            continue
        names = [name.removeprefix(f"{mode}_") for name in figures.columns]
        by_figure = records(figures.set_axis(names, axis=1))
        for pillar, values in zip(pillars, by_figure, strict=True):
            if values["fos"] is not None:
                pillar["checks"][mode] = values
    return pillars


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows as plain values, with None for gaps."""
    cells = frame.to_numpy(dtype=object, copy=True)
    cells[frame.isna().to_numpy(dtype=bool)] = None
    names = list(frame.columns)
    return [dict(zip(names, row, strict=True)) for row in cells.tolist()]
