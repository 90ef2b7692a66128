"""Write the made-up-hill files: an old mine, a hill and a village that exist nowhere."""

import json
from pathlib import Path

import ezdxf
import numpy as np
import pandas as pd
import shapely
from shapely import affinity

random = np.random.default_rng(11)
PITCH, ORIGIN = 13.0, np.array([431_000, 5_612_000])
TITLE = "MADE-UP DATA: no such place exists. Written by make_made_up_hill.py."
HERE = Path(__file__).parent
ezdxf.options.write_fixed_meta_data_for_testing = True


def floor_level(x):
    """The workings rise gently from the portal in the west, to drain."""
    return 100 + 0.02 * x


def on_grid(shape):
    return shapely.set_precision(affinity.translate(shape, *ORIGIN), 0.01)


def drawing_with_title():
    drawing = ezdxf.new("R2010", units=ezdxf.units.M)
    drawing.modelspace().add_text(
        TITLE, height=3, dxfattribs={"layer": "TITLE", "insert": ORIGIN - 40}
    )
    return drawing


def write_mine():
    """Two panels of a limestone mine, with a barrier between. The eastern one was robbed."""
    rows, outlines = [], []
    for i, j in np.ndindex(19, 9):
        if i in (9, 10):
            continue
        east = i > 10
        width = random.normal(5.0 if east else 6.4, 0.2)
        x, y = random.normal((i, j), 0.015) * PITCH
        outlines.append(shapely.box(x - width / 2, y - width / 2, x + width / 2, y + width / 2))
        rows.append(
            {"id": f"{'E' if east else 'W'}{i % 11 * 9 + j + 1}", "panel": "East" if east else "West",
             "kind": "room", "height": 4.5, "ucs": 72, "roof_bed": 0.55 if i < 3 else 1.1,
             "roof_modulus": 6000, "roof_ucs": 60}
        )  # fmt: skip
    outlines.append(shapely.box(8.75 * PITCH, -3, 10.25 * PITCH, 8 * PITCH + 3))
    rows.append(rows[-1] | {"id": "Barrier", "panel": "Barrier", "kind": "barrier"})
    boundary = shapely.box(-10, -10, 18 * PITCH + 10, 8 * PITCH + 10)

    drawing = drawing_with_title()
    space = drawing.modelspace()
    for layer, shape in [("BOUNDARY", boundary), *(("PILLARS", outline) for outline in outlines)]:
        corners = shapely.get_coordinates(on_grid(shape))[:-1]
        level = round(floor_level(shape.centroid.x), 2)
        space.add_lwpolyline(corners, close=True, dxfattribs={"layer": layer, "elevation": level})
    for row, outline in zip(rows, outlines, strict=True):
        at = on_grid(outline.centroid).coords[0]
        space.add_text(row["id"], dxfattribs={"layer": "LABELS", "insert": at})
    drawing.saveas(HERE / "made-up-hill.dxf")
    table = pd.DataFrame(rows).to_csv(index=False, lineterminator="\n")
    (HERE / "made-up-hill.csv").write_text(f"{TITLE}\n{table}")


def write_terrain():
    """Contours every 5 m round a top of 205 m."""
    drawing, turns = drawing_with_title(), np.linspace(0, 2 * np.pi, 72, endpoint=False)
    for level in range(110, 205, 5):
        radius = 165 * np.sqrt(np.log(100 / (level - 105))) * (1 + 0.04 * np.sin(3 * turns))
        ring = np.column_stack([205 + radius * np.cos(turns), 60 + 1.2 * radius * np.sin(turns)])
        attributes = {"layer": "CONTOURS", "elevation": level}
        drawing.modelspace().add_lwpolyline(
            (ring + ORIGIN).round(2), close=True, dxfattribs=attributes
        )
    drawing.saveas(HERE / "made-up-hill-terrain.dxf")


def write_village():
    def house(x, y, across=11, along=8):
        return affinity.rotate(shapely.box(x, y, x + across, y + along), random.normal(0, 12))

    road = shapely.LineString([(-70, 45), (20, 30), (90, -25), (170, -5), (260, -40), (350, -30)])
    assets = [
        ("Quarry Road", 20, road),
        ("School", 100, house(185, 45, 24, 13)),
        ("Chapel", 30, house(285, 95, 16, 9)),
        ("Hill Farm", 10, house(345, 40, 18, 10)),
        *(
            (f"Cottage {n}", 10, house(x, y))
            for n, (x, y) in enumerate([(5, 62), (45, 80), (75, 35)], 1)
        ),
    ]
    features = [
        json.dumps(
            {"type": "Feature", "properties": {"id": name, "consequence": weight},
             "geometry": on_grid(shape).__geo_interface__}
        )
        for name, weight, shape in assets
    ]  # fmt: skip
    (HERE / "made-up-hill-village.geojson").write_text(
        f'{{"type": "FeatureCollection", "name": "{TITLE}", "features": [\n'
        + ",\n".join(features)
        + "\n]}\n"
    )


write_mine()
write_terrain()
write_village()
