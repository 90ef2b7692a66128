"""Loading a pillar: mining its rooms, then closing the cell until it stands or fails.

Closure is driven, not stress: under stress control an overloaded pillar can creep on undecided.
"""

import math
from dataclasses import dataclass

import numpy as np

from pillarwise.progress import listener
from pillarwise.rock.structure import jaeger
from pillarwise.simulation.rig import NoAnswer, Rig, Status

TOLERANCE = 5e-4
"""The unbalanced stress that is left after a large step, over the stress scale."""
BEND = 0.005
"""How far one step may depart from the curve's last tangent, over the stress scale."""
DROP = 0.2
"""A pillar has failed once its load is this share under its peak (less may be one slab of wall), ..."""
STRAIN_LIMIT = 0.005
"""... or at this mean plastic strain, since wide or weak pillars never peak."""

_RELEASE_STEPS = 5
_MARKS = 6  # a test to a given closure reports the load at each sixth of it
_ON_TARGET = 1e-3
_RETRIES = 6
_FEEBLEST = 0.003  # of the rock's strength: a lighter load than this is not told from none
_CRACKING = 0.25  # of the limit of damage
_SHEARED = 0.15  # of the rock's strength: the load at which shear may start to crack a pillar
_BRITTLE = 2 / 3  # the share of its uniaxial strength that brittle rock loses: from about GSI 68
_SPALLING_STEPS = 100  # to the limit of damage
_NEAR_PEAK = 0.95
_RUNAWAY = 10  # times a given closure: a ride that ends a test that will never close


@dataclass(frozen=True)
class Point:
    closure: float
    stress: float


def _least_strength(rig: Rig) -> float:
    """The stress [MPa] at which anything in the pillar may start to fail. It sets the tolerance."""
    materials = rig.model.materials
    shear_share = rig.case.stages.shear_share
    strengths = [rig.uniaxial * (_SHEARED if shear_share else 1)]
    for plane in filter(None, [materials.joint, materials.pillar.fabric]):
        x, y, z = np.array(plane.normal)
        strengths.append(float(jaeger((x, y, z), shear_share, plane.friction, plane.cohesion)))
    strengths += [
        layer.peak.uniaxial for layer in (materials.band, materials.floor) if layer and layer.peak
    ]
    return max(min(strengths), _FEEBLEST * rig.uniaxial)


class Loading:
    """One run of a rig. Steps are sized in MPa, by the load that they would add if all were elastic.

    `peak` is the highest load with the rooms mined, and `peaked` says whether the load then fell.
    """

    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self.stages = rig.case.stages
        self.numerics = rig.case.numerics
        self.curve = [Point(0.0, self.stages.initial_stress[2])]
        self.peak = 0.0
        self.peaked = False
        self._target = self.stages.stress if self.stages.test == "excavate" else None
        self._limit = max(STRAIN_LIMIT, rig.case.rock.critical_strain or 0)
        elastic = (self.stages.closure or math.inf) / rig.case.geometry.height * rig.rock.modulus
        self._ceiling = self._target or elastic  # a light load needs a finer tolerance
        self._least = _least_strength(rig)
        self._fill_at = rig.case.fill.stress if rig.case.fill else math.inf
        self._damage = 0.0
        self._last_step = 1.0
        # The growth of load, closure and damage per unit of step, over the last one.
        self._slope = 1.0
        self._closing = 0.0
        self._damaging = 0.0

    def run(self) -> Status:
        try:
            if any(self.stages.initial_stress):
                self._mine_rooms()
            elif self.stages.confinement:
                self._confine()
            return self._close()
        except NoAnswer as stop:
            return stop.status

    @property
    def _load(self) -> float:
        return self.curve[-1].stress

    @property
    def _true_peak(self) -> float:
        """The peak, or 0 while the load is so light that a fall in it is only the roof settling."""
        return self.peak if self.peak > 0.3 * self._least else 0.0

    @property
    def _failing_load(self) -> float:
        """The load under which the pillar has failed.

        A crack or a slip also sheds load for a while, so with structure it takes some damage too.
        """
        cracking = self.rig.case.has_structure and self._damage < _CRACKING * self._limit
        if cracking or not self._true_peak or self.stages.closure is not None:
            return -math.inf
        return (1 - DROP) * self.peak

    @property
    def _scale(self) -> float:
        return max(self._load, self._least)

    def _imbalance(self, step: float) -> float:
        """Smaller steps settle further, or what they leave undone would add up."""
        scale = min(self._scale, self._ceiling)
        tightening = math.sqrt(min(1.0, max(abs(step) / scale, 0.04)))
        return TOLERANCE * self.numerics.tolerance * tightening * scale

    def _mine_rooms(self) -> None:
        """With the top held, replace the rooms by the forces that they bore and take those away."""
        borne = self.rig.room_forces()
        confining = self.rig.confining_forces()
        steps = math.ceil(_RELEASE_STEPS / self.numerics.load_step)
        for step in range(1, steps + 1):
            self.rig.apply(borne + (confining - borne) * (step / steps))
            self.rig.body.restart()
            self.rig.settle(
                self._imbalance(max(self.stages.initial_stress) / steps), crushed=self._beyond_doubt
            )
            self._accept()
            if self._crushed:
                return
        self.peak = self._load

    def _confine(self) -> None:
        self.rig.apply(self.rig.confining_forces())
        self.rig.settle(self._imbalance(self.stages.confinement))
        self._accept()

    @property
    def _beyond_doubt(self) -> float:
        """The damage at which a step that is still settling has surely passed the limit."""
        return math.inf if self.stages.closure else 1.3 * self._limit

    @property
    def _crushed(self) -> bool:
        return self.stages.closure is None and self._damage >= self._limit * (1 - _ON_TARGET)

    def _close(self) -> Status:
        self._closing = self.rig.guess_closing()
        # Without softening there is no peak to catch, and the path hardly matters.
        coarse = self.rig.rock.residual is None and self.stages.closure is not None
        coarse &= not self.rig.case.has_structure
        longest = (1.25 if coarse else 0.3) * self.numerics.load_step
        bend = math.inf if coarse else BEND * self.numerics.load_step**2
        step = (longest if self._load == 0 else longest / 3) * self._scale
        finest = math.inf  # the first step has no tangent to depart from
        while (status := self._ending()) is None:
            if self._load >= self._fill_at * (1 - 10 * _ON_TARGET):
                self.rig.place_fill()
                self._fill_at = math.inf
            allowed = self._allowed(bend)
            may_retry = step > finest
            taken, error = self._try(self._shortened(step), allowed if may_retry else math.inf)
            if may_retry and error > 2.5 * allowed and taken > finest:
                step = max(finest, taken / 2.5)
                continue
            self._record(taken)
            finest = self._allowed(bend) / 2
            step *= min(2.0, max(0.5, 0.9 * math.sqrt(allowed / (error + 1e-12))))
            step = min(step, max(self._spalling_step(), taken / 2))
            step = min(max(step, finest), longest * max(self._load, self.rig.uniaxial))
        return status

    def _spalling_step(self) -> float:
        """The longest step [MPa] while brittle rock is damaged under a load that has not yet fallen.

        The walls of a wide pillar fail in shear bands that hardly bend its curve. A long step passes
        over the start of those, and would leave the pillar up to 7 % too strong.
        """
        rock = self.rig.rock
        is_brittle = (
            rock.residual is not None
            and rock.residual.uniaxial < (1 - _BRITTLE) * self.rig.uniaxial
        )
        if not is_brittle or self._damaging <= 0 or self._load < _NEAR_PEAK * self.peak:
            return math.inf
        return self._limit / _SPALLING_STEPS * self.numerics.load_step / self._damaging

    def _allowed(self, bend: float) -> float:
        """The departure from the tangent [MPa]. Detail matters only near the peak and the target."""
        short = min((self._target or 0) - self._load, 0.3 * self._scale)
        scale = max(self._scale, self.rig.uniaxial / 2)
        return bend * scale + max(0.4 * (self.peak - self._load), 0.08 * short, 0)

    def _ending(self) -> Status | None:
        if self.stages.closure is not None:
            closed = self.curve[-1].closure >= self.stages.closure * 0.999
            return "completed" if closed or self.rig.ride > _RUNAWAY * self.stages.closure else None
        if self.peaked or self._crushed:
            return "completed" if self._target is None else "collapse"
        if self._target is not None and abs(self._load / self._target - 1) <= _ON_TARGET:
            return "equilibrium"
        return None

    def _shortened(self, step: float) -> float:
        """The step, cut so as not to pass the load to carry, the next mark or the strain limit."""
        if self._slope > 0:
            step = min(step, (self._fill_at - self._load) / self._slope)
        if self.stages.closure is not None:
            spacing = self.stages.closure / _MARKS
            closure = self.curve[-1].closure
            ahead = (math.floor(closure / spacing + 0.002) + 1) * spacing - closure
            return ahead / self._closing / max(1, math.ceil(ahead / self._closing / step - 0.01))
        if self._damaging > 0:
            step = min(step, (self._limit - self._damage) / self._damaging)
        if self._target is not None and self._load > self._target:
            return self._target - self._load
        if self._target is not None and self._slope > 0:
            return min(step, (self._target - self._load) / self._slope)
        return step

    def _try(self, step: float, allowed: float) -> tuple[float, float]:
        """Settle a step without accepting it. Returns the step and its departure from the tangent."""
        rig = self.rig
        target = self._target
        peak = self._true_peak if self.stages.closure is None else 0
        floor = self._failing_load
        for retry in range(_RETRIES + 1):
            expected = self._load + self._slope * step
            rig.body.restart(step / self._last_step)
            self._last_step = step
            lowest = max(floor, expected - 4 * allowed)
            rig.settle(self._imbalance(step), lowest, self._beyond_doubt, peak)
            if target is not None and rig.load > target * (1 - 5 * _ON_TARGET):
                rig.settle(self._imbalance(0) / 2, floor)  # an equilibrium must be beyond doubt
            if target is None or step < 0 or rig.load <= target * (1 + _ON_TARGET):
                break
            if retry < _RETRIES:  # if even the least step overshoots, the next one unloads
                step *= (target - self._load) / (rig.load - self._load)
        return step, abs(rig.load - expected)

    def _record(self, step: float) -> None:
        before = self.curve[-1]
        damage = self._damage
        self._accept()
        now = self.curve[-1]
        self._slope = (now.stress - before.stress) / step
        self._closing = max((now.closure - before.closure) / step, 0.1 * self._closing)
        self._damaging = (self._damage - damage) / step
        within = (self._limit - damage) / (self._damage - damage) if self._crushed else 1.0
        self.peak = max(self.peak, before.stress + min(within, 1) * (now.stress - before.stress))
        self.peaked = now.stress < self._failing_load and step > 0

    def _accept(self) -> None:
        self.rig.body.accept()
        self._damage = self.rig.damage()
        self.curve.append(Point(self.rig.closure, self.rig.load))
        listener().pulse(f"{self.stages.test}: step {len(self.curve) - 1}, at {self._load:.1f} MPa")
