"""Boxes of zones on one rectilinear grid, laid out for the kernels.

Each box numbers its own nodes, x fastest, so that the corners of consecutive zones (a packet) lie
at fixed offsets and load without a gather. Where boxes touch, the later one's nodes are twins that
follow the earlier one's. In `plane` strain there is one zone in y, whose front and back share nodes.
Along a `periodic` axis the last nodes are twins of the first, and a `rigid_top` is twins of one node.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pillarwise.rock.arrays import Flags, Floats, Indices
from pillarwise.solver.lanes import WIDTH
from pillarwise.solver.material import Material


@dataclass(frozen=True)
class Box:
    """The zones from grid line `start` to `stop` on each axis, each `solid` to some share.

    Several boxes may make up one named `region`.
    """

    start: tuple[int, int, int]
    stop: tuple[int, int, int]
    material: Material
    solid: Floats | None = None  # indexed [z, y, x]
    region: str = ""

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(b - a for a, b in zip(self.start, self.stop, strict=True))


class Mesh:
    """Zones are listed box by box, x fastest.

    By zone: `zone_lines` (3, zones), its lowest grid lines; `box_of`; `first_node`; `sizes`;
    `packet_of` and `lane_of`. By node: `node_lines` (3, nodes) and `original`.
    """

    def __init__(
        self,
        lines: tuple[Floats, Floats, Floats],
        boxes: list[Box],
        plane: bool = False,
        periodic: Sequence[int] = (),
        rigid_top: bool = False,
    ) -> None:
        self.lines = lines
        self.boxes = boxes
        self.plane = plane
        nodes = list[Indices]()
        firsts = []
        strides = []
        for box in boxes:
            nx, ny, nz = box.shape
            shape = (nz + 1, 1 if self.plane else ny + 1, nx + 1)
            numbers = sum(n.shape[1] for n in nodes) + np.arange(np.prod(shape)).reshape(shape)
            nodes.append(np.indices(shape)[::-1].reshape(3, -1) + np.array(box.start)[:, None])
            lowest = numbers[:nz, :ny, :nx]
            firsts.append(lowest.ravel() if box.solid is None else lowest[box.solid > 0])
            strides.append((0 if self.plane else nx + 1, shape[1] * shape[2]))
        self.node_lines: Indices = np.concatenate(nodes, axis=1)
        self.first_node: Indices = np.concatenate(firsts)
        self.box_of: Indices = np.repeat(np.arange(len(boxes)), [len(f) for f in firsts])
        self.strides: Indices = np.array(strides)
        self.zone_lines: Indices = self.node_lines[:, self.first_node]
        self.sizes: Floats = np.array([np.diff(lines[a])[self.zone_lines[a]] for a in range(3)])
        self.volumes: Floats = self.sizes.prod(0)
        for index, box in enumerate(boxes):
            if box.solid is not None:
                self.volumes[self.box_of == index] *= box.solid[box.solid > 0]
        places = self.node_lines.copy()
        for axis in periodic:
            places[axis] %= len(lines[axis]) - 1
        if rigid_top:
            places[:2, places[2] == len(lines[2]) - 1] = 0
        place = np.ravel_multi_index(tuple(places), [len(axis) for axis in lines])
        _, first, same = np.unique(place, return_index=True, return_inverse=True)
        self.original: Indices = first[same]
        self._pack(firsts)

    @property
    def zone_count(self) -> int:
        return len(self.first_node)

    @cached_property
    def positions(self) -> Floats:
        """Of the nodes: (3, nodes)."""
        return np.array([self.lines[axis][self.node_lines[axis]] for axis in range(3)])

    @property
    def centres(self) -> Floats:
        return self.positions[:, self.first_node] + self.sizes / 2

    def within(self, *regions: str) -> Flags:
        """Whether each zone belongs to one of the named regions."""
        return np.asarray(np.array([box.region in regions for box in self.boxes])[self.box_of])

    def own_corner(self, x: int, y: int, z: int) -> Indices:
        """Like `corner`, but the node of the zone's own box, which may be a twin."""
        offsets = x + self.strides @ (y, z)
        return np.asarray(self.first_node + offsets[self.box_of])

    def corner(self, x: int, y: int, z: int) -> Indices:
        """Each zone's node at one corner, given as 0 or 1 along each axis."""
        return np.asarray(self.original[self.own_corner(x, y, z)])

    def cut_by(self, normal: tuple[float, float, float]) -> tuple[Flags, Floats]:
        """For a plane through the origin: the nodes that its unit `normal` points to, and the area of
        it in each zone, over the zone's volume. It is set a hair aside, so as to meet no node, and a hair
        flatter, so that one through two corners comes out of the walls."""
        levels = np.multiply(normal, (1, 1, 1.002)) @ self.positions - 1e-3 * self.sizes.min()
        corners = list(itertools.product((0, 1), repeat=3))
        at_corners = np.array([levels[self.own_corner(*corner)] for corner in corners])
        cut = (at_corners > 0).any(0) & (at_corners <= 0).any(0)
        # Within a zone the level is a sum of three uniform variables, and the area is its density at 0.
        spans = np.maximum(np.abs(normal), 1e-5)[:, None] * self.sizes[:, cut]
        past = -at_corners[:, cut].min(0)
        density = sum((-1) ** sum(c) * np.maximum(past - c @ spans, 0) ** 2 for c in corners)
        areas = np.zeros(self.zone_count)
        areas[cut] = np.maximum(density / (2 * spans.prod(0)), 1e-9)
        return levels > 0, areas

    def _pack(self, firsts: list[Indices]) -> None:
        """Cover the zones with packets, and cut those into chunks that touch only their neighbours."""
        packets = list[tuple[int, ...]]()
        chunks = [0]
        reach = clear_from = 0
        for index, (zones, (sy, sz)) in enumerate(zip(firsts, self.strides.tolist(), strict=True)):
            following = np.searchsorted(zones, zones + WIDTH)
            zone = 0
            while zone < len(zones):
                start = int(zones[zone])
                if start >= clear_from and packets:
                    chunks.append(len(packets))
                    clear_from = reach
                packets.append((start, sy, sz, index))
                reach = max(reach, start + sy + sz + 1 + WIDTH)
                zone = following[zone]
        self.packets: NDArray[Any] = np.array(packets, dtype=np.intp)
        self.chunks: Indices = np.array([*chunks, len(packets)])
        self.packet_of: Indices = np.searchsorted(self.packets[:, 0], self.first_node, "right") - 1
        self.lane_of: Indices = self.first_node - self.packets[self.packet_of, 0]
        self.padded_nodes = -(-max(reach, len(self.original)) // WIDTH) * WIDTH
