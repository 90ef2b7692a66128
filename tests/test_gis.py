"""The made-up panel as GDAL writes it, in several formats and coordinate systems."""

import json
import shutil

import numpy as np
import pandas as pd
import pyogrio
import pytest
import shapely
from conftest import by_id
from drawings import (
    CENTRES,
    DEFAULTS,
    WALL,
    Sketch,
    assert_is_the_panel,
    assert_same_loads,
    register_of,
    square,
)
from pyproj import CRS, Transformer

import pillarwise
from pillarwise.assessment.site import Reading
from pillarwise.web.arrivals import arrivals_of

GRID, ORIGIN = "EPSG:32616", (660_000, 3_990_000)  # where a state plane in feet applies too
PILLARS = [shapely.Polygon(square(centre)) for centre in CENTRES.values()]


def moved(shapes, system):
    onto = Transformer.from_crs(GRID, system or GRID, always_xy=True)
    return shapely.transform(shapes, lambda p: np.column_stack(onto.transform(*(p + ORIGIN).T)))


def write(path, shapes, system, **fields):
    pyogrio.raw.write(
        path,
        shapely.to_wkb(moved(shapes, system)),
        [
            np.array(column, dtype=object if isinstance(column[0], str) else float)
            for column in fields.values()
        ],
        list(fields),
        driver="LIBKML" if path.suffix == ".kml" else None,
        crs=system,
        geometry_type="Polygon",
    )
    return path


def panel(path, system, **fields):
    roles, names = ["pillar"] * 9 + ["boundary"], [*CENTRES, ""]
    return write(path, [*PILLARS, shapely.Polygon(WALL)], system, role=roles, name=names, **fields)


@pytest.mark.parametrize(
    ("name", "system"),
    [
        *(("plan.geojson", system) for system in (GRID, "EPSG:2274", "EPSG:4326", "EPSG:3857")),
        ("plan.shp", "EPSG:2274"),
        ("plan.gpkg", "+proj=tmerc +lon_0=-85.2 +lat_0=36 +ellps=GRS80 +units=ft +type=crs"),
        ("plan.kml", "EPSG:4326"),
    ],
)
def test_the_register_lands_on_the_plan(name, system, tmp_path):
    system = CRS(system).to_wkt()
    assert_is_the_panel(register_of(panel(tmp_path / name, system), tmp_path / "out"))
    about, _, shapes, _ = pyogrio.raw.read(tmp_path / "out/register.geojson")
    onto = Transformer.from_crs(about["crs"], GRID, always_xy=True)
    wall = shapely.transform(shapely.from_wkb(shapes[0]), onto.transform, interleaved=False)
    assert wall.bounds == pytest.approx((*ORIGIN, *np.add(ORIGIN, 48)), abs=0.02)
    for again in ("register.geojson", "register.dxf"):
        assert_is_the_panel(register_of(tmp_path / "out" / again))


def test_a_register_in_feet_is_not_taken_for_metres_or_degrees(tmp_path):
    register_of(Sketch(units=2, scale=1 / 0.3048).saved(tmp_path), tmp_path / "out")
    system = CRS(pyogrio.read_info(tmp_path / "out/register.geojson")["crs"])
    assert system.is_engineering
    assert_is_the_panel(register_of(tmp_path / "out/register.geojson"))


def test_the_files_of_a_zip_are_layers(tmp_path):
    (folder := tmp_path / "export").mkdir()
    write(folder / "Pillars.shp", PILLARS, GRID, pillar_id=list(CENTRES), ucs=[60] + [120] * 8)
    write(folder / "Workings.shp", [shapely.Polygon(WALL)], "EPSG:4326", ucs=[1])
    register = register_of(shutil.make_archive(tmp_path / "plan", "zip", tmp_path, "export"))
    assert_is_the_panel(register)
    assert by_id(register)["ucs"]["A1"] == 60


def test_a_status_of_extracted_takes_a_pillar_away(tmp_path):
    status = ["standing"] * 4 + ["Extracted"] + ["standing"] * 4 + ["mined"]
    register = register_of(panel(tmp_path / "plan.gpkg", GRID, status=status))
    assert_same_loads(register, Sketch(skip=["A5"]).register(tmp_path))


@pytest.mark.filterwarnings("ignore:'crs' was not provided")
def test_a_shapefile_says_what_it_lacks(tmp_path):
    path = panel(tmp_path / "plan.shp", None)
    with pytest.raises(pillarwise.InputError, match="states no unit"):
        register_of(path)
    assert_is_the_panel(register_of(path, crs=GRID))
    path.with_suffix(".dbf").unlink()
    with pytest.raises(pillarwise.InputError, match=r"needs its \.shx and \.dbf"):
        register_of(path)


def edited(tmp_path, change):
    path = panel(tmp_path / "plan.geojson", GRID)
    change(document := json.loads(path.read_text()))
    path.write_text(json.dumps(document))
    return path


def test_a_feature_with_no_geometry_is_listed(tmp_path):
    register = register_of(edited(tmp_path, lambda plan: plan["features"][4].update(geometry=None)))
    assert register.not_assessed["id"].tolist() == ["A5"]
    assert_same_loads(register, Sketch(skip=["A5"]).register(tmp_path))


def test_no_file_can_point_at_another(tmp_path):
    (tmp_path / "grid.prj").write_text(CRS(GRID).to_wkt())
    link = {"type": "link", "properties": {"href": str(tmp_path / "grid.prj")}}
    with pytest.raises(pillarwise.InputError, match="is not known"):
        register_of(edited(tmp_path, lambda plan: plan.update(crs=link)))
    source = f"<SrcDataSource>{panel(tmp_path / 'other.gpkg', GRID)}</SrcDataSource>"
    pointer = (
        f'<OGRVRTDataSource><OGRVRTLayer name="other">{source}</OGRVRTLayer></OGRVRTDataSource>'
    )
    for name in ("plan.kml", "plan.gpkg"):
        (tmp_path / name).write_text(pointer)
        with pytest.raises(pillarwise.InputError, match="not what its name says"):
            register_of(tmp_path / name)


def test_the_app_takes_a_shapefile_in_any_order(tmp_path):
    parts = sorted(panel(tmp_path / "plan.shp", "EPSG:2274").parent.glob("plan.*"))
    (arrival,) = arrivals_of(parts, None, Reading())
    assert (arrival.source.role, arrival.source.name) == ("plan", "plan.shp")
    assert_is_the_panel(register_of(arrival.source.unpack(tmp_path / "unpacked")))


def test_a_field_s_name_may_be_cut_to_ten_letters(tmp_path):
    register = register_of(panel(tmp_path / "plan.shp", GRID, pillar_hei=[9] * 10))
    assert set(register.pillars["height"]) == {9}


def test_a_table_s_column_does_not_hide_the_plan_s_of_the_same_name(tmp_path):
    plan = panel(tmp_path / "plan.gpkg", GRID, Condition=["collapsed"] + ["good"] * 9)
    table = pd.DataFrame({"id": ["A1", "A2"], "Condition": ["good", "spalling"]})
    register = pillarwise.assess(plan, {"defaults": DEFAULTS}, properties=table, cascades=False)
    assert by_id(register)["observed"][["A1", "A2"]].tolist() == ["failed", "unstable"]
