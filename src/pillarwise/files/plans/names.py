"""Which texts name which pillars."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import shapely

from pillarwise.assessment.site import PlanRules
from pillarwise.files.plans.drawing import LEFT, NAME, Drawing, Label, place_of
from pillarwise.files.plans.layer_names import LABELS, named
from pillarwise.files.plans.rings import Outline, shapes_of
from pillarwise.panel.plan import Shapes

_SLIPS = 2  # so many outlines may have one name by mistake


def usable_labels(drawing: Drawing, rules: PlanRules) -> list[Label]:
    """The texts that may be names, with those on a layer of names first."""
    chosen = named(rules.label_layers, list(dict.fromkeys(each.layer for each in drawing.labels)))
    told = {each.layer: rules.layers.get(each.layer.casefold()) for each in drawing.labels}
    chosen += [layer for layer, role in told.items() if role == "labels"]
    usable = []
    for label in drawing.labels:
        unwanted = chosen or label.hidden or told[label.layer] == "ignore"
        if label.layer in chosen or not unwanted:
            usable.append(label)
        else:
            label.read_as = LEFT + ("on a hidden layer" if label.hidden else "on another layer")
    of_names = {layer: bool(LABELS.search(layer)) for layer in {label.layer for label in usable}}
    return sorted(usable, key=lambda label: not of_names[label.layer])


def own_names(outline: Outline) -> list[str]:
    return [name for figure in outline.figures for name in figure.names]


def give_names(
    pillars: Sequence[Outline], others: Sequence[Outline], labels: list[Label], ids: bool
) -> None:
    """A pillar's own name, then the texts inside it; or else those just beside it.

    A text in one of the `others`, such as an extracted pillar, names no neighbour. Unless own names are
    `ids`, one that many outlines have is that of a kind of thing, and is dropped.
    """
    counts = Counter(name for pillar in pillars for name in set(own_names(pillar)))
    texts = [list[str]() for _ in pillars]
    for label, outline in _labelled(shapes_of([*pillars, *others]), labels):
        if outline < len(pillars):
            texts[outline].append(labels[label].text)
            labels[label].read_as = NAME
    for pillar, found in zip(pillars, texts, strict=True):
        own = [name for name in own_names(pillar) if ids or counts[name] <= _SLIPS]
        pillar.labels = [*own, *found]


def _labelled(shapes: Shapes, labels: list[Label]) -> list[list[int]]:
    """Pairs of a label and a shape, by position: those inside, and then those beside, nearest first."""
    if not labels:
        return []
    points = shapely.points([label.at[:2] for label in labels])
    tree = shapely.STRtree(shapes)
    inside = tree.query(points, "intersects")
    loose = np.setdiff1d(np.arange(len(labels)), inside[0])
    near, gaps = tree.query_nearest(points[loose], return_distance=True, all_matches=False)
    near[0] = loose[near[0]]
    sizes = shapely.area(shapes)[near[1]] ** 0.5
    beside = ~np.isin(near[1], inside[1]) & (gaps < 0.5 * sizes)
    order = np.argsort(gaps, kind="stable")
    return [*inside.T.tolist(), *near.T[order][beside[order]].tolist()]


def short_name_of(outline: Outline) -> str:
    """Its name for a list, or else its place."""
    return outline.labels[0] if outline.labels else place_of(outline.shape)


def name_of(outline: Outline) -> str:
    called = f"pillar '{outline.labels[0]}'" if outline.labels else "the outline"
    return f"{called} at {place_of(outline.shape)}"
