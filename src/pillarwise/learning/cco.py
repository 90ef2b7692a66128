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
    """At an exploration level: the three compressions, spiral, orbit, transition and predation."""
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
    """The `synchronous` variant makes a generation's proposals from one state, so that they can be
    evaluated together. In the published method each member sees what the one before it did."""

    def __init__(
        self,
        objective: Objective,
        dimensions: int,
        population: int,
        seed: int,
        synchronous: bool = True,
    ) -> None:
        self._objective = objective
        self._d = dimensions
        self._synchronous = synchronous
        self._random = np.random.default_rng(seed)
        self.points = self._random.random((population, dimensions))
        self.values = self._evaluate(self.points)
        last_best = population - 1 - int(self.values[::-1].argmin())
        self.best, self.least = self.points[last_best].copy(), float(self.values[last_best])
        self._first_aggregation = self._aggregation(self.points)
        self._lambda = abs(self._z()) * self._u()
        self._weights = spiral_weights(population)
        self._rejected = self._spirals = self._orbits = 0

    def run(self, generations: int) -> Iterator[float]:
        """The least value so far: at the start, and after each generation."""
        yield self.least
        members = range(len(self.points))
        for self._k in range(1, generations + 1):
            progress = self._k / generations
            stalled = self._rejected >= 15
            self._tau, self._omega = schedules(progress)
            self._c, self._death = (0.8, 0.02) if stalled else (1 - progress, 0.02 * self._tau)
            for batch in [members] if self._synchronous else [[i] for i in members]:
                turns = [self._draw(i) for i in batch]
                proposals = np.array([self._propose(turn) for turn in turns])
                for outcome in zip(turns, proposals, self._evaluate(proposals), strict=True):
                    self._select(*outcome)
            yield self.least

    def _evaluate(self, points: Floats) -> Floats:
        values = np.asarray(self._objective(points), dtype=float)
        return np.where(np.isfinite(values), values, np.inf)

    def _u(self) -> float:
        return self._random.random()

    def _z(self) -> float:
        return self._random.standard_normal()

    def _us(self) -> Floats:
        return self._random.random(self._d)

    def _levy(self, count: int) -> Floats:
        first, second = self._random.standard_normal((2, count))
        return np.asarray(_LEVY * first * np.abs(second) ** 1.5)

    def _anyone(self) -> Floats:
        return np.asarray(self.points[self._random.integers(len(self.points))])

    def _aggregation(self, x: Floats) -> float:
        worst = self.points[self.values.argmax()]
        return abs(float(np.mean((x - self.best) / (worst - self.best + _EPSILON))))

    def _draw(self, i: int) -> _Turn:
        order = self._random.permutation(len(self.points))
        return _Turn(
            member=i,
            x=self.points[i],
            peers=self.points[order[:4]],
            rival=order[i],
            sign=1 if self._u() < 0.5 else -1,
            eta=self._tau + self._u(),
            r=self._us(),
            a1=self._u(),
            a2=self._u(),
        )

    def _propose(self, turn: _Turn) -> Floats:
        move = min(int(np.searchsorted(np.cumsum(move_odds(self._c)), self._u())), 6)
        others = (self._spiral, self._orbit, self._transition, self._predation)
        v = self._compress(turn, move) if move < 3 else others[move - 3](turn)
        if self._u() < self._death:
            v = self._rebirth(turn)
        outside = ~((v >= 0) & (v <= 1)) if self._u() < 0.5 else ~np.isfinite(v)
        return np.where(outside, self._us(), v).clip(0, 1)

    def _compress(self, turn: _Turn, kind: int) -> Floats:
        x = turn.x
        p1, p2, p3, p4 = turn.peers
        size = abs(self._z())
        if kind == 0:
            drift = (self._u() < 0.5) * size * ((self.best + p1) / 2 - p2)
            v = x + drift + self._u() / 2 * (p3 - p4)
        elif kind == 1:
            v = np.where(self._us() < self._u(), p3 + size * (p1 - p2), x)
        else:
            v = p3 + size * (self.best - x + p1 - p2)
        if self._rejected > 0.8 * len(self.points) or self._u() > self._c:
            v = np.where(self._us() < 0.2 * (1 + self._c), v, x)
        return np.asarray(v)

    def _spiral(self, turn: _Turn) -> Floats:
        x, r = turn.x, turn.r
        p1, p2, p3, _ = turn.peers
        rival = self.points[turn.rival]
        beaten = self.values[turn.rival] < self.values[turn.member]
        better, other = (rival, x) if beaten else (x, rival)
        step = better - turn.eta * other
        aggregation = self._aggregation(x)
        close = aggregation < self._first_aggregation
        a, b = (self.points.mean(0) - x, self.best - x) if close else (p2 - p3, p1 - x)
        v = better + turn.sign / 2 * r * step
        v += self._tau**2 * self._weights[turn.member] * (1 - r) * np.abs(step)
        v += 2 * (self._u() * a + self._u() * b) * aggregation / self._k
        self._spirals += 1
        if self._spirals % 11 == 0:
            between = turn.a1 * self._anyone() + (1 - turn.a1) * self._anyone()
            v = np.floor(between + 0.5) + turn.sign * turn.a1 * r * v / self._k**4
        return np.asarray(v)

    def _orbit(self, turn: _Turn) -> Floats:
        centres = [*self.points[self.values.argsort(kind="stable")[:3]], self.points.mean(0)]
        centre = centres[self._random.integers(4)]
        odds = self._u()
        phi, psi = ((self._random.permutation(360)[: self._d] + 1) * np.pi / 360 for _ in range(2))
        if odds < 0.33:
            turning = np.cos(phi) * np.sin(psi)
        else:
            turning = np.cos(psi) * (np.sin(phi) if odds < 0.5511 else 1)
        turn.parasitic = self._u() < 0.25
        self._orbits += 1
        if self._orbits % 6 == 0:
            return np.asarray(self.best * (1 - turn.r + turn.r / (self._anyone() + _EPSILON)))
        return np.asarray(centre + 2 * self._omega * turn.sign * turning * (centre - turn.x))

    def _transition(self, turn: _Turn) -> Floats:
        x = turn.x
        best = self.best
        signed = self._c * turn.sign
        if turn.member % 2 == 0:  # the odd members, counting from 1
            flight = self._tau**2 * self._levy(self._d) * np.abs(best - turn.eta * x)
            return np.asarray(self._c / self._k * (turn.a1 * best - self._u() * x) + flight)
        swing = 2 * turn.r * (x - turn.eta * best) + self._us() / 2 * (1 - signed * self._us())
        return np.asarray((best + turn.peers[0]) / 2 + signed * swing)

    def _predation(self, turn: _Turn) -> Floats:
        aggregation = self._aggregation(turn.x)
        c = self._c
        if aggregation > self._first_aggregation:
            xi = 0.0
        elif aggregation > self._lambda * self._first_aggregation:
            xi = self._tau**5 * turn.eta / (math.pi * (1 + c * c))
        else:
            xi = self._tau**5 * c * c * self._z()
        swing = turn.sign * np.sin(np.pi * c * self._us())
        return np.asarray((1 + xi) * self.best + swing * (self.best - turn.x))

    def _rebirth(self, turn: _Turn) -> Floats:
        if self._u() > self._c:
            return self._us()
        scaled = self.best * (self._levy(1)[0] if turn.a1 > turn.a2 else abs(self._z()))
        return np.full(self._d, scaled.min() + self._u() * np.ptp(scaled))

    def _select(self, turn: _Turn, proposal: Floats, value: float) -> None:
        i = turn.member
        last_worst = len(self.values) - 1 - int(self.values[::-1].argmax())
        self._rejected += 1
        if value < self.values[i]:
            self._rejected = 0
            for member in [i, last_worst] if turn.parasitic else [i]:
                self.points[member], self.values[member] = proposal, value
        if self.values[i] <= self.least:
            self.best, self.least = self.points[i].copy(), float(self.values[i])
