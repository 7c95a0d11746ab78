"""The main paths through the pages of the demo, in headless Chromium."""

import os
import shutil
import subprocess
import sys

import pytest
from harness import ADMIN, BINARY, PATIENCE, ROOT, Project, attempts
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.ui import Select, WebDriverWait

PAGES = ["", "/tests/100", "/disabled", "/runs", "/runs/1", "/pulls/1004", "/compare", "/decisions", "/incidents"]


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
        self.leaving(self.find_element("xpath", f"//*[self::a or self::button][normalize-space()='{label}']").click)

    def show_as(self, width, scheme="light"):
        metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        self.execute_cdp_cmd("Emulation.setEmulatedMedia", media)


@pytest.fixture
def browser():
    options = webdriver.ChromeOptions()
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    for flag in [*flags.split(), "disable-sync", "no-proxy-server", *["no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument("--" + flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with Browser(service=Service(shutil.which("chromedriver")), options=options) as browser:
        browser.show_as(1280)
        yield browser
        # A broken script, or anything that the content security policy had to block.
        assert [entry for entry in browser.get_log("browser") if entry["source"] != "network"] == []


def test_from_the_overview_to_a_diagnosis(browser, demo):
    browser.get(demo)
    assert "Generated sample data" in browser.text() and "3 of 9 parameter sets" in browser.text()
    Select(browser.one("[name=owner]")).select_by_visible_text("@sample/numerics")
    browser.leaving(lambda: browser.one("[name=q]").send_keys("matmul", Keys.ENTER))
    assert browser.current_url == demo + "?q=matmul&owner=%40sample%2Fnumerics"
    browser.press("test_matmul_precision")
    assert "Only cuda-a100 needs it" in browser.text() and "pytest test/test_linalg.py::TestLinalg" in browser.text()
    browser.leaving(browser.one(".grid .flaky").click)
    assert "Tensor-likes are not close" in browser.text()


def test_a_pull_request_has_its_new_failures_first(browser, demo):
    browser.get(demo + "/pulls/1004")
    assert browser.one("h2").text.startswith("New failures")


def test_a_comparison_copies_as_markdown(browser, demo):
    browser.get(demo + "/compare")
    assert "difference is in distributed/fsdp" in browser.text()
    browser.execute_cdp_cmd(
        "Browser.grantPermissions", {"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}
    )
    browser.one("[data-copy]").click()
    pasted = WebDriverWait(browser, PATIENCE).until(
        lambda _: browser.execute_script("return navigator.clipboard.readText()")
    )
    assert "| `distributed/fsdp/test_core` |" in pasted


def test_every_page_fits_a_phone_in_the_dark(browser, demo):
    browser.show_as(375, "dark")
    for page in PAGES:
        browser.get(demo + page)
        assert browser.execute_script("return document.documentElement.scrollWidth") <= 375, page
        assert browser.one("body").value_of_css_property("background-color") == "rgba(14, 17, 24, 1)"


def test_signing_in_and_changing_the_list(browser, guarded):
    project = Project(guarded, "p")
    project.configure(advisory=True)
    for _ in range(2):
        project.run(
            attempts("test_a", "FP"), attempts("test_b", "FP"), attempts("test_old", "P"), attempts("test_new", "P")
        )
    browser.get(guarded.url + "/projects/p/disabled")
    browser.leaving(lambda: browser.one("[name=token]").send_keys(ADMIN, Keys.ENTER))
    browser.one("#held [data-all]").send_keys(Keys.SPACE)
    browser.press("Approve the chosen")
    assert list(project.listed()) == ["test_a", "test_b"]
    browser.one("[data-all]").click()
    browser.press("Enable the chosen")
    assert (project.listed(), "Done: enabled" in browser.text()) == ({}, True)

    browser.get(guarded.url + "/projects/p/tests/3")
    browser.one("[name=reason]").send_keys("It hangs")
    browser.press("Disable")
    browser.leaving(lambda: browser.one("[name=successor]").send_keys("new", Keys.ENTER))
    browser.press("Merge into this")
    assert (project.listed(), "Formerly test_old" in browser.text()) == ({"test_new": []}, True)
    browser.press("Enable")
    assert project.listed() == {}
    browser.press("Sign out")
    assert "Sign in to see" in browser.text()
