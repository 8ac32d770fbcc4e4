"""The guided set-up, by clicks alone, on `beltsort demo --unboxed`."""

import re
import subprocess
from statistics import fmean
from types import SimpleNamespace

import httpx
import psutil
import pytest
from playwright.sync_api import expect

from tests.console.feeding import fed
from tests.console.pages import answer
from tests.daemon.rig import BELTSORT, until

pytestmark = pytest.mark.live

SLOW_MS = 240_000
"""For work that gets only idle time."""


@pytest.fixture
def demo(tmp_path):
    command = [*BELTSORT, "demo", "--unboxed", "--camera", "n17e", "--port", "0"]
    log = tmp_path / "demo.log"
    with log.open("w") as file, psutil.Popen(command, stdout=file, stderr=subprocess.STDOUT) as run:
        try:
            link = until(lambda: re.search(r"(http://\S+)/#token=(\S+)", log.read_text()), 120)
            with httpx.Client(base_url=link[1], trust_env=False, timeout=30) as http:
                http.headers["Authorization"] = f"Bearer {link[2]}"
                yield SimpleNamespace(url=link[1], token=link[2], http=http, process=run)
        finally:
            run.terminate()


def press(page, name):
    """Returns once what it does is done."""
    page.get_by_role("button", name=name, exact=True).click()
    expect(page.locator("main [aria-busy=true]")).to_have_count(0)


def confirm(page, name, action):
    page.get_by_role("button", name=name, exact=True).click()
    answer(page, action)


def go_on(page, title):
    """The way on says `Next` only when the daemon holds the step done."""
    page.get_by_role("link", name="Next").click(timeout=SLOW_MS)
    expect(page.get_by_role("heading", name=title)).to_be_visible()


def record(page, lay, label, kernels):
    press(page, lay)
    page.get_by_label("Stop after so many").fill(str(kernels))
    press(page, "Record")
    expect(page.get_by_role("row", name=label)).to_be_visible(timeout=SLOW_MS)


def miss_three_pieces(page, demo):
    demo.http.put("/v1/simulator", json={"feed": "good"})
    confirm(page, "Test with three pieces", "Fire the valves")
    for _ in range(3):
        page.get_by_role("radio", name="No", checked=False).click()
        page.get_by_label("It passed under valve").fill("0")
        page.get_by_role("button", name="Go on").click()
    expect(page.get_by_text(re.compile("too close together|No even row"))).to_be_visible()


def trainers(demo):
    return [one for one in demo.process.children(recursive=True) if "train" in one.cmdline()]


def share_rejected(demo, feed):
    return fmean(one["decision"] == "reject" for one in fed(demo.http, feed, 40))


@pytest.mark.timeout(900)
def test_clicks_take_an_unboxed_line_to_a_live_model_that_sorts_rightly(demo, console):
    page = console(demo.url, "/setup", demo.token)
    expect(page.get_by_text("0 of 11 steps done")).to_be_visible()
    press(page, "Lay kernels")
    expect(page.get_by_text(re.compile(r"^peak \d+$"))).to_be_visible()
    press(page, "Lay the tile")
    expect(page.get_by_text("right for the tile")).to_be_visible()
    press(page, "The picture is right")

    go_on(page, "Dark reference")
    press(page, "Take the dark")
    go_on(page, "White reference")
    press(page, "Lay the tile")
    press(page, "Take the white")

    go_on(page, "Scale")
    press(page, "Lay a disc of 40 mm")
    press(page, "Measure")
    go_on(page, "Good kernels")
    record(page, "Lay good kernels", "good", 80)
    page.get_by_role("button", name="Look").click()
    expect(page.get_by_role("dialog").get_by_role("img")).to_have_js_property("naturalWidth", 640)
    press(page, "Close")
    go_on(page, "Bad kernels")
    record(page, "Lay stale kernels", "stale", 20)

    go_on(page, "Train")
    press(page, "Train")
    (trainer,) = until(lambda: trainers(demo))
    trainer.suspend()  # so that it cannot finish first
    page.reload()
    press(page, "Cancel training")
    expect(page.get_by_text("Training was cancelled")).to_be_visible()
    assert not trainer.is_running()
    press(page, "Train")

    go_on(page, "Read the report")
    expect(page.get_by_role("row", name="stale rejected")).to_be_visible()
    page.get_by_role("button", name="Use this model").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    assert demo.http.get("/v1/status").json()["model"] is None
    answer(page, "Activate")

    go_on(page, "Valve test")
    confirm(page, "Fire each valve in turn", "Fire the valves")
    press(page, "End the test")
    miss_three_pieces(page, demo)
    expect(page.get_by_role("link", name="Skip")).to_be_visible()
    confirm(page, "Lay three pieces", "Fire the valves")
    go_on(page, "Observe")
    press(page, "Start observing")
    press(page, "Feed usual product")
    press(page, "The verdicts are right")
    go_on(page, "Go live")
    confirm(page, "Start sorting", "Start sorting")
    expect(page.get_by_text("11 of 11 steps done")).to_be_visible()
    page.close()

    assert share_rejected(demo, "good") < 0.2
    assert share_rejected(demo, "stale") > 0.8
