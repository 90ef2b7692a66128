"""What a plan file holds, whatever its format, before anything is taken for rock or void."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import shapely

from pillarwise.errors import InputError
from pillarwise.panel.plan import MAX_PILLARS, MAX_VERTICES
from pillarwise.rock.arrays import Floats

PILLAR = "pillar"
BOUNDARY = "boundary"
EXTRACTED = "extracted"
NAME = "name"
MOST_FAULTS = 10  # in one message
LEFT = "left: "
NOT_AN_OUTLINE = LEFT + "not an outline"


@dataclass(eq=False)
class Figure:
    """One entity or feature: its `lines` as points (count, 3), and what it was `read_as`.

    The lines of a `filled` figure are the rings of an area, where one inside another is a hole.
    A `hidden` figure is on a layer that is off or frozen. In a drawing that is read whole,
    `reference` is the outermost block reference that it is part of.
    """

    layer: str
    kind: str
    lines: list[Floats]
    filled: bool = False
    hidden: bool = False
    names: list[str] = field(default_factory=list)
    properties: dict[str, Any] = field(default_factory=dict)
    read_as: str = LEFT + "on another layer"
    reference: "Figure | None" = None


@dataclass(eq=False)
class Label:
    """A text, and the point (x, y, z) that it stands at or points to."""

    layer: str
    kind: str
    text: str
    at: tuple[float, float, float]
    hidden: bool = False
    read_as: str = LEFT + "names no pillar"


@dataclass
class Drawing:
    """`unit` is what the file says, in metres; `imperial` is whether it also says it is not metric.

    `system` is its coordinate system, and `has_ids` whether its figures' names are meant as ids.
    `left` counts what is neither figure nor label, by layer, kind and cause. `notes` and
    `warnings` grow with each decision about it.

    A drawing that is read whole also has what a plan has no use for: `spots`, each one line of one
    point, and `meshes`, whose lines are triangles.
    """

    figures: list[Figure] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    spots: list[Figure] = field(default_factory=list)
    meshes: list[Figure] = field(default_factory=list)
    unit: float | None = None
    imperial: bool = False
    system: str | None = None
    has_ids: bool = False
    left: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def account(self) -> pd.DataFrame:
        """Every entity, counted once: `layer`, `kind`, `read_as` and `count`."""
        things: list[Figure | Label] = [*self.figures, *self.labels]
        counts = self.left + Counter((each.layer, each.kind, each.read_as) for each in things)
        rows = sorted((*group, count) for group, count in counts.items())
        return pd.DataFrame(rows, columns=["layer", "kind", "read_as", "count"])


def place_of(shape: Any) -> str:
    x, y = shapely.get_coordinates(shapely.centroid(shapely.envelope(shape)))[0] + 0.0  # never -0
    return f"({x:.8g}, {y:.8g})"


def limit_size(outlines: int = 0, vertices: int = 0) -> None:
    if outlines > MAX_PILLARS or vertices > MAX_VERTICES:
        raise InputError(
            f"a plan takes at most {MAX_PILLARS:,} outlines and {MAX_VERTICES:,} vertices"
        )


def refuse(faults: list[str]) -> None:
    """Raise the first few faults as one error, if there are any."""
    if len(faults) > MOST_FAULTS:
        faults = [*faults[:MOST_FAULTS], "... and more"]
    if faults:
        raise InputError("\n".join(faults))
