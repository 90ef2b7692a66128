"""The app and the report in real Chromium. Set PILLARWISE_REQUIRE_BROWSER=1 to fail without one."""

import os
import re
import shutil

import pandas as pd
import pytest
from conftest import SOUND, panel
from playwright.sync_api import expect, sync_playwright

import pillarwise

MARKUP = "<b>x</b><img src=x onerror=alert(1)>"
expect.set_options(timeout=90_000)


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("PILLARWISE_BROWSER") or shutil.which("chromium")
    if program is None:
        stop = pytest.fail if os.environ.get("PILLARWISE_REQUIRE_BROWSER") else pytest.skip
        stop("no chromium on the PATH, and no PILLARWISE_BROWSER, so pages are not tested")
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--enable-unsafe-swiftshader",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def page(browser):
    """A page that must raise no error, open no dialog and fetch nothing from elsewhere."""
    page, faults = browser.new_page(viewport={"width": 1366, "height": 768}), []
    page.set_default_timeout(90_000)
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on(
        "request",
        lambda r: (
            r.url.startswith(("file:", "blob:", "data:", "http://127.0.0.1:")) or faults.append(r)
        ),
    )
    yield page
    page.close()
    assert faults == []


def drawn(page):
    return page.evaluate("element('plan').data.map((trace) => trace.name).filter(Boolean)")


def test_the_whole_path_through_the_app(page, server):
    page.goto(server)
    page.click("text=Example plan")
    expect(page.locator("#summary")).to_contain_text("Of 157 pillars")
    page.fill("#filter", "M5")
    page.click("#register tbody tr")
    expect(page.locator("#name")).to_contain_text("M5")
    expect(page.locator("#views")).to_contain_text(
        re.compile("Lunder.*3D simulation.*Trained model", re.S)
    )
    before = float(page.inner_text("#fos"))
    page.press("#sliders [name=ucs]", "Home")
    expect(page.locator("#yielded")).to_have_text("100 %")
    assert float(page.inner_text("#fos")) == pytest.approx(0.3 * before, abs=0.01)
    expect(page.locator("#name")).to_have_text("M5, what if: critical risk")
    expect(page.locator("#others")).to_contain_text(re.compile("With this change, .* other pillar"))
    page.click("#reset")
    expect(page.locator("#fos")).to_have_text(f"{before:.2f}")

    page.click("#simulate")
    expect(page.locator("#simulation")).to_contain_text("Equilibrium")
    box, eye = page.locator("#solid canvas").first, "element('solid').layout.scene.camera.eye.x"
    box.hover()
    page.mouse.down()
    page.mouse.move(100, 400, steps=4)
    page.mouse.up()
    page.wait_for_function(f"{eye} !== 1.7")

    page.click("#remove")
    expect(page.locator("#summary")).to_contain_text("what-if, without M5")
    expect(page.locator("#summary")).to_contain_text(re.compile("Without M5, .* other pillar"))
    expect(page.locator("#register tbody tr")).to_have_count(0)  # the filter is still M5
    assert "20 to 50 %" in drawn(page)
    with page.expect_download() as download:
        page.click("text=Download report")
    assert "what-if, without M5" in download.value.path().read_text(encoding="utf-8")


def test_a_misread_table_is_corrected_on_the_page(page, server):
    page.goto(server)
    text = f"id,Breite,height,ucs,stress\n{MARKUP},26.247,4,150,20\n"
    dropped = page.evaluate_handle(
        "(text) => { const d = new DataTransfer(); d.items.add(new File([text], 'a.csv')); return d; }",
        text,
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.locator("#error")).to_contain_text("no column for width")
    page.get_by_label("Meaning of Breite").select_option("width")
    expect(page.locator("#name")).to_have_text(f"{MARKUP}: low risk")
    page.get_by_label("Unit of Breite").select_option("ft")
    expect(page.locator("#fos")).to_have_text("4.60")


def test_the_report_maps_steps_sorts_and_keeps_text_as_text(page, tmp_path):
    table = panel(ucs=12.5)
    table.loc[[16, 17, 23, 24, 25], "ucs"] = 5
    table.loc[24, "id"] = MARKUP
    pillarwise.assess(table, cascades=False, out=tmp_path)
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator("h2").all_inner_texts()[:2] == ["Plan", "Register"]
    page.select_option("#colouring", "cascade")
    assert "has failed" not in drawn(page)
    page.press("#step", "End")
    assert "has failed" in drawn(page)
    assert "fails later" not in drawn(page)
    page.click("th >> text=Pillar")
    expect(page.locator("td.id").first).to_have_text(MARKUP)
    assert page.locator("main img, main b:text-is('x')").count() == 0


def test_each_mine_of_a_table_has_its_own_plan(page, tmp_path):
    upper, lower = panel(3, 3, mine="Upper"), panel(2, 2, mine="Lower")
    pillarwise.assess(pd.concat([upper, lower.assign(id=list("abcd"))]), out=tmp_path)
    page.goto((tmp_path / "report.html").as_uri())
    for name, count in [("Upper", 9), ("Lower", 4)]:
        page.select_option("#mine", label=name)
        assert page.evaluate("element('plan').data.at(-1).x.length") == count


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_report_prints_its_rows_within_the_page(page, tmp_path, paper):
    pillarwise.assess(pd.DataFrame([SOUND | {"stress": 60}] * 120), out=tmp_path)
    page.goto((tmp_path / "report.html").as_uri())
    page.set_viewport_size({"width": {"A4": 688, "Letter": 710}[paper], "height": 900})
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("#register tbody tr").count() == 120
    page.wait_for_function("document.documentElement.scrollWidth <= innerWidth", timeout=5000)
    assert 3 <= page.pdf(format=paper).count(b"/Type /Page\n") <= 12
