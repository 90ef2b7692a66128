"""The app when answers come late or never, and when another program shares the project."""

import sqlite3
from contextlib import closing

import pandas as pd
import pytest
from browsers import eventually
from conftest import SOUND, panel, serving
from selenium.webdriver import Keys

from pillarwise.project.changes import saving
from pillarwise.project.contents import read_contents

FOS = "[data-figure=fos]"
_INTERCEPT = """const [path, text, fails] = arguments;
    const plain = window.fetch;
    const released = new Promise((resume) => (window.release = resume));
    Object.assign(window, {held: 0, passed: 0});
    window.fetch = async (address, options) => {
      if (address !== path || !String(options.body).includes(text)) return plain(address, options);
      if (fails) throw new TypeError("made-up failure");
      const reply = await plain(address, options);
      window.held += 1;
      await released;
      setTimeout(() => (window.passed += 1), 500);
      return reply;
    };"""


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shelf")
    with serving("--folder", folder, "--port", 0) as address:
        yield address, folder


@pytest.fixture
def start(page, shelf):
    """Opens a new project of a table, and returns its path."""
    address, folder = shelf

    def opened(table):
        page.open(f"{address}/#/projects")
        page.drop(mine_csv=table.to_csv(index=False).encode())
        page.shows("#detail h2", "risk")
        return folder / page.shows("#saved", ": saved").removesuffix(": saved")

    return opened


def two_pillars(**changes):
    return pd.DataFrame(SOUND | {"id": ["A", "B"], "stress": [20, 40]} | changes)


def hold(page, route, text=""):
    """Keep back the answers to the questions of a route that have some text in them."""
    page.run(_INTERCEPT, f"/api/{route}", text, False)


def wait_until_held(page):
    eventually(lambda: page.run("return held"))


def release(page):
    page.run("release()")
    eventually(lambda: page.run("return passed"))


def correct_elsewhere(path, corrections):
    with saving(path, None) as changes:
        changes.correct(corrections, calibrate=False)


def test_a_what_if_says_so_as_soon_as_it_is_shown(page, start):
    start(panel(3, 3))
    hold(page, "keep_workspace")
    page.press("Remove from plan")
    page.shows("#summary", "Without ")
    assert page.all("#what-if")
    release(page)


def test_the_buttons_act_on_the_pillar_that_is_shown(page, start):
    start(panel(3, 3))
    shown = page.texts("#detail h2")[0].partition(":")[0]
    hold(page, "pillar")
    page.click("#register tbody tr:last-child td.id")
    wait_until_held(page)
    page.press("Remove from plan")
    assert page.shows("#what-if", "Put back").endswith(shown)
    release(page)


def test_old_figures_go_when_the_new_ones_do_not_come(page, start):
    start(two_pillars())
    page.run(_INTERCEPT, "/api/pillar", "", True)
    page.click("#register tbody tr:last-child td.id")
    page.shows("#error", "The app has stopped")
    assert not page.all(FOS)


def test_a_late_history_does_not_replace_a_newer_one(page, start):
    start(two_pillars(id=["North", "South"]))
    page.press("History")
    page.press("Issue today's register")
    page.shows("#notice", "as register 1")
    hold(page, "history", "North")
    page.type("#history [name=pillar]", "North" + Keys.ENTER)
    wait_until_held(page)
    page.type("#history [name=pillar]", "South" + Keys.ENTER)
    page.shows("#history .result", "South")
    release(page)
    assert "North" not in page.texts("#history .result")[0]


def test_an_inspection_goes_to_the_pillar_that_is_named(page, start):
    path = start(two_pillars(id=["a1", "A1"]))
    page.press("Inspections")
    page.type("#entry [name=pillar]", "a1")
    page.select("#entry [name=observed]", "unstable")
    page.press("Save the inspection")
    page.shows("#notice", "is saved")
    assert [each.entry.pillar for each in read_contents(path).log] == ["a1"]


def test_what_is_being_typed_stays_with_its_own_project(page, start):
    other = start(two_pillars())
    own = start(two_pillars())
    page.press("Input")
    page.type("#input [name=gsi]", "80")
    page.run("location.hash = arguments[0]", f"#{other.name}/input")
    page.shows("#saved", f"{other.name}: saved")
    assert page.one("#input [name=gsi]").get_attribute("value") == ""
    assert read_contents(own).corrections == {"defaults": {"gsi": "80"}}
    assert read_contents(other).corrections == {}


def test_a_change_that_a_busy_file_refuses_is_not_called_saved(page, start):
    path = start(two_pillars())
    page.press("Site")
    with closing(sqlite3.connect(path, isolation_level=None)) as other_program:
        other_program.execute("BEGIN IMMEDIATE")
        page.type("#site [name=name]", "North mine" + Keys.TAB)
        page.shows("#error", "another program is writing it")
    assert page.texts("#saved") == [f"{path.name}: a change is not saved"]
    page.press("Try again")
    page.shows("#saved", ": saved")
    assert read_contents(path).corrections == {"name": "North mine"}


def test_a_menu_drops_a_choice_that_was_not_saved(page, start):
    path = start(two_pillars())
    page.press("Input")
    menu = page.one("[aria-label='Unit of width']")
    correct_elsewhere(path, {"defaults": {"density": "2800"}})
    page.select(menu, "ft")
    page.shows("#error", "changed by another program")
    eventually(lambda: menu.get_attribute("value") == "m")


def test_the_screen_takes_up_a_change_that_a_download_has(page, start):
    path = start(two_pillars())
    assert page.texts(FOS) == ["2.30"]
    correct_elsewhere(path, {"columns": {"width": "width (ft)"}})
    sheet = pd.read_excel(page.downloaded("Download register", "register.xlsx"), engine="calamine")
    assert sheet["fos"][0] < 2
    page.shows(FOS, f"{sheet['fos'][0]:.2f}")


def test_ratings_that_are_newer_than_the_page_are_not_called_old(page, start):
    path = start(panel(3, 3))
    correct_elsewhere(path, {"name": "North mine"})
    page.press("Remove from plan")
    page.shows("#summary", "Without ")
    eventually(lambda: page.run("return !/is-stale|is-assessing/.test(document.body.className)"))
    assert not page.all("#stale")


def test_ratings_of_an_earlier_day_say_so_until_they_are_renewed(page, start):
    start(two_pillars())
    page.run(
        """const plain = window.fetch;
        window.fetch = async (address, options) => {
          const reply = await plain(address, options);
          if (address !== "/api/state") return reply;
          return Response.json({...await reply.json(), day: "2999-01-01"});
        };
        dispatchEvent(new Event("focus"));"""
    )
    page.shows("#stale", "The ratings shown are as of 2")
