"""Terrain, hazard zones and assets through `assess`, on made-up mines."""

import json
import math

import ezdxf
import numpy as np
import pandas as pd
import pytest
import shapely
from conftest import EXAMPLES, by_id, panel

import pillarwise

HILL = [
    EXAMPLES / f"made-up-hill{part}"
    for part in (".dxf", ".csv", "-terrain.dxf", "-village.geojson")
]


def points(**places):
    return pd.DataFrame(
        [(name, *place) for name, place in places.items()], columns=["id", "x", "y"]
    )


def slope(level=150.0, rise=0.25):
    x, y = np.meshgrid(np.arange(-100, 301, 50.0), np.arange(-100, 301, 50.0))
    return pd.DataFrame({"x": x.ravel(), "y": y.ravel(), "z": level + rise * x.ravel()})


def assets_of(table, assets, site=None, **options):
    return pillarwise.assess(table, site, assets=assets, **options).tables["assets"].set_index("id")


@pytest.fixture
def square(tmp_path):
    """A mined square of 100 m, with an extraction of 0.75."""
    corners = [(x, y) for x in range(-45, 50, 10) for y in range(-45, 50, 10)]
    shapes = [({"role": "boundary"}, shapely.box(-50, -50, 50, 50))]
    shapes += [
        ({"id": f"{x},{y}"}, shapely.Point(x, y).buffer(2.5, cap_style="square"))
        for x, y in corners
    ]
    moved = [(known, shapely.affinity.translate(shape, 5e3, 5e3)) for known, shape in shapes]
    features = [
        {"type": "Feature", "properties": k, "geometry": s.__geo_interface__} for k, s in moved
    ]
    path = tmp_path / "square.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return path


@pytest.mark.parametrize(
    ("depth", "fill", "expected"),
    [(50, 0, (0.70089, 0.39988, 0.05637)), (100, 1, (0.33611, 0.24035, 0.09466))],
)
def test_subsidence_is_the_void_less_its_fill_times_cutdes_trough(square, depth, fill, expected):
    site = {"defaults": {"height": 4, "ucs": 100, "depth": depth, "fill_height": fill}}
    assets = points(centre=(5000, 5000), edge=(5050, 5000), beyond=(5100, 5000))
    register = pillarwise.assess(square, site, assets=assets)
    found = register.tables["assets"].set_index("id")["subsidence"][assets["id"]]
    assert found.tolist() == pytest.approx(0.75 * (4 - fill) * np.array(expected), rel=0.01)
    assert register.tables["areas"]["subsidence"][0] == pytest.approx(found["centre"], rel=0.002)


def test_an_asset_is_affected_within_the_angle_of_draw_and_no_further():
    edge = 6 * 14 + 3 + 8 + 40 * math.tan(math.radians(35))
    assets = points(above=(42, 42), inside=(edge - 1, 42), outside=(edge + 1, 42))
    register = pillarwise.assess(panel(ucs=16), assets=assets)
    found = register.tables["assets"].set_index("id")["p_affected"]
    chance = register.tables["collapse"].set_index("at_least")["probability"][12]
    assert found["above"] == pytest.approx(chance, abs=0.01)
    assert found["inside"] > 0.9 * chance > 0.1
    assert 0 < found["outside"] < 1e-4
    assert "On the surface, above and inside could be affected" in register.finding
    assert assets_of(panel(ucs=16), assets, {"angle_of_draw": 45})["p_affected"]["outside"] > 0.1


def test_ground_that_has_fallen_already_is_a_certain_hazard():
    table = panel(ucs=200).assign(observed=lambda t: np.where(t["x"] < 20, "failed", ""))
    assert assets_of(table, points(house=(0, 40)))["p_affected"]["house"] > 0.99


def test_thin_cover_is_a_hazard_under_sound_pillars_until_the_roof_is_checked():
    table, house = panel(ucs=200, depth=6), points(house=(35, 35))
    register = pillarwise.assess(table, assets=house)
    assert register.tables["assets"].loc[0, ["p_affected", "sinkhole"]].tolist() == [0.1, 4]
    assert "A sinkhole could open at house" in register.finding
    sound = table.assign(roof_bed=4, roof_modulus=20_000, roof_ucs=100)
    assert assets_of(sound, house)["p_affected"]["house"] < 0.001
    assert assets_of(sound.assign(roof_bed=0.3), house)["p_affected"]["house"] > 0.9


def test_assets_set_a_consequence_where_there_is_none_and_so_the_rank():
    table = panel(12, 3, ucs=60.0)
    table.loc[table["id"].isin(["1-1", "10-1"]), "ucs"] = 17, 17.5
    assert pillarwise.assess(table).pillars["id"][0] == "1-1"
    register = pillarwise.assess(table, assets=points(school=(140, 14)).assign(consequence=50))
    assert register.pillars["id"][0] == "10-1"
    assert by_id(register)["consequence"][["1-1", "10-1"]].tolist() == [1, 50]
    given = table.assign(consequence=np.where(table["id"] == "10-1", 2, np.nan))
    assert (
        by_id(pillarwise.assess(given, assets=points(school=(140, 14))))["consequence"]["10-1"] == 2
    )


def test_a_terrain_gives_what_the_same_depths_typed_in_give():
    table = panel(elevation=100.0, ucs=60).drop(columns="depth")
    found = by_id(pillarwise.assess(table, {"defaults": {"depth": 5}}, terrain=slope()))
    typed = by_id(pillarwise.assess(table.assign(depth=50 + 0.25 * table["x"])))
    pd.testing.assert_frame_equal(
        found[["depth", "stress", "risk"]], typed[["depth", "stress", "risk"]]
    )
    assert found["least_cover"]["0-0"] == pytest.approx(50 - 4 - 0.25 * 7)


def test_a_depth_in_the_table_gives_the_load_if_greater_and_the_cover_if_less():
    register = pillarwise.assess(panel(elevation=100.0, depth=60, ucs=60), terrain=slope())
    pillars = by_id(register)
    assert (pillars["depth"]["0-0"], pillars["depth"]["6-0"], pillars["least_cover"]["6-0"]) == (
        60,
        71,
        60,
    )
    assert "by the terrain differ" in " ".join(register.warnings)


def test_pillars_that_the_terrain_misses_or_puts_in_the_air_are_not_assessed():
    table = panel(elevation=100.0, ucs=200).drop(columns="depth")
    table.loc[0, "elevation"] = 160
    register = pillarwise.assess(table, terrain=slope().query("x <= 50"))
    assert len(register.not_assessed) == 1 + 3 * 7
    assert "-10.0 m under the ground" in register.not_assessed["reason"][0]
    assert "no depth for 21 pillars" in " ".join(register.warnings)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (panel(), {"terrain": slope()}, "needs the pillars' elevations"),
        (panel(elevation=1100), {"terrain": slope()}, "on one datum"),
        (panel(elevation=100), {"terrain": slope().eval("x = x + 5e5")}, "no part of the terrain"),
        (panel(elevation=100).drop(columns=["x", "y"]), {"terrain": slope()}, "needs a plan"),
        (panel(), {"assets": points(far=(5e5, 7e6))}, "no part of the assets"),
        (panel().drop(columns=["x", "y"]), {"assets": points(a=(1, 1))}, "assets need a plan"),
        (
            panel(stress=5).drop(columns="depth"),
            {"assets": points(a=(1, 1))},
            "need the pillars' depths",
        ),
    ],
)
def test_what_does_not_fit_the_plan_is_refused(table, options, message):
    with pytest.raises(pillarwise.InputError, match=message):
        pillarwise.assess(table, **options)


def test_assets_that_are_beside_the_plan_or_nowhere_are_never_a_quiet_no_hazard():
    register = pillarwise.assess(panel(), assets=points(beside=(200, 42), nowhere=(None, 3)))
    assert "No asset lies within the angle of draw" in register.finding
    assert "1 asset could not be placed, and must not be taken as safe: nowhere" in register.finding
    assert register.to_dict()["assets"][0]["p_affected"] is None


def test_without_samples_an_asset_has_its_movement_and_no_chance():
    register = pillarwise.assess(panel(), assets=points(house=(42, 42)), cascades=False)
    (house,) = register.to_dict()["assets"]
    assert house["p_affected"] is None
    assert house["subsidence"] > 1
    assert "was not computed" in register.finding


def test_the_hill_from_the_command_to_its_layers_and_back(cli, tmp_path):
    plan, table, terrain, village = HILL
    result = cli("assess", plan, "--properties", table, "--terrain", terrain, "--assets", village,
                 "--out", tmp_path, "--json")  # fmt: skip
    assets = {asset["id"]: asset for asset in result.json["assets"]}
    assert assets["School"]["p_affected"] > 0.01 > assets["Cottage 1"]["p_affected"]
    features = json.loads((tmp_path / "register.geojson").read_text())["features"]
    names = [each["properties"].get("hazard", each["properties"].get("id")) for each in features]
    shapes = dict(zip(names, map(shapely.geometry.shape, features), strict=True))
    assert shapes["moderate"].contains(shapes["School"])
    assert shapes["low"].contains(shapes["Cottage 1"])
    assert not shapes["moderate"].union(shapes["low"]).intersects(shapes["Hill Farm"])
    drawing = ezdxf.readfile(tmp_path / "register.dxf")
    assert {"HAZARD_ZONE_MODERATE", "ASSETS"} <= {
        entity.dxf.layer for entity in drawing.modelspace()
    }
    assert "moderate hazard" in (tmp_path / "report.html").read_text()
    fos = pd.DataFrame(result.json["pillars"]).set_index("id")["fos"].sort_index()
    for layer in ("register.geojson", "register.dxf"):
        again = pillarwise.assess(
            tmp_path / layer, properties=tmp_path / "register.csv", cascades=False
        )
        assert np.allclose(by_id(again)["fos"], fos, rtol=1e-3)


def test_an_asset_that_is_far_astray_is_a_fault_and_not_safe():
    found = assets_of(panel(), points(house=(42, 42), swapped=(5e6, 4e5)))
    assert "km from the workings" in found["fault"]["swapped"]
    assert np.isnan(found["p_affected"]["swapped"])


def test_a_crown_puts_its_chance_on_what_stands_over_it():
    usual = {
        "x": 0,
        "y": 0,
        "height": 15,
        "length": 40,
        "room_width": 30,
        "ucs": 150,
        "q": 2,
        "stress": 9,
    }
    rows = [{"kind": "crown", "width": 8, "depth": 8}, {"kind": "sill", "width": 20, "depth": 60}]
    register = pillarwise.assess(
        pd.DataFrame([usual | row for row in rows]), assets=points(house=(10, 0), barn=(100, 0))
    )
    crown, found = by_id(register).iloc[0], register.tables["assets"].set_index("id")
    assert found["p_affected"]["house"] == crown["crown_p_failure"] > 0.5
    assert found["sinkhole"]["house"] >= 15
    assert found["p_affected"]["barn"] < 1e-4


def test_the_elevations_of_a_table_give_its_dip_unless_they_are_only_rough():
    table = panel(ucs=60)
    dipping = table.assign(elevation=table["x"] * math.tan(math.radians(30)))
    typed = by_id(pillarwise.assess(table.assign(dip=30), cascades=False))
    assert np.allclose(by_id(pillarwise.assess(dipping, cascades=False))["fos"], typed["fos"])
    rough = table.assign(elevation=np.random.default_rng(0).normal(100, 1.5, len(table)))
    assert (by_id(pillarwise.assess(rough, cascades=False))["dip"] == 0).all()


def test_the_register_of_a_dipping_mine_does_not_stand_in_for_its_plan(tmp_path):
    pillarwise.assess(panel(3, 3, dip=20, ucs=90), out=tmp_path, pages=0)
    with pytest.raises(pillarwise.InputError, match="plane of the seam"):
        pillarwise.assess(tmp_path / "register.csv", assets=points(house=(1, 1)))
