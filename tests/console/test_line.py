"""The Line page, in front of a simulated line."""

import re

import pytest
from playwright.sync_api import expect

from beltsort_models import bundled
from tests.console.pages import answer, figure, press, token_of
from tests.daemon.rig import Served, until, write_config

pytestmark = pytest.mark.live

ACCEPTED, REJECTED, FOREIGN = (223, 230, 238), (255, 138, 61), (255, 111, 216)
HAS_COLOUR = """(tiles, [red, green, blue]) => tiles.some((tile) => {
    const { data } = tile.getContext("2d").getImageData(0, 0, tile.width, tile.height);
    return data.some((value, at) =>
        at % 4 === 0 && value === red && data[at + 1] === green && data[at + 2] === blue);
})"""
# Only where lines never came is there no picture beneath, so the stripes stay see-through.
HAS_STRIPED_GAP = """(tiles) => tiles.some((tile) => {
    const { data } = tile.getContext("2d").getImageData(0, 0, tile.width, 16);
    const stripe = (alpha, at) => at % 4 === 3 && alpha > 190 && alpha < 220 && data[at - 2] > 150;
    return data.filter(stripe).length > 40;
})"""


@pytest.fixture(scope="module")
def line(tmp_path_factory):
    config = write_config(
        tmp_path_factory.mktemp("line"),
        line={"belt_speed_mm_s": 150, "field_of_view_mm": 300},
        source={"kind": "simulator", "camera": "n17e", "line_rate_hz": 160, "defect_rate": 0.3},
        model={"path": bundled("n17e")},
        actuator={"kind": "simulator"},
    )
    with Served(config) as served:
        yield served


@pytest.fixture
def page(console, line):
    page = console(line.url, "/", token_of(line.http), viewport={"width": 1024, "height": 768})
    expect(page.locator("#banner")).to_contain_text("Sorting")
    return page


def belt_shows(page, script, argument=None):
    return until(lambda: page.locator(".belt > canvas").evaluate_all(script, argument))


def places(page):
    tiles = page.locator(".belt > canvas")
    return tiles.evaluate_all("(tiles) => tiles.map((tile) => tile.getBoundingClientRect().x)")


def test_the_belt_moves_with_its_kernels_outlined_until_it_is_frozen(page, line):
    line.http.post("/v1/lots", json={"name": "A-17"}).raise_for_status()
    belt_shows(page, HAS_COLOUR, ACCEPTED)
    belt_shows(page, HAS_COLOUR, REJECTED)
    before = places(page)
    until(lambda: places(page) != before)
    expect(figure(page, "Throughput")).to_have_text(re.compile(r"[1-9]\d kernels/s"))
    expect(figure(page, "Decision time")).to_have_text(re.compile(r"≤[\d.]+ m?s"))
    expect(figure(page, "Open lot")).to_have_text("A-17")
    expect(page.locator(".valves rect")).to_have_count(64)
    expect(page.locator(".valves")).to_contain_text(re.compile(r"Most: \d+ pulse"))

    press(page, "Freeze")
    expect(page.locator(".belt")).to_contain_text("Picture frozen")
    before, lines = places(page), line.status()["acquisition"]["lines_sent"]
    until(lambda: line.status()["acquisition"]["lines_sent"] > lines + 50)
    assert places(page) == before

    line.http.post("/v1/challenge", json={"pieces": "shell", "fed": 1}).raise_for_status()
    expect(figure(page, "Open lot")).to_have_text("Challenge test")
    line.http.post("/v1/challenge/end", json={"recovered": 1}).raise_for_status()


def test_the_mode_changes_only_once_it_is_confirmed(page, line):
    press(page, "Stop")
    press(page.get_by_role("dialog"), "Cancel")
    press(page, "Observe")
    assert line.status()["mode"] == "sort"
    answer(page, "Observe only")
    expect(page.get_by_text("The line is only observing.")).to_be_visible()
    assert line.status()["mode"] == "observe"
    press(page, "Sort")
    answer(page, "Start sorting")
    expect(page.locator("#banner")).to_contain_text("Sorting")


def test_foreign_objects_and_dropped_lines_are_marked_and_blown_off(page):
    press(page, "Add foreign")
    belt_shows(page, HAS_COLOUR, FOREIGN)
    press(page, "Drops lines")
    belt_shows(page, HAS_STRIPED_GAP)
    expect(page.locator(".tile.warn", has_text="Unseen belt")).to_be_visible()
    expect(figure(page, "Bad, truly caught")).to_have_text(re.compile(r"^(100|[7-9]\d)\.\d%"))
    expect(figure(page, "Good, lost")).to_have_text(re.compile(r"^[1-9]\d+\.\d%"))

    press(page, "Freeze")
    press(page, "Silent")
    expect(page.get_by_text("Check the camera's power and cable")).to_be_visible()
    press(page, "Freeze")  # The old picture must not now pass for the present.
    expect(page.locator(".belt")).to_contain_text("No lines are coming")
    press(page, "Usual")
    press(page, "Working")
    expect(page.locator(".belt")).not_to_contain_text("No lines are coming")


def test_a_dim_lamp_ends_sorting_and_a_new_white_brings_it_back(page, line):
    old = line.status()["calibration"]
    press(page, "Dim")
    expect(page.locator("#banner")).to_contain_text("Not ready")
    advice = page.locator(".notice", has_text="The belt has become too dark.")
    expect(advice).to_contain_text("take a new white")
    press(page, "Take a new white")
    expect(page.locator("#banner")).to_contain_text("Sorting")
    expect(advice).to_have_count(0)
    status = line.status()
    assert status["calibration"] != old
    assert (status["acquisition"]["staging"]["lamp"], status["ready"]) == (0.6, True)
