"""Plans from Surpac string files, which state no unit.

After a header and an axis record, each record is a string number, Y, X, Z and descriptions. String 0
ends a segment, and the last such record says END. A string number serves as a layer.
"""

import csv
import io

import numpy as np

from pillarwise.assessment.site import Reading
from pillarwise.errors import InputError
from pillarwise.files.disk import decode
from pillarwise.files.plans.drawing import NOT_AN_OUTLINE, Drawing, Figure, Label, limit_size

_Point = tuple[float, float, float]


def read_strings(data: bytes, reading: Reading) -> Drawing:
    limit_size(vertices=data.count(b"\n"))
    text = io.StringIO(decode(data, reading.encoding)[0], newline=None)
    drawing = Drawing()
    ended = False
    current = 0
    points = list[_Point]()
    descriptions = list[str]()
    try:
        records = list(csv.reader(text, skipinitialspace=True))
    except csv.Error:
        raise InputError("not a Surpac string file in text form") from None
    for line, record in enumerate(records[1:], 2):
        if not "".join(record).strip("\x1a \t"):
            continue
        string, point = _numbers(record, line)
        if points and string != current:
            _add(drawing, str(current), points, descriptions)
            points, descriptions = [], []
        current = string
        description = "".join(record[4:5]).strip()
        ended = string == 0 and description.upper() == "END"
        if string:
            points.append(point)
            descriptions.append(description)
    if not ended:
        raise InputError("its last record is not END, so it is cut short or no Surpac string file")
    return drawing


def _numbers(record: list[str], line: int) -> tuple[int, _Point]:
    try:
        north, east, elevation = map(float, record[1:4])
        return int(record[0]), (east, north, elevation)
    except ValueError:
        raise InputError(
            f"line {line} is not a string number, Y, X and Z. Surpac strings are read in text form"
        ) from None


def _add(drawing: Drawing, layer: str, points: list[_Point], descriptions: list[str]) -> None:
    """A segment is named by its first description, unless its points each have their own."""
    names = list(set(descriptions) - {""})
    if len(points) > 1:
        name = names if len(names) == 1 else []
        drawing.figures.append(Figure(layer, "segment", [np.array(points)], names=name))
        return
    drawing.spots.append(Figure(layer, "point", [np.array(points)], names=names))
    if names:
        drawing.labels.append(Label(layer, "point", names[0], points[0]))
    else:
        drawing.left[layer, "point", NOT_AN_OUTLINE] += 1
