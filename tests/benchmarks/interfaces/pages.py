"""Every page in the console's own list, opened afresh in headless Chromium."""

import math
import re
import shutil
import time

from playwright.sync_api import sync_playwright

from tests.benchmarks.interfaces.timing import Row

EXPECTED_S, QUIET_S, WATCHED_S = 1, 0.3, 2
DRAWN = """() => {
    const page = document.querySelector("main .page[data-page]");
    const inView = (one) => one.getBoundingClientRect().top < innerHeight;
    return page?.childElementCount > 0 && !page.querySelector(".loading")
        && [...document.images].filter(inView).every((one) => one.complete && one.naturalWidth);
}"""


def pages(line, size):
    listed = re.findall(r'{ path: "(.+?)", page: "(.+?)"', line.http.get("/console/main.js").text)
    assert listed, "main.js lists no pages"
    ids = {"kernel": line.kernels[0], "lot": line.lot}
    token = line.http.headers["Authorization"].removeprefix("Bearer ")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for path, name in listed:
            with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
                page = context.new_page()
                page.goto(f"{line.url}/#token={token}")
                page.get_by_title("Sign out").wait_for()
                page.goto("about:blank")
                route = re.sub(r"\(.*\)", str(ids.get(name)), path)
                yield _opened(page, f"{line.url}/#{route}", f"page {name}", size)


def _opened(page, url, name, size):
    """Until it is drawn and stays so. The CPU is the tab's own thread's, as is the note's."""
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    start_s, drawn_s = time.perf_counter(), math.inf
    page.goto(url, wait_until="commit")
    while (now_s := time.perf_counter()) < drawn_s + QUIET_S:
        if now_s > start_s + 30:
            return Row(name, size, None, note="FAILED: never drawn")
        drawn = page.evaluate(DRAWN)
        drawn_s = min(drawn_s, time.perf_counter()) if drawn else math.inf
        page.wait_for_timeout(15)
    cpu_s = _metric(devtools, "TaskDuration")
    page.wait_for_timeout(1000 * WATCHED_S)
    busy = (_metric(devtools, "TaskDuration") - cpu_s) / WATCHED_S
    note = f"then {busy:.0%} of a core, {_metric(devtools, 'Nodes'):,} nodes"
    return Row(name, size, drawn_s - start_s, EXPECTED_S, cpu_s, note)


def _metric(devtools, name):
    metrics = devtools.send("Performance.getMetrics")["metrics"]
    return next(one["value"] for one in metrics if one["name"] == name)
