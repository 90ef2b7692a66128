"""The report and the field sheet in real browsers, on the screen and on paper."""

import re

import pandas as pd
import pytest
from browsers import MARKUP, eventually
from conftest import EXAMPLES, panel

import pillarwise
from pillarwise.report.stability_graph import stability_graph


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    out = tmp_path_factory.mktemp("report")
    table = panel(ucs=12.5)
    table.loc[[16, 17, 23, 24, 25], "ucs"] = 5
    table.loc[24, "id"] = MARKUP
    pillarwise.assess(table, cascades=False, pages=0, out=out)
    return (out / "report.html").as_uri()


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    out = tmp_path_factory.mktemp("example")
    pillarwise.assess(EXAMPLES / "made-up-mine.csv", pages=0, out=out)
    pillarwise.fieldsheet(EXAMPLES / "made-up-mine.csv", out=out)
    return out


def test_the_report_maps_steps_sorts_and_keeps_text_as_text(page, report):
    page.open(report)
    page.select("[name=colouring]", "cascade")
    assert "has failed" not in page.shows(".keys", "fails later")
    page.one("[name=step]").send_keys("\ue010")  # End
    assert "fails later" not in page.shows(".keys", "has failed")
    page.press("Pillar")
    assert page.texts("td.id")[0] == MARKUP
    assert page.run("return document.querySelectorAll('main img').length") == 0


def test_a_click_anywhere_in_a_pillar_picks_it_and_a_row_brings_it_into_view(page, report):
    page.open(report)
    page.centred(".map")
    (x, y), (next_x, _) = page.place_of("1-0"), page.place_of("2-0")
    corner = 0.8 * 3 / 14 * (next_x - x)  # a pillar reaches 3 m from its centre, at 14 m centres
    page.point("mouse", [(x + corner, y - corner)])
    page.shows(".chosen-pillar", "1-0: ")
    assert page.texts("tr.chosen td.id") == ["1-0"]
    before = page.pixels_to_the_metre()
    page.wheel(x, y, -500)
    eventually(lambda: page.pixels_to_the_metre() > 2 * before)
    eventually(lambda: "6-6" not in page.texts(".map .name span"))
    page.type("[name=filter]", "6-6")
    page.click("td.id")
    page.shows(".map .name .chosen", "6-6")


def test_the_plan_answers_to_touch(page, report):
    page.open(report, (820, 1180))
    page.centred(".map")
    x, y = page.place_of("4-4")
    page.point("touch", [(x, y)])
    page.shows(".chosen-pillar", "4-4: ")
    before = page.pixels_to_the_metre()
    page.point("touch", *([(x + way * gap, y) for gap in (20, 40, 60, 80)] for way in (-1, 1)))
    eventually(lambda: page.pixels_to_the_metre() > 2 * before)


def test_the_report_fits_any_window(page, example):
    page.open((example / "report.html").as_uri())
    for size in [(1180, 820), (820, 1180), (390, 800), (1280, 800)]:
        page.resize(*size)
        eventually(lambda: not page.overflows())
        assert page.box(".map")["bottom"] <= page.box(".register")["top"]
        if size[0] == 390:
            assert page.box(".register tbody tr")["height"] < 45


def test_each_mine_of_a_table_has_its_own_plan(page, tmp_path):
    upper, lower = panel(3, 3, mine="Upper"), panel(2, 2, mine="Lower")
    pillarwise.assess(pd.concat([upper, lower.assign(id=list("abcd"))]), pages=0, out=tmp_path)
    page.open((tmp_path / "report.html").as_uri())
    counts = set()
    for mine in "01":
        page.select("[name=mine]", mine)
        counts.add(len(page.texts(".map .name span")))
    assert counts == {9, 4}


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_report_on_paper(page, example, paper):
    page.open((example / "report.html").as_uri())
    page.one(".js-plotly-plot")
    first, *rest = page.printed(paper)
    assert all(text in first for text in ("Keep people away", "C5-20", "50 m", "Survey"))
    row = re.compile(r"^\d+ \w\d-\d\d (?:critical|high|moderate|low) ", re.MULTILINE)
    listed = [text for text in rest if row.search(text)]
    assert sum(len(row.findall(text)) for text in listed) == 400
    assert all("Rank Pillar Risk" in text for text in listed)
    assert min(len(row.findall(text)) for text in listed[:-1]) >= 25
    whole = "".join(rest)
    order = ["Model error is an assumption", "Rank Pillar Risk", "Appendix", "The grid has"]
    assert sorted(order, key=whole.index) == order


def test_the_reasons_fit_on_a_laptop(page, example):
    page.resize(1100, 800)
    page.open((example / "report.html").as_uri())
    page.one("table.register td.reason")
    script = """const box = document.querySelector("table.register").closest(".scroll");
        return box.scrollWidth - box.clientWidth"""
    assert page.run(script) <= 0


def test_only_danger_is_red(page, tmp_path):
    pillarwise.assess(panel(3, 3, ucs=150.0, colour="grey"), out=tmp_path)
    page.open((tmp_path / "report.html").as_uri())
    page.shows(".warning", "Columns not used")
    script = """return [...document.querySelectorAll("main :is(p, div, td, i)")].filter((e) => {
        const {color, backgroundColor, borderLeftColor, borderTopColor} = getComputedStyle(e);
        return [color, backgroundColor, borderLeftColor, borderTopColor].some((text) => {
          const [r, g, b] = text.match(/\\d+/g).map(Number);
          return r > 2.5 * g && r > 2.5 * b;
        });
      }).length"""
    assert page.run(script) == 0
    pillarwise.assess(panel(3, 3, ucs=5.0), pages=0, out=tmp_path)
    page.open((tmp_path / "report.html").as_uri())
    assert page.run(script) > 0


def test_the_field_sheet_numbers_every_pillar_on_a_plan(page, example):
    page.open((example / "fieldsheet.html").as_uri())
    numbers = page.run(
        "return [...document.querySelectorAll('svg text')].map((e) => e.textContent)"
    )
    assert {f"({line})" for line in range(1, 401)} <= set(numbers)
    listed = [text for text in page.printed() if re.search(r"S\s+U\s+F", text)]
    assert all("Date seen" in text for text in listed)
    assert "KEEP OUT" in listed[0]


def test_a_stress_that_is_not_known_is_not_coloured_as_the_least(page, tmp_path):
    no_depth = panel(3, 3, mine="South", depth=None, stress=30.0)
    no_depth["id"] = "S" + no_depth["id"]
    mines = pd.concat([no_depth, panel(3, 3, mine="North")])
    pillarwise.assess(mines, cascades=False, pages=0, out=tmp_path)
    page.open((tmp_path / "report.html").as_uri())
    menu = page.one("[name=mine]")
    page.select(menu, str(menu.text.split().index("South")))
    page.select("[name=colouring]", "panel")
    assert page.texts("#plan .keys") == ["not known"]


def test_an_outlier_is_drawn_at_the_edge_of_the_stability_graph():
    pillars = pd.DataFrame(
        {"id": list("ABCDEF"), "risk": "low", "fos": 2.0, "ucs": 100.0}
        | {"width_to_height": [1, 1.5, 2, 2, 2.5, 60], "stress": [20, 20, 20, 30, 1500, 20]}
    )
    graph = stability_graph(pillars)
    (low,) = (trace for trace in graph["data"] if trace["name"] == "low")
    assert graph["layout"]["xaxis"]["range"][1] < 3.1
    assert "2 pillars beyond" in graph["layout"]["xaxis"]["title"]["text"]
    assert (max(low["x"]), max(low["y"])) == (3, 1)
    assert low["marker"]["symbol"] == ["circle"] * 4 + ["circle-open"] * 2
    assert "at w/h 60 " in low["text"][-1]
