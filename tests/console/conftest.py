"""Headless Chromium in front of a daemon. Any error that a page logs fails the test."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.api.conftest import bearer, line, quality  # noqa: F401
from tests.records.conftest import writer  # noqa: F401
from tests.tools import program

PATIENCE_MS = 30_000
DESKTOP = {"width": 1440, "height": 900}

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def browser():
    """Not for the session: while Playwright runs, no other test could start an event loop."""
    chromium = program("chromium")
    with sync_playwright() as playwright:
        # Or it emulates a graphics card, on the cores that the line needs.
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


class Console:
    """Call it to open a page. `allow` names errors that the test brings about on purpose."""

    def __init__(self, browser):
        self._browser, self._allowed, self._faults = browser, [], []

    def __call__(self, url, route="/", token=None, **options):
        kept = [{"name": "beltsort-token", "value": token}] if token else []
        storage = {"origins": [{"origin": str(url), "localStorage": kept}]}
        context = self._browser.new_context(
            storage_state=storage, **{"viewport": DESKTOP} | options
        )
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", self._logged)
        context.on("weberror", lambda fault: self._faults.append(f"uncaught: {fault.error}"))
        context.on("request", lambda request: self._requested(request.url, str(url)))
        page = context.new_page()
        page.goto(f"{url}#{route}")
        return page

    def allow(self, *parts):
        self._allowed += parts

    def close(self):
        faults = [one for one in self._faults if not any(part in one for part in self._allowed)]
        for context in self._browser.contexts:
            context.close()
        assert not faults

    def _logged(self, message):
        if message.type == "error":
            self._faults.append(f"{message.text} at {message.location['url']}")

    def _requested(self, address, url):
        if urlsplit(address.removeprefix("blob:")).netloc not in ("", urlsplit(url).netloc):
            self._faults.append(f"a request to another host: {address}")


@pytest.fixture
def console(browser):
    """`page = console(daemon.url, "/lots", token)`; without a token, nobody is signed in."""
    console = Console(browser)
    yield console
    console.close()
