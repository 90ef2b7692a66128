"""A table of pillars while it is read and checked. `intake.py` makes a Mine of it."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pillarwise.assessment.log import Entry
from pillarwise.assessment.site import Site
from pillarwise.errors import InputError
from pillarwise.rock import features
from pillarwise.rock.arrays import Columns, Flags, Indices, Words
from pillarwise.rock.crown import STEEP_ENOUGH
from pillarwise.rock.layout import not_square, ratio_conflicts, sizes_of
from pillarwise.rock.quantities import COLUMNS, STOPE_KINDS
from pillarwise.wording import listed, option, setting

_CROWN_DEPTH = 2  # widths: a steep pillar that lies no deeper is a crown
# A default gives way where the row states the same thing in other terms.
_ALTERNATIVE = {"room_width": "extraction", "extraction": "room_width", "width": "width_to_height"}
# A default that there is no such feature gives way where the row describes one.
_DENIES = {
    "joints_per_pillar": "joint",
    "band_thickness": "band",
    "weak_band": "band",
    "floor_thickness": "floor",
}
# A default is not worth listing unless some row has the quantity that it acts with.
_ONLY_MATTERS_WITH = {"mi": "gsi", "disturbance": "gsi", "density": "depth"}


@dataclass
class Inventory:
    """Every declared column, with NaN or "" for what is not given.

    `rows` holds the row numbers of the source, and `headings` the source's own names for the
    columns it has. `near_misses` are the unread headings that mention a quantity. `features` are
    the further columns that a trained model takes, and `notes` the columns that mean nothing here.

    These go by position among the pillars: `faults`, which say what is wrong with each; `carried`,
    whose damage an earlier register reports; `damage_noted`, whose notes speak of damage that
    `observed` does not; `defects_noted` likewise, by kind; and `extracted`, which are gone.

    `entities` counts what a drawing held. `log` has the dated inspections of the source's other
    sheets; for `problems` and `unplaced_damage`, see Account.
    """

    rows: Indices
    numbers: Columns
    words: dict[str, Words]
    headings: dict[str, str]
    faults: defaultdict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    source: dict[str, str] = field(default_factory=dict)
    understood: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    defaults_used: dict[str, str] = field(default_factory=dict)
    features: Columns = field(default_factory=dict)
    carried: list[int] = field(default_factory=list)
    notes: dict[str, Words] = field(default_factory=dict)
    damage_noted: list[int] = field(default_factory=list)
    defects_noted: dict[str, list[int]] = field(default_factory=dict)
    extracted: list[int] = field(default_factory=list)
    near_misses: dict[str, str] = field(default_factory=dict)
    entities: pd.DataFrame | None = None
    log: list[Entry] = field(default_factory=list)
    problems: list[tuple[str, str, str]] = field(default_factory=list)
    unplaced_damage: list[str] = field(default_factory=list)

    @classmethod
    def blank(cls, rows: Indices) -> "Inventory":
        numbers = {n: np.full(len(rows), np.nan) for n, q in COLUMNS.items() if q.numeric}
        words = {n: np.full(len(rows), "", object) for n, q in COLUMNS.items() if not q.numeric}
        return cls(rows, numbers, words, {})

    @classmethod
    def of(cls, count: int, values: Mapping[str, Any]) -> "Inventory":
        """From values that are checked already: one for every pillar, or an array."""
        inventory = cls.blank(np.arange(1, count + 1))
        for name, value in values.items():
            inventory.column(name)[:] = value
            inventory.headings[name] = name
        return inventory

    def __len__(self) -> int:
        return len(self.rows)

    def column(self, name: str) -> NDArray[Any]:
        return self.numbers[name] if name in self.numbers else self.words[name]

    def given(self, name: str) -> Flags:
        return ~np.isnan(self.numbers[name]) if name in self.numbers else self.words[name] != ""

    def fault(self, where: Flags, name: str, cause: Callable[[int], str]) -> None:
        """Record a fault in the column `name` of some rows. `cause` words it for one position."""
        for i in np.flatnonzero(where).tolist():
            heading = self.headings.get(name, name)
            row = f"row {self.rows[i]}" if self.rows[i] else "no row in the table"
            self.faults[i].append(f"{row}, column '{heading}': {cause(i)}")

    def record(self, heading: str, faults: Mapping[int, str]) -> None:
        """Faults of a column's cells, by position."""
        for i, cause in faults.items():
            self.faults[i].append(f"row {self.rows[i]}, column '{heading}': {cause}")

    def flags(self, positions: Sequence[int] | Indices) -> Flags:
        """True for the pillars at these positions."""
        return np.isin(np.arange(len(self)), positions)

    @property
    def at_fault(self) -> Flags:
        """The rows for which a fault has been recorded so far."""
        return self.flags(list(self.faults))


def complete(inventory: Inventory, site: Site) -> None:
    """Fill in names and defaults, and record a fault for each row that contradicts itself."""
    name_rows(inventory)
    _check_ids(inventory)
    _refuse_near_misses(inventory, site)
    unknown_dip = ~inventory.given("dip") & ("dip" not in site.defaults)
    _apply_defaults(inventory, site)
    _complete_stopes(inventory, unknown_dip)
    _check_ratio(inventory)
    _check_cover(inventory)
    _complete_shape(inventory)
    _, _, height = sizes_of(inventory.numbers)
    for name, where, cause in features.contradictions(inventory.numbers, height):
        inventory.fault(where, name, cause)


def require(inventory: Inventory, site: Site, placed: Flags) -> None:
    """Record a fault for each row that lacks a value. A pillar `placed` on a plan needs no rooms."""
    names = {*inventory.headings, *site.defaults}
    if placed.any():
        names.add("extraction")
    if missing := missing_columns(names):
        drawn = inventory.headings.get("width") == "outline"
        where = f" in a table, with {option('properties')}" if drawn else ""
        read = "".join(f". Read: {line}" for line in inventory.understood[:1])
        raise InputError(
            f"no column for {'; '.join(missing)}. Add it{where}, or give it {setting('defaults')}, or "
            f"name its heading {setting('columns')}{read}"
        )
    _check_gaps(inventory, placed)


def missing_columns(names: set[str]) -> list[str]:
    """What a table with columns of these `names` still needs, in words."""
    missing = [] if "ucs" in names else ["ucs"]
    if len(names & {"width", "height", "width_to_height"}) < 2:
        missing += [name for name in ("width", "height") if name not in names]
    if "stress" not in names and not ("depth" in names and names & {"room_width", "extraction"}):
        missing.append("stress (or depth, with room_width or extraction)")
    return missing


def name_rows(inventory: Inventory) -> None:
    """A pillar with no id is known by its row."""
    unnamed = ~inventory.given("id")
    prefix = "row " if "id" in inventory.headings else ""
    inventory.words["id"][unnamed] = [f"{prefix}{row}" for row in inventory.rows[unnamed]]


def _check_ids(inventory: Inventory) -> None:
    ids = inventory.words["id"]
    repeated = pd.Series(ids, dtype=object).duplicated(keep=False).to_numpy()
    places = defaultdict(list)
    for name, row in zip(ids[repeated], inventory.rows[repeated], strict=True):
        places[name].append(str(row))

    def cause(i: int) -> str:
        rows = places[ids[i]]
        shown = ", ".join(rows[:5]) + (", ..." if len(rows) > 5 else "")
        return f"the id '{ids[i]}' is repeated (rows {shown}); give each pillar its own"

    inventory.fault(repeated, "id", cause)


def _refuse_near_misses(inventory: Inventory, site: Site) -> None:
    """A default must not stand in for a column that is there, under a heading that is not known."""
    for name, heading in inventory.near_misses.items():
        if name in site.defaults and name not in inventory.headings:
            raise InputError(
                f"column '{heading}' is not understood, and the default {name} would be used instead. "
                f'Map it to "{name}" or to "ignore" {setting("columns")}'
            )


def _apply_defaults(inventory: Inventory, site: Site) -> None:
    """Fill blanks with the site's defaults or our own, and note those that bear on a rating."""
    given = {name: inventory.given(name) for name in COLUMNS}
    described = {name: features.is_described(inventory.numbers, of) for name, of in _DENIES.items()}
    for name, quantity in COLUMNS.items():
        value = site.defaults.get(name, quantity.default)
        blank = ~given[name] & ~given[_ALTERNATIVE.get(name, name)]
        if name == "gsi":
            blank &= ~given["rmr"] & ~given["q"]
        if name in features.DESCRIBES:  # it is declared after what says that its feature is there
            blank &= features.has(inventory.numbers, features.DESCRIBES[name])
        if name in _DENIES and value in (0, "no"):
            blank &= ~described[name]
        if name == "height":
            blank &= ~(given["width"] & given["width_to_height"])
        if value is None or not blank.any():
            continue
        inventory.column(name)[blank] = value
        if name in _ONLY_MATTERS_WITH and not inventory.given(_ONLY_MATTERS_WITH[name]).any():
            continue
        shown = f"{value:g} {quantity.symbol}".rstrip() if quantity.numeric else value
        origin = "site file" if name in site.defaults else "default"
        if name in site.typed_defaults:
            origin = "typed in the project"
        inventory.defaults_used[name] = f"{shown} ({origin}; {blank.sum()} of {len(blank)} rows)"


def _complete_stopes(inventory: Inventory, unknown_dip: Flags) -> None:
    """A stope is vertical unless its dip is given. A steep pillar just under the surface is a crown."""
    kind = inventory.words["kind"]
    given = inventory.numbers
    if (upright := np.isin(kind, STOPE_KINDS) & unknown_dip).any():
        given["dip"][upright] = 90.0
        inventory.defaults_used["dip"] = (
            f"90 degrees in stopes and 0 elsewhere (default; {unknown_dip.sum()} of {len(kind)} rows)"
        )
    width, _, _ = sizes_of(given)
    at_surface = given["depth"] <= _CROWN_DEPTH * width
    crowns = np.isin(kind, ["", "sill"]) & (given["dip"] >= STEEP_ENOUGH) & at_surface
    if crowns.any():
        kind[crowns] = "crown"
        inventory.headings.setdefault("kind", "dip and depth")
        inventory.warnings.append(
            "Taken as crowns, since they are steep and just under the surface: "
            f"{listed(inventory.words['id'][crowns])}. Check their kind and depth."
        )


def _check_ratio(inventory: Inventory) -> None:
    width, height, ratio = (inventory.numbers[n] for n in ("width", "height", "width_to_height"))
    inventory.fault(
        ratio_conflicts(width, height, ratio) > 1,
        "width_to_height",
        lambda i: (
            f"w/h is given as {ratio[i]:g}, but width {width[i]:g} m over height "
            f"{height[i]:g} m is {width[i] / height[i]:.2f}"
        ),
    )


def _check_cover(inventory: Inventory) -> None:
    cover = inventory.numbers["least_cover"]
    depth = inventory.numbers["depth"]
    inventory.fault(
        (cover > depth * (1 + 1e-6)) & (inventory.words["kind"] != "crown"),
        "least_cover",
        lambda i: f"{cover[i]:g} m of rock is more than its depth of {depth[i]:g} m, soil and all",
    )


def _complete_shape(inventory: Inventory) -> None:
    """A rib has infinite length, unless it states one: that gives the heavier load."""
    shape = inventory.words["shape"]
    width = inventory.numbers["width"]
    length = inventory.numbers["length"]
    inventory.fault(
        (shape == "square") & not_square(width, length),
        "shape",
        lambda i: f"a pillar {width[i]:g} m by {length[i]:g} m is not square",
    )
    length[(shape == "rib") & np.isnan(length)] = np.inf


def _check_gaps(inventory: Inventory, placed: Flags) -> None:
    """Name what a row lacks. A cell that was unreadable has been reported already."""
    has = inventory.given
    readable = ~inventory.at_fault
    sized = np.sum([has("width"), has("height"), has("width_to_height")], axis=0) >= 2
    rooms = has("room_width") | has("extraction") | placed
    for name in ("width", "height"):
        inventory.fault(readable & ~sized & ~has(name), name, lambda _: "the value is missing")
    inventory.fault(readable & ~has("ucs"), "ucs", lambda _: "the value is missing")
    unloaded = readable & ~has("stress")
    cause = "the value is missing; the load needs stress, or depth with room_width or extraction"
    if "stress" in inventory.headings:
        inventory.fault(unloaded & ~(has("depth") & rooms), "stress", lambda _: cause)
    else:
        spacing = "extraction" if "extraction" in inventory.headings else "room_width"
        inventory.fault(unloaded & ~has("depth"), "depth", lambda _: cause)
        inventory.fault(unloaded & ~rooms, spacing, lambda _: cause)
