"""Solving a case, and what comes of it."""

import dataclasses
import math
import threading
import time
from dataclasses import dataclass, field
from typing import Any

from pillarwise.simulation.assumptions import assumptions
from pillarwise.simulation.case import Case
from pillarwise.simulation.fields import Fields, read_fields
from pillarwise.simulation.loading import DROP, Loading, Point
from pillarwise.simulation.model import model_of
from pillarwise.simulation.rig import Rig, Status
from pillarwise.solver.material import Material
from pillarwise.version import VERSION


@dataclass(frozen=True)
class Solution:
    """A solve that gave no answer has no strength, no fractions and no fields (safety rule 3).

    `steps` counts iterations; `restless_steps` the load steps that ended on a steady load rather than
    on the tolerance. `no_peak` means that `strength` was read while the load was still rising.
    """

    case: Case
    material: Material
    status: Status
    curve: list[Point]
    zone_count: int
    steps: int
    restless_steps: int
    seconds: float
    strength: float | None = None
    no_peak: bool = False
    fields: Fields | None = field(default=None, repr=False)
    strength_curve: list[Point] = field(default_factory=list, repr=False)

    @property
    def answered(self) -> bool:
        return self.status not in ("step_limit", "diverged")

    @property
    def yielded_fraction(self) -> float | None:
        """A collapse counts as 1: with no equilibrium to reach, nothing stops the yield."""
        if self.fields is None:
            return None
        return 1.0 if self.status == "collapse" else self.fields.yielded_fraction

    @property
    def core_yielded(self) -> bool | None:
        """Whether yield runs from wall to wall, as it does in the end in any collapse."""
        return self.status == "collapse" or self.fields.core_yielded if self.fields else None

    @property
    def fos(self) -> float | None:
        stress = self.case.stages.stress
        return self.strength / stress if self.strength is not None and stress else None

    @property
    def slip(self) -> float | None:
        """How far the joint has slipped [m], on average within the pillar's rock."""
        if self.fields is None or self.case.joint is None:
            return None
        mesh = self.fields.mesh
        volumes = mesh.volumes * (self.fields.jointed & mesh.within("pillar"))
        return float(self.fields.slip @ volumes / (volumes.sum() or 1))

    @property
    def inputs(self) -> dict[str, Any]:
        """The keys of the case, as JSON can hold them."""
        geometry = self.case.geometry
        keys = {
            name: None if value == math.inf else value for name, value in self.case.keys.items()
        }
        del keys["neighbours"], keys["window"], keys["outline"]
        if geometry.outline is not None:
            keys["outline"] = list(geometry.outline.exterior.coords)
        return keys | {"shape": geometry.shape}

    def to_dict(self) -> dict[str, Any]:
        """The document that `simulate --json` prints."""
        return {
            "version": VERSION,
            "status": self.status,
            "yielded_fraction": self.yielded_fraction,
            "yielded_at_stop": self.fields.yielded_fraction if self.fields else None,
            "core_yielded": self.core_yielded,
            "overstressed_fraction": self.fields.overstressed_fraction if self.fields else None,
            "strength": self.strength,
            "no_peak": self.no_peak,
            "stress": self.case.stages.stress,
            "slip": self.slip,
            "fos": self.fos,
            "curve": [dataclasses.asdict(point) for point in self.curve],
            "zone_count": self.zone_count,
            "steps": self.steps,
            "restless_steps": self.restless_steps,
            "seconds": self.seconds,
            "inputs": self.inputs,
            "material": dataclasses.asdict(self.material),
            "assumptions": assumptions(self.case),
        }


def solve(case: Case, threads: int = 1, cancel: threading.Event | None = None) -> Solution:
    """One loading of one pillar. A pillar that stands has no strength yet: see `solve_with_strength`."""
    start = time.perf_counter()
    rig = Rig(case, model_of(case), threads, cancel)
    start += rig.body.compile()
    loading = Loading(rig)
    status = loading.run()
    curve = [point for point in loading.curve if math.isfinite(point.stress + point.closure)]
    solution = Solution(
        case=case,
        material=rig.rock,
        status=status,
        curve=curve,
        zone_count=rig.mesh.zone_count,
        steps=rig.body.iterations,
        restless_steps=rig.restless_steps,
        seconds=time.perf_counter() - start,
    )
    if not solution.answered:
        return solution
    failed = status != "equilibrium"
    has_strength = failed and (loading.peak != 0 or case.has_structure)
    return dataclasses.replace(
        solution,
        strength=max(loading.peak, 0.0) if has_strength else None,
        no_peak=failed and 0 < loading.peak * 0.999 <= curve[-1].stress,
        fields=read_fields(rig.model, rig.body),
    )


def strength_case(case: Case) -> Case:
    """The `compress` test of the same pillar."""
    return case.changed(test="compress", stress=None, initial_stress=(0.0, 0.0, 0.0))


def governing_strength(tested: float, load: float, collapsed: bool, carried: float | None) -> float:
    """The strength in a `compress` test, unless a collapse under `load` contradicts it."""
    return (
        min(carried or (1 - DROP) * load, 0.999 * load) if collapsed and tested >= load else tested
    )


def solve_with_strength(
    case: Case, threads: int = 1, cancel: threading.Event | None = None
) -> Solution:
    """Solve a case, and give an excavated pillar the strength of its `strength_case`.

    Blocks can part along one plane alone. So a joint and a fabric are each tried, and the worse counts.
    """
    solution = _with_strength(case, threads, cancel)
    if case.joint is None or case.fabric is None or solution.strength is None:
        return solution
    unjointed = case.changed(**{name: None for name in case.keys if name.startswith("joint_")})
    other = _with_strength(unjointed, threads, cancel)
    return other if other.strength is None or other.strength < solution.strength else solution


def _with_strength(case: Case, threads: int, cancel: threading.Event | None) -> Solution:
    mined = solve(case, threads, cancel)
    load = case.stages.stress
    if case.stages.test != "excavate" or load is None or not mined.answered:
        return mined
    tested = solve(strength_case(case), threads, cancel)
    if tested.strength is None:
        unknown = dataclasses.replace(mined, status=tested.status, fields=None)
        return mined if mined.status == "collapse" else unknown
    # Slip depends on the path. Where the two loadings then disagree, the worse is believed.
    collapsed = mined.status == "collapse" or (case.has_structure and tested.strength < load)
    return dataclasses.replace(
        mined,
        status="collapse" if collapsed else mined.status,
        strength=governing_strength(tested.strength, load, collapsed, mined.strength),
        no_peak=tested.no_peak,
        strength_curve=tested.curve,
        seconds=mined.seconds + tested.seconds,
        steps=mined.steps + tested.steps,
        restless_steps=mined.restless_steps + tested.restless_steps,
    )
