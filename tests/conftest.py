import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import settings

import pillarwise
from pillarwise.cli import main

pytest.register_assert_rewrite("browsers", "drawings")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

EXAMPLES = Path(__file__).parent.parent / "examples"
SOUND = {"width": 8.0, "height": 4.0, "ucs": 150.0, "stress": 20.0}
"""A made-up pillar at low risk: Lunder-Pakalnis gives 92 MPa."""


def rated(site=None, **changes):
    """The register row of SOUND with some changes; None takes a column away."""
    row = {name: value for name, value in (SOUND | changes).items() if value is not None}
    register = pillarwise.assess(pd.DataFrame([row]), site)
    assert register.not_assessed.empty, register.not_assessed["reason"][0]
    return register.to_dict()["pillars"][0]


@pytest.fixture
def cli():
    def run(*args):
        result = CliRunner().invoke(main, [str(arg) for arg in args], catch_exceptions=False)
        if "--json" in args and result.exit_code != 2:
            result.json = json.loads(result.stdout, parse_constant=pytest.fail)
        return result

    return run


@pytest.fixture
def saved(tmp_path):
    def save(text, name="pillars.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


def panel(columns=7, rows=7, **changes):
    """A made-up regular panel as a table with x and y: 6 m pillars at 14 m centres, at FoS 2 or so."""
    i, j = np.indices((columns, rows)).reshape(2, -1)
    table = {"id": [f"{a}-{b}" for a, b in zip(i, j, strict=True)], "x": 14.0 * i, "y": 14.0 * j}
    usual = {"width": 6.0, "height": 4.0, "room_width": 8.0, "depth": 40.0, "ucs": 25.0}
    return pd.DataFrame(table | usual | changes)


def by_id(register):
    assert register.not_assessed.empty, register.not_assessed["reason"][0]
    return register.pillars.set_index("id").sort_index()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The address of `pillarwise serve`."""
    with serving("--folder", tmp_path_factory.mktemp("projects"), "--port", 0) as address:
        yield address


@contextmanager
def serving(*arguments):
    """The app is killed at the end, and so gets no chance to save anything more."""
    command = [sys.executable, "-m", "pillarwise", "serve", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[1]
        finally:
            process.kill()


@pytest.fixture(scope="session", params=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    from browsers import Page, launched

    downloads = tmp_path_factory.mktemp("downloads")
    with launched(request.param, downloads) as driver:
        yield Page(driver, downloads)


@pytest.fixture
def page(browser):
    """A page that must raise no error, run no user's text and fetch nothing from elsewhere."""
    yield browser
    assert browser.faults() == []
