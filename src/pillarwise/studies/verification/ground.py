"""The roof, the floor and the surface, against other programs; and the quick cascades against the exact."""

from collections.abc import Iterator

import numpy as np
import shapely

from pillarwise.assessment.evaluation import Methods, evaluate
from pillarwise.assessment.intake import mine_of
from pillarwise.assessment.inventory import Inventory
from pillarwise.assessment.plan_loading import PlanLoading
from pillarwise.assessment.site import PlanRules, Site
from pillarwise.panel.subsidence import Void, worst_on
from pillarwise.rock.bearing import bearing_capacity
from pillarwise.rock.voussoir import voussoir
from pillarwise.studies.verification.check import Check, worst
from pillarwise.studies.verification.pillars import run
from pillarwise.studies.verification.plasticity import footing_pressure

# Span [m], stress [MPa] and deflection [mm] of a bed 1 m thick, of 3,333 MPa and 3,000 kg/m3.
_BEAMS = np.array(
    [
        (5, 0.4912, 0.669),
        (10, 2.004, 10.40),
        (15, 4.937, 51.93),
        (18, 8.186, 109.1),
        (20, 12.22, 174.3),
    ]
)
# By depth [m]: subsidence at 0, 50 and 100 m from the centre of a 100 m square that closes by 1.
_TROUGHS = {
    25: (0.92987, 0.47824, 0.01448),
    50: (0.70089, 0.39988, 0.05637),
    100: (0.33611, 0.24035, 0.09466),
    200: (0.10808, 0.09507, 0.06647),
}


def roofs_and_troughs(quick: bool) -> Iterator[Check]:
    spans, stresses, deflections = _BEAMS.T
    ones = np.ones(len(spans))
    beam = voussoir(spans, ones, 3333 * ones, 3000 * 9.81e-6 * ones)
    source = "an iterating program"
    yield Check("Voussoir beam: stress", source, 0, worst(beam.stress / stresses - 1), 0.003)
    errors = 1000 * beam.deflection / deflections - 1
    yield Check("Voussoir beam: deflection", source, 0, worst(errors), 0.003)
    square = np.array([shapely.box(-50, -50, 50, 50)])
    places = shapely.points([0, 50, 100], 0)
    for depth, expected in _TROUGHS.items():
        void = Void(square, np.ones(1), np.full(1, float(depth)))
        errors = worst_on(void, np.zeros(1, np.intp), places).subsidence / expected - 1
        yield Check(f"Subsidence from {depth} m", "cutde", 0, worst(errors), 0.01)


def floors(quick: bool) -> Iterator[Check]:
    """The solver's limit loads converge from above. A thin layer with friction bears far more than the
    formula says, so there the formula need only be the lower."""

    def capacity(length: float, thickness: float, friction: float, cohesion: float) -> float:
        return float(bearing_capacity(*np.array([[6, length, thickness, friction, cohesion]]).T)[0])

    layers = [(3, 0), (1, 0)] if quick else [(3, 0), (1.5, 0), (1, 0), (0.5, 0), (6, 20)]
    for thickness, friction in layers:
        title = f"Floor {thickness} m thick, friction {friction}, under a strip: MPa"
        solved = footing_pressure(0.125, thickness, friction)
        yield Check(title, "the solver", solved, capacity(np.inf, thickness, friction, 0.1), 0.15)
    excess = capacity(np.inf, 1, 10, 0.1) / footing_pressure(0.25, 1, 10) - 1
    yield Check("Floor 1 m thick, friction 10: excess", "the solver", 0, max(excess, 0), 0.001)
    pillar = {"width": 6, "height": 4, "room_width": 14, "ucs": 200, "gsi": 75, "test": "compress"}
    for thickness in () if quick else (6, 1.5, 0.75):
        floor = {"floor_thickness": thickness, "floor_friction": 0, "floor_cohesion": 0.5}
        solved = run(pillar | floor, zones=16).strength or np.nan
        title = f"Floor {thickness} m thick, under a square pillar: MPa"
        yield Check(title, "the solver", solved, capacity(6, thickness, 0, 0.5), 0.15)


def collapses(quick: bool) -> Iterator[Check]:
    """Both routes follow the same strengths, which lie where a large collapse is in the balance."""
    side, samples = (8, 20) if quick else (12, 100)
    random = np.random.default_rng(0)
    for depth in (60,) if quick else (25, 70, 400):
        for arching, name in [(True, "with arching"), (False, "by the governing loads")]:
            plan = _panel(side, depth, arching)
            margins = np.linspace(1.2, 1.7, samples)[:, None] + (0.0 if arching else 0.15)
            scatter = np.exp(0.18 * random.standard_normal((samples, side**2)))
            strengths = plan.roof.start.governing.max() * margins * scatter
            ones = np.ones((side**2, 1))
            sizes = plan.quick.collapses(strengths, 0 * strengths, plan.failed, ones)[0][1]
            by_quick = sizes.max(axis=(1, 2)) >= 12
            downs = [plan.cascade(strength).down for strength in strengths]
            exact = np.array(
                [plan.placement.plan.group_sizes(d, plan.failed).max() >= 12 for d in downs]
            )
            title = (
                f"Collapses of 12 or more, {depth} m deep, {name} ({exact.mean():.0%} of samples)"
            )
            yield Check(f"{title}: missed", "exact cascades", 0, (exact & ~by_quick).mean(), 0.051)
            yield Check(f"{title}: added", "exact cascades", 0, (by_quick & ~exact).mean(), 0.151)


def _panel(side: int, depth: float, arching: bool) -> PlanLoading:
    x, y = 14.0 * np.indices((side, side)).reshape(2, -1)
    values = {"x": x, "y": y, "width": 6, "height": 4, "room_width": 8, "depth": depth, "ucs": 300}
    mine = mine_of(
        Inventory.of(side**2, values), Site(plan=PlanRules(credit_arching=arching, cell=1.0))
    )
    return evaluate(mine, Methods(sample=False)).plans[0]
