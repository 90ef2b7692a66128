"""The simulator as a rating uses it: the surrogate inside its domain, and the solver outside."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from pillarwise.rock.arrays import ByPillar, Columns, Flags, Floats, Words, among, filled, taken
from pillarwise.rock.formulas import METHODS
from pillarwise.rock.layout import Layout
from pillarwise.simulation.structure_surrogate import LEAST_RATIO, structure_surrogate
from pillarwise.simulation.surrogate import DOMAIN, covers, default_surrogate

if TYPE_CHECKING:
    from pillarwise.simulation.batch import Outcome, Proportions
    from pillarwise.simulation.case import Case

_NEEDS_SOLVER = "it lies outside the surrogate's domain"
_UCS = 100.0  # MPa. Strength is proportional to UCS, so one solve serves any.


def as_simulated(sizes: Layout, rooms: Floats, rock: Columns) -> Columns:
    """Pillars as the simulator takes them, with the `gsi`, `mi` and `disturbance` of their `rock`.

    Rooms that are not known are as wide as the pillar. Proportions beyond the method's range are
    held at its limit (safety rule 8).
    """
    ratio = np.clip(sizes.width / sizes.height, *METHODS["simulation"].limits("width_to_height"))
    room_to_width = np.clip(filled(rooms / sizes.width, 1), *DOMAIN["room_to_width"])
    return {
        "width": sizes.width,
        "length": sizes.length,
        "height": sizes.width / ratio,
        "room_width": sizes.width * room_to_width,
        "ucs": np.full(len(ratio), _UCS),
        **{name: rock[name] for name in ("gsi", "mi", "disturbance")},
    }


def first_trouble(first: Words, second: Words) -> Words:
    """For each pillar, why one of two solves gave no answer; "" if both gave one."""
    return np.where(first != "", first, second)


@dataclass(frozen=True)
class Answers(ByPillar):
    """`values` are NaN where there is `trouble`, which then says why."""

    values: Floats
    no_peak: Flags
    trouble: Words

    @staticmethod
    def none(count: int) -> "Answers":
        return Answers(np.full(count, np.nan), np.zeros(count, bool), np.full(count, "", object))


@dataclass(frozen=True)
class StructureAnswers:
    """`flawed` is strength with structure over sound strength, and `gain` what support adds to
    that.

    Both are NaN where there is `trouble`.
    """

    flawed: Floats
    gain: Floats
    by_surrogate: Flags
    trouble: Words


@dataclass(frozen=True)
class Simulator:
    """A source of simulated strengths, ratios and yields.

    `direct` bypasses the surrogate. Without `may_solve`, what the surrogate lacks has no answer.
    One that `estimates` takes the surrogate's nearest answer for any structure, which shows trends.

    It remembers its solves, so that what-ifs on one mine share them.
    """

    direct: bool = False
    may_solve: bool = True
    estimates: bool = False
    _compared: "dict[Proportions, dict[str, float | None]]" = field(
        default_factory=dict, repr=False
    )
    _solved: "dict[Case, Outcome]" = field(default_factory=dict, repr=False)

    def by_surrogate(self, pillars: Columns) -> Flags:
        """The pillars that the surrogate of a sound pillar is to answer for."""
        return covers(pillars) & (not self.direct)

    def strengths(self, pillars: Columns, by_surrogate: Flags) -> Answers:
        """Strength [MPa] in a compression test: `by_surrogate` for some, and solved for the rest."""
        answers = Answers.none(len(by_surrogate))
        if by_surrogate.any():
            answers.values[by_surrogate] = default_surrogate().strength(
                taken(pillars, by_surrogate)
            )
        unloaded = {"test": "compress", "stress": None, "initial_stress": (0.0, 0.0, 0.0)}
        cases = {i: _keys(pillars, i) | unloaded for i in np.flatnonzero(~by_surrogate).tolist()}
        for i, outcome in self._outcomes(cases, answers).items():
            if outcome.strength is None:
                answers.trouble[i] = "the compression test gave no strength"
            else:
                answers.values[i] = outcome.strength
                answers.no_peak[i] = outcome.no_peak
        return answers

    def ratios(self, proportions: Columns) -> StructureAnswers:
        """What structure takes from pillars of these proportions, and what support gives back."""
        surrogate = structure_surrogate()
        by_surrogate = (surrogate.covers(proportions) & (not self.direct)) | self.estimates
        by_surrogate |= surrogate.is_sound(proportions)
        covered = proportions if by_surrogate.all() else taken(proportions, by_surrogate)
        flawed = among(by_surrogate, surrogate.flawed(covered))
        gain = among(by_surrogate, surrogate.gain(covered))

        left = ~by_surrogate
        all_band = proportions["band_thickness"] >= 1  # as a share of the height
        trouble = np.where(left & all_band, "its band does not fit in it", "").astype(object)
        to_solve = left & ~all_band
        for i, solved in self._solved_ratios(proportions, to_solve).items():
            if solved is None:
                trouble[i] = _NEEDS_SOLVER
            elif solved["flawed"] is None or solved["supported"] is None:
                trouble[i] = "the compression test with its structure gave no strength"
            else:
                flawed[i] = min(max(solved["flawed"], LEAST_RATIO), 1)
                gain[i] = max(solved["supported"] - solved["flawed"], 0)
        if to_solve.any() and not self.direct:
            flawed[left] = surrogate.in_line_with(taken(proportions, left), flawed[left])
        return StructureAnswers(flawed, gain, by_surrogate, trouble)

    def yields(self, pillars: Columns, initial: Floats) -> Answers:
        """The yielded fraction by the solver, under a `stress`, mined from `initial` (3, count)."""
        answers = Answers.none(initial.shape[1])
        cases = {
            i: _keys(pillars, i) | {"initial_stress": tuple(stresses)}
            for i, stresses in enumerate(initial.T.tolist())
        }
        for i, outcome in self._outcomes(cases, answers).items():
            answers.values[i] = outcome.yielded_fraction
        return answers

    def _solved_ratios(
        self, proportions: Columns, rows: Flags
    ) -> dict[int, dict[str, float | None] | None]:
        """The solver's ratios for some `rows`, by position; None for one that it may not solve."""
        pillars = {i: _known_keys(proportions, i) for i in np.flatnonzero(rows).tolist()}
        if pillars and self.may_solve:
            from pillarwise.simulation.batch import ratios_of_each

            unsolved = (pillar for pillar in pillars.values() if pillar not in self._compared)
            self._compared.update(ratios_of_each(unsolved))
        return {i: self._compared.get(pillar) for i, pillar in pillars.items()}

    def _outcomes(self, keys: dict[int, dict[str, Any]], answers: Answers) -> "dict[int, Outcome]":
        """The outcomes of the cases that have an answer. The others' trouble goes into `answers`."""
        if not keys:
            return {}
        from pillarwise.simulation.case import Case

        cases = {i: Case.of(values) for i, values in keys.items()}
        if self.may_solve:
            from pillarwise.simulation.batch import solve_each

            self._solved.update(solve_each(c for c in cases.values() if c not in self._solved))
        outcomes = {i: self._solved[case] for i, case in cases.items() if case in self._solved}
        for i in cases:
            answers.trouble[i] = outcomes[i].trouble if i in outcomes else _NEEDS_SOLVER
        return {i: outcome for i, outcome in outcomes.items() if not outcome.trouble}


def _keys(pillars: Columns, i: int) -> dict[str, Any]:
    """One pillar's values, rounded so that pillars that are alike share a solve."""
    return {name: round(float(column[i]), 9) for name, column in pillars.items()}


def _known_keys(pillars: Columns, i: int) -> "Proportions":
    """The same without its blanks, in a form that can be hashed."""
    return tuple((name, value) for name, value in _keys(pillars, i).items() if not np.isnan(value))
