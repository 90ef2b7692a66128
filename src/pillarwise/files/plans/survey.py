"""From a drawing to a plan: what is rock, what is void, and what is neither.

Layer names are evidence, and nesting decides. Each decision goes into the drawing's notes; where two
readings would rate differently and nothing settles it, the error is a question. Places in messages are
in the drawing's coordinates, or in UTM if those are degrees.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from pillarwise.assessment.site import PlanRules
from pillarwise.errors import InputError
from pillarwise.files.plans import doubts, elevations, rock, voids
from pillarwise.files.plans.drawing import (
    EXTRACTED,
    NOT_AN_OUTLINE,
    PILLAR,
    Drawing,
    Figure,
    limit_size,
)
from pillarwise.files.plans.layer_names import (
    ROCK,
    Role,
    how_to_name_layers,
    mentions_pillars,
    role_of,
)
from pillarwise.files.plans.linework import Linework
from pillarwise.files.plans.marked import crosses, without_marked
from pillarwise.files.plans.names import give_names, name_of
from pillarwise.files.plans.nesting import make_sound
from pillarwise.files.plans.rings import Outline, outlines_of, shapes_of
from pillarwise.files.plans.systems import check_unit, frame_of
from pillarwise.panel.frame import Frame
from pillarwise.panel.plan import Plan
from pillarwise.wording import counted, listed, setting

_SOLIDS = ("REGION", "3DFACE", "3DSOLID", "MESH", "POLYLINE", "ACAD_PROXY_ENTITY", "MLINE")


@dataclass(frozen=True)
class Survey:
    """`pillars` go with the outlines of the `plan`. The `shapeless` are features with no geometry."""

    plan: Plan
    frame: Frame
    pillars: list[Outline]
    elevations: elevations.Elevations
    shapeless: list[Figure]


def survey_of(drawing: Drawing, rules: PlanRules) -> Survey:
    limit_size(vertices=sum(len(line) for figure in drawing.figures for line in figure.lines))
    frame = frame_of(drawing, rules)
    linework = Linework(drawing, rules, frame)
    shapeless = linework.shapeless_pillars()
    pillars, boundary = _pillars_and_boundary(linework)
    measured, frame = elevations.measure(pillars, frame, drawing)
    shapes = frame.grid_to_plan([*shapes_of(pillars), boundary])
    return Survey(Plan(shapes[:-1], shapes[-1]), frame, pillars, measured, shapeless)


def _pillars_and_boundary(linework: Linework) -> tuple[list[Outline], Any]:
    """The pillars that stand, and the polygon of the mined area with those pillars in it."""
    drawing = linework.drawing
    unit = linework.frame.unit

    # The outlines, by their layers.
    walls = linework.take_walls()
    pillars = linework.on(*ROCK)
    gone = linework.on(Role.GONE)
    limit_size(outlines=len(pillars))
    if not walls:
        raise _no_boundary() if pillars else _no_pillars()
    make_sound([*walls, *gone], lambda wall: f"the outline on layer '{wall.layer}'")
    walls, holes = voids.rings_of(walls)
    if not pillars:
        walls, pillars = _pillars_among(walls, holes, drawing)
        holes = []

    # The pillars, less those that are marked as extracted.
    pillars, marked = without_marked(pillars, linework.labels, linework.struck, drawing)
    gone += marked
    linework.labels = [each for each in linework.labels if each.read_as != EXTRACTED]
    pillars = _checked(linework, pillars, gone)

    # The mined area.
    if linework.rules.boundary_layers is None:
        doubts.refuse_covered(pillars, [*walls, *linework.on(Role.UNKNOWN)], walls)
    drawn = shapes_of(pillars)
    sorted_walls = voids.sort_walls(walls, drawn, linework.roles, drawing)
    if not sorted_walls.void:
        raise _no_boundary()
    mined = voids.mined_area([*sorted_walls.void, *sorted_walls.cuts], voids.size_of(drawn))
    mined = voids.within_bands(mined, drawn, voids.widest_portal(drawn), drawing)
    _doubt_what_is_left(linework, pillars, gone, mined)

    # The rock that stands in it.
    solid = [*sorted_walls.rock, *holes, *voids.as_outlines(voids.holes_in(mined), like=pillars)]
    pillars, islands = _with_islands(linework, pillars, solid, gone)
    for pillar in pillars:
        pillar.read_as(PILLAR)
    for outline in gone:
        outline.read_as(EXTRACTED)
    pillars = rock.cut(pillars, [*gone, *sorted_walls.cuts], drawing, unit)
    if not pillars:
        raise InputError(f"every pillar is taken as extracted. {how_to_name_layers()}")
    doubts.refuse_overlaps(pillars, unit)
    boundary = voids.with_islands(mined, islands, drawing)

    _note_layers(
        drawing, {"pillars": pillars, "the boundary": sorted_walls.void, "extracted rock": gone}
    )
    _warn_of_what_is_left(linework)
    return pillars, voids.enclosing(shapely.union_all([boundary, *shapes_of(gone)]), pillars)


def _pillars_among(
    walls: list[Outline], holes: list[Outline], drawing: Drawing
) -> tuple[list[Outline], list[Outline]]:
    """The walls proper and the pillars, where those are drawn only as holes in the void."""
    walls, inner = voids.inner_rings(walls)
    between_drives = voids.holes_in(voids.mined_area(walls, size=None))
    pillars = [*holes, *inner, *voids.as_outlines(between_drives, like=walls)]
    if not pillars:
        raise _no_pillars()
    drawing.notes.append("the pillars are the holes in the mined area")
    return walls, pillars


def _checked(linework: Linework, pillars: list[Outline], gone: list[Outline]) -> list[Outline]:
    """The pillars, named, sound and each once. A doubtful unit or layer is refused."""
    drawing = linework.drawing
    layers_are_named = linework.rules.pillar_layers is not None
    give_names(pillars, gone, linework.labels, ids=drawing.has_ids)
    make_sound(pillars, name_of)
    for pillar in pillars:
        pillar.failed = linework.roles[pillar.layer] is Role.FAILED
    pillars = rock.without_marks(pillars, drawing, linework.frame.unit)
    if linework.rules.unit is None:
        check_unit(drawing, linework.frame, shapes_of(pillars))
    pillars = rock.each_once(pillars, drawing, told=layers_are_named)
    if not layers_are_named:
        doubts.refuse_unexplained_cuts(pillars, linework.on(Role.UNKNOWN))
        strangers = [line for line in linework.open if linework.roles[line.layer] is Role.UNKNOWN]
        doubts.refuse_unexplained_crosses(pillars, crosses(strangers))
        doubts.refuse_rival_surveys(pillars)
        doubts.refuse_former_pillars(pillars)
        doubts.refuse_nameless_layers(pillars)
    return pillars


def _doubt_what_is_left(
    linework: Linework, pillars: list[Outline], gone: list[Outline], mined: Any
) -> None:
    """Refuse unread outlines that may be extraction, workings or pillars, unless the site names those."""
    rules = linework.rules
    figures = linework.drawing.figures
    unit = linework.frame.unit
    taken = [*pillars, *gone]
    unknown = linework.on(Role.UNKNOWN)
    if rules.extracted_layers is None:
        layers = {layer for layer in linework.roles if role_of(layer) is Role.GONE}
        hidden, _ = outlines_of([f for f in figures if f.hidden and f.layer in layers], unit)
        doubts.refuse_hidden_extraction(hidden, pillars)
    if rules.boundary_layers is None:
        doubts.refuse_adjoining(unknown, mined, voids.size_of(shapes_of(taken)))
    if rules.pillar_layers is None:
        foreign = (layer for layer, role in linework.roles.items() if role is Role.FOREIGN)
        layers = set(filter(mentions_pillars, foreign))
        left, _ = outlines_of([f for f in figures if not f.hidden and f.layer in layers], unit)
        doubts.refuse_named_and_left([*left, *unknown], linework.labels, taken, mined)


def _with_islands(
    linework: Linework, pillars: list[Outline], solid: list[Outline], gone: list[Outline]
) -> tuple[list[Outline], list[Outline]]:
    """The pillars and the islands. `solid` rock that is no drawn pillar is one if it is as small."""
    drawing = linework.drawing
    drawn = shapes_of(pillars)
    solid = rock.each_once(voids.uncovered(solid, drawn), drawing, told=True)
    largest = 2 * np.median(shapely.area(drawn))
    small = [outline for outline in solid if outline.shape.area <= largest]
    islands = [outline for outline in solid if outline.shape.area > largest]
    if small:
        give_names(small, [*pillars, *gone], linework.labels, ids=False)
        kept = set(rock.without_marks([*pillars, *small], drawing, linework.frame.unit))
        small = [outline for outline in small if outline in kept]
    if small:
        drawing.warnings.append(
            f"Holes in the mined area that are the size of pillars are taken as pillars: "
            f"{listed([name_of(outline) for outline in small], 3)}."
        )
    return [*pillars, *small], islands


def _note_layers(drawing: Drawing, read: dict[str, list[Outline]]) -> None:
    for what, outlines in read.items():
        if layers := sorted({f.layer for outline in outlines for f in outline.figures} - {""}):
            drawing.notes.append(f"{what} from {', '.join(layers)}")


def _warn_of_what_is_left(linework: Linework) -> None:
    """Say what is drawn, and yet is no rock on the plan."""
    drawing = linework.drawing
    lines = [*linework.closed, *linework.open]
    unread = sorted({line.layer for line in lines if linework.roles[line.layer] is Role.UNKNOWN})
    if unread and linework.rules.pillar_layers is None:
        drawing.warnings.append(
            f"Lines on these layers were not read as pillars: {', '.join(unread)}."
        )
    if gone := linework.on(Role.GONE):
        drawing.warnings.append(
            f"Taken as mined out: {counted(len(gone), 'outline')} on "
            f"{listed(sorted({outline.layer for outline in gone}))}."
        )
    for (layer, kind, cause), count in drawing.left.items():
        if cause == NOT_AN_OUTLINE and kind in _SOLIDS and role_of(layer) in (*ROCK, Role.GONE):
            drawing.warnings.append(
                f"Layer '{layer}' has {count:,} of the kind {kind}, which give no outline. Rock that "
                "is drawn only so is not on the plan."
            )


def _no_pillars() -> InputError:
    return InputError(f"found no pillar outlines on a layer that is on. {how_to_name_layers()}")


def _no_boundary() -> InputError:
    return InputError(
        'found no boundary of the mined area. In GIS give its polygon "role": "boundary", or a layer of '
        f"that name in the same file or zip; in CAD draw it closed, and name its layer "
        f"{setting('plan', 'boundary_layers')}"
    )
