"""Which features of a drawing are the ground, and their levels."""

import re
from dataclasses import dataclass

import numpy as np
import shapely

from pillarwise.assessment.site import Reading
from pillarwise.errors import InputError
from pillarwise.files.surface.features import Features
from pillarwise.files.surface.headings import column_of
from pillarwise.files.surface.points import numbers_of
from pillarwise.files.tables.cells import decide_marks
from pillarwise.panel.plan import Shapes
from pillarwise.rock.arrays import Flags, Floats, Indices
from pillarwise.wording import agreeing, counted, listed

POINT, LINE, FACE = range(3)
_GROUND = re.compile(
    r"contour|topo|terrain|surface|spot|break ?line|curvas|courbe|h(ö|oe)henlinie|"
    r"\b(ground|dtm|dem|tin|ngl|cont|ctr)\b|^(major|minor|index|intermediate)$"
)
_OTHER = re.compile(
    r"pillar|seam|floor|roof|working|stope|underground|footwall|hanging|bedrock|rockhead|isopach|"
    r"thickness|depth|water ?table|piezo|propos|design|build|road|pipe|power|fence|label|frame|"
    r"\b(ug|ore|orebody|reef|back|drifts?|decline|mined|bldg|trees?|text|txt|anno|boundary)\b"
)
_AGREEMENT = 1.0  # in the file's unit, between a level attribute and Z


@dataclass(frozen=True)
class Ground:
    """`points` (n, 3) are in the file's units. Each is of a part that `parts` numbers, and whose
    kind is in `kinds`. `named` is whether the layers' names say that they are the ground."""

    points: Floats
    parts: Indices
    kinds: Indices
    vertical: float | None
    named: bool
    form: str
    warnings: list[str]


def ground_of(features: Features, reading: Reading) -> Ground:
    """What is hidden, or lies wholly at level 0, is left out, and so are layers of other things."""
    shapes, owners, kinds = _simple_parts(features.shapes)
    points, parts = shapely.get_coordinates(shapes, include_z=True, return_index=True)
    points[:, 2], vertical, origin = _levels(features, points[:, 2], owners[parts], reading)
    raised = np.bincount(parts, np.nan_to_num(points[:, 2]) != 0, len(shapes)) > 0
    if not raised.any():
        raise InputError(
            "nothing in it has a level other than 0. Contours and points need their Z, or an "
            "attribute such as elevation; texts are not read as levels"
        )
    layers = features.layers[owners]
    hidden = features.hidden[owners]
    showing = sorted(set(layers[raised & ~hidden]))
    chosen = _ground_layers(showing, sorted(set(layers[raised & hidden])))
    among = np.array([layer in chosen for layer in layers]) & ~hidden
    warnings = []
    if others := [layer for layer in showing if layer not in chosen]:
        warnings.append(f"what is on {_layers(others)} is not taken as ground.")
    blank = among[parts] & np.isnan(points[:, 2])
    if blank.any():
        raise InputError(f"feature {owners[parts[blank][0]] + 1} has no usable level in {origin}")
    if (among & (kinds == FACE) & raised).any():
        kept = among & (kinds == FACE) & raised
        what = counted(int(kept.sum()), "face")
    else:
        kept = among & raised
        counts = {"line": kept & (kinds == LINE), "point": kept & (kinds == POINT)}
        what = listed(
            [counted(int(each.sum()), noun) for noun, each in counts.items() if each.any()]
        )
    if flat := int((among & ~raised).sum()):
        warnings.append(f"left out for lying at level 0: {counted(flat, 'feature')}.")
    taken = kept[parts]
    return Ground(
        points=points[taken],
        parts=parts[taken],
        kinds=kinds[parts[taken]],
        vertical=vertical,
        named=all(map(_is_ground, chosen)),
        form=f"{features.form}: {what} on {_layers(chosen)}, with levels from {origin}",
        warnings=warnings,
    )


def _simple_parts(shapes: Shapes) -> tuple[Shapes, Indices, Indices]:
    """Points, lines and triangles; the feature that each is from; and its kind.

    Any other polygon gives its rings, as a closed contour does.
    """
    parts, owners = shapely.get_parts(shapes, return_index=True)
    parts, within = shapely.get_parts(parts, return_index=True)
    owners = owners[within]
    kinds = shapely.get_dimensions(parts).astype(np.intp)
    ringed: Flags = (kinds == FACE) & (shapely.get_num_coordinates(parts) != 4)
    rings, of = shapely.get_rings(parts[ringed], return_index=True)
    return (
        np.concatenate([parts[~ringed], rings]),
        np.concatenate([owners[~ringed], owners[ringed][of]]),
        np.concatenate([kinds[~ringed], np.full(len(rings), LINE)]),
    )


def _levels(
    features: Features, z: Floats, owners: Indices, reading: Reading
) -> tuple[Floats, float | None, str]:
    """Each point's level from its Z or its feature's attribute; their stated unit; and which it was."""
    has_z = np.nan_to_num(z) != 0
    found = column_of("z", [str(heading) for heading in features.fields])
    if found is None:
        return z, None, "Z"
    position, heading = found
    column = numbers_of(features.fields.iloc[:, position].fillna("").tolist(), heading, None)
    decide_marks([column], reading.decimal, ".")
    given = column.values[owners] / (heading.factor or 1.0)
    has_given = np.nan_to_num(given) != 0
    if not has_given.any():
        return z, None, "Z"
    both = has_z & has_given
    if both.any() and np.median(np.abs(given - z)[both]) > _AGREEMENT:
        if heading.rank:  # such as the height of a tree
            return z, None, "Z"
        raise InputError(f"its attribute '{heading.text}' and its Z differ; remove the wrong one")
    origin = f"{'Z or ' if has_z.any() else ''}the attribute '{heading.text}'"
    return np.where(has_z, z, given), heading.factor, origin


def _ground_layers(showing: list[str], hidden: list[str]) -> list[str]:
    """Of the layers that have levels: those named as ground, or else the only one."""
    if named := list(filter(_is_ground, showing)):
        return named
    if unseen := list(filter(_is_ground, hidden)) or ([] if showing else hidden):
        raise InputError(
            f"the ground seems to be on the hidden {_layers(unseen)}; show it and save"
        )
    if len(showing) == 1 and not _OTHER.search(_spaced(showing[0])):
        return showing
    raise InputError(
        f"it has levels on {_layers(showing)}, and no name says which is the ground. Name the "
        "ground's layers 'contours' or 'topo', or save the ground alone, on one layer or string"
    )


def _is_ground(layer: str) -> bool:
    return bool(_GROUND.search(_spaced(layer))) and not _OTHER.search(_spaced(layer))


def _spaced(layer: str) -> str:
    return re.sub(r"[\W\d_]+", " ", layer).strip().casefold()


def _layers(names: list[str]) -> str:
    quoted = [f"'{name}'" for name in names]
    return f"{agreeing(len(names), 'layer', 'layers')} {listed(quoted, 8)}"
