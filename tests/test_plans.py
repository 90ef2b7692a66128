"""One made-up plan of six pillars, drawn in many ways."""

import json

import ezdxf
import numpy as np
import pandas as pd
import pytest
import shapely
from conftest import EXAMPLES, by_id

import pillarwise

CENTRES = {f"{k + 1:03}": (14.0 * (k % 3), 16.0 * (k // 3)) for k in range(6)}
CORNERS = np.array([(-3, -4), (3, -4), (3, 4), (-2, 4), (-3, 3)], dtype=float)
WALLS = np.array([(-11, -12), (39, -12), (39, 28), (-11, 28)], dtype=float)
SITE = {"defaults": {"height": 4, "depth": 100, "ucs": 120}}
MEASURED = ["width", "area", "extraction", "panel_stress", "fos"]


def assessed(path, site=SITE, **options):
    return by_id(pillarwise.assess(path, site, cascades=False, **options))


def feature(ring, **properties):
    return {
        "type": "Feature",
        "properties": properties,
        "geometry": shapely.Polygon(ring).__geo_interface__,
    }


def geojson(folder, change=lambda features: features, scale=1.0):
    features = [feature((CORNERS + at) * scale, id=name) for name, at in CENTRES.items()]
    features = change([feature(WALLS * scale, role="boundary"), *features])
    (folder / "plan.geojson").write_text(
        json.dumps({"type": "FeatureCollection", "features": features})
    )
    return folder / "plan.geojson"


def polyline(space, points):
    space.add_lwpolyline(points, close=True, dxfattribs={"layer": "Pillars"})


def nearly_closed(space, points):
    space.add_polyline3d([*points, points[0] + (0, 0.05)], dxfattribs={"layer": "Pillars"})


def overshot(space, points):
    space.add_lwpolyline(
        [points[0] - (0.05, 0), *points[1:], points[0] - (0, 0.05)], dxfattribs={"layer": "Pillars"}
    )


def loose_lines(space, points):
    for a, b in zip(points, np.roll(points, 1, 0), strict=True):
        space.add_line(a + 0.003, b, dxfattribs={"layer": "Pillars"})


def doubled(space, points):
    polyline(space, points)
    polyline(space, points[::-1])


def mirrored_block(space, points):
    block = space.doc.blocks.new(f"B{len(space)}")
    block.add_lwpolyline((points - points[0]) * (-0.5, 1), close=True)
    space.add_blockref(block.name, points[0], dxfattribs={"xscale": -2, "layer": "Pillars"})


def upside_down(space, points):
    space.add_lwpolyline(
        points * (-1, 1), close=True, dxfattribs={"layer": "Pillars", "extrusion": (0, 0, -1)}
    )


def on_layer_0(space, points):
    space.add_lwpolyline(points, close=True)


def dxf(folder, draw=polyline, units=6, scale=1.0, origin=(0, 0), boundary="Mined area", fmt="asc"):
    document = ezdxf.new(units=units)
    space = document.modelspace()
    if boundary:
        space.add_lwpolyline((WALLS + origin) * scale, close=True, dxfattribs={"layer": boundary})
    for k, (name, at) in enumerate(CENTRES.items()):
        draw(space, (CORNERS + at + origin) * scale)
        add = space.add_mtext if k % 2 else space.add_text
        add(name, dxfattribs={"insert": np.add(at, origin) * scale, "layer": "Text"})
    document.saveas(folder / "plan.dxf", fmt=fmt)
    return folder / "plan.dxf"


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return assessed(geojson(tmp_path_factory.mktemp("clean")))


def test_sizes_by_hand(clean):
    perimeter = 26 + 2**0.5
    assert clean.loc["002", ["width", "area", "effective_width"]].tolist() == pytest.approx(
        [6, 47.5, 190 / perimeter]
    )
    assert clean["extraction"]["002"] == pytest.approx(1 - 47.5 / (14 * 16), abs=0.004)


@pytest.mark.parametrize(
    "options",
    [
        *(
            {"draw": draw}
            for draw in (
                polyline,
                nearly_closed,
                overshot,
                loose_lines,
                doubled,
                mirrored_block,
                upside_down,
            )
        ),
        {"units": 4, "scale": 1000},
        {"units": 2, "scale": 1 / 0.3048},
        {"origin": (512_345.6, 7_204_321.9)},
        {"fmt": "bin"},
        {"boundary": "A-17"},
        {"draw": on_layer_0, "boundary": "0"},
    ],
    ids=str,
)
def test_a_dxf_gives_the_clean_result(options, clean, tmp_path):
    pd.testing.assert_frame_equal(
        assessed(dxf(tmp_path, **options))[MEASURED], clean[MEASURED], rtol=0.01
    )


def test_arcs_count_on_the_closing_edge_too(tmp_path):
    def stadium(space, points):
        x, y = points[0] + (3, 4)
        ends = [(x + 2, y - 2, 0), (x + 2, y + 2, 1), (x - 2, y + 2, 0), (x - 2, y - 2, 1)]
        space.add_lwpolyline(ends, "xyb", close=True, dxfattribs={"layer": "Pillars"})

    assert assessed(dxf(tmp_path, stadium))["area"].to_numpy() == pytest.approx(
        16 + 4 * np.pi, rel=0.003
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"units": 0}, "states no unit"),
        ({"units": 4}, "unit is in doubt"),
        ({"boundary": None}, "no boundary"),
        (
            {
                "draw": lambda space, points: space.add_lwpolyline(
                    points[:4], dxfattribs={"layer": "Pillars"}
                )
            },
            r"from \(-3, -4\) to \(-2, 4\) is not closed",
        ),
        (
            {"draw": lambda space, points: polyline(space, points[[0, 2, 1, 3]])},
            "pillar '001' at .* crosses itself",
        ),
    ],
)
def test_a_doubtful_dxf_is_named(options, message, tmp_path):
    with pytest.raises(pillarwise.InputError, match=message):
        assessed(dxf(tmp_path, **options))


def test_the_site_settles_the_unit(clean, tmp_path):
    found = assessed(dxf(tmp_path, units=0, scale=1000), SITE | {"plan": {"unit": "mm"}})
    pd.testing.assert_frame_equal(found[MEASURED], clean[MEASURED], rtol=0.01)


def test_blocks_that_multiply_are_refused_before_they_unfold(tmp_path):
    document = ezdxf.new()
    for level in range(12):
        block = document.blocks.new(f"B{level}")
        for _ in range(10):
            block.add_blockref(f"B{level - 1}", (0, 0)) if level else block.add_circle((0, 0), 1)
    document.modelspace().add_blockref("B11", (0, 0))
    document.saveas(tmp_path / "plan.dxf")
    with pytest.raises(pillarwise.InputError, match="unfolds to over"):
        assessed(tmp_path / "plan.dxf")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"change": lambda f: f[1:]}, "no boundary"),
        (
            {"change": lambda f: [*f, feature(CORNERS + 1, id="X")]},
            r"pillar '001' at \(0, 0\) overlaps pillar 'X'",
        ),
        (
            {"change": lambda f: [*f, feature(CORNERS + 90, id="X")]},
            "'X' at .* outside the mined area",
        ),
        (
            {"change": lambda f: [*f, {"geometry": {"type": "Polygon", "coordinates": [[1]]}}]},
            "feature 8",
        ),
    ],
)
def test_a_doubtful_geojson_is_named(options, message, tmp_path):
    with pytest.raises(pillarwise.InputError, match=message):
        assessed(geojson(tmp_path, **options))


def test_pillars_may_be_holes_in_the_boundary_too(clean, tmp_path):
    def cut_out(features):
        features[0]["geometry"] = shapely.Polygon(
            WALLS, [CORNERS + at for at in CENTRES.values()]
        ).__geo_interface__
        return features

    pd.testing.assert_frame_equal(assessed(geojson(tmp_path, cut_out))[MEASURED], clean[MEASURED])


def test_a_table_is_joined_by_id_and_every_row_comes_out(tmp_path):
    table = pd.DataFrame({"Pillar": [6, 2, 3, 4, 5, 77], "UCS (psi)": [10_000, *[20_000] * 5]})
    register = pillarwise.assess(
        dxf(tmp_path), {"defaults": {"height": 4, "depth": 100}}, properties=table
    )
    assert register.pillars.iloc[0][["id", "ucs", "x"]].tolist() == [
        "6",
        pytest.approx(68.95, abs=0.01),
        pytest.approx(28, abs=0.1),
    ]
    reasons = register.not_assessed.set_index("id")["reason"]
    assert "no row in the table" in reasons["001"]
    assert "no outline on the plan" in reasons["77"]


def test_the_layers_lie_on_the_drawing_and_read_back(tmp_path):
    before = assessed(dxf(tmp_path, units=4, scale=1000, origin=(5000, 7000)), out=tmp_path / "out")
    again = assessed(tmp_path / "out/register.dxf")
    pd.testing.assert_frame_equal(again[[*MEASURED, "x"]], before[[*MEASURED, "x"]], rtol=1e-3)
    first = json.loads((tmp_path / "out/register.geojson").read_bytes())["features"][1]
    assert first["properties"]["fos"] == before["fos"]["001"]
    assert shapely.geometry.shape(first["geometry"]).bounds[0] == pytest.approx(4_997_000)


def test_the_example_is_the_same_mine_in_both_formats():
    drawn = assessed(EXAMPLES / "made-up-plan.dxf", None, properties=EXAMPLES / "made-up-plan.csv")
    pd.testing.assert_frame_equal(
        drawn[MEASURED], assessed(EXAMPLES / "made-up-plan.geojson", None)[MEASURED]
    )
