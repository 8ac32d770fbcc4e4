"""The pages of lots, products and models, in front of the real API and records."""

import csv

import pytest
from playwright.sync_api import expect

from beltsort.records.event import Event
from tests.api.test_lots import opened, product
from tests.console.pages import answer, figure, press, token_of
from tests.model.graphs import write_model
from tests.records.made_up import accepted, rejected, store

pytestmark = pytest.mark.live

MARKUP = "<img src=x onerror=alert(1)>"


def downloaded(page, words):
    with page.expect_download() as saving:
        press(page, words)
    return saving.value.suggested_filename, saving.value.path().read_text()


def test_a_lot_is_opened_challenged_closed_and_its_report_downloaded(
    quality, writer, line, console
):
    product(quality, threshold=0.3)
    page = console(quality.base_url, "/lots", token_of(quality, "Ola"))
    press(page, "Open a lot")
    page.get_by_label("Product").select_option("almonds")
    answer(page, "Open the lot", name="2026-114")
    assert (line.setup.lot, line.setup.recipe.threshold) == ("2026-114", 0.3)
    store(writer, *[accepted(lot="2026-114")] * 7, rejected(lot="2026-114"))

    press(page, "Challenge test")
    answer(page, "Start the test", pieces="shell", fed=2)
    store(writer, *[rejected(lot=line.setup.challenge)] * 2)
    expect(page.get_by_text("2 detected so far")).to_be_visible()
    press(page, "End the test")
    answer(page, "Record the result", recovered=2)

    page.get_by_role("link", name="2026-114").first.click()
    expect(page.get_by_role("row", name="Challenge test ended Ola")).to_be_visible()
    expect(page.get_by_role("heading", level=1)).to_have_text("2026-114 Open")
    expect(figure(page, "Inspected")).to_have_text("8")
    press(page, "Close lot")
    answer(page, "Close the lot")
    expect(page.get_by_role("heading", level=1)).to_have_text("2026-114 Closed")
    name, report = downloaded(page, "Report to print")
    assert name.endswith("-2026-114-report.html")
    assert "<b>7</b> accepted" in report
    rows = csv.DictReader(downloaded(page, "Every verdict as CSV")[1].splitlines())
    assert [row["decision"] for row in rows] == ["accept"] * 7 + ["reject"]


def test_only_quality_releases_a_hold_and_what_people_wrote_stays_text(quality, writer, console):
    lot = opened(quality, MARKUP)
    store(writer, rejected(lot=MARKUP, label=MARKUP))
    writer.note(Event(kind="unseen", blown_off=False, detail=MARKUP))
    writer.commit()
    page = console(quality.base_url, lot.removeprefix("/v1"), token_of(quality, "Ola"))
    title = page.get_by_role("heading", level=1)
    expect(title).to_have_text(f"{MARKUP} On hold")

    press(page, "Release")
    expect(page.get_by_role("dialog")).to_contain_text("Ola is signed in as an operator")
    answer(page, "Sign in", token=token_of(quality, "Quinn", "quality"))
    answer(page, "Release the lot", reason="sorted again")
    expect(title).to_have_text(f"{MARKUP} Open")
    press(page, "Hold")
    answer(page, "Put on hold", reason=MARKUP)
    expect(page.get_by_role("row", name=f"Put on hold {MARKUP} Quinn")).to_be_visible()
    expect(page.locator("img")).to_have_count(0)
    holds = quality.get(f"{lot}/report").json()["holds"][1:]
    assert [(each["kind"], each["person"], each["detail"]) for each in holds] == [
        ("release", "Quinn", "sorted again"),
        ("hold", "Quinn", MARKUP),
    ]


def test_lots_are_paged_from_the_newest_and_found_by_name_or_hold(quality, console):
    lots = [opened(quality, f"L{number:02}") for number in range(22)]
    quality.post(f"{lots[3]}/hold", json={"reason": "wet"})
    page = console(quality.base_url, "/lots")
    names = page.get_by_role("table").get_by_role("link")
    expect(names).to_have_text([f"L{number:02}" for number in range(21, 1, -1)])
    press(page, "Older")
    expect(names.filter(has_not_text="auto-")).to_have_text(["L01", "L00"])
    page.get_by_label("Find by name").fill("3")
    expect(names.filter(has_not_text="auto-")).to_have_text(["L13", "L03"])
    press(page, "On hold")
    expect(names).to_have_text(["L03"])


def test_a_product_is_made_overruled_by_a_threshold_settled_and_deleted(quality, writer, console):
    def thresholds():
        products = quality.get("/v1/products").json()["items"]
        return [(each["threshold"], each["overruled_by"]) for each in products]

    model = quality.get("/v1/setup").json()["recipe"]["model"]
    store(writer, *(accepted(model=model, score=score) for score in (0.1, 0.2, 0.3, 0.4)))
    page = console(quality.base_url, "/products", token_of(quality))
    press(page, "New product")
    answer(page, "Save", name="almonds", margin_ms=0)
    expect(page.get_by_role("row", name="almonds")).to_contain_text("Air margin 0 ms")

    page.get_by_role("link", name="Models").click()
    page.get_by_label("Threshold", exact=True).fill("0.25")
    expect(figure(page, "Newly rejected")).to_have_text("2")
    press(page, "Apply")
    answer(page, "Set the threshold")
    assert thresholds() == [(None, "admin")]

    page.get_by_role("link", name="Decide under Products").click()
    press(page, "Use what the line runs")
    answer(page, "Save")
    assert thresholds() == [(0.25, None)]
    press(page, "Delete almonds")
    answer(page, "Delete")
    expect(page.get_by_text("No products yet.")).to_be_visible()


def test_a_model_is_uploaded_activated_and_rolled_back(quality, line, tmp_path, console):
    page = console(quality.base_url, "/models", token_of(quality))
    press(page, "Upload a model")
    page.get_by_label("Files").set_input_files(
        [*write_model(tmp_path / "new", method="new").iterdir()]
    )
    answer(page, "Upload")
    press(page, "Activate")
    answer(page, "Activate")
    assert line.setup.recipe.model.startswith("new-")
    press(page, "Roll back")
    answer(page, "Roll back")
    assert line.setup.recipe.model.startswith("by-hand-")
    expect(page.get_by_role("row", name="Active")).to_contain_text(line.setup.recipe.model)
