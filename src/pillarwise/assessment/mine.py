"""A mine: everything that its ratings rest on, and nothing that follows from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pillarwise.assessment.log import Place
from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.site import Site
from pillarwise.rock.arrays import Flags, Floats, Words

if TYPE_CHECKING:
    from pillarwise.assessment.assets import Assets
    from pillarwise.assessment.placement import Placement
    from pillarwise.panel.frame import Frame

_SHAPING = ("width", "length", "room_width", "extraction")


@dataclass(frozen=True)
class Account:
    """How the input was read.

    `faults` says, by position, why a row cannot be rated, and `extracted` are the positions that
    the input says are gone. `stated` names the columns that the input or a default gives, and
    `notes` are its other columns, as they came. `entities` counts what a drawing held.

    `problems` are the id, the place and the trouble of each inspection that conflicts or cannot be
    used. `unplaced_damage` has the ids that were seen damaged, but that no pillar has. `vanished`
    are the pillars that only an earlier file has.
    """

    faults: Mapping[int, str] = field(default_factory=dict)
    stated: frozenset[str] = frozenset()
    defaults_used: Mapping[str, str] = field(default_factory=dict)
    notes: Mapping[str, Words] = field(default_factory=dict)
    source: Mapping[str, str] = field(default_factory=dict)
    understood: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    extracted: frozenset[int] = frozenset()
    entities: pd.DataFrame | None = None
    problems: tuple[tuple[str, str, str], ...] = ()
    unplaced_damage: tuple[str, ...] = ()
    vanished: tuple[Place, ...] = ()


@dataclass(frozen=True)
class Mine:
    """`placements` puts pillars on plans: one for each district of each mine, or none."""

    pillars: Pillars
    site: Site
    placements: "tuple[Placement, ...]" = ()
    account: Account = field(default_factory=Account)
    assets: "Assets | None" = None

    @property
    def frame(self) -> "Frame":
        """The way from its plans back to the drawing."""
        from pillarwise.panel.frame import Frame

        return self.placements[0].frame if self.placements else Frame()

    @property
    def lone_crowns(self) -> Flags:
        """The crowns that have a position, and are on no plan."""
        pillars = self.pillars
        return pillars.is_kind("crown") & pillars.positioned & ~self.placed

    @property
    def placed(self) -> Flags:
        """The pillars that are on a plan."""
        placed = np.zeros(len(self.pillars), dtype=bool)
        for placement in self.placements:
            placed[placement.rows] = True
        return placed

    def edited(self, numbers: Mapping[str, Floats]) -> "Mine":
        """The mine that the input would give with these columns typed in, outlines included."""
        pillars = self.pillars.edited(numbers)
        if all(
            np.array_equal(pillars.numbers[name], self.pillars.numbers[name], equal_nan=True)
            for name in _SHAPING
        ):
            return replace(self, pillars=pillars)
        placements = tuple(placement.fitted_to(pillars) for placement in self.placements)
        return replace(self, pillars=pillars, placements=placements)
