"""Plans from DXF, as surveyors deliver it: which lines are pillars, which the boundary, and their names."""

import re
from pathlib import Path
from typing import Any

import ezdxf
import numpy as np
import shapely

from pillarwise.assessment.site import PlanRules
from pillarwise.errors import InputError
from pillarwise.files.plans.drawing import Drawing
from pillarwise.files.plans.dxf_entities import Lines, Texts, contents
from pillarwise.files.plans.rings import closed_rings, solid_between
from pillarwise.wording import those_that_apply

METRES = {1: 0.0254, 2: 0.3048, 4: 0.001, 5: 0.01, 6: 1.0, 10: 0.9144, 14: 0.1, 21: 1200 / 3937}
"""The length of each $INSUNITS that a mine plan may be in."""
_PILLARS = re.compile(r"pill?ar|pilier|pfeiler|barrier")
_BOUNDARY = re.compile(r"boundar|mined|perimeter|abutment|excavat|workings|extent|limit")
_LABELS = re.compile(r"label|name|text|number|(?<![a-z])(ids?|no|tag)(?![a-z])")
_SAY_WHICH = (
    "could each be the boundary; name its layer with boundary_layers under [plan] in a site file"
)


def read_dxf(path: Path, rules: PlanRules, unit: float | None) -> Drawing:
    try:
        document = ezdxf.readfile(path)  # not `recover`, which guesses at damaged numbers
        lines, texts = contents(document)
    except InputError:
        raise
    except (
        ezdxf.DXFError,
        OSError,
        ValueError,
        LookupError,
        ArithmeticError,
        StopIteration,
    ) as error:
        raise InputError(f"not a readable DXF file ({error})") from None
    hidden = {
        each.dxf.name.casefold() for each in document.layers if each.is_off() or each.is_frozen()
    }
    layers, edges = _roles([layer for layer in lines if layer not in hidden], lines, rules)
    pillars = closed_rings({layer: lines[layer] for layer in layers})
    walls = closed_rings({layer: lines[layer] for layer in edges if layer not in layers})
    others = {layer: found for layer, found in lines.items() if layer not in {*layers, *edges}}
    if pillars and not walls:
        pillars, walls, edges = _by_nesting(pillars, {n: others[n] for n in others.keys() - hidden})
    named = _named(rules.label_layers, texts) or [layer for layer in texts if layer not in hidden]
    unread = "" if rules.pillar_layers else ", ".join(n for n in others if n not in edges)
    return Drawing(
        pillars,
        _labels(pillars, {layer: texts[layer] for layer in named}),
        solid_between(walls),
        unit or METRES.get(document.header.get("$INSUNITS", 0)),
        notes=[
            f"pillars from the layers {', '.join(layers)}",
            f"the boundary from {', '.join(edges) or 'the outline round them'}",
        ],
        warnings=those_that_apply(
            (unread, f"Lines on these layers were not read as pillars: {unread}.")
        ),
    )


def _roles(shown: list[str], lines: Lines, rules: PlanRules) -> tuple[list[str], list[str]]:
    """The layers of the pillars and of the boundary: as the site says, or else by their names."""
    guessed = [n for n in shown if _BOUNDARY.search(n) and not _PILLARS.search(n)]
    if len(guessed) > 1 and rules.boundary_layers is None:
        raise InputError(f"the layers {', '.join(guessed)} {_SAY_WHICH}")
    edges = _named(rules.boundary_layers, lines) or guessed
    rest = [n for n in shown if n not in edges and not _LABELS.search(n)]
    return _named(rules.pillar_layers, lines) or list(filter(_PILLARS.search, rest)) or rest, edges


def _named(names: str | None, present: Lines | Texts) -> list[str]:
    layers = [name.strip().casefold() for name in (names or "").split(",") if name.strip()]
    for layer in sorted(set(layers) - set(present)):
        raise InputError(
            f"found nothing on a layer '{layer}'; there are {', '.join(present) or 'none'}"
        )
    return layers


def _by_nesting(rings: list[Any], others: Lines) -> tuple[list[Any], list[Any], list[str]]:
    """With no layer named for it, the boundary is the one outline round the pillars.

    Returns the pillars, the boundary, and the layer of that if it is not theirs.
    """
    shapes = shapely.make_valid(rings)
    tree, areas = shapely.STRtree(shapely.point_on_surface(shapes)), shapely.area(shapes)
    holder, held = tree.query(shapes, "contains")
    outer = set(holder[areas[holder] > 2 * areas[held]].tolist())
    walls, layers = [rings[i] for i in sorted(outer)], []
    for layer in sorted(others):
        for ring in closed_rings({layer: others[layer]}, strict=False):
            if len(tree.query(ring.buffer(0), "contains")) > 1:
                walls.append(ring)
                layers.append(layer)
    if walls and shapely.STRtree(walls).query(shapely.make_valid(walls), "intersects").shape[
        1
    ] > len(walls):
        raise InputError(f"several outlines {_SAY_WHICH}")
    return [ring for i, ring in enumerate(rings) if i not in outer], walls, sorted(set(layers))


def _labels(pillars: list[Any], texts: Texts) -> list[list[str]]:
    """The texts inside each pillar, those of a layer of names first; or else those just beside it."""
    labels: list[list[str]] = [[] for _ in pillars]
    layers = sorted(texts, key=lambda layer: not _LABELS.search(layer))
    if not (layers and pillars):
        return labels
    words, points = zip(*(text for layer in layers for text in texts[layer]), strict=True)
    pairs, gaps = shapely.STRtree(pillars).query_nearest(
        points, return_distance=True, all_matches=False
    )
    beside = ~np.isin(pairs[1], pairs[1, gaps == 0]) & (
        gaps < 0.5 * shapely.area(pillars)[pairs[1]] ** 0.5
    )
    order = np.argsort(gaps, kind="stable")
    for text, pillar in pairs.T[order][((gaps == 0) | beside)[order]]:
        labels[pillar].append(words[text])
    return labels
