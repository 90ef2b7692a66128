"""Reading a made-up plan of 10,000 named pillars, in each format, without rating it.

python benchmarks/readers.py
"""

import tempfile
from functools import partial
from pathlib import Path

import ezdxf
import numpy as np
import pyogrio
import shapely
from timing import timed

from pillarwise.files.plans.joining import read_plan
from pillarwise.files.settings.sites import read_site

SIDE = 100
random = np.random.default_rng(0)
CENTRES = 14.0 * np.indices((SIDE, SIDE)).reshape(2, -1).T + (5e5, 7e6)
TURNS = np.arange(12) * np.pi / 6
RADII = random.uniform(3.6, 4.2, (len(CENTRES), 12, 1))
RINGS = CENTRES[:, None] + RADII * np.column_stack([np.cos(TURNS), np.sin(TURNS)])
WALL = shapely.get_coordinates(shapely.box(*(CENTRES[0] - 10), *(CENTRES[-1] + 10)))[:-1]
NAMES = [f"P{i}" for i in range(len(CENTRES))]


def dxf(path, draw):
    document = ezdxf.new()
    space = document.modelspace()
    space.add_lwpolyline(WALL, close=True, dxfattribs={"layer": "PERIM"})
    for name, centre, ring in zip(NAMES, CENTRES, RINGS, strict=True):
        draw(space, ring, {"layer": "PILLARS"})
        space.add_text(name, dxfattribs={"insert": centre, "layer": "LABELS"})
    document.saveas(path)


def polyline(space, ring, attributes):
    space.add_lwpolyline(ring, close=True, dxfattribs=attributes)


def string_3d(space, ring, attributes):
    space.add_polyline3d([(x, y, 200) for x, y in ring], close=True, dxfattribs=attributes)


def hatch(space, ring, attributes):
    space.add_hatch(dxfattribs=attributes).paths.add_polyline_path(ring.tolist())


def gis(path):
    shapes = shapely.to_wkb([shapely.Polygon(WALL), *shapely.polygons(RINGS)])
    fields = np.array([["boundary"] + ["pillar"] * len(NAMES), ["", *NAMES]], dtype=object)
    pyogrio.raw.write(
        path, shapes, fields, ["role", "id"], crs="EPSG:32750", geometry_type="Polygon"
    )


def surpac(path):
    records = ["made-up,,,", "0,0,0,0,0,0,0"]
    for number, name, ring in [
        (1, "", WALL),
        *((2, *pair) for pair in zip(NAMES, RINGS, strict=True)),
    ]:
        records += [
            *(f"{number},{y:.3f},{x:.3f},200,{name}" for x, y in [*ring, ring[0]]),
            "0,0,0,0,",
        ]
    path.write_text("\n".join([*records, "0,0,0,0,END"]))


WRITERS = {
    "polylines.dxf": partial(dxf, draw=polyline),
    "hatches.dxf": partial(dxf, draw=hatch),
    "3d-polylines.dxf": partial(dxf, draw=string_3d),
    "plan.str": surpac,
    **dict.fromkeys(["plan.shp", "plan.gpkg", "plan.geojson"], gis),
}

if __name__ == "__main__":
    site = read_site({"plan": {"unit": "m"}})
    with tempfile.TemporaryDirectory() as folder:
        for name, write in WRITERS.items():
            write(path := Path(folder, name))
            runs = [timed(partial(read_plan, path, None, site)) for _ in range(3)]
            count = len(runs[0][1][2].plan)
            print(f"| {name} | {count:,} | {np.median([seconds for seconds, _ in runs]):.1f} s |")
