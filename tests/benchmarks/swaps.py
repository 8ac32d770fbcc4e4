"""Whether the simulated FX17 line holds 670 lines/s through 20 model swaps, while an export runs
and an event-stream client has stalled.

python -m tests.benchmarks.swaps [MODEL]

The swaps are between MODEL and a copy with another id, so that all decisions can be compared with
those made at leisure.
"""

import json
import shutil
import sqlite3
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
import psutil

from beltsort.daemon.bench.audit import audit
from beltsort.daemon.demo import simulated_line
from beltsort.daemon.supervisor import Daemon
from beltsort.model.shelf import Shelf
from beltsort_models import bundled
from tests.benchmarks.full_store import fill

RATE_HZ, SECONDS, SWAPS, EARLIER = 670, 45, 20, 500_000


def twin_of(model, folder):
    shutil.copytree(model, folder)
    card = json.loads((folder / "card.json").read_text())
    (folder / "card.json").write_text(json.dumps(card | {"provenance": {"copy of": model.name}}))
    return folder


def export_until(http, done):
    rows = 0
    while not done.is_set():
        with http.stream("GET", "/v1/lots/1/verdicts.csv") as reply:
            for chunk in reply.iter_bytes():
                rows += chunk.count(b"\n")
                if done.is_set():
                    break
    return rows


def disturb(daemon, http, ids):
    while not daemon.line.status().ready:
        daemon.watch(0.1)
    done, swaps_s = threading.Event(), []
    with ThreadPoolExecutor() as pool, http.stream("GET", "/v1/verdicts/stream?after=0"):
        exported = pool.submit(export_until, http, done)
        try:
            for number in range(SWAPS):
                start_s = time.monotonic()
                http.post(f"/v1/models/{ids[number % 2]}/activate").raise_for_status()
                swaps_s.append(time.monotonic() - start_s)
                daemon.watch(max(1.5 - swaps_s[-1], 0))
        finally:
            done.set()
    processes = map(psutil.Process, daemon.pids.values())
    print(f"{SWAPS} swaps, the slowest {max(swaps_s):.2f} s; {exported.result():,} rows exported")
    print(f"{sum(each.memory_info().rss for each in processes) / 1e6:.0f} MB in five processes")


def main(model, folder):
    (state_dir := folder / "state").mkdir()
    config = simulated_line(state_dir, "fx17", model, 0, RATE_HZ, RATE_HZ * SECONDS)
    fill(state_dir, "earlier", EARLIER)
    ids = [Shelf(state_dir).add(each) for each in (twin_of(model, folder / "twin"), model)]
    with Daemon(config) as daemon:
        bearer = {"Authorization": f"Bearer {(state_dir / 'token').read_text().strip()}"}
        with httpx.Client(base_url=daemon.url, headers=bearer, trust_env=False, timeout=60) as http:
            disturb(daemon, http, ids)
        while "stream has ended" not in str(daemon.line.status().reasons):
            daemon.watch(0.5)
        daemon.stop()
        lines_lost = RATE_HZ * SECONDS - daemon.line.status().inspector.lines_inspected
    with closing(sqlite3.connect(state_dir / "records.db")) as database, database:
        database.execute("DELETE FROM verdicts WHERE id <= ?", [EARLIER])
    found = audit(config, RATE_HZ * SECONDS, lines_lost)
    print(f"{found.kernels:,} simulated kernels, latency in ms {found.latency_ms}")
    print(f"not held: {'; '.join(found.shortfalls)}" if found.shortfalls else "held")
    return bool(found.shortfalls)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        sys.exit(main(Path(sys.argv[1]) if sys.argv[1:] else bundled("fx17"), Path(name)))
