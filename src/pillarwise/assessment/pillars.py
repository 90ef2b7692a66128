"""Pillars as columns that cannot be changed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from types import MappingProxyType

import numpy as np

from pillarwise.rock import features, layout
from pillarwise.rock.arrays import ByPillar, Flags, Floats, Indices, Words
from pillarwise.rock.quantities import ROOF, STOPE_KINDS


@dataclass(frozen=True)
class Pillars(ByPillar):
    """Every declared column, with NaN or "" for what is not given; and the `anchor_columns`.

    `rows` are the row numbers of the source, and `features` the further columns that a trained model
    takes. `mines` and `domains` number the groups that the pillars belong to; no domain spans two
    mines. A row that is `incomplete` lacks a value, and one that is `faulty` has one that cannot be
    used: neither is rated. Damage is `carried` where only an earlier register reports it, and
    `damage_noted` where only a note does. `defects_noted` has, by kind, the pillars whose notes speak
    of one. `removed` pillars are extracted, or taken away in a what-if.
    """

    rows: Indices
    numbers: Mapping[str, Floats]
    words: Mapping[str, Words]
    features: Mapping[str, Floats]
    mines: Indices
    domains: Indices
    incomplete: Flags
    faulty: Flags
    carried: Flags
    damage_noted: Flags
    defects_noted: Mapping[str, Flags]
    removed: Flags

    def __post_init__(self) -> None:
        for name, value in list(vars(self).items()):
            if isinstance(value, Mapping):
                object.__setattr__(self, name, MappingProxyType(dict(value)))
            for column in value.values() if isinstance(value, Mapping) else [value]:
                column.flags.writeable = False

    def __len__(self) -> int:
        return len(self.rows)

    def edited(self, numbers: Mapping[str, Floats]) -> "Pillars":
        """The same pillars with some columns replaced."""
        return replace(self, numbers={**self.numbers, **numbers})

    def given(self, name: str) -> Flags:
        """The pillars that have a value in this column."""
        return ~np.isnan(self.numbers[name]) if name in self.numbers else self.words[name] != ""

    def seen(self, state: str) -> Flags:
        """The pillars that were observed in this state."""
        return np.asarray(self.words["observed"] == state)

    @property
    def ids(self) -> Words:
        return self.words["id"]

    @property
    def unusable(self) -> Flags:
        """The rows that cannot be rated, because a value is missing or wrong."""
        return self.incomplete | self.faulty

    @property
    def treated(self) -> Flags:
        """The pillars whose support is planned work, which came after the inspections."""
        return np.asarray(self.words["treated"] == "yes")

    @property
    def positioned(self) -> Flags:
        """The pillars that have both an `x` and a `y`."""
        return self.given("x") & self.given("y")

    @property
    def centres(self) -> Floats:
        """The `x` and `y` [m] of each pillar: (pillars, 2)."""
        return np.column_stack([self.numbers["x"], self.numbers["y"]])

    def is_kind(self, *kinds: str) -> Flags:
        return np.asarray(np.any([self.words["kind"] == kind for kind in kinds], axis=0))

    @cached_property
    def in_stope(self) -> Flags:
        return self.is_kind(*STOPE_KINDS)

    @property
    def has_roof(self) -> Flags:
        """The pillars for which any measurement of the roof is given."""
        return np.asarray(np.any([self.given(name) for name in ROOF], axis=0))

    @property
    def cover(self) -> Floats:
        """The least thickness of rock over a pillar's rooms [m]."""
        return np.fmin(self.numbers["least_cover"], self.numbers["depth"])

    @cached_property
    def layout(self) -> layout.Layout:
        return layout.resolve(self.numbers)

    @cached_property
    def banded(self) -> Flags:
        """With a weak band of unknown make: one that is reported or described, but has no thickness."""
        reported = self.words["weak_band"] == "yes"
        for name, described in features.stray(self.numbers):
            if features.DESCRIBES[name] == "band":
                reported |= described & (self.words["weak_band"] != "no")
        return np.asarray(reported & ~self.has("band"))

    @property
    def has_any_band(self) -> Flags:
        """With a weak band, whether its make is known or not."""
        return self.banded | self.has("band")

    def has(self, feature: str) -> Flags:
        """The pillars with a joint, fabric, band, floor or fill that can be simulated."""
        return features.has(self.numbers, feature)

    @cached_property
    def has_defect(self) -> Flags:
        """With a joint, fabric, band or weak floor that can be simulated."""
        return np.asarray(np.any([self.has(defect) for defect in features.DEFECTS], axis=0))

    @cached_property
    def slender(self) -> Flags:
        """The pillars that one joint could halve.

        A crown is left out: it is nearly always thin, and the rock quality in its own check stands
        for its joints.
        """
        return self.layout.slender & ~self.is_kind("crown")

    @property
    def joints_unknown(self) -> Flags:
        """The slender pillars whose input says nothing of joints, not even that there are none."""
        return self.slender & ~self.given("ldf") & ~features.is_stated(self.numbers, "joint")
