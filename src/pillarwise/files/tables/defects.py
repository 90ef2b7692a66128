"""Joints, bands and weak floors that a table speaks of, in a note or under a heading that is not read."""

import re

import numpy as np

from pillarwise.files.tables.cells import BLANKS, NOES
from pillarwise.files.tables.conditions import mentioning
from pillarwise.files.tables.sheets import Row
from pillarwise.rock.arrays import Flags, Words
from pillarwise.rock.features import DEFECTS, DEFINED_BY
from pillarwise.rock.quantity import plain_word

_JOINT = r"joints?|jointing|discontinuit\w+|j\d|foliation|schistosity"
_HEADINGS = {
    "joint": re.compile(
        rf"\b(({_JOINT})\b.*\b(dip|angle)|(dip|angle)\b.*\b({_JOINT})|faults?|shear zones?)\b(?!\W*dir)"
    ),
    "band": re.compile(r"\b(bands?|partings?|gouge|clay)\b"),
    "floor": re.compile(r"\b(weak|soft|clay) floor\b"),
}
_NOTES = {
    "joint": re.compile(
        r"\b((through.?going|daylighting|major|large) (joint|discontinuit)|fault\b|shear zone)"
    ),
    "band": re.compile(r"\b((clay|weak|soft|mud|shale)\w* (band|seam|parting|layer)|gouge)"),
    "floor": re.compile(r"\b((weak|soft|clay) floor|floor (heave|punch))"),
}
_NONE = BLANKS | NOES
_QUERIES = {"?", "??", "unknown", "unk", "tbc", "tbd"}


def defects_noted(heading: str, cells: Words) -> dict[str, Flags]:
    """For each kind of defect, the rows of one column that say that there is one."""
    words = heading.casefold().replace("_", " ")
    named = [kind for kind, pattern in _HEADINGS.items() if pattern.search(words)]
    if named:
        there = np.array([plain_word(cell) not in _NONE for cell in cells.tolist()], dtype=bool)
        return {named[-1]: there}
    return {kind: mentioning(pattern, cells) for kind, pattern in _NOTES.items()}


def defects_queried(quantity: str, cells: Row) -> dict[str, Flags]:
    """The rows of a defect's own column that leave it in doubt. Unknown is not absent."""
    for defect in DEFECTS:
        if quantity in DEFINED_BY[defect]:
            queries = {
                cell
                for cell in set(cells)
                if isinstance(cell, str) and plain_word(cell) in _QUERIES
            }
            return {defect: np.array([cell in queries for cell in cells], dtype=bool)}
    return {}
