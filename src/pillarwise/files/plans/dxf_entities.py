"""What CAD shows of a DXF drawing: its figures and labels, out of their blocks."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely
from ezdxf.lldxf.encoding import decode_dxf_unicode, decode_mif_to_unicode
from ezdxf.tools.text import plain_mtext
from ezdxf.xclip import XClip

from pillarwise.errors import InputError
from pillarwise.files.plans.drawing import (
    LEFT,
    NOT_AN_OUTLINE,
    Drawing,
    Figure,
    Label,
    limit_size,
    place_of,
)
from pillarwise.files.plans.dxf_curves import FILLED, lines_of, triangles_of
from pillarwise.rock.arrays import Floats

MAX_ENTITIES = 2_000_000
_DEEPEST = 20  # blocks within blocks
_TEXTS = ("TEXT", "ATTRIB", "MTEXT")
_NAMED = re.compile(r"(?:\w*name|\w*label|(?:pillar\W?_?)?id|pillar)\s*[=:]\s*(.+)", re.IGNORECASE)


@dataclass(frozen=True)
class _Within:
    """What the references round an entity hand down to it. `window` is what their clips leave."""

    layer: str = "0"
    frozen: bool = False
    invisible: bool = False
    window: Any = None
    names: tuple[str, ...] = ()
    reference: Figure | None = None


def shown(document: Any, whole: bool = False) -> Drawing:
    space = document.modelspace()
    _count(space, known={}, depth=0)
    reader = _Reader(document, whole)
    masks = len(space.query("WIPEOUT"))
    reader.read(space.entities_in_redraw_order() if masks else space, _Within())
    reader.follow_leaders()
    return reader.drawing


class _Reader:
    def __init__(self, document: Any, whole: bool) -> None:
        self.drawing = Drawing()
        self.vertices = 0
        self.whole = whole
        layers = {_plain(layer.dxf.name): layer for layer in document.layers}
        self.spellings = {name.casefold(): name for name in layers}
        self.frozen = {name for name, layer in layers.items() if layer.is_frozen()}
        self.off = {name for name, layer in layers.items() if layer.is_off()}
        self.leaders: list[Any] = []

    def read(self, entities: Iterable[Any], within: _Within) -> None:
        """Inside a block, layer 0 means the layer of its reference."""
        for entity in entities:
            kind = entity.dxftype()
            graphic = entity.dxf.is_supported("invisible")
            name = _plain(entity.dxf.layer) if graphic else "0"
            layer = (
                within.layer if name == "0" else self.spellings.setdefault(name.casefold(), name)
            )
            own = _Within(
                layer=layer,
                frozen=within.frozen or layer in self.frozen,
                invisible=within.invisible or bool(graphic and entity.dxf.invisible),
                window=within.window,
                names=_names(entity) or within.names,
                reference=within.reference,
            )
            if kind == "INSERT":
                self._insert(entity, self._referring(entity, own))
            elif own.invisible or (kind == "ATTRIB" and entity.is_invisible):
                self._leave(own, kind, "invisible")
            elif kind in _TEXTS:
                self._label(own, kind, entity.plain_text(), _place(entity))
            elif kind in ("MULTILEADER", "MLEADER"):
                self._label(own, "MULTILEADER", *_called_out(entity))
            elif kind == "WIPEOUT" and not self._hidden(own):
                self._mask(own, shapely.Polygon([v.xyz[:2] for v in entity.boundary_path_wcs()]))
            elif lines := lines_of(entity):
                self._figure(own, kind, lines)
            elif self.whole and kind == "POINT":
                self._keep(self.drawing.spots, own, kind, [np.array([entity.dxf.location.xyz])])
            elif self.whole and (triangles := triangles_of(entity)):
                self._keep(self.drawing.meshes, own, kind, triangles)
            else:
                if kind == "LEADER" and not self._hidden(own):
                    self.leaders.append(entity)
                self.drawing.left[layer, kind, NOT_AN_OUTLINE] += 1

    def follow_leaders(self) -> None:
        """A text at the tail of a plain leader names what the arrow points at."""
        leaders = [leader.vertices for leader in self.leaders if len(leader.vertices) > 1]
        if not (leaders and self.drawing.labels):
            return
        texts = shapely.STRtree([shapely.Point(label.at[:2]) for label in self.drawing.labels])
        for points in leaders:
            line = shapely.LineString([tuple(point)[:2] for point in points])
            tail = shapely.Point(line.coords[-1])
            for i in texts.query_nearest(tail, max_distance=line.length / 2 + 1e-9)[:1]:
                self.drawing.labels[i].at = tuple(points[0])

    def _hidden(self, own: _Within) -> bool:
        return own.frozen or own.layer in self.off

    def _leave(self, own: _Within, kind: str, cause: str) -> None:
        self.drawing.left[own.layer, kind, LEFT + cause] += 1

    def _keep(self, among: list[Figure], own: _Within, kind: str, lines: list[Floats]) -> None:
        if own.window is None or own.window.intersects(shapely.multipoints(np.vstack(lines))):
            among.append(self._made(own, kind, lines))
        else:
            self._leave(own, kind, "clipped")

    def _made(self, own: _Within, kind: str, lines: list[Floats], filled: bool = False) -> Figure:
        return Figure(
            own.layer,
            kind,
            lines,
            filled=filled,
            hidden=self._hidden(own),
            names=list(own.names),
            reference=own.reference,
        )

    def _referring(self, entity: Any, own: _Within) -> _Within:
        """In a whole drawing, an outermost reference is a spot that has its attributes."""
        if not self.whole or own.reference or own.invisible:
            return own
        spot = self._made(own, "INSERT", [np.array([entity.ocs().to_wcs(entity.dxf.insert).xyz])])
        spot.properties = {each.dxf.tag: _plain(each.plain_text()) for each in entity.attribs}
        self.drawing.spots.append(spot)
        return replace(own, reference=spot)

    def _insert(self, entity: Any, own: _Within) -> None:
        """A frozen reference hides its whole block; one that is off, only what is on layer 0."""
        block = entity.block()
        if block is None or (block.block.is_xref and not len(block)):
            self._leave(own, "INSERT", "its block is not in the file")
            if not (own.invisible or own.frozen):
                self.drawing.warnings.append(
                    f"The block or external reference '{entity.dxf.name}' is not in the file, so "
                    "nothing of it was read."
                )
            return
        window = _clipped(entity, own.window)
        if window is not own.window and not (own.invisible or own.frozen):
            self.drawing.warnings.append(
                f"The block '{entity.dxf.name}' is clipped: only what shows at {place_of(window)} is "
                "read. Freeze its layer if that is no part of today's plan."
            )
        own = replace(own, window=window)
        for single in entity.multi_insert() if entity.mcount > 1 else [entity]:
            self.read([*single.attribs, *single.virtual_entities()], own)

    def _label(self, own: _Within, kind: str, text: str, at: Any) -> None:
        if not (text := " ".join(_plain(text).split())):
            self._leave(own, kind, "blank")
        elif own.window is not None and not own.window.covers(shapely.Point(at.x, at.y)):
            self._leave(own, kind, "clipped")
        else:
            self.drawing.labels.append(Label(own.layer, kind, text, at.xyz, self._hidden(own)))

    def _figure(self, own: _Within, kind: str, lines: list[Floats]) -> None:
        self.vertices += sum(map(len, lines))
        limit_size(vertices=self.vertices)
        filled = kind in FILLED
        if own.window is not None:
            whole = shapely.MultiLineString(lines)
            if not own.window.covers(whole):
                parts = shapely.get_parts(shapely.line_merge(whole.intersection(own.window)))
                lines = [shapely.get_coordinates(part, include_z=True) for part in parts]
                filled = False
        if not lines:
            self._leave(own, kind, "clipped")
            return
        self.drawing.figures.append(self._made(own, kind, lines, filled))

    def _mask(self, own: _Within, mask: Any) -> None:
        """A wipeout hides what was drawn before it. What it hides only in part is still read."""
        self.drawing.left[own.layer, "WIPEOUT", NOT_AN_OUTLINE] += 1
        west, south, east, north = mask.bounds
        showing = []
        for figure in self.drawing.figures:
            x, y, _ = figure.lines[0][0]
            near = west <= x <= east and south <= y <= north
            if near and mask.covers(shapely.MultiLineString(figure.lines)):
                self.drawing.left[figure.layer, figure.kind, LEFT + "under a wipeout"] += 1
            else:
                showing.append(figure)
        self.drawing.figures = showing


def _plain(text: str) -> str:
    r"""Without the escapes `\U+` and `\M+`."""
    return str(decode_mif_to_unicode(decode_dxf_unicode(text))) if "\\" in text else text


def _names(entity: Any) -> tuple[str, ...]:
    """Mine planning programs keep a name in XDATA: as `VulcanName=A1`, or as `Name` and then `A1`."""
    if not entity.xdata:
        return ()
    names = []
    for application, tags in entity.xdata.data.items():
        texts = [_plain(tag.value) for tag in tags if tag.code == 1000]
        pairs = [f"{key}={text}" for key, text in zip([application, *texts], texts, strict=False)]
        stated = [m[1].strip() for text in texts if (m := _NAMED.fullmatch(text))]
        names += stated or [
            m[1].strip() for pair in reversed(pairs) if (m := _NAMED.fullmatch(pair))
        ]
    return tuple(names[:1])


def _place(text: Any) -> Any:
    if text.dxftype() == "MTEXT":
        return text.dxf.insert
    return text.ocs().to_wcs(text.get_placement()[1])


def _called_out(leader: Any) -> tuple[str, Any]:
    """A multileader's text, and the tip of its arrow."""
    context = leader.context
    tips = [line.vertices[0] for each in context.leaders for line in each.lines if line.vertices]
    if context.mtext is not None:
        return str(plain_mtext(context.mtext.default_content)), [*tips, context.mtext.insert][0]
    return " ".join(each.text for each in leader.block_attribs), [*tips, context.base_point][0]


def _clipped(reference: Any, window: Any) -> Any:
    clip = XClip(reference)
    if not (clip.has_clipping_path and clip.is_clipping_enabled):
        return window
    path = clip.get_wcs_clipping_path()
    own = shapely.make_valid(shapely.Polygon([(v.x, v.y) for v in path.vertices]))
    own = own.buffer(1e-9 * own.length, join_style="mitre")
    return own if window is None else window.intersection(own)


def _count(entities: Iterable[Any], known: dict[str, int], depth: int) -> int:
    """The entities that blocks would unfold to, so that a file that multiplies them is refused first."""
    total = 0
    for entity in entities:
        total += 1
        if entity.dxftype() == "INSERT":
            if (name := entity.dxf.name) not in known and depth < _DEEPEST:
                known[name] = _count(entity.block() or [], known, depth + 1)
            total += entity.mcount * (1 + known.get(name, MAX_ENTITIES))
        if total > MAX_ENTITIES:
            raise InputError(
                f"it unfolds to over {MAX_ENTITIES:,} entities, or a block holds itself"
            )
    return total
