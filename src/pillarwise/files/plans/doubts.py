"""Drawings that can be read two ways, of which one would leave rock holding the roof that is not there.

Each is a question, which naming the layers in a site file answers.
"""

import re
from collections import Counter
from itertools import permutations
from typing import Any

import numpy as np
import shapely

from pillarwise.errors import InputError
from pillarwise.files.plans.drawing import MOST_FAULTS, NAME, Label, place_of, refuse
from pillarwise.files.plans.elevations import ask_for_level
from pillarwise.files.plans.layer_names import PICK_UPS, mentions_extraction
from pillarwise.files.plans.names import name_of, short_name_of
from pillarwise.files.plans.nesting import holdings, shared
from pillarwise.files.plans.rings import Outline, shapes_of
from pillarwise.panel.plan import overlaps
from pillarwise.wording import listed, setting

_LEAST_STOREY = 4.0  # m between pillars that overlap: more makes them two levels
_MAY_BE_GONE = re.compile(r"mined|caved|fill|stope", re.IGNORECASE)
_FORMER = re.compile(
    r"former|previous|superseded|histor|original|archiv|second.?min|(?<![a-z])(old|ex)(?![a-z])",
    re.IGNORECASE,
)
_PLAINLY_ROCK = re.compile(r".*(barrier|remnant).*|\W*pill?ars?[\W\d_]*|", re.IGNORECASE)


def _called(pillars: list[Outline]) -> str:
    return listed(list(map(short_name_of, pillars)))


def refuse_rival_surveys(pillars: list[Outline]) -> None:
    """Two layers that draw mostly the same pillars, of which one has more, are two dates of one plan."""
    layers = [{figure.layer for figure in pillar.figures} for pillar in pillars]
    counts = Counter(layer for own in layers for layer in own)
    both = Counter(pair for own in layers for pair in permutations(sorted(own), 2))
    for (one, other), count in both.items():
        if counts[one] / 2 < count < counts[one] and not PICK_UPS.search(one + other):
            extra = [
                p for p, own in zip(pillars, layers, strict=True) if one in own and other not in own
            ]
            raise InputError(
                f"the layers {one} and {other} draw the same pillars, but only {one} has {_called(extra)}. "
                f"Name the one that is true today {setting('plan', 'pillar_layers')}"
            )


def refuse_former_pillars(pillars: list[Outline]) -> None:
    """Beside other pillars, "old" ones may be those of old workings, or those that there used to be."""
    layers = {pillar.layer for pillar in pillars}
    for layer in sorted(filter(_FORMER.search, layers)):
        alone = [each for each in pillars if all(figure.layer == layer for figure in each.figures)]
        if alone and len(layers) > 1:
            raise InputError(
                f"layer '{layer}' has {_called(alone)}, which may no longer stand. Name the layers of the "
                f"pillars that do {setting('plan', 'pillar_layers')}"
            )


def refuse_unexplained_crosses(pillars: list[Outline], crosses: dict[Outline, Any]) -> None:
    """A cross from corner to corner of a few pillars may strike them out."""
    shapes = shapes_of(pillars)
    lines = list(crosses)
    pairs = shapely.STRtree(shapes).query(np.array(list(crosses.values()), object), "within")
    spans = shapely.length(shapes_of(lines))[pairs[0]] / np.sqrt(shapely.area(shapes)[pairs[1]])
    line, pillar = pairs[:, (spans > 0.9) & (spans < 2.5)]
    if 0 < len(set(pillar)) < len(pillars) / 2:
        raise InputError(
            f"lines on layer '{lines[line[0]].layer}' cross out {name_of(pillars[pillar[0]])}. If it is "
            f"gone, name the layer {setting('plan', 'extracted_layers')}; if not, name the pillars' "
            "layers with pillar_layers"
        )


def refuse_nameless_layers(pillars: list[Outline]) -> None:
    """Where the pillars have names, a layer whose outlines have none may hold muck piles or sumps."""
    named = Counter(pillar.layer for pillar in pillars if pillar.labels)
    if named.total() < len(pillars) / 2:
        return
    for layer in dict.fromkeys(p.layer for p in pillars if not p.failed and p.layer not in named):
        if not _PLAINLY_ROCK.fullmatch(layer):
            raise InputError(
                f"the outlines on layer '{layer}' have no names, as the pillars do, and may be no rock. "
                f"Name the layers that hold pillars {setting('plan', 'pillar_layers')}"
            )


def refuse_covered(pillars: list[Outline], outlines: list[Outline], walls: list[Outline]) -> None:
    """An area that is "mined", "caved" or "filled" over a few pillars, within other walls, may have none."""
    points = shapely.STRtree(shapely.point_on_surface(shapes_of(pillars)))

    def under(areas: list[Outline]) -> set[int]:
        return set(points.query(shapely.make_valid(shapes_of(areas)), "contains")[1].tolist())

    layers = dict.fromkeys(each.layer for each in outlines)
    for layer in (n for n in layers if _MAY_BE_GONE.search(n) or mentions_extraction(n)):
        covered = under([each for each in outlines if each.layer == layer])
        others = under([wall for wall in walls if wall.layer != layer])
        if covered and covered < others:
            raise InputError(
                f"layer '{layer}' lies over {_called([pillars[i] for i in sorted(covered)])}. If that rock "
                f"is gone, name the layer {setting('plan', 'extracted_layers')}; if it stands, name the "
                "walls' layers with boundary_layers"
            )


def refuse_unexplained_cuts(pillars: list[Outline], strangers: list[Outline]) -> None:
    """An outline of no known kind that bites into a pillar from its side may be a cut, or mean nothing."""
    shapes = shapes_of(pillars)
    others = shapely.make_valid(shapes_of(strangers))
    stranger, pillar, areas = shared(others, shapes)
    sizes = shapely.area(shapes)[pillar]
    bites = (
        (areas > 0.1 * sizes) & (areas < 0.8 * sizes) & (shapely.area(others)[stranger] < 2 * sizes)
    )
    bites &= ~shapely.contains_properly(shapes[pillar], others[stranger])
    if bites.any():
        i, j = pillar[bites][0], stranger[bites][0]
        raise InputError(
            f"an outline on layer '{strangers[j].layer}' covers part of {name_of(pillars[i])}. If that rock "
            f"is mined, name the layer {setting('plan', 'extracted_layers')}; if not, name the pillars' "
            "layers with pillar_layers"
        )


def refuse_hidden_extraction(hidden: list[Outline], pillars: list[Outline]) -> None:
    """A layer of extracted rock may be hidden because it does not apply, or only to tidy the view."""
    shapes = shapes_of(pillars)
    outline, pillar, areas = shared(shapely.make_valid(shapes_of(hidden)), shapes)
    if (covers := areas > 0.1 * shapely.area(shapes)[pillar]).any():
        k = covers.argmax()
        raise InputError(
            f"the hidden layer '{hidden[outline[k]].layer}' lies over {name_of(pillars[pillar[k]])}. If that "
            f"rock is gone, name the layer {setting('plan', 'extracted_layers')}; if not, set that to []"
        )


def refuse_adjoining(strangers: list[Outline], mined: Any, size: float) -> None:
    """An outline of no known kind that adjoins the workings may be a stope. Left, it would be solid rock."""
    shapes = shapely.make_valid(shapes_of(strangers))
    shapely.prepare(mined)
    near = shapely.dwithin(mined, shapes, 0.05 * size) & ~shapely.covers(mined, shapes)
    for i in np.flatnonzero(near).tolist():
        outside = shapes[i].difference(mined).area
        if outside > max(size**2, shapes[i].area / 2) and not shapes[i].covers(mined):
            raise InputError(
                f"an outline on layer '{strangers[i].layer}' adjoins the workings at {place_of(shapes[i])}, "
                "and may be mined too. Name all the layers of what is mined "
                + setting("plan", "boundary_layers")
            )


def refuse_named_and_left(
    left: list[Outline], labels: list[Label], taken: list[Outline], mined: Any
) -> None:
    """A pillar's outline in the workings, with a name and no other outline, may stand whatever its layer."""
    shapes = shapely.make_valid(shapes_of(left))
    spare = [label for label in labels if label.read_as != NAME]
    points = np.array([shapely.Point(label.at[:2]) for label in spare if len(shapes)], object)
    label, outline = shapely.STRtree(shapes).query(points, "within")
    drawn = set(shared(shapes, shapes_of(taken))[0].tolist())
    least = 0.1 * np.median(shapely.area(shapes_of(taken)))  # a smaller one is a box round a text
    for i, j in zip(label.tolist(), outline.tolist(), strict=True):
        if j not in drawn and shapes[j].area > least and mined.covers(shapes[j]):
            raise InputError(
                f"'{spare[i].text}' at {place_of(shapes[j])} is drawn only on layer '{left[j].layer}'. Name "
                f"the layers of the pillars that stand {setting('plan', 'pillar_layers')}"
            )


def refuse_overlaps(pillars: list[Outline], unit: float) -> None:
    """Outlines that share ground are two levels, one within another, or a slip."""
    pairs = overlaps(shapes_of(pillars)).T[: MOST_FAULTS + 1]
    for i, j in pairs:
        apart = abs(pillars[i].elevation - pillars[j].elevation) * unit
        drawn_alike = pillars[i].figures[0].filled == pillars[j].figures[0].filled
        if apart > _LEAST_STOREY and drawn_alike:  # a hatch may lie flat under its own outline
            raise ask_for_level(f"{name_of(pillars[i])} lies {apart:.3g} m above or below another")
    if len(pairs):
        _refuse_nested(pillars)
    refuse([f"{name_of(pillars[i])} overlaps {name_of(pillars[j])}" for i, j in pairs])


def _refuse_nested(pillars: list[Outline]) -> None:
    shapes = shapes_of(pillars)
    pairs = dict(zip(*holdings(shapes, shapes), strict=True))
    faults = [
        f"{name_of(pillars[i])} has another outline inside it, at {place_of(shapes[j])}: that may be a hole "
        "in it, or all that is left of it. Draw the rock that stands, or name the layers to read "
        f"{setting('plan', 'pillar_layers')}"
        for i, j in list(pairs.items())[: MOST_FAULTS + 1]
    ]
    refuse(faults)
