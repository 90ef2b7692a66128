"""`simulate`: one pillar on the 3D solver."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from pillarwise.assessment.evaluation import evaluate
from pillarwise.assessment.intake import lone_pillars
from pillarwise.assessment.site import Site
from pillarwise.files.disk import PathLike, Writer, refuse_overwrite, text_writer
from pillarwise.files.outputs import write_folder
from pillarwise.files.settings.documents import read_case
from pillarwise.rock.quantities import COLUMNS
from pillarwise.simulation.case import Case, make_case, overridden
from pillarwise.simulation.solution import Solution, solve_with_strength
from pillarwise.threads import thread_count
from pillarwise.wording import chance, listed

OUTPUTS = ("report.html", "result.json", "pillar.vtu")
_NUMERICS = (
    *("test", "closure", "zones", "host_zones", "width_zones"),
    *("load_step", "tolerance", "damping", "max_steps"),
)


@dataclass(frozen=True)
class Rating:
    """What `assess` gives for a pillar. Strength and stress are in MPa.

    `ignores` has the keys of the case that describe its rock, but that a rating has no use for.
    """

    risk: str
    p_failure: float
    fos: float
    strength: float
    stress: float
    method: str
    ignores: list[str]

    @property
    def in_words(self) -> str:
        text = (
            f"This is mechanics alone. Anchored to field formulas, assess gives this pillar a FoS of "
            f"{self.fos:.2f} and a p_failure of {chance(self.p_failure)}"
        )
        if self.ignores:
            return f"{text}. That ignores {listed(self.ignores)}, so act on the worse of the two."
        return f"{text}: its risk is {self.risk}."


@dataclass(frozen=True)
class Simulation(Solution):
    """A solution, beside the `rating` of the same pillar. That needs a UCS, rooms and a load."""

    rating: Rating | None = None

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"rating": self.rating and vars(self.rating)}


def simulate(
    case: PathLike | Mapping[str, Any] | None = None, *, out: PathLike | None = None, **keys: Any
) -> Simulation:
    """Simulate the pillar of a case file, or of a mapping with the same keys. Keywords win over it.

    With `out`, a page, the result as JSON and the zones as VTU are written to that folder.
    """
    refuse_overwrite([] if out is None else [Path(out, name) for name in OUTPUTS], [case])
    given = overridden(read_case({} if case is None else case), read_case(keys))
    settled = make_case(given)
    solution = solve_with_strength(settled, thread_count())
    simulation = Simulation(**vars(solution), rating=_rating(given, settled))
    if out is not None:
        from pillarwise.files.simulations.vtu import write_vtu
        from pillarwise.report.simulation_page import simulation_page

        rating = simulation.rating.in_words if simulation.rating else ""
        writers: dict[str, Writer] = {
            "report.html": text_writer(simulation_page(simulation, rating)),
            "result.json": text_writer(json.dumps(simulation.to_dict(), indent=1)),
        }
        if simulation.fields is not None:
            writers["pillar.vtu"] = partial(write_vtu, simulation.fields)
        write_folder(Path(out), writers, [case])
    return simulation


def _rating(given: Mapping[str, Any], case: Case) -> Rating | None:
    if case.ucs is None or case.stress is None or case.test == "platen":
        return None
    values = {name: value for name, value in given.items() if name in COLUMNS}
    ratings = evaluate(lone_pillars(1, values | {"stress": case.stress}, Site())).ratings
    if not ratings.rated[0]:
        return None
    return Rating(
        risk=ratings.risks[0],
        p_failure=float(ratings.p_failure[0]),
        fos=float(ratings.fos[0]),
        strength=float(ratings.strengths.governing[0]),
        stress=case.stress,
        method=ratings.strengths.method[0],
        ignores=[name for name in given if name not in COLUMNS and name not in _NUMERICS],
    )
