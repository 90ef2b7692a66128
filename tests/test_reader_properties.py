"""Seeded properties of the readers: any ordinary way of saving reads alike, and damage is a message."""

import contextlib
import csv
import io

import pandas as pd
import pytest
from conftest import EXAMPLES
from hypothesis import given
from hypothesis import strategies as st
from test_plans import SITE, dxf, geojson

import pillarwise
from pillarwise.files.learning.models import read_model
from pillarwise.files.plans.joining import read_plan
from pillarwise.files.registers.spreadsheets import read_register
from pillarwise.files.settings.documents import read_case
from pillarwise.files.settings.sites import read_site
from pillarwise.files.settings.studies import read_study, read_uncertain

STORED = EXAMPLES.parent / "tests/stored"
HUNDREDTHS = {
    "width": (200, 1500),
    "height": (200, 900),
    "ucs": (5000, 30_000),
    "stress": (100, 9000),
}


@given(
    rows=st.lists(
        st.fixed_dictionaries({n: st.integers(*ends) for n, ends in HUNDREDTHS.items()}),
        min_size=1,
        max_size=5,
    ),
    order=st.permutations(list(HUNDREDTHS)),
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", ",,"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    case=st.sampled_from([str.lower, str.upper, str.title]),
    title=st.sampled_from(["", "Pfeiler Süd\n\n"]),
)
def test_any_ordinary_table_reads_alike(
    tmp_path_factory, rows, order, marks, encoding, case, title
):
    text, path = io.StringIO(), tmp_path_factory.getbasetemp() / "any.csv"
    cells = [[f"{row[name] / 100:.2f}".replace(".", marks[1]) for name in order] for row in rows]
    csv.writer(text, delimiter=marks[0]).writerows([map(case, order), *cells])
    path.write_bytes((title + text.getvalue()).encode(encoding))
    read = pillarwise.assess(path).pillars.sort_values("row")[order]
    assert read.to_numpy() == pytest.approx(pd.DataFrame(rows)[order].to_numpy() / 100)


@pytest.fixture(scope="module")
def readers(tmp_path_factory):
    folder, site = tmp_path_factory.mktemp("samples"), read_site(SITE)
    pd.read_csv(EXAMPLES / "liang-2020-table-1.csv").to_excel(folder / "table.xlsx")
    return {
        "csv": (EXAMPLES / "liang-2020-table-1.csv", pillarwise.assess),
        "xlsx": (folder / "table.xlsx", pillarwise.assess),
        "site": (EXAMPLES / "site.toml", read_site),
        "case": (EXAMPLES / "cases/fankou.toml", read_case),
        "study": (EXAMPLES / "study.toml", lambda path: read_study(path).points()),
        "uncertain": (EXAMPLES / "cases/fankou-uncertain.toml", read_uncertain),
        "model": (STORED / "model-1-blend.json", read_model),
        "register": (STORED / "register-1.csv", read_register),
        "geojson": (geojson(folder), lambda path: read_plan(path, None, site)),
        "dxf": (dxf(folder), lambda path: read_plan(path, None, site)),
    }


@pytest.mark.parametrize(
    "kind",
    ["csv", "xlsx", "site", "case", "study", "uncertain", "model", "register", "geojson", "dxf"],
)
@given(
    place=st.floats(0, 1),
    length=st.sampled_from([0, 1, 3, 40, 10**6]),
    patch=st.sampled_from([b"", b"\0", b"-", b'"', b"9e999", b"\n", b"[", b"\xff"]),
)
def test_damage_never_gives_a_traceback(readers, tmp_path_factory, kind, place, length, patch):
    """Any exception but InputError fails this."""
    sample, read = readers[kind]
    data, path = sample.read_bytes(), tmp_path_factory.getbasetemp() / sample.name
    start = int(place * len(data))
    path.write_bytes(data[:start] + patch + data[start + length :])
    with contextlib.suppress(pillarwise.InputError):
        assert read(path) is not None


@pytest.mark.parametrize(
    ("module", "limit", "kind"),
    [("disk", "MAX_BYTES", "csv"), ("tables.sheets", "MAX_ROWS", "csv"),
     ("tables.archives", "MAX_UNPACKED_BYTES", "xlsx"),
     ("plans.drawing", "MAX_VERTICES", "dxf"), ("plans.drawing", "MAX_PILLARS", "geojson")],
)  # fmt: skip
def test_each_limit_refuses(readers, monkeypatch, module, limit, kind):
    monkeypatch.setattr(f"pillarwise.files.{module}.{limit}", 3)
    sample, read = readers[kind]
    with pytest.raises(pillarwise.InputError, match=r"limit|at most|more than"):
        read(sample)
