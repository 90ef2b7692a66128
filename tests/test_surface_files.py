"""Terrain and asset files. All are made up; the ground is a plane or a cone, known in closed form."""

import json

import ezdxf
import numpy as np
import pandas as pd
import pyogrio
import pytest
import rasterio
import shapely
from ezdxf.render import MeshBuilder
from pyproj import CRS, Transformer
from rasterio.transform import Affine
from scipy.interpolate import LinearNDInterpolator

from pillarwise.assessment.site import Reading
from pillarwise.errors import InputError
from pillarwise.files.surface import triangles
from pillarwise.files.surface.assets import read_assets
from pillarwise.files.surface.terrain import read_ground_levels
from pillarwise.panel.frame import Frame

FOOT = 0.3048
ORIGIN = np.array([500_000.0, 7_100_000.0])
ASKED = ORIGIN + np.array([(20.5, 30.25), (100, 100), (171, 63)])
UTM = "EPSG:32735"
LOCAL, ON_UTM = Frame(), Frame(system=CRS(UTM).to_wkt())
TO_DEGREES = Transformer.from_crs(UTM, "EPSG:4326", always_xy=True).transform


def plane(points):
    return 300 + (np.asarray(points)[..., :2] - ORIGIN) @ (0.1, 0.05)


def on_plane(*offsets):
    places = ORIGIN + offsets
    return np.column_stack([places, plane(places)])


GRID = on_plane(*[(x, y) for x in range(0, 201, 25) for y in range(0, 201, 25)])
CORNERS = on_plane((0, 0), (200, 0), (200, 200), (0, 200))


def ground(source, frame=LOCAL, asked=ASKED):
    return read_ground_levels(source, asked, frame, Reading())


def assert_plane(source, frame=LOCAL, tolerance=1e-6):
    result = ground(source, frame)
    assert result.levels == pytest.approx(plane(ASKED), abs=tolerance)
    return result


def assets_of(source, frame=LOCAL):
    return read_assets(source, frame, Reading())


def written(folder, text, name="file.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def lines_of(points, delimiter=","):
    return "".join(delimiter.join(f"{v:.3f}" for v in point) + "\n" for point in points)


def table_of(points):
    return pd.DataFrame(points, columns=["x", "y", "z"])


def saved(document, folder):
    document.saveas(folder / "file.dxf")
    return folder / "file.dxf"


def contours(layer="CONTOURS", units=6):
    """Each contour of the plane is one long straight segment."""
    document = ezdxf.new(units=units)
    for x in range(-200, 401, 20):
        ends = on_plane((x + 50, -100), (x - 150, 300))
        about = {"layer": layer, "elevation": ends[0, 2]}
        document.modelspace().add_lwpolyline(ends[:, :2].tolist(), dxfattribs=about)
    return document


def outline(document, offset, size, **about):
    box = shapely.box(*ORIGIN + offset, *ORIGIN + offset + size)
    document.modelspace().add_lwpolyline(box.exterior.coords[:4], close=True, dxfattribs=about)


def layer_file(path, shapes, crs=UTM, **fields):
    kind = shapes[0].geom_type + (" Z" if shapes[0].has_z else "")
    columns = [np.array(values) for values in fields.values()]
    pyogrio.raw.write(
        path, shapely.to_wkb(shapes), columns, list(fields), crs=crs, geometry_type=kind
    )
    return path


def geojson(folder, *features):
    listed = [{"type": "Feature", "geometry": g, "properties": p} for g, p in features]
    text = json.dumps({"type": "FeatureCollection", "features": listed})
    return written(folder, text, "file.geojson")


NORTH_UP = Affine(5, 0, ORIGIN[0] - 100, 0, -5, ORIGIN[1] + 300)


def geotiff(folder, transform=NORTH_UP, crs=UTM, stored=lambda z: z, tags=None, **about):
    columns, rows = np.meshgrid(np.arange(80) + 0.5, np.arange(80) + 0.5)
    a, b, c, d, e, f = tuple(transform)[:6]
    values = stored(plane(np.dstack([a * columns + b * rows + c, d * columns + e * rows + f])))
    shape = {"width": 80, "height": 80, "count": 1, "dtype": values.dtype}
    with rasterio.open(folder / "dem.tif", "w", crs=crs, transform=transform, **shape) as raster:
        raster.update_tags(**tags or {})
        for name, value in about.items():
            setattr(raster, name, value)
        raster.write(values, 1)
    return folder / "dem.tif"


def test_level_coordinates_undo_the_stretch_into_the_seam():
    frame = Frame(unit=FOOT, slope=(0.75, 0.0))
    level = frame.plan_to_level(frame.grid_to_plan(shapely.Point(100, 50)))
    assert level.coords[0] == pytest.approx((30.48, 15.24))
    assert frame.level_to_grid(level).coords[0] == pytest.approx((100, 50))


@pytest.mark.parametrize(
    "text",
    [
        "x,y,z\n" + lines_of(GRID),
        "Survey of May\n\nEasting (m),Northing (m),R.L. (mAHD)\n" + lines_of(GRID),
        "mN;mE;mRL\n" + lines_of(GRID[:, [1, 0, 2]], ";").replace(".", ","),
        "X_COORD\tY_COORD\tGround level\n" + lines_of(GRID, "\t"),
        "X Y Z\n" + lines_of(GRID, " "),
        "# north east elev\n" + lines_of(GRID[:, [1, 0, 2]], " "),
        "x,y,z\n" + lines_of(np.tile(GRID, (20, 1))),
        lines_of(GRID),
        lines_of(GRID, ", "),
        lines_of(GRID, "   ").replace(".", ","),
        lines_of(GRID, ";").replace(".", ","),
    ],
    ids=lambda text: text[:24],
)
def test_tables_of_points(tmp_path, text):
    result = assert_plane(written(tmp_path, text))
    assert "plan's coordinates" in result.understood
    assert (result.source["file"], result.warnings) == ("file.csv", [])


def test_units_of_headings_and_of_the_plan(tmp_path):
    in_feet = pd.DataFrame(GRID / FOOT, columns=["East (ft)", "North", "Elevation"])
    in_feet.to_excel(tmp_path / "points.xlsx", index=False)
    assert_plane(tmp_path / "points.xlsx")
    assert_plane(table_of(GRID / FOOT), Frame(FOOT))
    assert_plane(pd.DataFrame(GRID / (1, 1, FOOT), columns=["x", "y", "elev_ft"]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y,z\n0,0,1\n9,0,l2\n0,9,3\n", "file.csv: row 3, column 'z': 'l2' is not a number"),
        ("x,y,z\n0,0,1\n9,,2\n0,9,3\n", "row 3, column 'y': it is blank"),
        ("0 0 1\n9 0\n0 9 3\n", "row 2 has 2 cells"),
        ("1,0,0,1\n2,9,0,2\n", "4 numbers and no headings"),
        ("x,y,z\n0,0,1\n9,0,2\n0,9,3\n9,0,7\n", "rows 3 and 5 give two levels"),
        ("x,y,z\n0,0,1\n9,9,2\n18,18,3\n", "not on one line"),
        ("x,y,z,RL\n0,0,1,1\n", "could each be z"),
        ("x,y,z (fathoms)\n0,0,1\n", "not a known unit"),
        ("x,y,depth\n0,0,1\n", "no column is headed z"),
        ("x,y,z\n27.01,-26.2,1\n27.02,-26.2,2\n27.01,-26.3,3\n", "look like degrees"),
        ("y,x,z\n" + lines_of(GRID), "x and y swapped"),
        ("x,y,z\n" + lines_of(GRID / FOOT), "in feet"),
        ("x,y,z\n" + lines_of(GRID + 9000), "509,000 to 509,200 m.*another coordinate system"),
    ],
    ids=lambda text: text[:24],
)
def test_tables_that_are_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        ground(written(tmp_path, text))


@pytest.mark.parametrize("stand_in", [-9999, 0, 9999, -3.4e38])
def test_a_stand_in_leaves_a_hole(stand_in):
    points = GRID.copy()
    points[10, 2] = stand_in  # at (25, 25), beside the first asked point
    result = ground(table_of(points))
    assert result.levels == pytest.approx([np.nan, *plane(ASKED[1:])], nan_ok=True)
    assert "no data" in result.warnings[0]


@pytest.mark.parametrize("shift", [-315, 9699])
def test_true_levels_of_0_and_9999_are_kept(shift):
    levels = ground(table_of(GRID + np.array([0, 0, shift]))).levels
    assert levels == pytest.approx(plane(ASKED) + shift)


def test_nothing_is_extrapolated():
    asked = ORIGIN + np.array([(0, 0), (-0.001, 60), (-1, 60)])
    levels = ground(table_of(GRID), asked=asked).levels
    assert levels == pytest.approx([300, 303, np.nan], abs=1e-4, nan_ok=True)


@pytest.mark.parametrize("gridded", [False, True])
def test_cropping_changes_no_level(monkeypatch, gridded):
    random = np.random.default_rng(1)
    places = np.mgrid[:60, :60].reshape(2, -1).T if gridded else random.uniform(0, 59, (3600, 2))
    places = places[np.hypot(*(places - (30.3, 29.1)).T) > 12]
    known = np.column_stack([places, random.uniform(0, 9, len(places))])
    asked = random.uniform(-2, 61, (300, 2))
    whole = triangles.between_points(known, asked)[0]
    monkeypatch.setattr(triangles, "_FEW", 0)
    assert triangles.between_points(known, asked)[0] == pytest.approx(whole, nan_ok=True)
    if not gridded:
        assert whole == pytest.approx(LinearNDInterpolator(places, known[:, 2])(asked), nan_ok=True)


def test_only_the_contours_of_a_drawing_are_ground(tmp_path):
    document = contours()
    outline(document, 10, 150, layer="CONTOURS")
    outline(document, 15, 20, layer="PILLARS", elevation=200)
    outline(document, 95, 20, layer="Floor contours", elevation=190)
    document.layers.add("OLD TOPO").off()
    outline(document, 90, 30, layer="OLD TOPO", elevation=250)
    result = assert_plane(saved(document, tmp_path))
    assert "'Floor contours' and 'PILLARS'" in result.warnings[0]
    assert "level 0" in result.warnings[1]


@pytest.mark.parametrize(
    ("layer", "level", "message"),
    [("B", 200, "layers 'A' and 'B'"), ("A", 200, "two groups"), ("A", 290, "cross at")],
)
def test_a_mine_is_not_blended_into_the_ground(tmp_path, layer, level, message):
    document = contours("A")
    outline(document, 15.3, 60, layer=layer, elevation=level)
    with pytest.raises(InputError, match=message):
        ground(saved(document, tmp_path))


def test_a_stamped_unit_is_not_trusted(tmp_path):
    with pytest.raises(InputError, match="in millimetres, and the plan is in metres"):
        ground(saved(contours(units=4), tmp_path))
    assert "states neither" in assert_plane(saved(contours(units=0), tmp_path)).understood


def test_long_contours_are_not_cut_across(tmp_path):
    # A valley along y = 0 between banks 10 m higher and 10 m away, which have more vertices.
    document = ezdxf.new()
    space = document.modelspace()
    space.add_line((0, 0, 100), (1000, 0, 100))
    for y in (-10, 10):
        space.add_polyline3d([(x, y, 110) for x in range(0, 1001, 50)])
    levels = ground(saved(document, tmp_path), asked=np.array([(500, 0), (500, 5)])).levels
    assert levels == pytest.approx([100, 105])


@pytest.mark.parametrize("kind", ["point", "spline", "2d", "3dface", "mesh", "polyface"])
def test_entities_that_give_the_ground(tmp_path, kind):
    document = ezdxf.new()
    space, mesh = document.modelspace(), MeshBuilder()
    mesh.add_face(CORNERS.tolist())
    if kind == "point":
        for point in GRID.tolist():
            space.add_point(point)
    for x in (-100, 400):
        line = on_plane((x + 50, -100), (x - 50, 100), (x - 150, 300))
        if kind == "spline":
            space.add_spline(line.tolist())
        if kind == "2d":
            space.add_polyline2d(line[:, :2].tolist(), dxfattribs={"elevation": (0, 0, line[0, 2])})
    renderers = {"3dface": "render_3dfaces", "mesh": "render_mesh", "polyface": "render_polyface"}
    if kind in renderers:
        getattr(mesh, renderers[kind])(space)
    assert_plane(saved(document, tmp_path))


def test_faces_keep_their_ridge_and_must_not_overlap(tmp_path):
    document = ezdxf.new()
    for y in (-10, 10):  # Delaunay would join these two, under the ridge
        document.modelspace().add_3dface([(0, 0, 120), (100, 0, 120), (50, y, 100)])
    asked = np.array([(50, 0), (50, 5)])
    assert ground(saved(document, tmp_path), asked=asked).levels == pytest.approx([120, 110])
    document.modelspace().add_3dface([(0, 0, 20), (100, 0, 20), (50, 10, 20)])
    with pytest.raises(InputError, match="two levels"):
        ground(saved(document, tmp_path), asked=asked)


def test_surpac_spot_heights(tmp_path):
    records = "".join(f"1, {y}, {x}, {z},\n" for x, y, z in GRID)
    assert_plane(written(tmp_path, f"topo,,,\n0,0,0,0,0,0,0\n{records}0,0,0,0,END\n", "t.str"))


def test_gis_levels_from_z_or_an_attribute(tmp_path):
    assert_plane(layer_file(tmp_path / "a.shp", shapely.points(GRID)))
    degrees = shapely.points(*TO_DEGREES(*GRID[:, :2].T))
    path = layer_file(tmp_path / "b.gpkg", degrees, "EPSG:4326", ELEV_FT=GRID[:, 2] / FOOT)
    assert_plane(path, ON_UTM)
    with pytest.raises(InputError, match="in degrees"):
        ground(path)
    with pytest.raises(InputError, match="and its Z differ"):
        ground(layer_file(tmp_path / "c.gpkg", shapely.points(GRID), elevation=GRID[:, 2] + 50))
    points = [({"type": "Point", "coordinates": point}, {}) for point in (GRID / FOOT).tolist()]
    assert_plane(geojson(tmp_path, *points), Frame(FOOT))


@pytest.mark.parametrize(
    "about",
    [
        {},
        {"crs": None},
        {"tags": {"AREA_OR_POINT": "Point"}},
        {"transform": Affine(4, 3, ORIGIN[0] - 180, 3, -4, ORIGIN[1] + 140)},
        {
            "stored": lambda z: ((z - 100) * 8).round().astype("int16"),
            "scales": [1 / 8],
            "offsets": [100],
        },
        {"stored": lambda z: z / FOOT, "units": ["ft"]},
        {"stored": lambda z: z / FOOT, "crs": f"{UTM}+8228"},
    ],
)
def test_geotiff(tmp_path, about):
    assert_plane(geotiff(tmp_path, **about), ON_UTM)


def test_geotiff_in_another_system(tmp_path):
    # The northern zone differs from the southern by its false northing alone.
    frame = Frame(system=CRS("EPSG:32635").to_wkt())
    levels = ground(geotiff(tmp_path), frame, ASKED - (0, 1e7)).levels
    assert levels == pytest.approx(plane(ASKED))


@pytest.mark.parametrize("about", [{"nodata": -9999}, {}])
def test_geotiff_without_data(tmp_path, about):
    path = geotiff(tmp_path, stored=lambda z: np.where(z < 306, -9999, z), **about)
    assert ground(path).levels == pytest.approx([np.nan, *plane(ASKED[1:])], nan_ok=True)


def test_geotiffs_that_are_refused(tmp_path):
    with pytest.raises(InputError, match="picture"):
        ground(geotiff(tmp_path, stored=lambda z: (z / 2).astype("uint8")))
    with pytest.raises(InputError, match="no part of the terrain"):
        ground(path := geotiff(tmp_path), asked=ASKED + 5000)
    path.write_bytes(path.read_bytes()[:9000])
    with pytest.raises(InputError, match=r"dem\.tif: not a readable"):
        ground(path)
    with pytest.raises(InputError, match="not a GeoTIFF"):
        ground(written(tmp_path, "<VRTDataset/>", "dem.tif"))


def test_every_row_is_an_asset(tmp_path):
    rows = [
        "007,100,200,5",
        "Total garage,300,200,",
        "Shed,,200,1",
        "Shed,1O0,200,high",
        ",50,60,2",
    ]
    path = written(tmp_path, "\n".join(["id,x,y,consequence", *rows]))
    assets = assets_of(path, Frame(FOOT))
    assert assets.ids.tolist() == ["007", "Total garage", "Shed", "Shed (2)", "row 6"]
    assert assets.shapes[0].coords[0] == pytest.approx((30.48, 60.96))
    assert [shape is None for shape in assets.shapes] == [False, False, True, True, False]
    assert assets.faults[3] == "row 5, column 'x': '1O0' is not a number"
    assert assets.consequences == pytest.approx([5, np.nan, 1, np.nan, 2], nan_ok=True)
    assert "'high' is not a number" in assets.warnings[1]


def test_assets_in_degrees():
    longitude, latitude = TO_DEGREES(*ASKED[0])
    table = pd.DataFrame({"Name": ["A", "B"], "Lat": [latitude, 0], "Lon": [longitude, 0]})
    for frame in (ON_UTM, Frame(1.0, CRS("EPSG:4326").to_wkt(), UTM)):
        assets = assets_of(table, frame)
        assert assets.shapes[0].coords[0] == pytest.approx(ASKED[0], abs=1e-3)
        assert list(assets.faults) == [1]
    with pytest.raises(InputError, match="look like degrees"):
        assets_of(table)


def test_assets_of_a_drawing(tmp_path):
    document = ezdxf.new()
    space = document.modelspace()
    outline(document, 0, 20, layer="Houses")
    space.add_text("School").set_placement(tuple(ORIGIN + 5))
    space.add_line(tuple(ORIGIN + 100), tuple(ORIGIN + 200), dxfattribs={"layer": "Roads"})
    space.add_point(tuple(ORIGIN + 300), dxfattribs={"layer": "Wells"})
    tank = document.blocks.new("TANK")
    tank.add_lwpolyline([(0, 0), (4, 0), (4, 4), (0, 4)], close=True)
    tank.add_line((0, 0), (4, 4))
    reference = space.add_blockref("TANK", tuple(ORIGIN + 400))
    reference.add_attrib("ID", "T1")
    reference.add_attrib("CONSEQUENCE", "8")
    document.layers.add("Old").freeze()
    outline(document, 50, 5, layer="Old")
    assets = assets_of(saved(document, tmp_path))
    assert assets.ids.tolist() == ["School", "Roads 1", "Old 1", "Wells 1", "T1"]
    assert shapely.area(assets.shapes) == pytest.approx([400, 0, np.nan, 0, 16], nan_ok=True)
    assert (list(assets.faults), assets.consequences[4]) == ([2], 8)


def test_assets_of_gis_and_surpac(tmp_path):
    features = [
        ({"type": "Point", "coordinates": ASKED[0].tolist()}, {"name": "Mast", "consequence": 3}),
        ({"type": "MultiPoint", "coordinates": ASKED.tolist()}, {}),
        ({"type": "Point", "coordinates": ["east", 4]}, {"name": "Bad"}),
        (None, {}),
    ]
    assets = assets_of(geojson(tmp_path, *features), ON_UTM)
    assert assets.ids.tolist() == ["Mast", "file 2", "Bad", "file 4"]
    assert (list(assets.faults), assets.consequences[0]) == ([2, 3], 3)
    assert assets.shapes[1].equals(shapely.multipoints(ASKED))
    bare = assets_of(geojson(tmp_path, ({"type": "Point", "coordinates": [30, 40]}, {})))
    assert bare.shapes[0] == shapely.Point(30, 40)
    shapes = shapely.buffer(shapely.points(ASKED), 5)
    assets = assets_of(layer_file(tmp_path / "a.shp", shapes, consequenc=[1, 2, 3]))
    assert assets.consequences.tolist() == [1, 2, 3]
    text = "a,,,\n0,0,0,0,0,0,0\n1,200,100,0,Well\n0,0,0,0,\n1,400,300,0,\n0,0,0,0,END\n"
    assets = assets_of(written(tmp_path, text, "a.str"))
    assert assets.ids.tolist() == ["Well", "layer 1 no. 2"]
    assert assets.shapes[1] == shapely.Point(300, 400)


def test_a_row_of_totals_is_not_placed(tmp_path):
    path = written(tmp_path, "id,x,y\nA,10,20\nB,30,20\nC,55,70\nTotal,95,110\n")
    assert list(assets_of(path).faults) == [3]
