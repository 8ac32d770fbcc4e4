"""From five kernels in the gallery to a line that names a new defect, by touch."""

import zipfile

import pytest
from playwright.sync_api import expect

from beltsort_models import bundled
from tests.console.feeding import fed
from tests.console.pages import token_of
from tests.daemon.rig import Served, until, write_config

pytestmark = pytest.mark.live

TABLET = {"viewport": {"width": 1024, "height": 768}, "has_touch": True}


@pytest.fixture(scope="module")
def line(tmp_path_factory):
    config = write_config(
        tmp_path_factory.mktemp("line"),
        line={"belt_speed_mm_s": 100, "field_of_view_mm": 300},
        source={"kind": "simulator", "camera": "n17e", "line_rate_hz": 107, "feed": "empty"},
        model={"path": bundled("n17e")},
        records={"evidence_accepted": 1},
    )
    with Served(config) as line:
        until(lambda: line.status()["ready"], 120)
        yield line


def stored(line, verdicts):
    ids = [verdict["id"] for verdict in verdicts]
    until(lambda: line.http.get(f"/v1/kernels/{ids[-1]}").is_success)
    return [id for id in ids if line.http.get(f"/v1/kernels/{id}").is_success]


def test_a_kernels_page_shows_its_patch_its_spectrum_and_its_verdict(line, console):
    patches = [verdict for verdict in fed(line.http, "patch", 6) if verdict["label"] == "patch"]

    def oddness(id):
        found = line.http.get(f"/v1/kernels/{id}/explanation").json()["map"]
        return max(value or 0 for row in found["values"] for value in row)

    id = max(stored(line, patches), key=oddness)
    page = console(line.url, "/kernels?decision=reject")
    page.get_by_label("Taken for").select_option("patch")
    expect(page).to_have_url(f"{line.url}/#/kernels?decision=reject&label=patch")
    page.get_by_alt_text(f"Kernel {id}", exact=True).click()
    expect(page.get_by_role("heading", name=f"Kernel {id}")).to_be_visible()
    expect(page.get_by_text("times as odd")).to_contain_text("the model gives no map of its own")
    expect(page.get_by_role("img", name="Difference from a usual good kernel")).to_be_visible()
    expect(page.locator(".facts")).to_contain_text("None: no valves were in use")
    page.go_back()
    page.get_by_label("Your label").select_option(label="Labelled")
    expect(page.get_by_text("No stored kernel fits these filters.")).to_be_visible()


def test_five_kernels_teach_a_new_class_and_good_ones_still_pass(line, console):
    five = stored(line, [one for one in fed(line.http, "damp", 10) if one["reason"] == "foreign"])[
        :5
    ]
    page = console(line.url, "/kernels?reason=foreign", token_of(line.http), **TABLET)
    page.get_by_label(f"Select kernel {five[0]}", exact=True).tap()
    for id in five[1:]:
        page.get_by_alt_text(f"Kernel {id}", exact=True).tap()
    page.get_by_role("button", name="New class").tap()
    page.get_by_label("Name").fill("Damp")
    page.get_by_role("button", name="Label", exact=True).tap()
    expect(page.get_by_text("Labelled 5 kernels as damp.")).to_be_visible()

    page.get_by_role("link", name="Teach the model").tap()
    with page.expect_download() as download:
        page.get_by_role("button", name="Export as training data").tap()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert len(archive.namelist()) == 7  # with their list, and their references
    page.get_by_role("button", name="Make a candidate").tap()
    expect(page.get_by_text("It learned 5 new kernels.")).to_be_visible(timeout=120_000)
    expect(page.get_by_text("would keep the decision, under another name")).to_be_visible()
    page.reload()  # The candidate waits, for whoever comes next.
    page.get_by_role("button", name="Activate").tap()
    page.get_by_role("dialog").get_by_role("button", name="Activate").tap()
    expect(page.get_by_text("The line now judges by the taught model.")).to_be_visible()

    damp, good = fed(line.http, "damp", 30), fed(line.http, "good", 30)
    assert sum(verdict["label"] == "damp" for verdict in damp) >= 27
    assert {verdict["decision"] for verdict in damp} == {"reject"}
    assert sum(verdict["decision"] == "accept" for verdict in good) >= 27
