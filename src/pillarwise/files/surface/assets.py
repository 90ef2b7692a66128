"""Assets on the surface, from a table of places or a layer of shapes. None is ever dropped."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely

from pillarwise.assessment.assets import Assets
from pillarwise.assessment.site import Reading
from pillarwise.errors import InputError, located
from pillarwise.files.plans.drawing import Label, limit_size
from pillarwise.files.plans.formats import is_plan
from pillarwise.files.surface.coordinates import Conversion, Stated, are_usable, conversion_of
from pillarwise.files.surface.features import read_features
from pillarwise.files.surface.headings import column_of, columns_of, recognise
from pillarwise.files.surface.points import name_of, places_in
from pillarwise.files.tables.blocks import every_row
from pillarwise.files.tables.cells import NumberColumn, decide_marks, text_of
from pillarwise.files.tables.formats import read_sheet
from pillarwise.files.tables.headings import Meaning
from pillarwise.files.tables.sheets import Sheet, TableLike
from pillarwise.panel.frame import Frame
from pillarwise.panel.plan import Shapes
from pillarwise.progress import listener
from pillarwise.rock.arrays import Floats, Words
from pillarwise.rock.quantities import COLUMNS
from pillarwise.wording import counted, listed

_BESIDE = 10.0  # m from a text to what it names
_STRAY = 50_000.0  # m from the middle of the assets
_HAIR = 0.01  # m


def read_assets(assets: TableLike, frame: Frame, reading: Reading) -> Assets:
    """One asset for each row or feature. One that cannot be placed has a fault, and no shape."""
    listener().pulse("Reading the assets")
    labels: list[Label] = []
    warnings: list[str] = []
    if isinstance(assets, pd.DataFrame) or not is_plan(assets):
        with every_row():
            sheet = read_sheet(assets, reading, recognise)
        with located(name_of(assets)):
            places = places_in(sheet, "xy", reading)
        shapes = shapely.points(places.points)
        stated = places.stated
        faults = places.faults
        form = places.form
        source = sheet.source
        faults = _sums(places.points, sheet.rows) | faults
        spare_names = [f"row {row}" for row in sheet.rows]
    else:
        features = read_features(Path(assets), reading, as_ground=False)
        sheet = read_sheet(features.fields, reading, recognise)
        shapes = features.shapes
        labels = features.labels
        warnings = features.warnings
        stated = features.stated
        form = features.form
        source = features.source
        hidden = np.flatnonzero(features.hidden).tolist()
        faults = dict.fromkeys(hidden, "it is hidden in the file; show it to have it assessed")
        spare_names = _numbered(features.layers)
    with located(name_of(assets)):
        if not len(shapes):
            raise InputError("found no assets in it")
        limit_size(outlines=len(shapes))
        listener().pulse("Placing the assets")
        shapes, conversion = _placed(shapes, faults, stated, frame)
        names = zip(_own_names(sheet), _texts(shapes, labels, conversion), spare_names, strict=True)
        ids = _distinct([own or text or spare for own, text, spare in names], warnings)
        consequences = _consequences(sheet, ids, reading, warnings)
    warnings += conversion.warnings
    return Assets(
        ids=ids,
        shapes=shapes,
        consequences=consequences,
        faults=dict(sorted(faults.items())),
        source=source,
        understood=f"{counted(len(ids), 'asset')} from {form}; {conversion.how}",
        warnings=tuple(f"Assets: {warning}" for warning in warnings),
    )


def _sums(points: Floats, rows: list[int]) -> dict[int, str]:
    """A last row of totals is told by its numbers, for an asset may well be called Total."""
    above = points[:-1]
    if len(above) > 2 and np.allclose(np.nansum(above, axis=0), points[-1], rtol=1e-9):
        return {len(above): f"row {rows[-1]} is the sum of the rows above it, and no place"}
    return {}


def _placed(
    shapes: Shapes, faults: dict[int, str], stated: Stated, frame: Frame
) -> tuple[Shapes, Conversion]:
    """The shapes in level coordinates. What cannot be placed is added to the `faults`."""
    for i in np.flatnonzero(shapely.get_num_coordinates(shapes) == 0).tolist():
        faults.setdefault(i, "it has no usable geometry")
    shapes = shapely.force_2d(shapes)
    shapes[list(faults)] = None
    points, owners = shapely.get_coordinates(shapes, return_index=True)
    at_origin = ~points.any(axis=1) & (shapely.get_dimensions(shapes) == 0)[owners]
    conversion = conversion_of(stated, points[~at_origin], frame)
    moved = conversion.to_level(points)
    unusable = ~are_usable(moved)
    if len(others := moved[~at_origin & ~unusable]):  # 0, 0 often stands for a blank
        unusable |= at_origin & (np.hypot(*(moved - np.median(others, axis=0)).T) > _STRAY)
    for i, (x, y) in zip(owners[unusable].tolist(), points[unusable], strict=True):
        faults.setdefault(i, f"({x:.8g}, {y:.8g}) is not a usable position")
    shapes = shapely.set_coordinates(shapes, np.where(unusable[:, None], 0, moved))
    shapes[list(faults)] = None
    shapes = shapely.make_valid(shapes)
    mixed = shapely.get_type_id(shapes) == shapely.GeometryType.GEOMETRYCOLLECTION
    shapes[mixed] = list(map(_of_one_kind, shapes[mixed]))
    return shapes, conversion


def _of_one_kind(collection: Any) -> Any:
    """A mixture of points, lines and areas becomes an area that is a hair wider."""
    merged = shapely.union_all(collection)
    return merged.buffer(_HAIR) if merged.geom_type == "GeometryCollection" else merged


def _numbered(layers: Words) -> list[str]:
    counts = Counter[str]()
    names = []
    for layer in layers:
        counts[layer] += 1
        names.append(f"{'layer ' + layer + ' no.' if layer.isdigit() else layer} {counts[layer]}")
    return names


def _own_names(sheet: Sheet) -> list[str]:
    """From the likeliest column that is not blank in each row."""
    columns = [sheet.columns[j] for j, _ in columns_of("id", sheet.headings)]
    rows = range(len(sheet.rows))
    return [next(filter(None, (text_of(cells[i]) for cells in columns)), "") for i in rows]


def _texts(shapes: Shapes, labels: list[Label], conversion: Conversion) -> list[str]:
    """A text names the nearest shape, and the smallest of those that it lies in."""
    texts = [""] * len(shapes)
    if not labels:
        return texts
    points = shapely.points(conversion.to_level(np.array([label.at[:2] for label in labels])))
    tree = shapely.STRtree(shapes)
    (label, shape), gaps = tree.query_nearest(points, _BESIDE, return_distance=True)
    used = set()
    for i in np.lexsort((shapely.area(shapes[shape]), gaps)):
        if label[i] not in used:
            texts[shape[i]] = texts[shape[i]] or labels[label[i]].text
            used.add(label[i])
    return texts


def _distinct(names: list[str], warnings: list[str]) -> Words:
    """The second `Shed` becomes `Shed (2)`."""
    taken = set(names)
    counts = Counter[str]()
    ids = []
    for name in names:
        counts[name] += 1
        distinct = name
        while counts[name] > 1 and (distinct := f"{name} ({counts[name]})") in taken:
            counts[name] += 1
        ids.append(distinct)
    if repeated := [f"'{name}'" for name, count in counts.items() if count > 1]:
        warnings.append(f"repeats of {listed(repeated)} are numbered to tell them apart.")
    return np.array(ids, dtype=object)


def _consequences(sheet: Sheet, ids: Words, reading: Reading, warnings: list[str]) -> Floats:
    if (found := column_of("consequence", sheet.headings)) is None:
        return np.full(len(ids), np.nan)
    column = NumberColumn.read(sheet.columns[found[0]], Meaning(COLUMNS["consequence"]))
    decide_marks([column], reading.decimal, sheet.decimal)
    if causes := [f"'{ids[i]}' ({cause})" for i, cause in sorted(column.faults.items())]:
        warnings.append(f"the consequence is taken as not given for {listed(causes)}.")
    return column.values
