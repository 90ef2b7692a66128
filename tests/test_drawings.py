"""What is read from CAD, and what is taken for rock. Expected loads are by hand, or of a plain drawing."""

import logging
import re

import ezdxf
import numpy as np
import pandas as pd
import pytest
from conftest import by_id
from drawings import (
    CENTRES,
    DEFAULTS,
    MIDDLE_STRESS,
    WALL,
    Sketch,
    assert_is_the_panel,
    assert_same_loads,
    box,
    register_of,
    square,
)
from ezdxf.math import Vec2
from ezdxf.render import mleader
from ezdxf.xclip import XClip

import pillarwise

A5 = square(CENTRES["A5"])


@pytest.fixture(scope="module")
def without_a5(tmp_path_factory):
    return Sketch(skip=["A5"]).register(tmp_path_factory.mktemp("plain"))


def in_a_block(sketch, layer="PILLARS", **attributes):
    sketch.document.blocks.new("OLD").add_lwpolyline(A5, close=True, dxfattribs={"layer": layer})
    return sketch.space.add_blockref("OLD", (0, 0), dxfattribs=attributes)


def frozen_reference(sketch):
    sketch.document.layers.add("1998").freeze()
    in_a_block(sketch, layer="PILLARS").dxf.layer = "1998"


def layer_off(sketch):
    sketch.document.layers.add("PILLARS_1998").off()
    sketch.line(A5, "PILLARS_1998")


def wiped_out(sketch):
    sketch.line(A5, "PILLARS")
    sketch.space.add_wipeout(square(CENTRES["A5"], 9))


def under_a_goaf(sketch):
    sketch.line(A5, "PILLARS")
    sketch.line(square(CENTRES["A5"], 13), "Goaf")


GONE = {
    "own layer": lambda s: s.line(A5, "PILLARS_EXTRACTED"),
    "mined pillars": lambda s: s.line(A5, "Pillars - mined out"),
    "on both layers": lambda s: (s.line(A5, "PILLARS"), s.line(A5, "robbed")),
    "a text in it": lambda s: (s.line(A5, "PILLARS"), s.text("A5 (mined out 2019)", (24, 24))),
    "crossed out": lambda s: (
        s.line(A5, "PILLARS"),
        [s.line(A5[k::2], "EXTRACTED", close=False) for k in (0, 1)],
    ),
    "a design": lambda s: s.line(A5, "PILLARS_DESIGN"),
    "invisible": lambda s: s.line(A5, "PILLARS", invisible=1),
    "invisible reference": lambda s: in_a_block(s, invisible=1),
    "clipped": lambda s: XClip(in_a_block(s)).set_wcs_clipping_path([(0, 0), (3, 3)]),
    **{way.__name__: way for way in (frozen_reference, layer_off, wiped_out, under_a_goaf)},
}


@pytest.mark.parametrize("way", GONE)
def test_a_pillar_that_is_gone_holds_nothing(way, without_a5, tmp_path):
    GONE[way](sketch := Sketch(skip=["A5"]))
    assert_same_loads(sketch.register(tmp_path), without_a5)


def hatch(sketch):
    sketch.space.add_hatch(dxfattribs={"layer": "PILLARS"}).paths.add_polyline_path(A5.tolist())


def spline_fit(sketch):
    line = sketch.space.add_polyline2d([], close=True, dxfattribs={"layer": "PILLARS", "flags": 4})
    line.append_vertices(square(CENTRES["A5"], 11).tolist(), {"flags": 16})
    line.append_vertices(A5.tolist(), {"flags": 8})


def reference_on_a_layer_that_is_off(sketch):
    sketch.document.layers.add("REFERENCES").off()
    in_a_block(sketch).dxf.layer = "REFERENCES"


STANDING = {
    "planned for extraction": lambda s: s.line(A5, "PILLARS_TO_BE_EXTRACTED"),
    "hatched and outlined": lambda s: (hatch(s), s.line(A5, "PILLARS")),
    "with a mark": lambda s: (
        s.line(A5, "PILLARS"),
        s.space.add_circle((25, 25), 0.7, {"layer": "PILLARS"}),
        s.space.add_circle((17, 17), 0.2, {"layer": "PILLARS"}),
    ),
    "floor and roof": lambda s: (
        s.line(A5, "PILLAR_ROOF"),
        s.line(square((24, 24), 8.6), "PILLARS"),
    ),
    **{way.__name__: way for way in (hatch, spline_fit, reference_on_a_layer_that_is_off)},
}


@pytest.mark.parametrize("way", STANDING)
def test_a_pillar_that_shows_is_read(way, tmp_path):
    STANDING[way](sketch := Sketch(skip=["A5"]))
    sketch.text("A5", (23, 23))
    assert_is_the_panel(sketch.register(tmp_path))


def test_a_closed_spline_goes_through_its_fit_points(tmp_path):
    sketch, turns = Sketch(skip=["A5"]), np.arange(8) * np.pi / 4
    on_a_circle = np.column_stack([24 + 4 * np.cos(turns), 24 + 4 * np.sin(turns)])
    sketch.space.add_spline(on_a_circle.tolist(), dxfattribs={"layer": "PILLARS"}).closed = True
    assert sketch.register(tmp_path).pillars["area"].min() == pytest.approx(16 * np.pi, rel=0.005)


def open_wall(margin):
    low, high = -margin, 48 + margin
    return [(21, low), (low, low), (low, high), (high, high), (high, low), (27, low)]


WALLS = {
    "lease line": lambda s: (
        s.line(WALL, "PERIM"),
        s.line(box(-40, -40, 90, 90), "Lease boundary"),
    ),
    "a limit": lambda s: (s.line(WALL, "Walls"), s.line(box(-40, -40, 90, 90), "Mine limit")),
    "panels": lambda s: (
        s.line(box(0, 0, 48, 16.99), "PERIM"),
        s.line(box(0, 17, 48, 48), "PERIM"),
    ),
    "double": lambda s: (s.line(WALL, "PERIM"), s.line(box(-1, -1, 49, 49), "PERIM")),
    "portal": lambda s: s.line(open_wall(0), "PERIM", close=False),
    "double, with a portal": lambda s: [s.line(open_wall(m), "PERIM", close=False) for m in (0, 1)],
    "a band": lambda s: s.line([*open_wall(0), *open_wall(1)[::-1]], "PERIM"),
    "two portals": lambda s: (
        s.line([(21, 0), (0, 0), (0, 48), (21, 48)], "PERIM", close=False),
        s.line([(27, 0), (48, 0), (48, 48), (27, 48)], "PERIM", close=False),
    ),
    "a portal, on no named layer": lambda s: s.line(open_wall(0), "7", close=False),
    "on the pillars' layer": lambda s: s.line(WALL, "PILLARS"),
    "divided": lambda s: (s.line(WALL, "PERIM"), s.line([(0, 17), (48, 17)], "PERIM", close=False)),
    "mined out": lambda s: s.line(WALL, "EXTRACTED"),
}


@pytest.mark.parametrize("way", WALLS)
def test_the_wall_is_found(way, tmp_path):
    WALLS[way](sketch := Sketch(wall=None))
    assert_is_the_panel(sketch.register(tmp_path))


@pytest.mark.parametrize("layer", ["PERIM", "0"])
def test_the_holes_of_one_layer_are_its_pillars(layer, tmp_path):
    assert_is_the_panel(Sketch(pillars=layer, wall=layer).register(tmp_path))


@pytest.mark.parametrize("layer", ["PERIM", "Cuts"])
def test_cuts_trim_and_split_pillars(layer, tmp_path):
    sketch = Sketch()
    sketch.line(box(20, 20, 28, 23), layer)
    sketch.line(box(9, 5, 11, 15), layer)
    pillars = by_id(sketch.register(tmp_path))
    assert pillars.loc["A5", ["width", "length"]].tolist() == pytest.approx([5, 8])
    assert pillars.loc[["A1 (a)", "A1 (b)"], "area"].tolist() == pytest.approx([24, 24])


def test_a_layer_of_failed_pillars_is_an_observation(tmp_path):
    sketch = Sketch(skip=["A5"])
    sketch.line(A5, "Pillars (collapsed)")
    worst = sketch.register(tmp_path).pillars.iloc[0]
    assert worst[["observed", "risk", "x"]].tolist() == ["failed", "critical", 24]


@pytest.mark.parametrize(
    ("draw", "question", "answer"),
    [
        (
            lambda s: s.line(box(-40, -40, 90, 90), "WALL_2"),
            "each could be the boundary",
            {"boundary_layers": ["PERIM"]},
        ),
        (
            lambda s: s.line(square((24, 24), 7), "PILLARS_2019"),
            "drawn differently",
            {"pillar_layers": ["PILLARS"]},
        ),
        (
            lambda s: s.line(box(19, 19, 29, 23), "JB"),
            "covers part of pillar 'A5'",
            {"pillar_layers": ["PILLARS"]},
        ),
    ],
)
def test_two_readings_are_a_question(draw, question, answer, tmp_path):
    draw(sketch := Sketch())
    with pytest.raises(pillarwise.InputError, match=question):
        sketch.register(tmp_path)
    assert_is_the_panel(sketch.register(tmp_path, **answer))


@pytest.mark.parametrize("units", [0, 1, 6])
def test_feet_under_a_template_s_unit_are_a_question(units, tmp_path):
    sketch = Sketch(units=units, scale=1 / 0.3048)
    sketch.document.header["$MEASUREMENT"] = 0
    with pytest.raises(pillarwise.InputError, match='Say whether it is "m"'):
        sketch.register(tmp_path)
    assert_is_the_panel(sketch.register(tmp_path, unit="ft"))


def test_the_table_s_widths_show_up_feet(tmp_path):
    table = pd.DataFrame({"id": list(CENTRES), "width": 8 * 0.3048})
    with pytest.raises(pillarwise.InputError, match=r"3\.3 times as wide"):
        pillarwise.assess(Sketch().saved(tmp_path), {"defaults": DEFAULTS}, properties=table)


def test_names_in_xdata_leaders_and_escapes(tmp_path):
    sketch = Sketch(skip=["A1", "A2", "A3", "A4"])
    lines = [sketch.line(square(CENTRES[f"A{k}"]), "PILLARS") for k in (1, 2, 3, 4)]
    sketch.document.appids.add("MAPTEK")
    lines[0].set_xdata("MAPTEK", [(1000, "VulcanGroup=7"), (1000, "VulcanName=north")])
    leader = sketch.space.add_multileader_mtext()
    leader.set_content("called out")
    leader.add_leader_line(mleader.ConnectionSide.left, [Vec2(CENTRES["A2"])])
    leader.build(Vec2(60, -9))
    sketch.text(r"\U+0426-3", CENTRES["A3"])
    sketch.space.add_leader([CENTRES["A4"], (-10, 30)])
    sketch.text("pointed at", (-11, 30))
    pillars = by_id(sketch.register(tmp_path))
    found = pillars.loc[["north", "called out", "Ц-3", "pointed at"], ["x", "y"]].to_numpy()
    assert found == pytest.approx(np.array(list(CENTRES.values())[:4]))


def on_a_seam(points, dip, azimuth=0.5):
    """True shapes, tilted about a line through the origin and seen from above."""
    down = np.array([np.cos(azimuth), np.sin(azimuth)])
    along = points @ down
    seen = points + np.outer(along * (np.cos(dip) - 1), down)
    return np.column_stack([seen, 500 - along * np.sin(dip)])


def test_elevations_give_the_dip_and_true_sizes(tmp_path):
    sketch = Sketch(skip=CENTRES, wall=None)
    sketch.line(on_a_seam(WALL, np.radians(30)), "PERIM")
    for centre in CENTRES.values():
        sketch.line(on_a_seam(square(centre), np.radians(30)), "PILLARS")
    pillars = register_of(sketch.saved(tmp_path), tmp_path / "out").pillars
    assert pillars[["dip", "width", "length"]].to_numpy() == pytest.approx(
        np.tile([30, 8, 8], (9, 1))
    )
    assert pillars["extraction"].max() == pytest.approx(1 - (8 / 14) ** 2, abs=0.003)
    (wall,) = ezdxf.readfile(tmp_path / "out/register.dxf").query("LWPOLYLINE[layer=='BOUNDARY']")
    drawn = on_a_seam(WALL, np.radians(30))[:, :2]
    assert np.sort(wall.get_points("xy"), 0) == pytest.approx(np.sort(drawn, 0))


@pytest.mark.parametrize("shift", [0, 3, 7])
def test_levels_over_each_other_are_a_question(shift, tmp_path):
    sketch = Sketch()
    for centre in CENTRES.values():
        sketch.line(square(np.add(centre, shift), 8 if shift < 7 else 5), "PILLARS", elevation=-30)
    with pytest.raises(pillarwise.InputError, match="several levels"):
        sketch.register(tmp_path)
    assert_is_the_panel(sketch.register(tmp_path, lowest_elevation=-5))


def test_floor_and_roof_outrank_a_lesser_height(tmp_path):
    sketch = Sketch(skip=["A5"])
    for elevation in (100, 108):
        sketch.line(A5, "PILLARS", elevation=elevation)
    assert sorted(sketch.register(tmp_path).pillars["height"])[-2:] == [6, 8]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text.replace("\n", "  \r\n"),
        lambda text: re.sub(r"(LWPOLYLINE\n  5\n)\w+", r"\g<1>2A", text),
        lambda text: re.sub(r"100\nAcDb(Entity|Polyline)\n", "", text),
    ],
)
def test_sloppy_files_are_read_quietly(spoil, tmp_path, caplog):
    path = Sketch().saved(tmp_path)
    path.write_text(spoil(path.read_text()), newline="")
    caplog.clear()
    with caplog.at_level(logging.INFO, "ezdxf"):
        assert_is_the_panel(register_of(path))
    assert not caplog.records


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text.replace("\n28.0\n", "\n2x.0\n", 1),
        lambda text: text[: text.rindex("LWPOLY")],
    ],
)
def test_a_damaged_file_is_not_guessed_at(spoil, tmp_path):
    path = Sketch().saved(tmp_path)
    path.write_text(spoil(path.read_text()))
    with pytest.raises(pillarwise.InputError, match=r"damaged|cut short|not a readable"):
        register_of(path)


def test_every_entity_is_accounted_for(tmp_path):
    sketch = Sketch()
    sketch.line(box(-9, -9, 60, 60), "LEASE")
    sketch.space.add_point((1, 1))
    sketch.text("north", (200, 200))
    entities = sketch.register(tmp_path).tables["entities"]
    assert entities["count"].sum() == len(sketch.space)
    counts = entities.groupby("read_as")["count"].sum()
    assert counts[["pillar", "boundary", "name"]].tolist() == [9, 1, 9]


def test_a_stray_vertex_is_named(tmp_path):
    sketch = Sketch(wall=None)
    sketch.line([*WALL, (-5e5, -7e6)], "PERIM")
    with pytest.raises(pillarwise.InputError, match=r"\(-500000, -7000000\) is a stray point"):
        sketch.register(tmp_path)


def test_register_dxf_opens_on_the_plan(tmp_path):
    register_of(Sketch().saved(tmp_path), tmp_path / "out")
    (view,) = ezdxf.readfile(tmp_path / "out/register.dxf").viewports.get("*Active")
    assert tuple(view.dxf.center)[:2] == (24, 24)
    assert 48 < view.dxf.height < 60


def strings(folder, end="0, 0.000, 0.000, 0.000, END\n"):
    """The panel moved to the north, so that Y and X cannot be swapped unseen."""
    text = "level2,04-Jan-27,,ssi_styles:survey.ssi\n0, 0.000, 0.000, 0.000, 0.000, 0.000, 0.000\n"
    for number, name, ring in [(1, "", WALL), *((2, n, square(c)) for n, c in CENTRES.items())]:
        text += "".join(f"{number}, {y + 9000}, {x}, 310.5, {name}\n" for x, y in [*ring, ring[0]])
        text += "0, 0.000, 0.000, 0.000,\n"
    (folder / "level2.str").write_text(text + end)
    return folder / "level2.str"


def test_surpac_strings(tmp_path):
    register = register_of(strings(tmp_path), unit="m")
    assert_is_the_panel(register)
    assert by_id(register).loc["A2", ["x", "y"]].tolist() == [24, 9010]
    with pytest.raises(pillarwise.InputError, match="states no unit"):
        register_of(strings(tmp_path))
    with pytest.raises(pillarwise.InputError, match="cut short"):
        register_of(strings(tmp_path, end=""), unit="m")


def positions(offsets):
    rows = [np.add(centre, offset) for offset in offsets for centre in CENTRES.values()]
    return pd.DataFrame(rows, columns=["x", "y"]).assign(width=8, room_width=6, **DEFAULTS)


def test_a_stray_position_costs_its_row():
    table = positions([(5e5, 7e6)])
    table.loc[0, ["x", "y"]] = 0
    register = pillarwise.assess(table, cascades=False)
    assert len(register.pillars) == 8
    assert "far from the other pillars" in register.not_assessed["reason"].item()


def test_districts_far_apart_are_each_loaded():
    register = pillarwise.assess(positions([(0, 0), (9e4, 9e4)]), cascades=False)
    assert register.pillars["panel_stress"].notna().all()
    assert register.pillars["tributary_stress"].max() == pytest.approx(MIDDLE_STRESS, rel=0.005)
    assert len(register.map.boundaries) == 1


@pytest.mark.parametrize(
    ("draw", "question"),
    [
        (
            lambda s: [s.line(square(c), "PILLARS_2019") for c in CENTRES.values()],
            "only PILLARS_2019",
        ),
        (lambda s: s.line(square((24, 24), 5), "PILLAR_BOLTING"), "have no names"),
        (lambda s: s.line(A5, "PILLARS_OLD"), "may no longer stand"),
    ],
)
def test_rock_that_may_not_be_there_is_a_question(draw, question, without_a5, tmp_path):
    draw(sketch := Sketch(skip=["A5"]))
    with pytest.raises(pillarwise.InputError, match=question):
        sketch.register(tmp_path)
    assert_same_loads(sketch.register(tmp_path, pillar_layers=["PILLARS"]), without_a5)


def test_a_mined_area_over_a_few_pillars_is_a_question(without_a5, tmp_path):
    sketch = Sketch()
    sketch.line(square((24, 24), 12), "MINED OUT")
    with pytest.raises(pillarwise.InputError, match="lies over A5"):
        sketch.register(tmp_path)
    assert_same_loads(sketch.register(tmp_path, extracted_layers=["mined out"]), without_a5)


@pytest.mark.parametrize(
    ("heading", "gone", "standing"),
    [
        ("Status", "Extracted", "Standing"),
        ("Extracted", "Y", "N"),
        ("Date extracted", "2019-03-04", "2199-01-01"),
        ("Notes", "pillar robbed in May 2019", "to be extracted"),
    ],
)
def test_a_table_says_which_pillars_are_gone(heading, gone, standing, without_a5, tmp_path):
    table = pd.DataFrame({"Pillar": [f"a-0{k}" for k in range(1, 10)], heading: standing})
    table.loc[4, heading] = gone
    register = pillarwise.assess(Sketch().saved(tmp_path), {"defaults": DEFAULTS}, properties=table)
    assert_same_loads(register, without_a5)
    assert register.removed["id"].tolist() == ["a-05"]
    assert "what-if" not in register.finding + register.removed["reason"].item()


def test_a_log_of_inspections_has_a_row_for_each_visit(tmp_path):
    log = pd.DataFrame({"Pillar": ["A1", "A2", "A1"], "Condition": ["collapsed", "good", "good"]})
    register = pillarwise.assess(Sketch().saved(tmp_path), {"defaults": DEFAULTS}, properties=log)
    assert by_id(register)["observed"][["A1", "A2"]].tolist() == ["failed", "stable"]


def test_a_cross_on_any_layer_is_a_question(without_a5, tmp_path):
    sketch = Sketch()
    for diagonal in (A5[0::2], A5[1::2]):
        sketch.line(diagonal, "JB", close=False)
    with pytest.raises(pillarwise.InputError, match="cross out pillar 'A5'"):
        sketch.register(tmp_path)
    assert_same_loads(sketch.register(tmp_path, extracted_layers=["JB"]), without_a5)


def test_a_round_mark_in_a_small_grid_is_not_taken_for_degrees(tmp_path):
    sketch = Sketch(pillars="0", wall="0")
    sketch.space.add_circle((25, 25), 0.2)
    assert_is_the_panel(sketch.register(tmp_path))


@pytest.mark.parametrize(
    "draw",
    [
        lambda s: [s.line(square(c, 9), "PILLARS_DESIGN") for c in CENTRES.values()],
        lambda s: s.line(box(15, 15, 36, 33), "CUT-OFF_GRADE"),
        lambda s: s.line(box(23, 15, 24, 33), "VENT_WALLS"),
        lambda s: s.space.add_text("REMOVED", dxfattribs={"insert": (24, 24), "layer": "BOLTING"}),
    ],
)
def test_other_things_take_no_rock_away(draw, tmp_path):
    draw(sketch := Sketch(pillars="PILLARS_AS_MINED"))
    assert_is_the_panel(sketch.register(tmp_path))


@pytest.mark.parametrize(
    "layer", ["PILLARS_PARTLY_ROBBED", "PILLARS_NEXT_TO_GOAF", "PILLARS_DESIGN", "0"]
)
def test_a_named_pillar_is_not_dropped_unasked(layer, tmp_path):
    sketch = Sketch(skip=["A5"])
    sketch.line(A5, layer)
    sketch.text("A5", (24, 24))
    with pytest.raises(pillarwise.InputError, match=layer):
        sketch.register(tmp_path)
    assert_is_the_panel(sketch.register(tmp_path, pillar_layers=["PILLARS", layer]))


def test_an_opening_beside_the_wall_is_not_taken_for_rock(tmp_path):
    sketch = Sketch()
    sketch.line(box(48, 0, 78, 48), "STOPES")
    with pytest.raises(pillarwise.InputError, match="adjoins the workings"):
        sketch.register(tmp_path)
    pillars = by_id(sketch.register(tmp_path, boundary_layers=["PERIM", "STOPES"]))
    assert pillars["tributary_stress"]["A6"] > 1.5 * MIDDLE_STRESS


def test_pillars_that_are_square_to_a_dipping_seam(tmp_path):
    sketch, dip = Sketch(skip=CENTRES, wall=None), np.radians(20)
    sketch.line(on_a_seam(WALL, dip, 0), "PERIM")
    for centre in CENTRES.values():
        floor = on_a_seam(square(centre), dip, 0)
        sketch.line(floor, "PILLAR_TOE")
        sketch.line(floor + 7 * np.array([np.sin(dip), 0, np.cos(dip)]), "PILLAR_CREST")
    sizes = sketch.register(tmp_path).pillars[["width", "length", "height"]].to_numpy()
    assert sizes == pytest.approx(np.tile([8, 8, 7], (9, 1)), rel=1e-3)


def test_a_hidden_layer_of_extraction_over_a_pillar_is_a_question(without_a5, tmp_path):
    sketch = Sketch()
    sketch.document.layers.add("EXTRACTED").freeze()
    sketch.line(A5, "EXTRACTED")
    with pytest.raises(
        pillarwise.InputError, match="hidden layer 'EXTRACTED' lies over pillar 'A5'"
    ):
        sketch.register(tmp_path)
    assert_same_loads(sketch.register(tmp_path, extracted_layers=["EXTRACTED"]), without_a5)
    assert_is_the_panel(sketch.register(tmp_path, extracted_layers=[]))


def test_a_log_reaches_both_parts_of_a_split_pillar_and_its_notes_are_heeded(tmp_path):
    sketch = Sketch()
    sketch.line(box(9, 5, 11, 15), "Cuts")
    log = pd.DataFrame({"Pillar": ["A1", "A9", "A1"], "Condition": ["good", "", "collapsed"]})
    log["Notes"] = ["dry", "north rib is spalling", ""]
    register = pillarwise.assess(sketch.saved(tmp_path), {"defaults": DEFAULTS}, properties=log)
    assert by_id(register)["observed"][["A1 (a)", "A1 (b)"]].tolist() == ["failed", "failed"]
    assert "damage_noted" in by_id(register)["flags"]["A9"]
