"""Which files are plans, and the reader for each."""

import os
import zipfile
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from pillarwise.assessment.site import Reading
from pillarwise.errors import InputError
from pillarwise.files.disk import read_bytes, source_of
from pillarwise.files.tables.archives import members

if TYPE_CHECKING:
    from pillarwise.files.plans.drawing import Drawing

SIDECARS = (".shx", ".dbf", ".prj", ".cpg")
"""The further files of a shapefile."""
_GIS = (".geojson", ".json", ".shp", ".gpkg", ".kml")
_SUFFIXES = (".dxf", ".str", *_GIS)


def is_plan(source: object) -> bool:
    """By its name; a zip file, by the names in it."""
    if not isinstance(source, str | os.PathLike):
        return False
    if (suffix := Path(source).suffix.lower()) != ".zip":
        return suffix in (*_SUFFIXES, ".kmz")
    try:
        with zipfile.ZipFile(source) as archive:
            names = [name.lower() for name in archive.namelist()]
    except (OSError, zipfile.BadZipFile):
        return False  # the reader of tables says what is wrong with it
    return any(name.endswith(_SUFFIXES) and not name.endswith(".json") for name in names)


def plan_files(path: Path) -> tuple[dict[str, bytes], dict[str, str]]:
    """The files that make up a plan, by name; and its source, for the register."""
    data = read_bytes(path)
    if path.suffix.lower() in (".zip", ".kmz"):
        packed = members(data, f".*({'|'.join(_SUFFIXES + SIDECARS)})")
        files = {PurePosixPath(name).name: content for name, content in packed.items()}
        if len(files) < len(packed):
            raise InputError(f"{path.name} holds several plans of one name; unpack it and name one")
        return files, source_of(path, data)
    files = {path.name: data}
    if path.suffix.lower() == ".shp":
        for suffix in SIDECARS:
            spellings = (path.with_suffix(suffix), path.with_suffix(suffix.upper()))
            if sidecar := next(filter(Path.is_file, spellings), None):
                files[sidecar.name] = read_bytes(sidecar)
    return files, source_of(path, b"".join(files.values()))


def gis_among(files: dict[str, bytes]) -> list[str]:
    """The names of the GIS files, if no plan in another format is with them."""
    plans = [name for name in files if name.lower().endswith(_SUFFIXES)]
    return plans if all(name.lower().endswith(_GIS) for name in plans) else []


def read_drawing(files: dict[str, bytes], reading: Reading, whole: bool = False) -> "Drawing":
    """Several GIS files are the layers of one plan. A `whole` DXF has its points and meshes too."""
    plans = [name for name in files if name.lower().endswith(_SUFFIXES)]
    if gis_among(files):
        from pillarwise.files.plans.gis import read_gis

        return read_gis(files, plans, reading)
    if len(plans) != 1:
        raise InputError(f"it holds {len(plans)} plans; unpack it and name one")
    if plans[0].lower().endswith(".dxf"):
        from pillarwise.files.plans.dxf import read_dxf

        return read_dxf(files[plans[0]], whole)
    from pillarwise.files.plans.surpac import read_strings

    return read_strings(files[plans[0]], reading)
