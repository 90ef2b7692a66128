"""A layout as files that `assess` reads with the same site."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from pillarwise.assessment.register import records
from pillarwise.assessment.site import PlanRules, Site
from pillarwise.decisions.design.layout import Layout
from pillarwise.errors import InputError
from pillarwise.files.disk import Writer, write_all
from pillarwise.files.plans.writing import Feature, write_dxf, write_geojson
from pillarwise.files.registers.spreadsheets import write_csv
from pillarwise.panel.frame import Frame
from pillarwise.rock.units import FACTORS
from pillarwise.workflows.inputs import Inputs
from pillarwise.workflows.reading import read_mine

_PILLARS = "LAYOUT_PILLARS"
_COLOURS = {_PILLARS: 5}


def layout_writers(layout: Layout) -> dict[str, Writer]:
    """In the unit, and on the layers, that the site expects of a plan."""
    rules = layout.site.plan
    frame = Frame(_unit(rules))
    walls = _first(rules.boundary_layers, "BOUNDARY")
    pillars = _first(rules.pillar_layers, _PILLARS)
    labels = _first(rules.label_layers, "LABELS")
    role = {"role": pillars} if rules.pillar_layers else {}
    features = [Feature(frame.plan_to_grid(layout.plan.boundary), walls, {"role": walls.lower()})]
    outlines = frame.plan_to_grid(layout.plan.outlines)
    for row, outline in zip(records(layout.table), outlines, strict=True):
        given = {name: value for name, value in row.items() if value not in (None, "")}
        features.append(Feature(outline, pillars, given | role, {labels: row["id"]}))
    return {
        "layout.geojson": partial(write_geojson, features, frame),
        "layout.dxf": partial(write_dxf, features, frame, _COLOURS),
        "layout.csv": partial(write_csv, layout.table),
    }


def unreadable(writers: Mapping[str, Writer], site: Site) -> list[str]:
    """A site's rules for its surveys may not suit a layout. That is better said now than found later."""
    faults = []
    with TemporaryDirectory() as folder:
        write_all({Path(folder, name): write for name, write in writers.items()})
        for name in sorted(writers.keys() - {"layout.csv"}):
            properties = Path(folder, "layout.csv") if name.endswith(".dxf") else None
            try:
                read_mine(Inputs(Path(folder, name), site, properties))
            except InputError as error:
                faults.append(f"With this site as it is, assess would refuse {error}")
    return faults


def _first(names: str | None, usual: str) -> str:
    return (names or "").split(",")[0].strip() or usual


def _unit(rules: PlanRules) -> float:
    if rules.unit or not rules.crs:
        return FACTORS["m"][rules.unit or "m"]
    from pyproj import CRS

    from pillarwise.files.surface.coordinates import unit_of

    try:
        system = CRS(rules.crs)
    except RuntimeError:  # which `unreadable` reports
        return 1.0
    return unit_of(system)
