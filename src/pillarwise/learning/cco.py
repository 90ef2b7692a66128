"""The Cuckoo Catfish Optimizer (Wang et al., 2025), minimising over the unit cube.

Departures: several moves depend on the origin and the units, so the search is always in the unit
cube; and a member that dies is redrawn in each coordinate, not on the cube's diagonal.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from pillarwise.rock.arrays import Floats

Objective = Callable[[Floats], Floats]
"""From points (count, dimensions) to their values."""

_EPSILON = 2.0**-52
_STALLED = 15  # proposals rejected in a row
_LEVY = 0.05 * 0.8897094187


def schedules(progress: float) -> tuple[float, float]:
    """The shrink factor and the orbit's radius, which both fall from 1 to 0."""
    shrink = max(1 - math.sin(math.pi * progress / 2), 0) ** progress
    return shrink, 1 - (math.expm1(progress) / (math.e - 1)) ** 2


def spiral_weights(population: int) -> Floats:
    numbers = np.arange(1, population + 1)
    angles = np.pi * (1 - 10 * numbers / population)
    return np.asarray(
        1.34 * np.exp(0.1 * angles) * np.where(numbers % 2, np.sin(angles), np.cos(angles))
    )


def move_odds(c: float) -> list[float]:
    """The chance of each move at the exploration level `c`.

    They are the three compressions, the spiral, the orbit, the transition and predation.
    """
    q = 1 - c
    return [c * c, c * c * q, c * q * q, c * c * q / 2, c * c * q / 2, c * q * q, q * q]


@dataclass
class _Turn:
    """What is drawn once for a member's turn."""

    member: int
    x: Floats
    peers: Floats
    rival: int
    sign: int
    eta: float
    r: Floats
    a1: float
    a2: float
    parasitic: bool = False


class CuckooCatfish:
    """A population that searches for the least value of an objective.

    The `synchronous` variant makes a generation's proposals from one state, so that they can be
    evaluated together. In the published method each member sees what the one before it did.
    """

    def __init__(
        self,
        objective: Objective,
        dimensions: int,
        population: int,
        seed: int,
        synchronous: bool = True,
    ) -> None:
        self._objective = objective
        self._dimensions = dimensions
        self._synchronous = synchronous
        self._random = np.random.default_rng(seed)
        self.points = self._random.random((population, dimensions))
        self.values = self._evaluate(self.points)
        last_best = population - 1 - int(self.values[::-1].argmin())
        self._take_as_best(last_best)
        self._first_aggregation = self._aggregation(self.points)
        self._lambda = abs(self._normal()) * self._uniform()
        self._weights = spiral_weights(population)
        self._rejected = self._spirals = self._orbits = 0

    def run(self, generations: int) -> Iterator[float]:
        """The least value so far: at the start, and after each generation."""
        yield self.least
        members = range(len(self.points))
        batches = [list(members)] if self._synchronous else [[i] for i in members]
        for generation in range(1, generations + 1):
            self._begin(generation, progress=generation / generations)
            for batch in batches:
                turns = [self._draw(i) for i in batch]
                proposals = np.array([self._propose(turn) for turn in turns])
                for outcome in zip(turns, proposals, self._evaluate(proposals), strict=True):
                    self._select(*outcome)
            yield self.least

    def _begin(self, generation: int, progress: float) -> None:
        """Set what holds for a whole generation. A search that has stalled explores again."""
        self._generation = generation
        self._shrink, self._radius = schedules(progress)
        if self._rejected >= _STALLED:
            self._exploration = 0.8
            self._death_rate = 0.02
        else:
            self._exploration = 1 - progress
            self._death_rate = 0.02 * self._shrink

    def _evaluate(self, points: Floats) -> Floats:
        values = np.asarray(self._objective(points), dtype=float)
        return np.where(np.isfinite(values), values, np.inf)

    def _uniform(self) -> float:
        return self._random.random()

    def _normal(self) -> float:
        return self._random.standard_normal()

    def _uniforms(self) -> Floats:
        return self._random.random(self._dimensions)

    def _angles(self) -> Floats:
        """A different angle [radians] for each dimension, in half degrees up to a half turn."""
        return (self._random.permutation(360)[: self._dimensions] + 1) * np.pi / 360

    def _levy(self, count: int) -> Floats:
        first, second = self._random.standard_normal((2, count))
        return np.asarray(_LEVY * first * np.abs(second) ** 1.5)

    def _anyone(self) -> Floats:
        return np.asarray(self.points[self._random.integers(len(self.points))])

    def _aggregation(self, x: Floats) -> float:
        """How far points lie from the best, as a share of how far the worst member does."""
        worst = self.points[self.values.argmax()]
        return abs(float(np.mean((x - self.best) / (worst - self.best + _EPSILON))))

    def _draw(self, i: int) -> _Turn:
        order = self._random.permutation(len(self.points))
        return _Turn(
            member=i,
            x=self.points[i],
            peers=self.points[order[:4]],
            rival=order[i],
            sign=1 if self._uniform() < 0.5 else -1,
            eta=self._shrink + self._uniform(),
            r=self._uniforms(),
            a1=self._uniform(),
            a2=self._uniform(),
        )

    def _propose(self, turn: _Turn) -> Floats:
        """A member's next point, by one move drawn at `move_odds`, and within the cube."""
        limits = np.cumsum(move_odds(self._exploration))
        move = min(int(np.searchsorted(limits, self._uniform())), len(limits) - 1)
        others = (self._spiral, self._orbit, self._transition, self._predation)
        v = self._compress(turn, move) if move < 3 else others[move - 3](turn)
        if self._uniform() < self._death_rate:
            v = self._rebirth(turn)
        outside = ~((v >= 0) & (v <= 1)) if self._uniform() < 0.5 else ~np.isfinite(v)
        return np.where(outside, self._uniforms(), v).clip(0, 1)

    def _compress(self, turn: _Turn, kind: int) -> Floats:
        x = turn.x
        p1, p2, p3, p4 = turn.peers
        size = abs(self._normal())
        if kind == 0:
            drifted = x + size * ((self.best + p1) / 2 - p2) if self._uniform() < 0.5 else x
            v = drifted + self._uniform() / 2 * (p3 - p4)
        elif kind == 1:
            v = np.where(self._uniforms() < self._uniform(), p3 + size * (p1 - p2), x)
        else:
            v = p3 + size * (self.best - x + p1 - p2)
        if self._rejected > 0.8 * len(self.points) or self._uniform() > self._exploration:
            v = np.where(self._uniforms() < 0.2 * (1 + self._exploration), v, x)
        return np.asarray(v)

    def _spiral(self, turn: _Turn) -> Floats:
        x = turn.x
        r = turn.r
        p1, p2, p3, _ = turn.peers
        rival = self.points[turn.rival]
        beaten = self.values[turn.rival] < self.values[turn.member]
        better, other = (rival, x) if beaten else (x, rival)
        step = better - turn.eta * other
        aggregation = self._aggregation(x)
        close = aggregation < self._first_aggregation
        a, b = (self.points.mean(0) - x, self.best - x) if close else (p2 - p3, p1 - x)
        v = better + turn.sign / 2 * r * step
        v += self._shrink**2 * self._weights[turn.member] * (1 - r) * np.abs(step)
        v += 2 * (self._uniform() * a + self._uniform() * b) * aggregation / self._generation
        self._spirals += 1
        if self._spirals % 11 == 0:
            between = turn.a1 * self._anyone() + (1 - turn.a1) * self._anyone()
            v = np.floor(between + 0.5) + turn.sign * turn.a1 * r * v / self._generation**4
        return np.asarray(v)

    def _orbit(self, turn: _Turn) -> Floats:
        centres = [*self.points[self.values.argsort(kind="stable")[:3]], self.points.mean(0)]
        centre = centres[self._random.integers(4)]
        odds = self._uniform()
        phi = self._angles()
        psi = self._angles()
        if odds < 0.33:
            turning = np.cos(phi) * np.sin(psi)
        else:
            turning = np.cos(psi) * (np.sin(phi) if odds < 0.5511 else 1)
        turn.parasitic = self._uniform() < 0.25
        self._orbits += 1
        if self._orbits % 6 == 0:
            return np.asarray(self.best * (1 - turn.r + turn.r / (self._anyone() + _EPSILON)))
        return np.asarray(centre + 2 * self._radius * turn.sign * turning * (centre - turn.x))

    def _transition(self, turn: _Turn) -> Floats:
        x = turn.x
        best = self.best
        signed = self._exploration * turn.sign
        if turn.member % 2 == 0:  # the odd members, counting from 1
            flight = self._shrink**2 * self._levy(self._dimensions) * np.abs(best - turn.eta * x)
            pull = turn.a1 * best - self._uniform() * x
            return np.asarray(self._exploration / self._generation * pull + flight)
        jitter = self._uniforms() / 2 * (1 - signed * self._uniforms())
        swing = 2 * turn.r * (x - turn.eta * best) + jitter
        return np.asarray((best + turn.peers[0]) / 2 + signed * swing)

    def _predation(self, turn: _Turn) -> Floats:
        aggregation = self._aggregation(turn.x)
        c = self._exploration
        if aggregation > self._first_aggregation:
            xi = 0.0
        elif aggregation > self._lambda * self._first_aggregation:
            xi = self._shrink**5 * turn.eta / (math.pi * (1 + c * c))
        else:
            xi = self._shrink**5 * c * c * self._normal()
        swing = turn.sign * np.sin(np.pi * c * self._uniforms())
        return np.asarray((1 + xi) * self.best + swing * (self.best - turn.x))

    def _rebirth(self, turn: _Turn) -> Floats:
        if self._uniform() > self._exploration:
            return self._uniforms()
        scaled = self.best * (self._levy(1)[0] if turn.a1 > turn.a2 else abs(self._normal()))
        return np.full(self._dimensions, scaled.min() + self._uniform() * np.ptp(scaled))

    def _select(self, turn: _Turn, proposal: Floats, value: float) -> None:
        """Keep a proposal that is better. A parasitic one also takes the place of the worst member."""
        i = turn.member
        last_worst = len(self.values) - 1 - int(self.values[::-1].argmax())
        self._rejected += 1
        if value < self.values[i]:
            self._rejected = 0
            for member in [i, last_worst] if turn.parasitic else [i]:
                self.points[member] = proposal
                self.values[member] = value
        if self.values[i] <= self.least:
            self._take_as_best(i)

    def _take_as_best(self, member: int) -> None:
        self.best: Floats = self.points[member].copy()
        self.least: float = float(self.values[member])
