"""Joints, fabric, bands, dip, fill and outlines in the simulator. `verify` has the closed forms."""

import json
import math

import meshio
import numpy as np
import pandas as pd
import pytest
from conftest import panel
from shapely import box

import pillarwise
from pillarwise import InputError, simulate
from pillarwise.rock.structure import friction_to_hold, jaeger, plane_normal, toe_share
from pillarwise.simulation.case_keys import make_case
from pillarwise.simulation.model import model_of
from pillarwise.simulation.solution import solve
from pillarwise.solver.body import Body, residual_goal
from pillarwise.solver.material import Material, Plane, Strength
from pillarwise.solver.mesh import Box, Mesh
from pillarwise.solver.zones import Joint

PILLAR = {
    "width": 8,
    "height": 8,
    "room_width": 10,
    "ucs": 120,
    "gsi": 65,
    "test": "compress",
}  # made-up
RIB = PILLAR | {"shape": "rib"}


def strength(keys, **changes):
    return solve(make_case(keys | changes)).strength


def column(rock, joint=None):
    """1 x 1 x 4, between smooth platens."""
    side, up = np.linspace(-0.5, 0.5, 5), np.linspace(-2, 2, 17)
    mesh = Mesh((side, side, up), [Box((0, 0, 0), (4, 4, 16), rock)])
    body = Body(mesh, joint=joint and Joint(joint, np.ones(mesh.zone_count, bool)))
    body.fix(np.abs(mesh.positions[2]) == 2, 2)
    body.measure_at(mesh.positions[2] == 2)
    return body


def shorten(body, strain):
    body.increment[:] = 0
    body.increment[2] = -strain * body.mesh.positions[2]
    assert body.balance(residual_goal(1e-4, 4, body.mesh.boxes[0].material), 20_000)
    return body.reaction


def test_a_joint_opens_freely_and_bears_again_once_it_has_closed():
    body = column(Material(10_000, 0.25), Plane((0.28, 0.0, 0.96), 0, 40))
    assert shorten(body, -1e-3) == pytest.approx(0, abs=0.02)
    assert body.zones.opening.max() > 3e-3
    assert shorten(body, 0.9e-3) == pytest.approx(0, abs=0.02)
    assert shorten(body, 0.6e-3) == pytest.approx(5, rel=0.03)  # Hooke's law, from where it shut


def test_cracked_rock_loses_its_tension_along_a_straight_line():
    """Closed form for one zone: stress = t (1 - plastic / end), with plastic = strain - stress / E."""
    from pillarwise.studies.verification.one_zone import strained

    rock = Material(20_000, 0.25, Strength(5, 30, 2), tensile_strain=1e-3)
    expected = 2 * (1 - 5e-4 / 1e-3) / (1 - 2 / 20_000 / 1e-3)
    assert strained(rock, 0, [-1e-4] * 5).zones.stress[2, 0] == pytest.approx(-expected, rel=1e-3)
    assert strained(rock, 0, [-1e-4] * 12).zones.stress[2, 0] == pytest.approx(0, abs=1e-3)


def test_the_zones_of_a_joint_hold_its_whole_area():
    mesh = column(Material(10_000, 0.25)).mesh
    normal = tuple(map(float, plane_normal(55, 25, 0)))
    area = 1 / math.cos(math.radians(55))
    assert mesh.cut_by(normal)[1] @ mesh.volumes == pytest.approx(area, rel=0.003)


def test_closed_forms_agree_with_counting_and_with_each_other():
    random = np.random.default_rng(0)
    x, y = random.uniform(-0.5, 0.5, (2, 400_000)) * [[5], [9]]
    for dip, direction in random.uniform([20, 0], [88, 180], (12, 2)):
        normal = plane_normal(dip, direction, 12)
        counted = np.mean(np.abs(normal[0] * x + normal[1] * y) > normal[2] * 3)
        assert toe_share(normal, 5.0, 9.0, 6.0) == pytest.approx(counted, abs=0.004)
        if np.isfinite(stress := jaeger(normal, 0.2, 15, 1)):
            assert friction_to_hold(normal, 0.2, stress, 1) == pytest.approx(15)
    assert plane_normal(30, 0, 30) == (0, 0, 1)  # bedding along the seam


@pytest.mark.parametrize(
    ("feature", "mirrored"),
    [
        ({}, (True, True, True)),
        ({"confinement": 0.2, "band_thickness": 0.2, "band_level": 0.5}, (True, True, True)),
        ({"fabric_dip": 90, "fabric_direction": 0}, (True, True, True)),
        ({"dip": 20, "stress_ratio": 1}, (True, True, True)),
        ({"fill_height": 4}, (True, True, False)),
        ({"dip": 20}, (False, True, False)),
        ({"joint_dip": 60, "joint_direction": 90}, (True, False, False)),
        ({"joint_dip": 60, "joint_direction": 30}, (False, False, False)),
    ],
)
def test_only_the_symmetry_that_is_lost_is_given_up(feature, mirrored):
    assert model_of(make_case(PILLAR | feature)).mirrored == mirrored


def test_a_joint_that_cannot_slip_changes_nothing():
    locked = strength(
        PILLAR, joint_dip=50, joint_direction=20, joint_cohesion=100, joint_friction=60
    )
    assert locked == pytest.approx(strength(PILLAR), rel=0.03)


def test_a_daylighting_joint_in_a_dipping_seam_slides_at_jaegers_load():
    """By hand: the load leans 19.1 degrees, so it meets a plane 25 degrees to the seam at 44.1."""
    keys = {
        "dip": 30,
        "stress_ratio": 2,
        "joint_dip": 5,
        "joint_direction": 0,
        "joint_cohesion": 0.5,
    }
    lean, to_seam = math.atan(0.3464), math.radians(25)
    traction = math.cos(to_seam) / math.cos(lean)
    shear, normal = traction * math.sin(lean + to_seam), traction * math.cos(lean + to_seam)
    assert strength(RIB | keys) == pytest.approx(
        0.5 / (shear - normal * math.tan(math.radians(30))), rel=0.03
    )


def test_strength_falls_with_dip_and_with_a_thicker_band():
    for name, values in [
        ("dip", (0, 10, 25)),
        ("band_thickness", (0, 0.1, 0.4)),
        ("floor_thickness", (0, 0.3, 2)),
    ]:
        strengths = [strength(RIB, **{name: value}) for value in values]
        assert strengths[0] > 1.05 * strengths[1] > 1.1 * strengths[2], name


def test_a_band_cracks_the_rock_and_is_worst_against_the_roof():
    band = RIB | {"band_thickness": 0.2}
    assert strength(band) < 0.95 * strength(band, band_level=0.5)
    assert strength(band, band_level=0) == pytest.approx(strength(band, band_level=1), rel=0.03)
    thin = PILLAR | {"band_thickness": 0.05, "band_level": 0.5}
    assert strength(thin) < 0.97 * strength(thin, tensile_strain=1)


def test_cemented_fill_helps_and_loose_fill_hardly_does():
    """Directions from Mo et al. (2017). Fill that comes later starts unstressed later, and does less."""
    bare, cemented = strength(PILLAR), PILLAR | {"fill_height": 6, "fill_ucs": 2}
    assert strength(PILLAR, fill_height=7.3) == pytest.approx(bare, rel=0.03)
    assert strength(cemented) > 1.03 * strength(cemented, fill_stress=0.95 * bare) > 1.06 * bare
    assert strength(cemented, fill_stress=1.1 * bare) == pytest.approx(bare, rel=0.02)


def test_a_pillar_that_slides_collapses_and_one_that_is_strapped_stands():
    mined = RIB | {
        "test": "excavate",
        "width": 4,
        "stress": 4,
        "joint_dip": 50,
        "joint_direction": 0,
    }
    assert simulate(mined).status == "collapse"
    assert simulate(mined, joint_cohesion=0).strength < 0.2
    assert simulate(mined, confinement=2).status == "equilibrium"


def test_fabric_slides_where_its_middle_plane_daylights():
    """Jaeger: 6.51 MPa. Spread through the zones alone, it locks at three times that."""
    fabric = RIB | {"fabric_dip": 40, "fabric_direction": 0}
    assert strength(fabric) == pytest.approx(6.51, rel=0.02)
    assert simulate(fabric, joint_dip=85, joint_direction=0).strength == pytest.approx(
        6.51, rel=0.02
    )


def test_a_joint_through_the_corners_daylights():
    assert strength(RIB, joint_dip=45, joint_direction=0) == pytest.approx(
        0.473, rel=0.03
    )  # Jaeger


def test_a_drawn_square_resolves_a_toe_as_a_plain_one_does():
    case = make_case(PILLAR | {"joint_dip": 50, "joint_direction": 0, "zones": 8})
    assert solve(case.changed(outline=box(-4, -4, 4, 4))).strength == pytest.approx(
        solve(case).strength, rel=0.08
    )


def test_the_shear_is_the_worse_or_that_of_the_initial_stresses():
    jointed = RIB | {"depth": 150, "dip": 20, "joint_dip": 55, "joint_direction": 0}
    assert strength(jointed) == strength(jointed, stress_ratio=0.5) < 1
    initial = {"dip": 30, "initial_stress_y": 10, "initial_stress_z": 5}
    shares = [
        make_case(RIB | initial | {"initial_stress_x": x}).stages.shear_share for x in (2.5, 5, 10)
    ]
    assert shares == pytest.approx([-0.433, 0, 0.866], abs=1e-3)  # Mohr's circle


def test_loose_fill_does_not_arch_in_a_narrow_room():
    squeezed = RIB | {
        "width": 16,
        "room_width": 2,
        "band_thickness": 4,
        "band_level": 0,
        "zones": 8,
    }
    assert strength(squeezed, fill_height=8) < 2 * strength(squeezed, confinement=0.3)


def test_the_worst_direction_is_taken():
    steep = PILLAR | {"joint_dip": 65}
    assert strength(steep) < 0.95 * strength(steep, joint_direction=0)


def test_the_page_and_the_zones_show_the_features(cli, tmp_path):
    flags = "--joint-dip 62 --band-thickness 0.1 --fill-height 4 --floor-thickness 0.5 --floor-cohesion 3"
    pillar = "--width 8 --height 8 --room-width 10 --ucs 150 --gsi 65 --depth 200 --shape rib"
    result = cli("simulate", *f"{pillar} {flags}".split(), "--out", tmp_path, "--json")
    data = {
        name: values[0] for name, values in meshio.read(tmp_path / "pillar.vtu").cell_data.items()
    }
    assert all(data[name].any() for name in ("joint", "band", "fill", "weak_floor", "slip"))
    assert not data["slip"][data["joint"] == 0].any()
    assert 0 < result.json["slip"] < data["slip"].max()
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(
        word in page for word in ("slipped", "weak floor", "Movement across", "friction 12 degrees")
    )
    assert json.loads((tmp_path / "result.json").read_text())["inputs"]["band_level"] == 1


def test_a_drawn_pillar_in_a_regular_panel_is_as_strong_as_the_cell():
    table = panel(5, 5, ucs=100, gsi=60, depth=100)
    drawn = simulate(table, pillar="2-2")
    row = pillarwise.assess(table, cascades=False).pillars.set_index("id").loc["2-2"]
    assert drawn.fields.mesh.within("neighbours").any()
    assert (drawn.rating.fos, drawn.curve[-1].stress) == pytest.approx(
        (row["fos"], row["stress"]), rel=0.002
    )
    in_zones = np.average(
        drawn.fields.stress[2], weights=drawn.fields.mesh.volumes * drawn.fields.in_pillar
    )
    assert in_zones == pytest.approx(row["stress"], rel=0.01)
    cell = strength(PILLAR, width=6, height=4, room_width=8, ucs=100, gsi=60)
    assert drawn.strength == pytest.approx(cell, rel=0.05)


def test_neighbours_do_not_hold_a_drawn_pillar_that_slides():
    table = panel(3, 3, ucs=100, gsi=60, height=8.0)
    assert simulate(table, pillar="1-1", joint_dip=45, joint_direction=0).status == "collapse"


def test_a_box_whose_last_nodes_have_no_zones():
    solid, side = np.zeros((8, 8, 8)), np.arange(9.0)
    solid[0, 0, 0] = 1
    body = Body(
        Mesh((side, side, side), [Box((0, 0, 0), (8, 8, 8), Material(10_000, 0.25), solid)])
    )
    assert body.relax(1e-9, 5)


def test_a_notch_weakens_an_outline():
    case = make_case(PILLAR | {"height": 4})
    notched = box(-4, -4, 4, 4).difference(box(-0.5, 1, 0.5, 5))
    assert solve(case.changed(outline=notched)).strength < 0.93 * solve(case).strength


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"band_thickness": 8}, "does not fit in a pillar 8 m high"),
        ({"fill_height": 8.5}, "above the roof"),
        ({"joint_dip": 95}, "impossible"),
        ({"band_level": 1.2, "band_thickness": 0.1}, "impossible"),
        ({"joint_friction": 30}, "joint_friction needs joint_dip"),
        ({"fill_ucs": 2}, "fill_ucs needs fill_height"),
        ({"platens": "smooth"}, "set test to platen"),
        ({"test": "platen", "fill_height": 2}, "needs rooms"),
        ({"test": "platen", "platens": "smooth", "dip": 20}, "cannot bear the shear"),
        ({"pillar": "A"}, "needs the plan"),
    ],
)
def test_impossible_cases(change, message):
    with pytest.raises(InputError, match=message):
        simulate(PILLAR, **change)


def test_a_plan_needs_a_pillar_that_is_on_it():
    table = panel(3, 3, gsi=60)
    for keys, message in [
        ({}, "say which pillar"),
        ({"pillar": "1-7"}, "no pillar is called"),
        ({"pillar": "1-1", "width": 3}, "cannot be given"),
    ]:
        with pytest.raises(InputError, match=message):
            simulate(table, **keys)


def test_a_sweep_varies_structure():
    runs = pillarwise.sweep({"fixed": RIB, "vary": {"band_thickness": [0, 0.3, 9]}})
    assert isinstance(runs, pd.DataFrame)
    assert runs["status"].tolist() == ["completed", "completed", "invalid"]
    assert runs["strength"][1] == pytest.approx(strength(RIB, band_thickness=0.3))
