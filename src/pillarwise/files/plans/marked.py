"""Pillars that are still drawn, but that a text, a point or a cross says are extracted."""

from typing import Any

import numpy as np
import shapely

from pillarwise.errors import InputError
from pillarwise.files.plans.drawing import EXTRACTED, Drawing, Label
from pillarwise.files.plans.layer_names import marks_extraction
from pillarwise.files.plans.names import give_names, name_of, own_names
from pillarwise.files.plans.nesting import make_sound
from pillarwise.files.plans.rings import Outline, shapes_of
from pillarwise.files.tables.extracted import OTHER_THINGS, says_extracted, wonders_if_extracted
from pillarwise.wording import listed, setting


def without_marked(
    pillars: list[Outline], labels: list[Label], struck: dict[Outline, Any], drawing: Drawing
) -> tuple[list[Outline], list[Outline]]:
    """The pillars that stand, and those that are marked. `struck` are the crosses."""
    layers = {label.layer for label in labels}
    of_gone = set(filter(marks_extraction, layers))
    of_other = set(filter(OTHER_THINGS.search, layers))
    labels = [label for label in labels if label.layer not in of_other]
    tree = shapely.STRtree(shapes_of(pillars))

    def holding(notes: list[Label], *points: Any) -> set[int]:
        places = np.array([*points, *(shapely.Point(note.at[:2]) for note in notes)], object)
        return set(tree.query(places, "within")[1].tolist())

    advice = f"Name the layers of the pillars' names {setting('plan', 'label_layers')}"
    if doubted := holding([label for label in labels if wonders_if_extracted(label.text)]):
        raise InputError(
            f"a text doubts whether {name_of(pillars[min(doubted)])} stands. Settle it. {advice}"
        )
    notes = [label for label in labels if label.layer in of_gone or says_extracted(label.text)]
    places = holding(notes, *struck.values())
    places |= {i for i, pillar in enumerate(pillars) if any(map(says_extracted, own_names(pillar)))}
    if not places:
        return pillars, []
    marked = [pillars[i] for i in sorted(places)]
    if not (standing := [pillar for i, pillar in enumerate(pillars) if i not in places]):
        raise InputError(f"every pillar is marked as extracted. {advice}")
    give_names(marked, standing, labels, drawing.has_ids)
    make_sound(marked, name_of)
    for note in notes:
        note.read_as = EXTRACTED
    drawing.warnings.append(f"Marked as extracted: {listed(list(map(name_of, marked)), 10)}.")
    return standing, marked


def crosses(lines: list[Outline]) -> dict[Outline, Any]:
    """The straight lines that cross another, as they do to strike a pillar out; and where."""
    straight = [line for line in lines if len(line.shape.coords) == 2]
    shapes = shapes_of(straight)
    one, other = shapely.STRtree(shapes).query(shapes, "crosses")
    points = shapely.intersection(shapes[one], shapes[other])
    return {straight[i]: point for i, point in zip(one, points, strict=True)}
