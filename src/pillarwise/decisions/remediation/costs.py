"""What a choice of measures costs, given that neighbours share their fill."""

from dataclasses import dataclass

import numpy as np

from pillarwise.assessment.evaluation import Evaluation
from pillarwise.decisions.remediation.edges import Edge
from pillarwise.decisions.remediation.measures import CEMENTED, CONCRETE, FILLS, LOOSE, Catalogue
from pillarwise.decisions.remediation.rooms import Rooms
from pillarwise.rock.arrays import Flags, Floats, Indices, filled
from pillarwise.solver.jit import kernel

_TRACE = 0.05  # m of fill
_BURIED = 0.2  # of a pillar's height


@dataclass(frozen=True)
class Costs:
    """`heights` and `strapping`, the cost of confinement, are (pillars, measures).

    Levels are (fills, patches): the height of that fill or any stronger. `today` has the cemented and
    concrete fill that is there. `old` has any weaker fill too, which must be dug out for a stronger one.
    """

    catalogue: Catalogue
    rooms: Rooms
    edge: Edge
    heights: Floats
    strapping: Floats
    fills: Indices
    sharing: list[Indices]
    today: Floats
    old: Floats

    @staticmethod
    def of(evaluation: Evaluation, catalogue: Catalogue) -> "Costs":
        pillars = evaluation.ratings.pillars
        remedies = catalogue.remedies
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
            strapping=np.outer(walls, catalogue.confining),
            fills=catalogue.fills,
            sharing=rooms.sharing(),
            today=np.zeros((len(FILLS), len(rooms.areas))),
            old=np.zeros((len(FILLS), len(rooms.areas))),
        )
        old_ucs = filled(pillars.numbers["fill_ucs"], 0.0)
        old_fills = np.searchsorted(catalogue.strengths, old_ucs, "right") - 1
        for i in np.flatnonzero(pillars.has("fill")).tolist():
            costs.pour(costs.old, i, old_fills[i], pillars.numbers["fill_height"][i])
        costs.today[:] = np.minimum(costs.old, costs.old[CEMENTED])
        return costs

    def round_each(self, by_patch: Floats) -> Floats:
        """The mean of a value over the rooms round each pillar."""
        rooms = self.rooms
        count = len(self.heights)
        areas = rooms.areas[rooms.patches] * rooms.within
        sums = np.bincount(rooms.owners, by_patch[rooms.patches] * areas, count)
        return np.asarray(sums / np.bincount(rooms.owners, areas, count).clip(1e-9))

    def blocked(self, heights: Floats) -> Flags:
        """The measures (pillars, measures) that old fill rules out, for pillars of these `heights`.

        Cemented fill is not dug out for concrete, and a buried wall cannot be bolted.
        """
        cemented = self.round_each(self.old[CEMENTED] - self.old[CONCRETE]) > _TRACE
        buried = self.round_each(self.old[LOOSE]) > _BURIED * heights
        by_fill = np.outer(cemented, self.fills == CONCRETE)
        return np.asarray(by_fill | np.outer(buried, self.catalogue.confining))

    def replaces(self, choice: Indices) -> Flags:
        """Where weaker fill has to be dug out first."""
        weak = self.round_each(self.old[LOOSE] - self.old[CEMENTED]) > _TRACE
        return np.asarray(weak & (self.fills[choice] > LOOSE))

    def pour(self, levels: Floats, pillar: int, fill: int, height: float) -> None:
        """Raise the `levels`, in place, for a fill of this height [m] round a pillar."""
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
        return float(volumes @ self.catalogue.premiums + strapping)

    def extra(self, levels: Floats, choice: Indices, pillars: Indices) -> Floats:
        """What each measure would add for each of some pillars, with a `choice` at its `levels` made."""
        rooms = self.rooms
        found = np.zeros((len(pillars), len(self.fills)))
        _add_fill(
            found=found,
            pillars=pillars,
            levels=levels,
            heights=self.heights,
            fills=self.fills,
            premiums=self.catalogue.premiums,
            first=rooms.first,
            patches=rooms.patches,
            scale=rooms.scale,
            drop=rooms.drop,
            areas=rooms.areas,
        )
        return found + self.strapping[pillars] - self.strapping[pillars, choice[pillars], None]

    def shares(self, choice: Indices) -> tuple[Floats, Floats, Floats]:
        """Each pillar's share of the volume to place [m3], of the walls to build [m2], and of the cost.

        Each fill in a patch is shared among the pillars that have it, by the heights that they need there.
        """
        rooms = self.rooms
        count = len(choice)
        fills = self.fills[choice]
        owners = rooms.owners
        patches = rooms.patches
        heights = self.heights[np.arange(count), choice]
        needed = (heights[owners] * rooms.scale - rooms.drop).clip(0)
        added = self.levels(choice) - self.today
        layers = -np.diff(added, axis=0, append=0)
        fill_of = fills[owners]
        placed = np.zeros(len(owners))
        for fill, layer in enumerate(layers):
            theirs = np.where(fill_of == fill, needed, 0.0)
            in_all = np.bincount(patches, theirs, len(layer)).clip(1e-12)
            placed += theirs * (layer * rooms.areas / in_all)[patches]
        volumes = np.bincount(owners, placed, count).astype(float)
        walls = np.zeros(count)
        costs = volumes * self.catalogue.prices[fills] + self.strapping[np.arange(count), choice]
        if self.edge.wall is not None:
            full = np.bincount(patches, (needed > 0) & rooms.within, len(rooms.areas)) > 0
            in_walls = np.where(full[patches], 0.0, placed)
            walls = np.bincount(owners, in_walls, count) / self.edge.wall
            volumes -= walls * self.edge.wall
        return volumes.clip(0), walls, costs


@kernel
def _add_fill(
    found: Floats,
    pillars: Indices,
    levels: Floats,
    heights: Floats,
    fills: Indices,
    premiums: Floats,
    first: Indices,
    patches: Indices,
    scale: Floats,
    drop: Floats,
    areas: Floats,
) -> None:
    """Add to `found` (pillars, measures) the cost of the fill that each measure needs over the `levels`."""
    for row in range(len(pillars)):
        i = pillars[row]
        for entry in range(first[i], first[i + 1]):
            patch = patches[entry]
            for measure in range(len(fills)):
                surface = heights[i, measure] * scale[entry] - drop[entry]
                for fill in range(fills[measure] + 1):
                    rise = max(surface - levels[fill, patch], 0.0)
                    found[row, measure] += rise * areas[patch] * premiums[fill]
