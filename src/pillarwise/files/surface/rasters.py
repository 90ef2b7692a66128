"""Levels from a GeoTIFF."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from pillarwise.errors import InputError
from pillarwise.files.surface.coordinates import Stated
from pillarwise.files.surface.headings import heading_of
from pillarwise.progress import listener
from pillarwise.rock.arrays import Floats

SUFFIXES = (".tif", ".tiff", ".gtif", ".geotiff")
_TILE = 1024  # cells along each side of what is read at once
_LARGEST_BLOCK = 100_000_000  # cells, which GDAL has to unpack together
_HAIR = 1e-3  # of a cell
_OPTIONS = {
    "GDAL_PAM_ENABLED": False,
    "GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR",
    "GDAL_GEOREF_SOURCES": "INTERNAL",
    "GTIFF_REPORT_COMPD_CS": True,
    "GTIFF_POINT_GEO_IGNORE": False,  # so a value is at its cell's middle, whether area or point
}


@contextmanager
def opened(data: bytes) -> Iterator[Any]:
    """From memory and as GTiff alone, so that no other file or address is read."""
    import rasterio
    from rasterio.errors import CRSError, RasterioError

    if not data.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")):
        raise InputError("it is not a GeoTIFF, whatever its name says")
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # of having no place, which is refused
            rasterio.Env(**_OPTIONS),
            rasterio.MemoryFile(data) as file,
            file.open(driver="GTiff") as raster,
        ):
            _refuse_unusable(raster)
            yield raster
    except (RasterioError, CRSError):
        raise InputError("not a readable GeoTIFF; it is damaged, or cut short") from None


def stated_by(raster: Any) -> Stated:
    vertical = None
    if (unit := raster.units[0]) and unit.casefold() not in ("unknown", "unspecified", "none"):
        heading = heading_of(f"z ({unit})")
        if heading is None or not heading.unit:
            raise InputError(f"its values are in '{unit}', which is no known unit of length")
        vertical = heading.factor
    return Stated(raster.crs.to_wkt() if raster.crs else None, vertical=vertical)


def corners_of(raster: Any) -> Floats:
    """In the file's coordinates."""
    cells = np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) * (raster.width, raster.height)
    return _mapped(raster.transform, cells)


def cells_around(raster: Any, points: Floats) -> tuple[Floats, Floats]:
    """The four values round each point of the file's coordinates, and their bilinear weights.

    Values are NaN where there is no data, and beyond the middles of the outermost cells.
    """
    last = np.array([raster.width, raster.height]) - 1
    at = _mapped(~raster.transform, points) - 0.5
    inside = np.flatnonzero(((at >= -_HAIR) & (at <= last + _HAIR)).all(axis=1))
    at = np.clip(at[inside], 0, last)
    first = np.minimum(at.astype(np.intp), last - 1)
    u, v = (at - first).T
    values = np.full((len(points), 4), np.nan)
    weights = np.ones((len(points), 4))
    weights[inside] = np.column_stack([(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v])
    tiles = (first // _TILE) @ (1, raster.width)
    order = np.argsort(tiles)
    for group in np.split(order, np.flatnonzero(np.diff(tiles[order])) + 1):
        if not len(group):
            continue
        listener().pulse("Reading the terrain's cells")
        (left, top) = first[group].min(axis=0)
        (right, bottom) = first[group].max(axis=0) + 2
        window = raster.read(1, window=((top, bottom), (left, right)), masked=True)
        columns, rows = (first[group] - (left, top)).T
        cells = window[rows[:, None] + (0, 0, 1, 1), columns[:, None] + (0, 1, 0, 1)]
        values[inside[group]] = cells.astype(float).filled(np.nan)
    return values, weights


def _mapped(transform: Any, points: Any) -> Floats:
    matrix = np.reshape(tuple(transform)[:6], (2, 3))
    return np.asarray(points @ matrix[:, :2].T + matrix[:, 2])


def _refuse_unusable(raster: Any) -> None:
    if raster.transform.is_identity or raster.transform.is_degenerate:
        raise InputError(
            "it does not say where it lies. A .tfw file beside it is not read; export it as a GeoTIFF"
        )
    bands = [band.name for band in raster.colorinterp if band.name != "alpha"]
    shaded = raster.dtypes[0] == "uint8" and (raster.scales[0], raster.offsets[0]) == (1, 0)
    if len(bands) != 1 or bands == ["palette"] or shaded or "complex" in raster.dtypes[0]:
        raise InputError(
            f"it looks like a picture, with {raster.count} band(s) of {raster.dtypes[0]}. "
            "Export one band of levels"
        )
    if min(raster.shape) < 2:
        raise InputError("the ground needs two or more cells each way")
    if np.prod(raster.block_shapes[0]) > _LARGEST_BLOCK:
        raise InputError("it is stored in blocks too large to unpack; clip it, or save it tiled")
