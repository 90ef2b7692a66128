"""From a drawing to a plan: what is rock, what is void, and what is neither.

Layer names are evidence, and nesting decides. Each decision goes into the drawing's notes; where two
readings would rate differently and nothing settles it, the error is a question. Places in messages are
in the drawing's coordinates, or in UTM if those are degrees.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from pillarwise.assessment.site import PlanRules
from pillarwise.errors import InputError
from pillarwise.files.plans import doubts, elevations, rock, voids
from pillarwise.files.plans.drawing import (
    EXTRACTED,
    LEFT,
    NOT_AN_OUTLINE,
    PILLAR,
    Drawing,
    Figure,
    limit_size,
    place_of,
)
from pillarwise.files.plans.layer_names import (
    Role,
    mentions_pillars,
    role_of,
    roles_of,
)
from pillarwise.files.plans.marked import crosses, without_marked
from pillarwise.files.plans.names import give_names, name_of, usable_labels
from pillarwise.files.plans.nesting import containers, make_sound
from pillarwise.files.plans.rings import Outline, bridged, outlines_of, shapes_of
from pillarwise.files.plans.systems import check_unit, frame_of
from pillarwise.panel.frame import Frame
from pillarwise.panel.plan import Plan
from pillarwise.wording import counted, listed, setting

_LONGEST_MARK = 2.0  # m, of a line that is not closed
_WALLS = (Role.WALL, Role.LIMIT)
_ROCK = (Role.PILLAR, Role.FAILED)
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
    limit_size(0, sum(len(line) for figure in drawing.figures for line in figure.lines))
    frame = frame_of(drawing, rules)
    sorting = _Sorting(drawing, rules, frame)
    sorting.shapeless()  # a boundary with no geometry is named before it is missed
    pillars, boundary = sorting.pillars_and_boundary()
    measured, frame = elevations.measure(pillars, frame, drawing)
    shapes = frame.grid_to_plan([*shapes_of(pillars), boundary])
    return Survey(Plan(shapes[:-1], shapes[-1]), frame, pillars, measured, sorting.shapeless())


class _Sorting:
    """`closed` and `open` are the outlines not yet explained; `struck`, the crosses on pillars."""

    def __init__(self, drawing: Drawing, rules: PlanRules, frame: Frame) -> None:
        self.drawing, self.rules, self.frame = drawing, rules, frame
        layers = list(dict.fromkeys(figure.layer for figure in drawing.figures))
        showing = {figure.layer for figure in drawing.figures if not figure.hidden}
        self.roles = roles_of(layers, set(layers) - showing, rules)
        walls = {layer for layer in layers if self.roles[layer] in _WALLS}
        elevations.keep_level(drawing, rules, walls)
        figures = []
        for figure in drawing.figures:
            if figure.hidden and (
                figure.layer in showing or self.roles[figure.layer] is Role.FOREIGN
            ):
                figure.read_as = LEFT + "hidden"
            elif self.roles[figure.layer] is not Role.FOREIGN:
                figures.append(figure)
        self.figures, self.labels = figures, usable_labels(drawing, rules)
        self.closed, lines = outlines_of(figures, frame.unit)
        self.struck = crosses([o for o in lines if self.roles[o.layer] is Role.GONE])
        self.open = [line for line in lines if line not in self.struck]
        for line in self.struck:
            line.read_as(EXTRACTED)

    def shapeless(self) -> list[Figure]:
        figures = [figure for figure in self.figures if not figure.lines]
        for figure in figures:
            figure.read_as = LEFT + "no geometry"
            if self.roles[figure.layer] in (*_WALLS, Role.GONE):
                raise InputError(f"a feature of '{figure.layer}' has no geometry")
        return [figure for figure in figures if self.roles[figure.layer] in _ROCK]

    def pillars_and_boundary(self) -> tuple[list[Outline], Any]:
        drawing, unit = self.drawing, self.frame.unit
        walls = self._walls(self._guess_roles())
        pillars, gone = self._on(*_ROCK), self._on(Role.GONE)
        limit_size(len(pillars), 0)
        if not walls:
            raise InputError(_no_boundary() if pillars else self._no_pillars())
        make_sound([*walls, *gone], lambda wall: f"the outline on layer '{wall.layer}'")
        walls, holes = voids.rings_of(walls)
        if not pillars:
            walls, pillars, holes = *self._pillars_among(walls, holes), []
        pillars, marked = without_marked(pillars, self.labels, self.struck, drawing)
        gone = [*gone, *marked]
        self.labels = [each for each in self.labels if each.read_as != EXTRACTED]
        pillars = self._standing(pillars, gone)
        if self.rules.boundary_layers is None:
            doubts.refuse_covered(pillars, [*walls, *self._on(Role.UNKNOWN)], walls)
        sorted_walls = voids.sort_walls(walls, shapes_of(pillars), self.roles, drawing)
        if not sorted_walls.void:
            raise InputError(_no_boundary())
        drawn = shapes_of(pillars)
        mined = voids.mined_area([*sorted_walls.void, *sorted_walls.cuts], voids.size_of(drawn))
        mined = voids.within_bands(mined, drawn, voids.widest_portal(drawn), drawing)
        self._doubt_what_is_left(pillars, gone, mined)
        pillars, islands = self._with_islands(pillars, [*sorted_walls.rock, *holes], mined, gone)
        for pillar in pillars:
            pillar.read_as(PILLAR)
        for outline in gone:
            outline.read_as(EXTRACTED)
        pillars = rock.cut(pillars, [*gone, *sorted_walls.cuts], drawing, unit)
        if not pillars:
            raise InputError(f"every pillar is taken as extracted. {_name_layers()}")
        doubts.refuse_overlaps(pillars, unit)
        boundary = voids.with_islands(mined, islands, drawing)
        self._report(pillars, sorted_walls.void, gone)
        return pillars, voids.enclosing(shapely.union_all([boundary, *shapes_of(gone)]), pillars)

    def _on(self, *roles: Role) -> list[Outline]:
        return [outline for outline in self.closed if self.roles[outline.layer] in roles]

    def _guess_roles(self) -> set[Outline]:
        """Layers whose names tell nothing are what is lacking: the pillars, the walls, or both.

        Returns the outlines that are walls for lying round the pillars, whatever their layer.
        """
        lines, roles = [*self.closed, *self.open], self.roles
        layers = {line.layer for line in lines}
        named = {layer for layer in layers if layer and roles[layer] is Role.PILLAR}
        if not named:
            roles |= {layer: Role.PILLAR for layer in layers if roles[layer] is Role.UNKNOWN}
        if any(roles[layer] in _WALLS for layer in layers):
            return set()
        pillars = self._on(*_ROCK)
        walls = containers(lines, pillars)
        counts = Counter(pillar.layer for pillar in pillars if pillar not in walls)
        for layer in {wall.layer for wall in walls} - named:
            if not counts or counts[layer] < counts.most_common(1)[0][1]:
                roles[layer] = Role.LIMIT
        return walls

    def _walls(self, others: set[Outline]) -> list[Outline]:
        """The closed ones, and those that close across their portals. Any other open line is a fault."""
        walls = [o for o in self.closed if self.roles[o.layer] in _WALLS or o in others]
        lines = [o for o in self.open if self.roles[o.layer] in _WALLS or o in others]
        taken = {*walls, *lines}
        self.closed = [outline for outline in self.closed if outline not in taken]
        self.open = [line for line in self.open if line not in taken]
        reach = voids.widest_portal(shapes_of(self._on(*_ROCK) or walls)) if lines else 0.0
        closed, bridges, still_open = bridged(lines, reach)
        still_open = voids.without_dividers(still_open, [*walls, *closed], self._on(*_ROCK))
        still_open += [o for o in self.open if self.roles[o.layer] in (*_ROCK, Role.GONE)]
        for line in still_open:
            ends = shapely.get_coordinates(line.shape)[[0, -1]]
            if (
                line.shape.length * self.frame.unit <= _LONGEST_MARK
                and self.roles[line.layer] in _ROCK
            ):
                line.read_as(LEFT + "a mark")
                continue
            between = " to ".join(f"({x:.8g}, {y:.8g})" for x, y in ends)
            mend = (
                "Draw the whole outline of the rock that is gone"
                if self.roles[line.layer] is Role.GONE
                else "Close it"
            )
            raise InputError(
                f"on layer '{line.layer}' the line from {between} is not closed. {mend}. {_name_layers()}"
            )
        if bridges:
            gaps = [f"{b.length * self.frame.unit:.3g} m at {place_of(b)}" for b in bridges]
            self.drawing.warnings.append(
                f"The wall was open, and is closed straight across {listed(gaps, 6)}."
            )
        return [*walls, *closed]

    def _pillars_among(
        self, walls: list[Outline], holes: list[Outline]
    ) -> tuple[list[Outline], list[Outline]]:
        """With no pillars drawn apart, they are the holes in the void."""
        walls, inner = voids.inner_rings(walls)
        pillars = [
            *holes,
            *inner,
            *voids.as_outlines(voids.holes_in(voids.mined_area(walls, None)), walls),
        ]
        if not pillars:
            raise InputError(self._no_pillars())
        self.drawing.notes.append("the pillars are the holes in the mined area")
        return walls, pillars

    def _standing(self, pillars: list[Outline], gone: list[Outline]) -> list[Outline]:
        """Named and sound, each once, and in a unit that they bear out."""
        drawing, told = self.drawing, self.rules.pillar_layers is not None
        give_names(pillars, gone, self.labels, drawing.has_ids)
        make_sound(pillars, name_of)
        for pillar in pillars:
            pillar.failed = self.roles[pillar.layer] is Role.FAILED
        pillars = rock.without_marks(pillars, drawing, self.frame.unit)
        if self.rules.unit is None:
            check_unit(drawing, self.frame, shapes_of(pillars))
        pillars = rock.each_once(pillars, drawing, told)
        if not told:
            doubts.refuse_unexplained_cuts(pillars, self._on(Role.UNKNOWN))
            strangers = [line for line in self.open if self.roles[line.layer] is Role.UNKNOWN]
            doubts.refuse_unexplained_crosses(pillars, crosses(strangers))
            doubts.refuse_rival_surveys(pillars)
            doubts.refuse_former_pillars(pillars)
            doubts.refuse_nameless_layers(pillars)
        return pillars

    def _doubt_what_is_left(self, pillars: list[Outline], gone: list[Outline], mined: Any) -> None:
        taken = [*pillars, *gone]
        if self.rules.extracted_layers is None:
            layers = {layer for layer in self.roles if role_of(layer) is Role.GONE}
            hidden = [each for each in self.drawing.figures if each.hidden and each.layer in layers]
            doubts.refuse_hidden_extraction(outlines_of(hidden, self.frame.unit)[0], pillars)
        if self.rules.boundary_layers is None:
            doubts.refuse_adjoining(self._on(Role.UNKNOWN), mined, voids.size_of(shapes_of(taken)))
        if self.rules.pillar_layers is None:
            layers = {
                n for n, role in self.roles.items() if role is Role.FOREIGN and mentions_pillars(n)
            }
            left = [f for f in self.drawing.figures if f.layer in layers and not f.hidden]
            outlines = [*outlines_of(left, self.frame.unit)[0], *self._on(Role.UNKNOWN)]
            doubts.refuse_named_and_left(outlines, self.labels, taken, mined)

    def _with_islands(
        self, pillars: list[Outline], solid: list[Outline], mined: Any, gone: list[Outline]
    ) -> tuple[list[Outline], list[Outline]]:
        """Rock that is drawn only as a hole in the void is an island; or a pillar, if it is as small."""
        drawn = shapes_of(pillars)
        solid = [*solid, *voids.as_outlines(voids.holes_in(mined), pillars)]
        solid = voids.uncovered(solid, drawn)
        solid = rock.each_once(solid, self.drawing, told=True)
        largest = 2 * np.median(shapely.area(drawn))
        small = [outline for outline in solid if outline.shape.area <= largest]
        islands = [outline for outline in solid if outline.shape.area > largest]
        if small:
            give_names(small, [*pillars, *gone], self.labels, ids=False)
            kept = set(rock.without_marks([*pillars, *small], self.drawing, self.frame.unit))
            small = [outline for outline in small if outline in kept]
        if small:
            self.drawing.warnings.append(
                f"Holes in the mined area that are the size of pillars are taken as pillars: "
                f"{listed([name_of(outline) for outline in small], 3)}."
            )
        return [*pillars, *small], islands

    def _report(self, pillars: list[Outline], walls: list[Outline], gone: list[Outline]) -> None:
        drawing = self.drawing
        for what, outlines in (
            ("pillars", pillars),
            ("the boundary", walls),
            ("extracted rock", gone),
        ):
            if layers := sorted({f.layer for outline in outlines for f in outline.figures} - {""}):
                drawing.notes.append(f"{what} from {', '.join(layers)}")
        lines = [*self.closed, *self.open]
        unread = sorted({o.layer for o in lines if self.roles[o.layer] is Role.UNKNOWN})
        if unread and self.rules.pillar_layers is None:
            drawing.warnings.append(
                f"Lines on these layers were not read as pillars: {', '.join(unread)}."
            )
        if gone := self._on(Role.GONE):
            drawing.warnings.append(
                f"Taken as mined out: {counted(len(gone), 'outline')} on "
                f"{listed(sorted({outline.layer for outline in gone}))}."
            )
        for (layer, kind, cause), count in drawing.left.items():
            if (
                cause == NOT_AN_OUTLINE
                and kind in _SOLIDS
                and role_of(layer) in (*_ROCK, Role.GONE)
            ):
                drawing.warnings.append(
                    f"Layer '{layer}' has {count:,} of the kind {kind}, which give no outline. Rock that "
                    "is drawn only so is not on the plan."
                )

    def _no_pillars(self) -> str:
        return f"found no pillar outlines on a layer that is on. {_name_layers()}"


def _name_layers() -> str:
    return f"The layers to read can be named {setting('plan', 'pillar_layers and boundary_layers')}"


def _no_boundary() -> str:
    return (
        'found no boundary of the mined area. In GIS give its polygon "role": "boundary", or a layer of '
        f"that name in the same file or zip; in CAD draw it closed, and name its layer "
        f"{setting('plan', 'boundary_layers')}"
    )
