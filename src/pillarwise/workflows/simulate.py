"""`simulate`: one pillar on the 3D solver."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from pillarwise.assessment.evaluation import Methods, evaluate
from pillarwise.assessment.intake import lone_pillars
from pillarwise.assessment.inventory import Inventory, name_rows
from pillarwise.assessment.rating import Ratings
from pillarwise.assessment.site import Site
from pillarwise.errors import InputError, did_you_mean
from pillarwise.files.disk import PathLike, Writer, refuse_overwrite, text_writer
from pillarwise.files.outputs import write_folder
from pillarwise.files.plans.formats import is_plan
from pillarwise.files.settings.documents import read_case
from pillarwise.files.settings.sites import SiteLike, read_site
from pillarwise.files.tables.sheets import TableLike
from pillarwise.project.database import is_project
from pillarwise.rock.quantities import COLUMNS, STRUCTURE
from pillarwise.simulation.case import Case
from pillarwise.simulation.case_keys import make_case, overridden
from pillarwise.simulation.solution import Solution, solve_with_strength
from pillarwise.threads import thread_count
from pillarwise.wording import chance, listed, option, those_that_apply
from pillarwise.workflows.inputs import Given, opened

OUTPUTS = ("report.html", "result.json", "pillar.vtu")
_NUMERICS = (
    *("test", "closure", "fill_stress", "zones", "host_zones", "width_zones"),
    *("load_step", "tolerance", "damping", "max_steps"),
)
_FROM_THE_PLAN = ("width", "length", "width_to_height", "shape", "room_width", "extraction")


@dataclass(frozen=True)
class Rating:
    """What `assess` gives for a pillar. Strength and stress are in MPa.

    `ignores` has the keys of the case that describe its rock, but that a rating has no use for.
    `beyond` is what the rating knows of the pillar, and the simulation does not.
    """

    risk: str
    p_failure: float
    fos: float
    strength: float
    stress: float
    method: str
    ignores: list[str]
    beyond: list[str]

    @property
    def in_words(self) -> str:
        text = (
            f"This is mechanics alone. Anchored to field formulas, assess gives this pillar a FoS of "
            f"{self.fos:.2f} and a p_failure of {chance(self.p_failure)}"
        )
        if self.beyond:
            text = f"The simulation leaves out {listed(self.beyond)}. {text}"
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
    case: TableLike | Mapping[str, Any] | None = None,
    *,
    pillar: str | None = None,
    site: SiteLike = None,
    properties: TableLike | None = None,
    out: PathLike | None = None,
    **keys: Any,
) -> Simulation:
    """Simulate the pillar of a case file, or of a mapping with the same keys. Keywords win over it.

    With a `pillar`, the `case` is a plan or a table as `assess` takes it, with any `properties`, and that
    pillar is simulated as it is drawn. The `site` sets the rules of the rating beside it. With `out`, a
    page, the result as JSON and the zones as VTU are written to that folder.
    """
    inputs = [case, site, properties]
    refuse_overwrite([] if out is None else [Path(out, name) for name in OUTPUTS], inputs)
    changes = read_case(keys)
    if pillar is not None:
        if case is None or isinstance(case, Mapping):
            raise InputError(f"{option('pillar')} needs the plan or the table that it is in")
        settled, rating = _of_a_mine(Given(case, site, properties), str(pillar), changes)
    elif (
        properties is not None
        or isinstance(case, pd.DataFrame)
        or is_plan(case)
        or is_project(case)
    ):
        raise InputError(f"say which pillar of the plan to simulate, with {option('pillar')}")
    else:
        given = overridden(read_case({} if case is None else case), changes)
        settled = make_case(given)
        rating = _lone_rating(given, settled, read_site(site))
    simulation = Simulation(**vars(solve_with_strength(settled, thread_count())), rating=rating)
    if out is not None:
        _write(simulation, Path(out), inputs)
    return simulation


def _write(simulation: Simulation, out: Path, inputs: Collection[object]) -> None:
    from pillarwise.files.simulations.vtu import write_vtu
    from pillarwise.report.simulation_page import simulation_page

    beside = simulation.rating.in_words if simulation.rating else ""
    writers: dict[str, Writer] = {
        "report.html": text_writer(simulation_page(simulation, beside)),
        "result.json": text_writer(json.dumps(simulation.to_dict(), indent=1)),
    }
    if simulation.fields is not None:
        writers["pillar.vtu"] = partial(write_vtu, simulation.fields)
    write_folder(out, writers, inputs)


def _of_a_mine(given: Given, name: str, keys: Mapping[str, Any]) -> tuple[Case, Rating | None]:
    """The case of one pillar of a mine, and its rating.

    A key that is a column is set for that pillar, and fills the blanks of the others.
    """
    from pillarwise.workflows.pillar_cases import case_in_place
    from pillarwise.workflows.reading import read_mine

    if fixed := [key for key in keys if key in _FROM_THE_PLAN]:
        raise InputError(f"{listed(fixed)} cannot be given for a pillar of a plan or a table")
    columns = {key: value for key, value in keys.items() if key in COLUMNS}
    shared = {
        key: value for key, value in columns.items() if key not in STRUCTURE and key != "stress"
    }

    def set_columns(inventory: Inventory) -> None:
        name_rows(inventory)
        ids = inventory.words["id"].tolist()
        if name not in ids:
            raise InputError(f"no pillar is called '{name}'{did_you_mean(name, ids)}")
        for key, value in columns.items():
            inventory.numbers[key][ids.index(name)] = value
            inventory.headings.setdefault(key, key)

    with opened(given) as inputs:
        site = replace(inputs.site, defaults={**inputs.site.defaults, **shared})
        read = read_mine(replace(inputs, site=site), set_columns)
    evaluation = evaluate(read.mine, Methods(model=read.model, calibrate=inputs.calibrate))
    row = read.mine.pillars.ids.tolist().index(name)
    ratings = evaluation.ratings
    if not ratings.rated[row]:
        cause = (
            evaluation.mine.account.faults.get(row)
            or ratings.resistance.trouble[row]
            or "it is extracted"
        )
        raise InputError(f"pillar {name} cannot be simulated: {cause}")
    own = {key: value for key, value in keys.items() if key not in COLUMNS}
    return case_in_place(evaluation, row, own), _rating(ratings, row, own)


def _lone_rating(given: Mapping[str, Any], case: Case, site: Site) -> Rating | None:
    """What `assess` gives for a case; None for a test between platens, or with no UCS or load."""
    if case.rock.ucs is None or case.stages.stress is None or case.stages.test == "platen":
        return None
    values = {name: value for name, value in given.items() if name in COLUMNS}
    if "depth" not in values or "initial_stress_z" in given:
        values["stress"] = case.stages.stress
    ratings = evaluate(lone_pillars(1, values, replace(site, defaults={}))).ratings
    return _rating(ratings, 0, given) if ratings.rated[0] else None


def _rating(ratings: Ratings, row: int, given: Mapping[str, Any]) -> Rating:
    pillars = ratings.pillars
    beyond = those_that_apply(
        (pillars.seen("failed")[row], "that it has failed"),
        (pillars.seen("unstable")[row], "that it is unstable"),
        (pillars.banded[row], "its weak band, which has no thickness"),
        (
            pillars.numbers["ldf"][row] < 1 and not pillars.has("joint")[row],
            "the joints behind its ldf",
        ),
    )
    return Rating(
        beyond=beyond,
        risk=ratings.risks[row],
        p_failure=float(ratings.p_failure[row]),
        fos=float(ratings.fos[row]),
        strength=float(ratings.strengths.governing[row]),
        stress=float(ratings.loads.stress[row]),
        method=ratings.strengths.method[row],
        ignores=[name for name in given if name not in COLUMNS and name not in _NUMERICS],
    )
