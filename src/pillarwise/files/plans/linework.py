"""A drawing's lines as outlines, each with the role of its layer; and the walls among them."""

from collections import Counter

import shapely

from pillarwise.assessment.site import PlanRules
from pillarwise.errors import InputError
from pillarwise.files.plans import elevations, voids
from pillarwise.files.plans.drawing import EXTRACTED, LEFT, Drawing, Figure, place_of
from pillarwise.files.plans.layer_names import ROCK, WALLS, Role, how_to_name_layers, roles_of
from pillarwise.files.plans.marked import crosses
from pillarwise.files.plans.names import usable_labels
from pillarwise.files.plans.nesting import containers
from pillarwise.files.plans.rings import Outline, bridged, outlines_of, shapes_of
from pillarwise.panel.frame import Frame
from pillarwise.wording import listed

_LONGEST_MARK = 2.0  # m, of a line that is not closed


class Linework:
    """What shows of one level of a drawing.

    `roles` is by layer. `closed` and `open` are the outlines, less the walls once those are taken,
    and `struck` the crosses that strike pillars out.
    """

    def __init__(self, drawing: Drawing, rules: PlanRules, frame: Frame) -> None:
        self.drawing = drawing
        self.rules = rules
        self.frame = frame
        layers = list(dict.fromkeys(figure.layer for figure in drawing.figures))
        showing = {figure.layer for figure in drawing.figures if not figure.hidden}
        self.roles = roles_of(layers, hidden=set(layers) - showing, rules=rules)
        of_walls = {layer for layer in layers if self.roles[layer] in WALLS}
        elevations.keep_level(drawing, rules, flat_layers=of_walls)

        self._figures = self._figures_to_read(showing)
        self.labels = usable_labels(drawing, rules)
        self.closed, lines = outlines_of(self._figures, frame.unit)
        self.struck = crosses([line for line in lines if self.roles[line.layer] is Role.GONE])
        self.open = [line for line in lines if line not in self.struck]
        for line in self.struck:
            line.read_as(EXTRACTED)
        self._round_pillars = self._guess_roles()

    def on(self, *roles: Role) -> list[Outline]:
        """The closed outlines on layers with those roles."""
        return [outline for outline in self.closed if self.roles[outline.layer] in roles]

    def shapeless_pillars(self) -> list[Figure]:
        """The features of pillars that have no geometry. Such a wall or extraction is refused."""
        figures = [figure for figure in self._figures if not figure.lines]
        for figure in figures:
            figure.read_as = LEFT + "no geometry"
            if self.roles[figure.layer] in (*WALLS, Role.GONE):
                raise InputError(f"a feature of '{figure.layer}' has no geometry")
        return [figure for figure in figures if self.roles[figure.layer] in ROCK]

    def take_walls(self) -> list[Outline]:
        """The walls that are closed, or close across their portals. Any other open line is refused."""
        walls = list(filter(self._is_wall, self.closed))
        lines = list(filter(self._is_wall, self.open))
        self.closed = [outline for outline in self.closed if not self._is_wall(outline)]
        self.open = [line for line in self.open if not self._is_wall(line)]
        pillars = self.on(*ROCK)
        reach = voids.widest_portal(shapes_of(pillars or walls)) if lines else 0.0
        closed, bridges, still_open = bridged(lines, reach)
        walls += closed
        still_open = voids.without_dividers(still_open, walls, pillars)
        still_open += [line for line in self.open if self.roles[line.layer] in (*ROCK, Role.GONE)]
        for line in still_open:
            is_short = line.shape.length * self.frame.unit <= _LONGEST_MARK
            if not (is_short and self.roles[line.layer] in ROCK):
                raise self._not_closed(line)
            line.read_as(LEFT + "a mark")
        if bridges:
            gaps = [f"{b.length * self.frame.unit:.3g} m at {place_of(b)}" for b in bridges]
            self.drawing.warnings.append(
                f"The wall was open, and is closed straight across {listed(gaps, 6)}."
            )
        return walls

    def _figures_to_read(self, showing: set[str]) -> list[Figure]:
        """A hidden figure is read only if its whole layer is hidden, and yet has a role."""
        figures = []
        for figure in self.drawing.figures:
            is_foreign = self.roles[figure.layer] is Role.FOREIGN
            if figure.hidden and (is_foreign or figure.layer in showing):
                figure.read_as = LEFT + "hidden"
            elif not is_foreign:
                figures.append(figure)
        return figures

    def _guess_roles(self) -> set[Outline]:
        """If no layer is named for pillars, or none for walls, let the others stand in.

        Returns the outlines that are walls because they lie round the pillars, whatever their layer.
        """
        lines = [*self.closed, *self.open]
        roles = self.roles
        layers = {line.layer for line in lines}
        named = {layer for layer in layers if layer and roles[layer] is Role.PILLAR}
        if not named:
            roles |= {layer: Role.PILLAR for layer in layers if roles[layer] is Role.UNKNOWN}
        if any(roles[layer] in WALLS for layer in layers):
            return set()
        pillars = self.on(*ROCK)
        walls = containers(lines, pillars)
        counts = Counter(pillar.layer for pillar in pillars if pillar not in walls)
        for layer in {wall.layer for wall in walls} - named:
            if not counts or counts[layer] < max(counts.values()):
                roles[layer] = Role.LIMIT
        return walls

    def _is_wall(self, outline: Outline) -> bool:
        return self.roles[outline.layer] in WALLS or outline in self._round_pillars

    def _not_closed(self, line: Outline) -> InputError:
        ends = shapely.get_coordinates(line.shape)[[0, -1]]
        between = " to ".join(f"({x:.8g}, {y:.8g})" for x, y in ends)
        is_gone = self.roles[line.layer] is Role.GONE
        mend = "Draw the whole outline of the rock that is gone" if is_gone else "Close it"
        return InputError(
            f"on layer '{line.layer}' the line from {between} is not closed. {mend}. "
            + how_to_name_layers()
        )
