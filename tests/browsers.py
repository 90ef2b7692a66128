"""Real browsers for the tests. Set PILLARWISE_REQUIRE_BROWSER=1 to fail, and not skip, without one."""

import base64
import io
import os
import shutil
import time
from contextlib import contextmanager

import pytest
from pypdf import PdfReader
from selenium import webdriver
from selenium.common.exceptions import NoSuchElementException, StaleElementReferenceException
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.print_page_options import PrintOptions
from selenium.webdriver.support.select import Select

PATIENCE = 120  # seconds: the first simulation compiles
MARKUP = "<b>x</b><img src=x onerror=alert(1)>"
PAPER = {"A4": (21.0, 29.7), "Letter": (21.59, 27.94)}
_PROGRAMS = {
    "chromium": (["chromium", "google-chrome"], "chromedriver"),
    "firefox": (["firefox", "firefox-esr"], "geckodriver"),
}
_WATCH = """() => {
  window.faults = [];
  addEventListener("error", (event) => faults.push(event.message));
  addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
  console.error = (error) => faults.push(String(error));
  window.alert = (text) => faults.push(`alert ${text}`);
  window.confirm = () => true;
}"""


@contextmanager
def launched(name, downloads):
    """The browser and its driver come from the PATH; nothing is downloaded."""
    programs, driver = _PROGRAMS[name]
    program = next(filter(None, map(shutil.which, programs)), None)
    if not (program and shutil.which(driver)):
        stop = pytest.fail if os.environ.get("PILLARWISE_REQUIRE_BROWSER") else pytest.skip
        stop(f"no {name} with {driver} on the PATH, so pages are not tested in it")
    start = _chromium if name == "chromium" else _firefox
    with start(program, shutil.which(driver), str(downloads)) as browser:
        browser.script.add_preload_script(_WATCH)
        yield browser


def _chromium(program, driver, downloads):
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = program, True
    flags = [
        "headless",
        "disable-background-networking",
        "disable-component-update",
        "disable-sync",
    ]
    flags += ["disable-dev-shm-usage", "enable-unsafe-swiftshader"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("no-sandbox")
    for flag in flags:
        options.add_argument(f"--{flag}")
    preferences = {
        "download.default_directory": downloads,
        "profile.default_content_setting_values.automatic_downloads": 1,
    }
    options.add_experimental_option("prefs", preferences)
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def _firefox(program, driver, downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program, True
    options.add_argument("-headless")
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": downloads,
        "browser.download.alwaysOpenPanel": False,
        "dom.w3c_touch_events.enabled": 1,
        "focusmanager.testmode": True,
    }
    for name, value in preferences.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


def eventually(question, wanted=bool):
    """The answer, once it is as wanted."""
    deadline, answer = time.monotonic() + PATIENCE, None
    while time.monotonic() < deadline:
        try:
            if wanted(answer := question()):
                return answer
        except (NoSuchElementException, StaleElementReferenceException) as error:
            answer = error
        time.sleep(0.03)
    raise AssertionError(f"it stayed as {answer!r}")


class Page:
    """What a user can do and see. Each way of finding something waits for it."""

    def __init__(self, browser, downloads):
        self.browser, self.downloads = browser, downloads

    def open(self, address, size=(1280, 800)):
        self.browser.get("about:blank")
        self.resize(*size)
        self.browser.get(address)

    def resize(self, width, height):
        viewport = {"width": width, "height": height}
        context = self.browser.current_window_handle
        self.browser.browsing_context.set_viewport(context=context, viewport=viewport)
        eventually(lambda: self.run("return innerWidth") == width)

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def all(self, selector):
        """Those that are shown."""
        script = (
            "return [...document.querySelectorAll(arguments[0])].filter((e) => e.checkVisibility())"
        )
        return self.run(script, selector)

    def one(self, selector):
        return eventually(lambda: self.all(selector))[0]

    def texts(self, selector):
        script = """return [...document.querySelectorAll(arguments[0])]
            .filter((e) => e.checkVisibility()).map((e) => e.innerText)"""
        return self.run(script, selector)

    def shows(self, selector, text):
        return eventually(lambda: " ".join(self.texts(selector)), lambda found: text in found)

    def press(self, text):
        """A button or a link, by its words."""
        script = """return [...document.querySelectorAll("button, a, summary")]
            .find((e) => e.checkVisibility() && e.textContent === arguments[0])"""
        self.click(eventually(lambda: self.run(script, text)))

    def click(self, target):
        self.centred(target).click()

    def centred(self, target):
        found = self.one(target) if isinstance(target, str) else target
        self.run("arguments[0].scrollIntoView({block: 'center'})", found)
        return found

    def type(self, selector, text):
        """In place of what is there."""
        field = self.centred(selector)
        self.run("arguments[0].focus(); arguments[0].select()", field)
        field.send_keys(text or webdriver.Keys.BACKSPACE)

    def select(self, selector, value):
        Select(self.centred(selector)).select_by_value(value)

    def box(self, target):
        found = self.one(target) if isinstance(target, str) else target
        return self.run("return arguments[0].getBoundingClientRect().toJSON()", found)

    def drop(self, **files):
        """Each file's bytes, by its name with _ for the last full stop."""
        script = """const dataTransfer = new DataTransfer();
            for (const [name, text] of Object.entries(arguments[0])) {
              dataTransfer.items.add(new File([Uint8Array.from(atob(text), (c) => c.charCodeAt())], name));
            }
            const event = new Event("drop", {bubbles: true, cancelable: true});
            document.body.dispatchEvent(Object.assign(event, {dataTransfer}));"""
        self.one("nav a[href]")
        encoded = {
            ".".join(name.rsplit("_", 1)): base64.b64encode(data).decode()
            for name, data in files.items()
        }
        self.run(script, encoded)

    def point(self, kind, *paths):
        """Press a "mouse" or "touch" pointer at the first point of each path, move it along, and let go."""
        pointers = [PointerInput(kind, f"{kind} {k}") for k in range(len(paths))]
        actions = ActionBuilder(self.browser, mouse=pointers[0])
        actions.devices.extend(pointers[1:])
        for pointer, path in zip(pointers, paths, strict=True):
            for step, (x, y) in enumerate(path):
                pointer.create_pointer_move(duration=40, x=round(x), y=round(y), origin="viewport")
                if step == 0:
                    pointer.create_pointer_down(button=0)
            pointer.create_pointer_up(0)
        actions.perform()

    def wheel(self, x, y, amount):
        origin = ScrollOrigin.from_viewport(round(x), round(y))
        webdriver.ActionChains(self.browser).scroll_from_origin(origin, 0, amount).perform()

    def place_of(self, name):
        """Where on the screen the plan names a pillar."""
        script = """return [...document.querySelectorAll(".map .name")]
            .find((e) => e.textContent === arguments[0])?.getBoundingClientRect().toJSON()"""
        box = eventually(lambda: self.run(script, name))
        return box["x"], box["y"]

    def pixels_to_the_metre(self):
        bar = self.one(".leaflet-control-scale-line")
        return self.box(bar)["width"] / float(bar.text.removesuffix(" m"))

    def downloaded(self, button, name):
        """The file that a button gives."""
        for old in self.downloads.iterdir():
            old.unlink()
        self.press(button)
        path = self.downloads / name
        eventually(lambda: list(self.downloads.iterdir()) == [path] and path.stat().st_size)
        return path

    def printed(self, paper="A4"):
        """The text of each page."""
        options = PrintOptions()
        options.page_width, options.page_height = PAPER[paper]
        options.shrink_to_fit = False
        self.pdf = base64.b64decode(self.browser.print_page(options))
        return [page.extract_text() for page in PdfReader(io.BytesIO(self.pdf)).pages]

    def overflows(self):
        return self.run("return document.documentElement.scrollWidth > innerWidth")

    def faults(self):
        """Errors of its scripts, and anything that it fetched from elsewhere."""
        script = """const own = /^(file:|blob:|data:|http:..127.0.0.1:)/;
            const fetched = performance.getEntriesByType("resource").map((each) => each.name);
            return [...(window.faults ?? []), ...fetched.filter((name) => !own.test(name))]"""
        return self.run(script)
