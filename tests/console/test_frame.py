"""What every page has: the line's state, the loss of the daemon, and signing in."""

import threading
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from beltsort.api import server
from beltsort.api.access.first_token import load_token
from beltsort.api.app import create_app
from beltsort.status import Alarm, EjectorStatus, InspectorStatus, Mode, ModelStatus
from tests.api.served import serve
from tests.console.pages import answer, press, token_of

pytestmark = pytest.mark.live


def test_the_banner_follows_the_line(console, quality, line):
    banner, well = console(quality.base_url, "/lots").get_by_role("banner"), line.now
    expect(banner).to_contain_text("Sorting")
    expect(banner).not_to_contain_text("Simulated")
    model = ModelStatus(id="m", method="auto", simulated=True, provider="cpu")
    stopped = {"ready": False, "mode": Mode.STOP, "reasons": ("`permit` is low",)}
    for change, words in [
        ({"inspector": InspectorStatus(model=model)}, "Simulated model"),
        ({"inspector": InspectorStatus(simulated=True)}, "Simulated line"),
        ({"alarms": (Alarm(code="disk", words="full", advice="empty it"),)}, "1 alarm"),
        (stopped, "Stopped"),
        (
            stopped | {"ejector": EjectorStatus(chosen_mode=Mode.SORT)},
            "Not readyThe plant does not permit",
        ),
    ]:
        line.now = replace(well, **change)
        expect(banner).to_contain_text(words)


def test_a_daemon_that_freezes_or_goes_is_missed_and_found_again(console, line, tmp_path):
    def expect_contact(contact):
        expect(page.get_by_role("banner")).to_contain_text("Sorting" if contact else "No contact")
        expect(page.get_by_role("main")).to_have_css(
            "filter", "none" if contact else "grayscale(1)"
        )

    console.allow("net::ERR_")
    thawed = threading.Event()
    thawed.set()
    line.status = lambda: thawed.wait() and line.now  # it is called on the server's event loop
    with serve(line, tmp_path) as client:
        page, port = console(client.base_url, "/lots", load_token(tmp_path)), client.base_url.port
        expect(page.get_by_text("No lot is open")).to_be_visible()
        thawed.clear()
        try:
            expect_contact(False)
        finally:
            thawed.set()
        expect_contact(True)
    expect_contact(False)
    page.get_by_role("link", name="Products").click()
    expect(page.get_by_text("The line does not answer.")).to_be_visible()
    with serve(line, tmp_path, port=port):
        expect(page.get_by_role("heading", name="Products")).to_be_visible()
        expect_contact(True)
        expect(page.get_by_title("Sign out")).to_contain_text("admin")
        page.close()


def test_a_link_signs_in_and_its_token_is_in_no_address(console, quality):
    page, token = console(quality.base_url, "/lots"), token_of(quality)
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.goto(f"{quality.base_url}#token={token}")
    expect(page.get_by_title("Sign out")).to_contain_text("admin")
    assert not [address for address in [page.url, *addresses] if token in address]

    page.goto(f"{quality.base_url}#token=of-an-earlier-demo")
    expect(page.get_by_text("This line knows no such token.")).to_be_visible()
    page.reload()
    expect(page.get_by_title("Sign out")).to_contain_text("admin")
    page.close()


@pytest.fixture
def _beyond_loopback(monkeypatch):
    """The rules of a line on the plant's network, on a socket that stays on this machine."""
    monkeypatch.setattr(
        server, "create_app", lambda *parts, **_: create_app(*parts, loopback=False)
    )


@pytest.mark.usefixtures("_beyond_loopback")
def test_where_reads_need_a_token_the_line_shows_only_while_someone_is_signed_in(console, quality):
    def sign_in(token):
        expect(page.get_by_role("banner")).to_contain_text("Signed out")
        expect(lot).to_have_count(0)
        press(page.get_by_role("main"), "Sign in")
        page.get_by_label("Token").fill("mistyped")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("This line knows no such token.")
        answer(page, "Sign in", token=f" {token} ")
        expect(lot).to_be_visible()

    quality.post("/v1/lots", json={"name": "2026-114"})
    page, token = console(quality.base_url, "/lots"), token_of(quality, "Ola")
    lot = page.get_by_role("heading", name="2026-114")
    sign_in(token)
    page.get_by_title("Sign out").click()
    answer(page, "Sign out")
    assert page.evaluate("localStorage.length") == 0

    sign_in(token)
    console.allow("401")
    quality.delete("/v1/tokens/Ola")
    expect(page.get_by_role("banner")).to_contain_text("Signed out")
    expect(lot).to_have_count(0)
    page.close()
