"""The load on each pillar of a plan, and the cascade: a pillar past its strength drops to its
residual load, and sheds the rest (safety rule 7)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pillarwise.panel.elastic import Elastic
from pillarwise.panel.shedding import Areas
from pillarwise.progress import listener
from pillarwise.rock.arrays import ByPillar, Flags, Floats, Indices, filled

_SAME = 1.005  # a plan's concentration within this of the rooms' own is that, but for its sampling
_BESIDE_A_GAP = 1.1  # times the concentration of its own rooms
_LEAST_CONCENTRATION = 1.01


@dataclass(frozen=True)
class Bearing(ByPillar):
    """What settles each pillar's load, besides its neighbours. NaN is what the input does not give.

    `areas` are those of the pillars themselves [m2], and `concentration` is by each one's own
    rooms. `virgin` is the stress across the seam, and `given` a stated pillar stress [MPa]. Where
    `arching` is credited, the elastic load governs even if it is the lighter. It could be
    credited to those that `can_arch`.
    """

    areas: Floats
    concentration: Floats
    virgin: Floats
    given: Floats
    can_arch: Flags
    arching: Flags


@dataclass(frozen=True)
class Stresses(ByPillar):
    """Each pillar's tributary concentration, its elastic stress, and the stress that governs [MPa]."""

    concentration: Floats
    elastic: Floats
    governing: Floats

    def where(self, chosen: Flags, others: "Stresses") -> "Stresses":
        """These for the chosen pillars, and the `others` for the rest."""
        pairs = zip(vars(self).values(), vars(others).values(), strict=True)
        return Stresses(*(np.where(chosen, mine, theirs) for mine, theirs in pairs))


@dataclass(frozen=True)
class Cascade:
    """`steps` is the round in which each pillar fails, or 0. `stresses` are those under which it
    does, or else those at the end. `down` has the pillars that were down before, too."""

    steps: Indices
    stresses: Stresses
    down: Flags


@dataclass(frozen=True)
class Lines:
    """Each pillar's loads [MPa] as straight lines. Its `tributary` load is that on its own ground, but
    never under the `least`. Its `elastic` load is that without the missing rock. Either rises by
    `gain` times the stress that is shed on it."""

    least: Floats
    tributary: Floats
    elastic: Floats
    gain: Floats


@dataclass(frozen=True)
class Roof:
    """Shares its weight among the pillars that stand: by tributary areas, and elastically.

    `missing` pillars are down from the start and carry nothing. Without a depth, `elastic` gives NaN.
    """

    bearing: Bearing
    missing: Flags
    areas: Areas
    elastic: Elastic

    @cached_property
    def intact(self) -> Stresses:
        """With every pillar standing, the missing ones too. A given stress is taken to be for this."""
        nobody = np.zeros(len(self.missing), dtype=bool)
        elastic = self.elastic(nobody, np.zeros(len(nobody)))
        governing = self._computed(self._intact_concentration, elastic)
        return Stresses(self._intact_concentration, elastic, filled(self.bearing.given, governing))

    @cached_property
    def start(self) -> Stresses:
        """Without the missing pillars, and before anything fails."""
        none = np.zeros(len(self.missing))
        return self._stresses(self.missing, none, self.elastic(self.missing, none))

    def follow(
        self, strength: Floats, residual: Floats, failed: Flags, until: int | None = None
    ) -> Cascade:
        """Fail every pillar whose load is over its strength, until none is, or pillar `until` has.

        Pillars that have `failed` already carry their `residual` stress, as later failures do. The
        elastic solve is dear, so it is made only when tributary loads fail no more. That the ground
        then finds a balance says nothing of safety: an elastic roof never caves.
        """
        down = self.missing | failed
        crushed = self.missing
        residual = np.where(self.missing, 0.0, residual)
        steps = np.zeros(len(down), dtype=np.intp)
        elastic = self.start.elastic
        met = self.start
        while not down.all() and (until is None or not down[until]):
            listener().pulse(f"Following failures: {down.sum():,} pillars are down")
            met = self._stresses(down, residual, elastic).where(~down, met)
            failing = ~down & (met.governing > strength)
            crushing = down & ~crushed & (elastic > residual)
            if failing.any():
                steps[failing] = steps.max() + 1
                down = down | failing
            elif crushing.any():
                crushed = crushed | crushing
                elastic = np.maximum(elastic, self.elastic(crushed, residual))
            else:
                break
        return Cascade(steps, met, down)

    def lines(self, ground: Floats) -> Lines:
        """For pillars that have so much `ground` of their own [m2]."""
        bearing = self.bearing
        reference = self._reference_concentration
        tributary = bearing.virgin * ground / bearing.areas
        least = bearing.virgin * self._intact_concentration
        elastic = self.start.elastic
        if np.isnan(given := bearing.given).all():
            return Lines(least, tributary, elastic, np.ones(len(ground)))
        tributary_rise = tributary - bearing.virgin * reference
        elastic_rise = (elastic - self.intact.elastic).clip(0)
        return Lines(
            least=filled(given, least),
            tributary=filled(given + self._gain * tributary_rise, tributary),
            elastic=filled(given + self._gain * elastic_rise, elastic),
            gain=filled(self._gain, 1.0),
        )

    def _stresses(self, down: Flags, residual: Floats, elastic: Floats) -> Stresses:
        given = self.bearing.given
        bearable = np.nan_to_num(residual * self.bearing.areas / self.bearing.virgin)
        concentration = self._concentration(self.areas(down, bearable))
        governing = self._computed(concentration, elastic)
        if not np.isnan(given).all():
            governing = np.where(
                np.isnan(given), governing, given + self._shed(concentration, elastic)
            )
        return Stresses(concentration, elastic, governing)

    def _shed(self, concentration: Floats, elastic: Floats) -> Floats:
        """What failures add to a given stress."""
        rises = concentration - self._reference_concentration, elastic - self.intact.elastic
        return np.asarray(self._computed(*rises).clip(0) * self._gain)

    @cached_property
    def _gain(self) -> Floats:
        """A given stress that is over the computed one gains more, in proportion."""
        before = self._computed(self._reference_concentration, self.intact.elastic)
        return np.maximum(self.bearing.given / before, 1)

    def _computed(self, concentration: Floats, elastic: Floats) -> Floats:
        heavier = np.fmax(self.bearing.virgin * concentration, elastic)
        return np.where(self.bearing.arching, filled(elastic, heavier), heavier)

    def _concentration(self, ground: Floats) -> Floats:
        """The heavier of what the plan gives and what a pillar's own rooms give."""
        own = self.bearing.concentration
        local = np.maximum(ground / self.bearing.areas, _LEAST_CONCENTRATION)
        return np.where(local <= _SAME * own, own, local)

    @cached_property
    def _reference_concentration(self) -> Floats:
        """That which a given stress is taken to allow for.

        Beside a gap in the plan, it is that of the pillar's own rooms, or as much more as the stress is
        high enough for. So a pillar that is left out of a table still sheds its load.
        """
        bearing = self.bearing
        intact = self._intact_concentration
        allowed = np.clip(bearing.given / bearing.virgin, bearing.concentration, intact)
        return np.where(intact > _BESIDE_A_GAP * bearing.concentration, allowed, intact)

    @cached_property
    def _intact_concentration(self) -> Floats:
        nobody = np.zeros(len(self.missing), dtype=bool)
        return self._concentration(self.areas(nobody, np.zeros(len(nobody))))
