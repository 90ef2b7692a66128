"""What a choice of measures costs, given that neighbours share their fill."""

from dataclasses import dataclass

import numpy as np

from pillarwise.assessment.evaluation import Evaluation
from pillarwise.decisions.remediation.edges import Edge
from pillarwise.decisions.remediation.measures import FILLS, NO_FILL, Catalogue
from pillarwise.decisions.remediation.rooms import Rooms
from pillarwise.rock.arrays import Floats, Indices, filled
from pillarwise.solver.jit import kernel


@dataclass(frozen=True)
class Costs:
    """`heights` and `strapping`, the cost of confinement, are (pillars, measures).

    Levels are (fills, patches): the height of that fill or any stronger. `today` has those that are there.
    """

    catalogue: Catalogue
    rooms: Rooms
    edge: Edge
    heights: Floats
    strapping: Floats
    fills: Indices
    sharing: list[Indices]
    today: Floats

    @staticmethod
    def of(evaluation: Evaluation, catalogue: Catalogue) -> "Costs":
        pillars, remedies = evaluation.ratings.pillars, catalogue.remedies
        height = np.nan_to_num(pillars.layout.height)
        usual = remedies.highest_fill * float(np.median(height[evaluation.ratings.rated]))
        edge = Edge.cheaper(remedies, usual)
        rooms = Rooms.of(evaluation, edge)
        walls = rooms.walls * height * (remedies.confinement_cost or 0.0)
        costs = Costs(
            catalogue=catalogue,
            rooms=rooms,
            edge=edge,
            heights=catalogue.heights(pillars),
            strapping=np.outer(walls, catalogue.column("confines")),
            fills=catalogue.column("fill").astype(np.intp),
            sharing=rooms.sharing(),
            today=np.zeros((len(FILLS), len(rooms.areas))),
        )
        grades = (
            np.searchsorted(catalogue.strengths, filled(pillars.numbers["fill_ucs"], 0.0), "right")
            - 1
        )
        for i in np.flatnonzero(pillars.has("fill")).tolist():
            costs.pour(costs.today, i, grades[i], pillars.numbers["fill_height"][i])
        return costs

    def pour(self, levels: Floats, pillar: int, fill: int, height: float) -> None:
        entries = self.rooms.entries(pillar)
        patches = self.rooms.patches[entries]
        surface = height * self.rooms.scale[entries] - self.rooms.drop[entries]
        levels[: fill + 1, patches] = np.maximum(levels[: fill + 1, patches], surface)

    def apply(self, levels: Floats, pillar: int, measure: int) -> None:
        self.pour(levels, pillar, self.fills[measure], self.heights[pillar, measure])

    def levels(self, choice: Indices) -> Floats:
        levels = self.today.copy()
        for i in np.flatnonzero(choice).tolist():
            self.apply(levels, i, choice[i])
        return levels

    def total(self, choice: Indices) -> float:
        volumes = (self.levels(choice) - self.today) @ self.rooms.areas
        strapping = self.strapping[np.arange(len(choice)), choice].sum()
        return float(volumes @ np.diff(self.catalogue.prices, prepend=0) + strapping)

    def extra(self, levels: Floats, choice: Indices, pillars: Indices) -> Floats:
        """What each measure would add for each of some pillars, with a `choice` at its `levels` made."""
        rooms, found = self.rooms, np.zeros((len(pillars), len(self.fills)))
        _add_fill(
            found, pillars, levels, self.heights, self.fills, np.diff(self.catalogue.prices, prepend=0),
            rooms.first, rooms.patches, rooms.scale, rooms.drop, rooms.areas,
        )  # fmt: skip
        return found + self.strapping[pillars] - self.strapping[pillars, choice[pillars], None]

    def shares(self, choice: Indices) -> tuple[Floats, Floats, Floats]:
        """Each pillar's share of the volume to place [m3], of the walls to build [m2], and of the cost.

        A patch is shared by the heights that they each need there.
        """
        rooms, catalogue = self.rooms, self.catalogue
        owners = np.repeat(np.arange(len(choice)), np.diff(rooms.first))
        heights = np.where(
            self.fills[choice] == NO_FILL, 0, self.heights[np.arange(len(choice)), choice]
        )
        needed = (heights[owners] * rooms.scale - rooms.drop).clip(0)
        weights = needed / np.bincount(rooms.patches, needed, len(rooms.areas))[rooms.patches].clip(
            1e-12
        )

        def shared(by_patch: Floats) -> Floats:
            needs = weights * (by_patch * rooms.areas)[rooms.patches]
            return np.bincount(owners, needs, len(choice)).astype(float)

        added = self.levels(choice) - self.today
        placed, price = added.max(axis=0), np.diff(catalogue.prices, prepend=0) @ added
        walls = np.zeros(len(choice))
        if self.edge.wall is not None:
            within = np.bincount(rooms.patches, (needed > 0) & rooms.within, len(rooms.areas)) > 0
            walls, placed = shared(placed * ~within) / self.edge.wall, placed * within
        return shared(placed), walls, shared(price) + self.strapping[np.arange(len(choice)), choice]


@kernel
def _add_fill(
    found: Floats, pillars: Indices, levels: Floats, heights: Floats, fills: Indices, premiums: Floats,
    first: Indices, patches: Indices, scale: Floats, drop: Floats, areas: Floats,
) -> None:  # fmt: skip
    """`premiums` are what each fill costs over the next weaker."""
    for row in range(len(pillars)):
        i = pillars[row]
        for entry in range(first[i], first[i + 1]):
            patch = patches[entry]
            for measure in range(len(fills)):
                surface = heights[i, measure] * scale[entry] - drop[entry]
                for fill in range(fills[measure] + 1):
                    rise = max(surface - levels[fill, patch], 0.0)
                    found[row, measure] += rise * areas[patch] * premiums[fill]
