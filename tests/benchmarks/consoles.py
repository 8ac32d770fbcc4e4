"""Holds the reference load with five consoles open, through teach-ins and then training jobs.

python -m tests.benchmarks.consoles [--seconds 90] [--rate 670]
"""

import argparse
import os
import shutil
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import httpx

from beltsort.api.guide.trays import Tray
from beltsort.daemon.bench.audit import audit
from beltsort.daemon.demo import simulated_line
from beltsort.daemon.supervisor import Daemon
from tests.benchmarks import stock
from tests.benchmarks.interfaces.line import finished
from tests.daemon.rig import until

CONSOLES, POLL_S = 5, 0.5
TEACH_INS, TAUGHT_KERNELS, TEACH_IN_S = 3, 5, 5


def lay_trays(state_dir):
    """As if they had been recorded in the guided set-up."""
    for source in stock.trays("almonds").glob("*/*"):
        label, id = source.parent.name, f"{source.parent.name}-{source.name}"
        folder = shutil.copytree(source, state_dir / "trays" / label / id, copy_function=os.link)
        facts = {"kernels": 100, "megabytes": 200, "lines_lost": 0, "cut_short": None}
        tray = Tray(id=id, label=label, accept=label == "good", time=datetime.now(UTC), **facts)
        (folder / "tray.json").write_text(tray.model_dump_json())


def console(http, done):
    """Reads the belt's feed and polls the status, as the Line page does. Gives the feed's bytes."""
    size_bytes, poll_s = 0, 0
    with http.stream("GET", "/v1/belt") as feed:
        for chunk in feed.raise_for_status().iter_raw():
            size_bytes += len(chunk)
            if done.is_set():
                break
            if time.monotonic() > poll_s:
                poll_s = time.monotonic() + POLL_S
                http.get("/v1/status").raise_for_status()
    return size_bytes


def job_s(http, route, **request):
    """From the request to the model on the shelf."""
    start_s = time.monotonic()
    http.post(route, **request).raise_for_status()
    job = finished(http, "/v1/training")
    assert job["state"] == "done", job
    return time.monotonic() - start_s


def teach_ins_s(http):
    def rejects():
        query = {"decision": "reject", "reason": "model", "limit": TAUGHT_KERNELS}
        items = http.get("/v1/kernels", params=query).json()["items"]
        return len(items) == TAUGHT_KERNELS and [item["verdict"]["id"] for item in items]

    http.put("/v1/labels", json={"taught": "new", "ids": until(rejects)}).raise_for_status()
    return [job_s(http, "/v1/teaching", json={}) for _ in range(TEACH_INS)]


def disturb(daemon, http):
    """Until the stream ends. Says whether teach-in was quick enough."""

    def streaming():
        return "stream has ended" not in str(daemon.line.status().reasons)

    done, start_s, jobs = threading.Event(), time.monotonic(), 0
    with ThreadPoolExecutor(CONSOLES) as pool:
        feeds = [pool.submit(console, http, done) for _ in range(CONSOLES)]
        try:
            teaching_s = teach_ins_s(http)
            while streaming():
                if http.get("/v1/training").json()["state"] != "running":
                    http.post("/v1/training").raise_for_status()
                    jobs += 1
                daemon.watch(POLL_S)
        finally:
            done.set()
            daemon.stop()
    fed_kb_s = min(feed.result() for feed in feeds) / 1000 / (time.monotonic() - start_s)
    print(f"{CONSOLES} feeds of {fed_kb_s:.0f} kB/s or more; {jobs} training jobs begun")
    print(f"teach-in took {', '.join(f'{seconds:.1f}' for seconds in teaching_s)} s")
    assert jobs, "the stream ended before a training job began; give more --seconds"
    return max(teaching_s) <= TEACH_IN_S


def main(state_dir, rate_hz, seconds):
    lines = rate_hz * seconds
    config = simulated_line(state_dir, "fx17", stock.model(), 0, rate_hz, lines)
    lay_trays(state_dir)
    with Daemon(config) as daemon:
        bearer = {"Authorization": f"Bearer {(state_dir / 'token').read_text().strip()}"}
        with httpx.Client(base_url=daemon.url, headers=bearer, trust_env=False, timeout=60) as http:
            quick = disturb(daemon, http)
        lines_lost = lines - daemon.line.status().inspector.lines_inspected
    found = audit(config, lines, lines_lost)
    print(f"{found.kernels:,} simulated kernels, latency in ms {found.latency_ms}")
    print(f"not held: {'; '.join(found.shortfalls)}" if found.shortfalls else "held")
    return bool(found.shortfalls) or not quick


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=90)
    parser.add_argument("--rate", type=int, default=670)
    arguments = parser.parse_args()
    stock.FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=stock.FOLDER) as name:  # The trays are linked into it.
        sys.exit(main(Path(name), arguments.rate, arguments.seconds))
