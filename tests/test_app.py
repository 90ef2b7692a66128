"""The app in real browsers, as a new user would try it. All pillars are made-up."""

import json

import pandas as pd
import pytest
from browsers import MARKUP, eventually
from conftest import EXAMPLES, panel, serving
from selenium.webdriver import Keys

import pillarwise

FOS = "[data-figure=fos]"
NO_UCS = b"id,width,height,stress\nA,8,4,20\nB,8,4,40\n"


def csv(table):
    return table.to_csv(index=False).encode()


@pytest.fixture
def app(page, server):
    """With no project open."""
    page.open(f"{server}/#/projects")
    return page


def start(app, table, first="risk"):
    app.drop(mine_csv=csv(table))
    app.shows("#detail h2", first)


def settled(app):
    eventually(lambda: app.run("return !/is-stale|is-assessing/.test(document.body.className)"))
    app.shows("#saved", ": saved")


def pick(app, name):
    app.type("[name=filter]", name)
    app.click("#register td.id")
    app.shows("#detail h2", f"{name}: ")


def test_the_whole_path_through_the_app(app):
    app.press("Example plan")
    app.shows("#summary", "Of 157 pillars")
    assert app.box("#register tbody tr")["bottom"] < 800
    pick(app, "M5")
    app.shows("#detail", "does not apply")
    app.shows("#detail", "is the weight over its tributary area")
    before = app.texts(FOS)[0]
    app.one("#detail [name=ucs]").send_keys(Keys.HOME)
    app.shows("#detail h2", "M5, what if: critical risk")
    assert float(app.texts(FOS)[0]) == pytest.approx(0.3 * float(before), abs=0.01)
    app.shows("#others", "other pillars fail")
    app.press("Reset sliders")
    app.shows(FOS, before)
    app.press("Simulate in 3D")
    app.shows("#simulation", "Equilibrium")
    app.press("Remove from plan")
    app.shows("#summary", "Without M5, 74 other pillars fail")
    app.shows("[data-part=removal]", "What the removal does")
    pick(app, "A1")
    assert not app.all("#simulation")
    app.press("Remove from plan")
    app.press("Surface")
    app.press("Put back M5")
    app.press("Assessment")
    app.shows("#summary", "Without A1, ")
    assert "what-if, without A1" in app.downloaded(
        "Download report", "what-if-report.html"
    ).read_text("utf-8")
    app.press("Put back A1")
    app.click("[name=calibrate]")
    app.shows("#notice", "Calibrating raised the risk of")


def test_a_download_has_what_was_just_typed(app):
    app.drop(mine_csv=NO_UCS)
    assert "--" not in app.shows("#error", "on the Input screen")
    for typed, ucs in [("150MPa", 150), ("150,5", 150.5), ("40", 40)]:
        app.type("#input [name=ucs]", typed)
        register = pd.read_excel(
            app.downloaded("Download register", "register.xlsx"), engine="calamine"
        )
        assert register["ucs"].tolist() == [ucs] * 2
    app.type("#input [name=ucs]", "strong")
    app.press("Download register")
    app.shows("#error", "'strong' is not a number")
    app.press("Discard it")
    app.press("Assessment")
    app.shows("#summary", "ucs 40 MPa (typed in the project; 2 of 2 rows)")


def test_work_outlasts_a_reload_a_wrong_file_and_a_restart(page, tmp_path):
    with serving("--folder", tmp_path, "--port", 0) as address:
        page.open(address)
        page.drop(mine_csv=NO_UCS)
        page.type("#input [name=ucs]", "150" + Keys.TAB)
        page.press("Assessment")
        page.shows(FOS, "2.30")
        page.drop(notes_pdf=b"%PDF-1.4 made-up")
        page.shows("#error", "PDF")
        page.browser.refresh()
        page.shows(FOS, "2.30")
    with serving("--folder", tmp_path, "--port", 0) as address:
        page.open(address)
        page.shows(FOS, "2.30")
        page.drop(newer_csv=NO_UCS.replace(b"40", b"80"))
        page.press("It is of this mine")
        page.shows(FOS, "1.15")
    assert pillarwise.assess(tmp_path / "mine.pillarwise").pillars["fos"].round(2).tolist() == [
        1.15,
        4.6,
    ]


def test_cancelling_keeps_the_last_result(app):
    start(app, panel(30, 30))
    app.press("Remove from plan")
    app.press("Cancel")
    settled(app)
    assert not app.all("#what-if")
    pick(app, "3-3")
    app.press("Input")
    app.type("#input [name=density]", "3500" + Keys.TAB)
    app.press("Cancel")
    app.shows("#stale", "from before your last change")
    app.press("Assessment")
    before = app.texts(FOS)
    pick(app, "3-4")
    assert app.texts(FOS) == before
    app.press("Assess now")
    app.shows("#notice", "moved the FoS of 900")


def test_the_filter_finds_what_is_meant(app):
    mine = pd.DataFrame({"id": [f"{k}42" for k in range(1, 21)] + ["42", "gap"]})
    mine = mine.assign(width=8, height=4, ucs=150, stress=[30] * 20 + [10, None], domain="North")
    mine.loc[:2, "observed"] = ["unstable", "failed", "stable"]
    mine.loc[3, "domain"] = "Deep South"
    start(app, mine)
    wanted = {"unstable": ["142"], "failed": ["242"], "deep south": ["442"], "unrated": ["gap"]}
    for text, ids in wanted.items():
        app.type("[name=filter]", text)
        assert app.texts("#register td.id") == ids
    app.click("#register td.id")
    app.shows("#detail", "the value is missing")
    app.type("[name=filter]", "42")
    assert app.texts("#register td.id")[0] == "42"


def test_columns_are_corrected_one_by_one_and_keep_the_focus(app):
    app.drop(a_csv=f"id,Breite,h,H,ucs,stress\n{MARKUP},26.247,4,13.123,150,20\n".encode())
    app.shows("#error", "No column for width")
    app.select("[aria-label='Meaning of Breite']", "width")
    app.select("[aria-label='Unit of Breite']", "ft")
    app.select("[aria-label='Meaning of H']", "ignore")
    app.run("arguments[0].focus()", menu := app.one("[aria-label='Meaning of H']"))
    settled(app)
    assert "'h' is height" in app.shows("[data-part=understood]", "converted from ft")
    assert app.browser.switch_to.active_element == menu
    assert "Least width of the pillar" in menu.text
    app.press("Assessment")
    app.shows("#detail h2", f"{MARKUP}: low risk")
    assert app.texts(FOS) == ["4.60"]


def test_layers_are_corrected_beside_the_drawing(app):
    plan = (EXAMPLES / "made-up-plan.dxf").read_bytes().replace(b"PILLARS", b"PILLARS_NEAR_GOAF")
    app.drop(mine_csv=NO_UCS)  # which has no layers to show
    app.one("#columns")
    app.drop(plan_dxf=plan, table_csv=(EXAMPLES / "made-up-plan.csv").read_bytes())
    app.press("Start a new project")
    app.shows("#error", "under “Layers”")
    assert app.box("#layers .map canvas")["width"] > 300
    app.select("[aria-label='Role of PILLARS_NEAR_GOAF']", "pillars")
    app.shows("#layers", "157 pillar")


def test_the_page_fits_any_window(app):
    start(app, panel(8, 8, domain="North"))
    for size in [(1180, 820), (820, 1180), (390, 800)]:
        app.resize(*size)
        plan, detail = app.box("#plan .map"), app.box("#detail")
        assert plan["right"] <= detail["left"] or plan["bottom"] <= detail["top"]
        eventually(lambda: not app.overflows())
    assert app.box("#register tbody tr")["height"] < 45
    for screen in app.texts("nav a"):
        app.press(screen)
        eventually(lambda: not app.overflows())


def test_inspections_scenarios_and_the_history(app):
    start(app, panel(4, 4, ucs=60.0))
    app.downloaded("Download register", "register.xlsx")
    app.press("Inspections")
    assert app.downloaded("Sheet to fill in", "fieldsheet.xlsx").stat().st_size
    app.type("#entry [name=pillar]", "1-1")
    app.select("#entry [name=observed]", "unstable")
    app.press("Save the inspection")
    app.shows("#notice", "raised the risk of 1 pillar (1-1)")
    app.drop(may_csv=b"id,date,condition\n2-2,2025-05-01,good\nZ9,2025-05-01,good\n")
    app.shows("[data-part=inspections]", "No pillar has this id")
    app.press("Scenarios")
    app.press("Add a scenario")
    app.type("#scenarios [name=years]", "10, 50" + Keys.TAB)
    app.type("#scenarios [name=scaling_rate]", "40 mm" + Keys.TAB)
    app.shows("[data-part=scenarios]", "Years from today")
    app.press("History")
    app.press("Issue today's register")
    app.shows("#notice", "as register 2")
    app.type("#history [name=pillar]", "1-1" + Keys.ENTER)
    app.shows("#history .result", "is in 2 registers, and has 1 inspection")


def test_the_surface_and_the_studies_give_what_python_gives(app, tmp_path):
    mine = panel(4, 4, ucs=60.0)
    mine.loc[5, "width"] = 3.5
    start(app, mine)
    app.press("Recovery")
    app.type("#recovery [name=min_fos]", "2")
    app.press("Plan the recovery")
    found = json.loads(app.downloaded("result.json", "result.json").read_text("utf-8"))
    assert found["tonnes"] == pillarwise.recover(mine, min_fos=2).tonnes
    app.press("Remediation")
    app.press("Plan the work")
    assert "--" not in app.shows("#error", "“Target P(failure)”")
    app.type("#remediation [name=target_p_failure]", "1 %" + Keys.ENTER)
    app.shows(
        "#remediation .result", pillarwise.remediate(mine, target_p_failure=0.01).finding[:60]
    )
    app.press("Design")
    given = {"target_fos": 1.6, "height": 4, "room_width": 8, "depth": 200, "ucs": 120}
    for name, value in given.items():
        app.type(f"#design [name={name}]", str(value))
    app.click("#design form button")
    app.shows("#design .result", f"{pillarwise.design(**given).width:.2f} m")
    app.press("Surface")
    (tmp_path / "houses.csv").write_text("id,x,y\nSchool,20,20\n")
    app.browser.find_element("css selector", "[name=assets]").send_keys(
        str(tmp_path / "houses.csv")
    )
    app.shows("[data-part=surface]", "School")
    app.press("Recovery")
    app.shows("#recovery", "has changed since the plan below was made")
