"""A model in a testing machine: its supports, its gauges, and when it is at rest."""

import itertools
import math
import threading
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pillarwise.rock.arrays import Flags, Floats
from pillarwise.simulation.case import Case
from pillarwise.simulation.model import OF_PILLAR, Model
from pillarwise.solver.body import Body, residual_goal
from pillarwise.solver.zones import Joint

Status: TypeAlias = Literal["equilibrium", "collapse", "completed", "step_limit", "diverged"]

MOVEMENT_SHARE = 0.5
"""Permanent closure or ride over the height counts as this share of a mean plastic strain."""

_BATCH = 25  # iterations between looks at the load, and at Ctrl-C
_STEADY = 1e-3  # of the load


@dataclass(frozen=True)
class _Pace:
    """A load is at rest once it has been steady for a `window`, as a share of the usual one. The
    tolerance doubles once the load is one part in `past_peak` under its peak."""

    window: float
    past_peak: float


# A coarse grid settles the load long before the last zone. Structure gets none: a plane cuts across it.
_WITH_STRUCTURE, _WITH_A_COARSE_GRID = _Pace(1.0, 60), _Pace(0.2, 150)


class NoAnswer(Exception):
    def __init__(self, status: Status) -> None:
        self.status = status


class Rig:
    """The top of the mesh is driven along the load's own direction, and its bottom is held."""

    def __init__(
        self, case: Case, model: Model, threads: int, cancel: threading.Event | None
    ) -> None:
        self.case = case
        self.model = model
        self._cancel = cancel
        self.mesh = mesh = model.mesh
        self.rock = model.materials.pillar
        assert self.rock.peak is not None
        self.uniaxial = self.rock.peak.uniaxial
        self.top = mesh.node_lines[2] == len(mesh.lines[2]) - 1
        self.restless_steps = 0
        self._pillar = mesh.within(*OF_PILLAR)
        initial = case.stages.initial_stress
        stress = (*initial, 0, 0, initial[2] * case.stages.shear_share)
        self.body = Body(mesh, stress, threads, self._joint())
        self.body.patience /= case.numerics.damping
        self.body.zones.take_out(mesh.within("fill"))
        self._hold()
        self._volume = float(mesh.volumes[self._pillar].sum())
        self.area = self._volume / float(np.ptp(mesh.lines[2][list(model.seam)]))
        # Yield in the host counts too, since it also lets the cell close.
        self._rock_weights = self.body.zones.weights(mesh.within("pillar", "roof", "floor"))
        self._set_gauges()
        self._hasten_sliding()
        self._pace = _WITH_STRUCTURE
        if not (case.has_structure or model.riding):
            self.body.coarsen()
            self._pace = _WITH_A_COARSE_GRID
        self._propped = 0.0

    def _joint(self) -> Joint | None:
        """It runs on through roof and floor."""
        if (plane := self.model.materials.joint) is None:
            return None
        return Joint(plane, ~self.mesh.within("fill", "neighbours"))

    def _hold(self) -> None:
        """Sides are rollers, unless the cell repeats or the test has no cell."""
        body = self.body
        model = self.model
        lines = self.mesh.node_lines
        platen = self.case.stages.test == "platen"
        bottom = lines[2] == 0
        bonded = self.case.boundaries.platens == "rough"
        for axis in (0, 1):
            sides = (lines[axis] == 0) | (lines[axis] == lines[axis].max())
            if not platen and axis not in model.riding:
                body.fix(sides, axis)
            if model.mirrored[axis]:
                body.fix((lines[axis] == 0) | (self.top & platen & bonded), axis)
            if not model.mirrored[2] and (axis in model.riding or (platen and bonded)):
                body.fix(bottom, axis)
        body.fix(bottom, 2)
        if shear_share := self.case.stages.shear_share:
            body.guide(self.top, np.array([shear_share, 0, 1]))
        else:
            body.fix(self.top, 2)

    def _hasten_sliding(self) -> None:
        """A roof rides as one block, square to the load. Between smooth platens, half the sample does."""
        mesh = self.mesh
        model = self.model
        directions = np.array([[1, 0, -self.case.stages.shear_share], [0, 1, 0]], dtype=float)
        if model.riding:
            of_host = np.bincount(mesh.zone_lines[2], mesh.within("roof", "floor")) > 0
            profile = np.append(0, np.cumsum(self._layer_compliances() * ~of_host))
            self.body.hasten(profile[mesh.node_lines[2]], list(directions[list(model.riding)]))
        elif self.case.boundaries.platens == "smooth" and model.materials.joint:
            sides = np.where(mesh.cut_by(model.materials.joint.normal)[0], 0.5, -0.5)
            self.body.hasten(sides, list(directions[np.logical_not(model.mirrored[:2])]))

    def _set_gauges(self) -> None:
        """The load is read at the top, or on the pillar's own head if others share it.

        Closure is read from that head down to sound rock, over the pillar's area.
        """
        mesh = self.mesh
        base, head = self.model.seam
        upper = self._pillar & (mesh.zone_lines[2] == head - 1)
        corners = list(itertools.product((0, 1), repeat=2))
        heads = np.concatenate([mesh.own_corner(x, y, 1)[upper] for x, y in corners])
        self._alone = self.case.boundaries.window is None
        gauge = self.top if self._alone else np.isin(np.arange(len(self.top)), heads)
        self.body.measure_at(gauge, one_side=not self._alone)
        weak = mesh.within("weak_floor")
        base = int(mesh.zone_lines[2, weak].min(initial=base))
        lower = (
            self._under(upper)
            & mesh.within(*OF_PILLAR, "weak_floor")
            & (mesh.zone_lines[2] == base)
        )
        self._heads = mesh.original[heads]
        self._feet = np.concatenate([mesh.corner(x, y, 0)[lower] for x, y in corners])
        self._weights = np.tile(mesh.volumes[upper], 4) / (4 * mesh.volumes[upper].sum())
        self._halves = 2 if self.model.mirrored[2] else 1
        self._span = self._halves * float(mesh.lines[2][head] - mesh.lines[2][base])
        self._compliance = self._halves * float(self._layer_compliances()[base:head].sum())

    def _under(self, zones: Flags) -> Flags:
        """The zones that lie in plan where some others do."""
        places = self.mesh.zone_lines[0] + len(self.mesh.lines[0]) * self.mesh.zone_lines[1]
        return np.isin(places, places[zones])

    def _layer_compliances(self) -> Floats:
        """About how far each layer of zones shortens [m] under 1 MPa on the pillar."""
        mesh = self.mesh
        moduli = np.array([box.material.modulus for box in mesh.boxes])[mesh.box_of]
        volumes = mesh.volumes * ~mesh.within("fill")
        layers = mesh.zone_lines[2]
        thickness = np.diff(mesh.lines[2])
        areas = np.bincount(layers, volumes) / thickness
        modulus = np.bincount(layers, volumes * moduli) / np.bincount(layers, volumes)
        return np.asarray(thickness * np.sqrt(areas.min() / areas) / modulus)

    def room_forces(self) -> Floats:
        """The forces (3, nodes) that the rock of the rooms bore, before it was mined."""
        forces = self.body.holding_forces(self.body.zones.stress * ~self.mesh.within("fill"))
        ends = self.top | (self.mesh.node_lines[2] == 0)
        forces[2, ends] = 0  # the supports bear those
        if not self.model.mirrored[2]:
            forces[:2, ends] = 0
        return forces

    def confining_forces(self) -> Floats:
        """The forces (3, nodes) of the confinement, which presses evenly on the pillar's walls."""
        pressure = np.zeros((6, self.mesh.zone_count))
        pressure[:2, self._pillar] = self.case.stages.confinement
        return self.body.holding_forces(pressure)

    def apply(self, forces: Floats) -> None:
        """Apply forces (3, nodes). Those on the roof bear some of the load that the top reads."""
        self.body.external[:] = forces
        if self._alone:
            self._propped = float(forces[2, self.mesh.positions[2] > 0].sum())

    def place_fill(self) -> None:
        self.body.zones.put_in(self.mesh.within("fill"))

    @property
    def load(self) -> float:
        """The pillar's mean stress [MPa]."""
        return (self.body.reaction - self._propped) / self.area

    @property
    def closure(self) -> float:
        """The accepted shortening of the pillar's full height [m], averaged over its area."""
        return -float(self._head_movement(self.body.displacement)[2])

    @property
    def ride(self) -> float:
        """How far its head has moved sideways over its foot [m]."""
        return float(np.hypot(*self._head_movement(self.body.displacement)[:2]))

    def _head_movement(self, displacement: NDArray[np.float32]) -> Floats:
        relative = displacement[:, self._heads] - displacement[:, self._feet]
        return np.asarray(self._halves * relative @ self._weights)

    def damage(self, pending: bool = False) -> float:
        """The mean plastic strain of the pillar's rock: as accepted, or with the `pending` step too.

        Slip and squeezing leave that rock whole, so the movement that they allow counts as well.
        """
        body = self.body
        weights = self._rock_weights
        volume = body.zones.plastic_volume(weights)
        if pending:
            volume += body.zones.plastic_volume(weights, pending=True)
        if not self.case.has_structure:
            return volume / self._volume
        moved = self._head_movement(body.displacement)
        if pending:
            moved += self._head_movement(body.increment)
        added = self.load - self.case.stages.initial_stress[2]
        closure = max(0, -moved[2] - max(added, 0) * self._compliance)
        ride = math.hypot(*moved[list(self.model.riding)])
        return max(volume / self._volume, MOVEMENT_SHARE * math.hypot(closure, ride) / self._span)

    def guess_closing(self) -> float:
        """Guess the elastic increment that adds 1 MPa to the load; return how far the cell closes."""
        closing = np.append(0, np.cumsum(self._layer_compliances()))
        self.body.restart(0.0)
        self.body.increment[2] = -closing[self.mesh.node_lines[2]]
        shear = self.case.stages.shear_share * self.rock.modulus / self.rock.shear_modulus
        self.body.increment[0] = shear * self.body.increment[2]
        return self._halves * float(closing[-1])

    def settle(
        self, imbalance: float, floor: float = -math.inf, crushed: float = math.inf, peak: float = 0
    ) -> None:
        """Relax until the unbalanced stress on the nodes is `imbalance` [MPa], root mean square.

        It stops early once the load is under `floor`, or the `damage` is over `crushed`.
        The further the load is under its `peak`, the less its digits matter, and the looser it settles.
        Non-associated flow can keep a few points flickering for ever. So a step also counts once the
        load has stayed within 0.1 % for as long as a whole step usually takes. Slip flickers more,
        so with structure that margin widens as a step drags on.
        """
        body = self.body
        start = self.body.iterations
        most = self.case.numerics.max_steps
        goal = residual_goal(imbalance, self._volume, self.rock)
        batch = max(1, min(_BATCH, 4_000_000 // self.mesh.zone_count))
        window = 3 * sum(map(len, self.mesh.lines)) + 200
        steady_load = math.inf
        steady_since = start
        while True:
            if self._cancel is not None and self._cancel.is_set():
                raise KeyboardInterrupt
            if body.iterations >= min(most, start + 200 * window):
                raise NoAnswer("step_limit")
            slack = 1 + self._pace.past_peak * max(0, 1 - self.load / peak) if peak else 1
            settled = body.relax(goal * slack**2, min(batch, most - body.iterations))
            if not math.isfinite(body.residual):
                raise NoAnswer("diverged")
            if settled or self.load < floor:
                return
            if crushed < math.inf and self.damage(pending=True) > crushed:
                return
            overdue = (body.iterations - start) / (3 * window) if self.case.has_structure else 0
            slack *= max(1, overdue)
            # A plane with no cohesion bears no load, of which no share is ever steady.
            margin = max(_STEADY * slack * abs(self.load), overdue * imbalance)
            if abs(self.load - steady_load) > margin:
                steady_load = self.load
                steady_since = body.iterations
            elif (
                body.iterations - steady_since >= self._pace.window * window
                and body.residual < 900 * goal * max(1, overdue) ** 2
            ):
                self.restless_steps += 1
                return
