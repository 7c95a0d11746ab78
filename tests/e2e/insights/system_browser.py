"""Each question that the pages answer and each action, in headless Chromium, on a desk and on a phone."""

import os
import shutil
import subprocess
import sys

import pytest
from example import TOOLS
from harness import ADMIN, BINARY, PATIENCE, ROOT, Project, attempts
from listener import Listener
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.ui import Select, WebDriverWait

PAGES = [
    *[
        "",
        "/search?q=test",
        "/search?q=matmul_precision",
        "/disabled",
        "/owners",
        "/owners?owner=@sample/numerics",
        "/runs",
    ],
    *[
        "/runs/1",
        "/pulls/1004",
        "/compare",
        "/decisions",
        "/incidents",
        "/integrations",
        "/settings",
        "/tokens",
        "/undo",
    ],
    *["/runs/99999", "/../.."],
]
# What reaches beyond the window, or scrolls sideways. Only the grid of commits may.
OVERFLOWING = """
return [...document.querySelectorAll("body *:not(.newest *, .newest, svg *, option, .unseen, .skip)")]
  .filter((one) => one.checkVisibility() && (one.getBoundingClientRect().right > innerWidth + 1
    || (one.matches(".scroll, .card, button") && one.scrollWidth > one.clientWidth + 1)))
  .map((one) => one.outerHTML.slice(0, 120)).slice(-3)
"""
VIOLATIONS = """
axe.run().then((found) => arguments[0](found.violations.map((one) => [one.id, one.nodes[0].html.slice(0, 200)])))
"""


@pytest.fixture(scope="module")
def demo():
    command = [sys.executable, ROOT / "scripts" / "demo", BINARY, "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


class Browser(webdriver.Chrome):
    def one(self, selector):
        return self.find_element("css selector", selector)

    def text(self):
        return self.one("main").text

    def leaving(self, act):
        """Does something that loads another page, and waits for that."""
        self.execute_script("window.left = true")
        act()
        arrived = "return !window.left && document.readyState == 'complete'"
        WebDriverWait(self, PATIENCE, 0.02, [Exception]).until(lambda _: self.execute_script(arrived))

    def press(self, label):
        """By keyboard."""
        path = f"//*[self::a or self::button][normalize-space()='{label}' or @aria-label='{label}']"
        self.leaving(lambda: self.find_element("xpath", path).send_keys(Keys.ENTER))

    def enter(self, selector, text):
        self.one(selector).clear()
        self.leaving(lambda: self.one(selector).send_keys(text, Keys.ENTER))

    def tick(self, selector):
        self.one(selector).send_keys(Keys.SPACE)

    def show_as(self, width, scheme="light", text_size=16):
        metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        self.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
        self.execute_cdp_cmd("Page.setFontSizes", {"fontSizes": {"standard": text_size, "fixed": text_size}})

    def check_access(self):
        assert self.execute_script(OVERFLOWING) == [], self.current_url
        self.execute_script((TOOLS / "node_modules" / "axe-core" / "axe.min.js").read_text())
        assert self.execute_async_script(VIOLATIONS) == [], self.current_url


@pytest.fixture(scope="module")
def chromium():
    options = webdriver.ChromeOptions()
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    for flag in [*flags.split(), "disable-sync", "no-proxy-server", *["no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument("--" + flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with Browser(service=Service(shutil.which("chromedriver")), options=options) as browser:
        browser.set_script_timeout(PATIENCE)
        yield browser


@pytest.fixture(params=[1280, 375], ids=["desk", "phone"])
def browser(chromium, request):
    chromium.switch_to.new_window()
    chromium.width = request.param
    chromium.show_as(request.param)
    yield chromium
    # A broken script, or anything that the content security policy had to block.
    assert [entry for entry in chromium.get_log("browser") if entry["source"] != "network"] == []
    chromium.execute_cdp_cmd("Network.clearBrowserCookies", {})
    chromium.close()
    chromium.switch_to.window(chromium.window_handles[0])


@pytest.fixture
def admin(browser, guarded):
    """The project p, in whose pages the browser has signed in."""
    project = Project(guarded, "p")
    project.run(attempts("test_old", "P"), attempts("test_new", "P"))
    browser.get(guarded.url + "/projects/p")
    browser.enter("[name=token]", ADMIN)
    return project


def test_every_page_fits_and_is_accessible(browser, demo):
    browser.show_as(browser.width, "dark" if browser.width < 500 else "light")
    for page in PAGES:
        browser.get(demo + page)
        browser.check_access()
    browser.show_as(browser.width, text_size=32)
    for page in PAGES:
        browser.get(demo + page)
        assert browser.one("body").value_of_css_property("font-size") == "28px"
        assert browser.execute_script(OVERFLOWING) == [], page


def test_is_it_me_and_what_do_i_do(browser, demo):
    browser.get(demo + "/pulls/1004?utm_source=chat")
    assert "It is probably this change" in browser.one(".answer").text
    step = browser.one("#steps .item")
    assert "gradient has the wrong layout" in step.text and "deflake reproduce" in step.text
    assert step.find_element("link text", "Job log ↗").get_attribute("href").startswith("https://ci.example.com/")


def test_where_is_this_test(browser, demo):
    browser.get(demo + "/runs")
    browser.enter(
        ".find input", "FAILED test/test_linalg.py::TestLinalg::test_matmul_precision - AssertionError: Te..."
    )
    assert browser.one("h1").text == "test_matmul_precision"
    browser.enter(".find input", "#1004")
    assert browser.one("h1").text == "Pull request #1004"
    short = browser.one(".sha").text
    browser.enter(".find input", short)
    assert browser.one("h1").text.startswith("Commit " + short)

    browser.enter(".find input", "test_")
    browser.press("Next page")
    last = browser.one("#found li:last-child a")
    name, place = last.text, browser.execute_script("arguments[0].scrollIntoView(); return scrollY", last)
    browser.leaving(last.click)
    browser.back()
    assert browser.one("#found li:last-child a").text == name
    WebDriverWait(browser, PATIENCE).until(lambda _: abs(browser.execute_script("return scrollY") - place) < 50)


def test_why_is_it_flaky_and_when_will_it_be_back(browser, demo):
    browser.get(demo)
    assert "Generated sample data" in browser.text() and "3 of 9 parameter sets" in browser.text()
    Select(browser.one("select[name=owner]")).select_by_visible_text("@sample/numerics")
    browser.enter("#filters [name=q]", "matmul")
    assert browser.current_url == demo + "?q=matmul&owner=%40sample%2Fnumerics"
    browser.press("test_matmul_precision")
    assert browser.one("h2").text == "Why does it fail?" and "Cause: seed" in browser.one("#cause").text
    assert "It still runs" in browser.one("#state").text and browser.one("#state progress")
    assert browser.one("#tolerance").text.startswith("torch.testing.assert_close(actual, expected, rtol=")
    browser.one(".grid [tabindex='0']").send_keys(Keys.ARROW_UP, Keys.ARROW_LEFT)
    cell = browser.switch_to.active_element
    target = cell.get_attribute("href")
    browser.leaving(lambda: cell.send_keys(Keys.ENTER))
    assert browser.current_url == target and browser.one("h1").text.startswith("Run")


def test_what_should_my_team_fix_first(browser, demo):
    browser.get(demo + "/../..")
    browser.press("Owners")
    browser.press("@sample/numerics")
    assert "In the last 4 weeks" in browser.text() and "Changes blocked" in browser.text()
    assert "test_matmul_precision" in browser.one("#ranking").text and "overdue" in browser.one("#list").text
    browser.press("Quarantine")
    assert "test_matmul_precision" in browser.text() and "test_worker_shutdown" not in browser.text()


def test_two_runs_are_picked_and_compared(browser, demo):
    browser.get(demo + "/runs")
    for row in (1, 2):
        browser.tick(f"tbody tr:nth-child({row}) [name=runs]")
    browser.press("Compare the chosen")
    assert "Fail only in rocm" in browser.text() and "Fail in both" in browser.text()
    browser.one(".groups summary").send_keys(Keys.ENTER)
    assert browser.one(".groups li a").is_displayed()
    browser.execute_cdp_cmd(
        "Browser.grantPermissions", {"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}
    )
    browser.one("[data-copy]").click()
    pasted = WebDriverWait(browser, PATIENCE).until(
        lambda _: browser.execute_script("return navigator.clipboard.readText()")
    )
    assert "| `distributed/fsdp/test_core` |" in pasted


def test_settings_and_tokens(browser, admin):
    browser.press("Settings")
    browser.enter("#window_days [name=value]", "soon")
    assert "whole number" in browser.one("#window_days [role=alert]").text
    assert browser.one("#window_days [name=value]").get_attribute("value") == "soon"
    browser.check_access()
    browser.enter("#window_days [name=value]", "7")
    assert "Changed by admin" in browser.one("#window_days").text and admin.get("/settings")["overrides"] == {
        "window_days": 7
    }
    browser.press("Reset window_days")
    assert admin.get("/settings")["overrides"] == {}

    browser.press("tokens")
    browser.enter("main [name=name]", "ci")
    ci = Project(admin.server.holding(browser.one("#secret").text), "p")
    browser.check_access()
    ci.run(attempts("test_old", "P"))
    browser.press("Back to the tokens")
    browser.press("Revoke ci")
    browser.check_access()
    browser.press("Revoke it")
    ci.call("GET", "/runs").expect(401)


def test_a_test_message(browser, start, tmp_path):
    listener = Listener(lambda _: (403, "invalid_token", {}))
    (tmp_path / "deflake.toml").write_text(f'[[projects.p.notify]]\nkind = "slack"\nurl = "{listener.url}"\n')
    browser.get(start("--config", "deflake.toml", no_proxy="127.0.0.1").url + "/projects/p/integrations")
    browser.press("Send a test message")
    listener.close()
    assert "status 403" in browser.text() and "invalid_token" in browser.text()
    browser.check_access()


def test_held_entries_are_settled_and_released(browser, admin):
    admin.configure(advisory=True)
    for _ in range(2):
        admin.run(*(attempts(name, "FP") for name in ("test_a", "test_b", "test_other")))
    browser.press("Quarantine")
    browser.enter("main [name=q]", "other")
    browser.one("#held [name=reason]").send_keys("It is a real bug")
    browser.press("Reject the chosen")
    assert "No entry was chosen" in browser.one("#held [role=alert]").text
    browser.tick("#held [data-all]")
    browser.leaving(ActionChains(browser).double_click(browser.one("[value=rejected]")).perform)
    assert "Done: rejected" in browser.text() and "q=other" in browser.current_url
    assert ["It is a real bug" in one["reason"] for one in admin.items("/decisions", action="reject")] == [True]

    browser.press("Quarantine")
    browser.tick("#held [data-all]")
    browser.press("Approve the chosen")
    assert list(admin.listed()) == ["test_a", "test_b"]
    browser.tick("[data-all]")
    browser.press("Release the chosen")
    assert (admin.listed(), "Done: released" in browser.text()) == ({}, True)


def test_a_test_is_quarantined_merged_and_released(browser, admin):
    browser.enter(".find input", "test_old")
    browser.one("[name=reason]").send_keys("It hangs")
    browser.press("Quarantine it")
    browser.enter("[name=successor]", "new")
    browser.press("Choose test_new")
    assert admin.listed() == {"test_old": []}
    browser.check_access()
    browser.press("Merge them")
    assert (admin.listed(), "Formerly test_old" in browser.text()) == ({"test_new": []}, True)
    browser.press("Release now")
    assert admin.listed() == {}
    browser.press("test_old")
    browser.enter("[name=reason]", "It was no rename")
    assert "Done: unmerged" in browser.text()


def test_a_finding_is_waived_and_its_run_voided(browser, admin):
    flake = {"suite": "Suite", "name": "added", "why": "new", "repeats": "FPFPFP", "message": "late", "command": "x"}
    run = admin.send({"results": attempts("added", "P"), "vetting": {"tests": [flake]}}, pr=5, branch="b").expect(201)
    browser.get(admin.server.url + "/projects/p/pulls/5")
    assert "flaky on this change" in browser.text()
    browser.check_access()
    browser.enter("#steps [name=reason]", "It is urgent")
    assert "Passed" in browser.one(".answer").text
    browser.get(run["url"])
    browser.enter("[action$=void] [name=reason]", "A trial")
    assert "This run is void" in browser.text()


def test_secrets_are_scrubbed_and_the_project_deleted(browser, admin):
    browser.press("Undo")
    browser.enter("[action$=scrub] [name=reason]", "A leak")
    assert "Done: scrubbed" in browser.text()
    browser.one("[name=confirm]").send_keys("q")
    browser.enter("[action$=delete] [name=reason]", "A trial")
    assert browser.one("[action$=delete] [name=reason]").get_attribute("value") == "A trial"
    browser.enter("[name=confirm]", "p")
    assert "deleted p" in browser.text()


def test_back_shows_nothing_private_after_signing_out(browser, admin):
    browser.enter(".find input", "test_old")
    browser.press("Sign out")
    browser.back()
    WebDriverWait(browser, PATIENCE, 0.02, [Exception]).until(lambda _: browser.one("h1").text == "Sign in")
    browser.check_access()
