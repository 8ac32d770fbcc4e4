"""Pages, lot summaries and an export, from a line with 10 million stored verdicts.

python -m tests.benchmarks.full_store [VERDICTS]

It needs 1.5 GB in the temporary folder, and a few minutes.
"""

import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from itertools import product
from pathlib import Path
from statistics import median

from beltsort.records.writer import Writer
from tests.daemon.rig import Served, write_config
from tests.records.made_up import accepted, rejected, store

LIMIT_MS = 50
SHARES = {"small": 0.001, "day": 0.899, "exported": 0.1}
COPY = """
    WITH RECURSIVE count(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM count WHERE n < :copies)
    INSERT INTO verdicts ({0}) SELECT {0} FROM count CROSS JOIN pattern
"""


def fill(state_dir, lot, count):
    """A lot of made-up verdicts, one in twenty a reject."""
    with Writer(state_dir) as writer:
        store(writer, rejected(lot=lot), *[accepted(lot=lot)] * 19)
    with closing(sqlite3.connect(state_dir / "records.db")) as database, database:
        last = "SELECT * FROM verdicts ORDER BY id DESC LIMIT 20"
        database.execute(f"CREATE TEMPORARY TABLE pattern AS {last}")
        columns = ", ".join(column[0] for column in database.execute(last).description[1:])
        database.execute(COPY.format(columns), {"copies": count // 20 - 1})


def time_ms(line, route):
    """The median of five, and the API's processor time for each, which other work does not sway."""

    def once():
        start_s = time.perf_counter()
        line.http.get(route).raise_for_status()
        return 1000 * (time.perf_counter() - start_s)

    api = line.child("api")
    before_s = sum(api.cpu_times()[:2])
    return median(once() for _ in range(5)), 1000 * (sum(api.cpu_times()[:2]) - before_s) / 5


def export(line, lot):
    api, rows, memory_mb = line.child("api"), 0, []
    start_s = time.perf_counter()
    with line.http.stream("GET", f"/v1/lots/{lot['id']}/verdicts.csv") as reply:
        for chunk in reply.iter_bytes(1 << 20):
            rows += chunk.count(b"\n")
            memory_mb.append(api.memory_info().rss / 1e6)
    assert rows == lot["kernels"] + 1
    print(
        f"export: {lot['kernels']:,} verdicts in {time.perf_counter() - start_s:.0f} s; the API "
        f"had {memory_mb[0]:.0f} MB at its start, and {max(memory_mb):.0f} MB at most"
    )


def measure(line, total):
    lots = {lot["name"]: lot for lot in line.http.get("/v1/lots").json()["items"]}
    filters = product((0, total // 2, total - 2000), ("", "accept", "reject"), ("", *SHARES, "no"))
    pages = [f"/v1/verdicts?limit=1000&after={a}&decision={d}&lot={lot}" for a, d, lot in filters]
    ends = ("", "/report", "/report.html")
    summaries = ["/v1/lots", *(f"/v1/lots/{lots[lot]['id']}{e}" for lot in SHARES for e in ends)]
    worst_ms = 0
    for what, routes in (("page", pages), ("summary", summaries)):
        timed = [(*time_ms(line, route), route) for route in routes]
        (ms, _, route), cpu_ms = max(timed), max(cpu_ms for _, cpu_ms, _ in timed)
        print(f"slowest {what} of {len(routes)}: {ms:.1f} ms, {route}; most CPU {cpu_ms:.0f} ms")
        worst_ms = max(worst_ms, ms)
    export(line, lots["exported"])
    return worst_ms


def main(total=10_000_000):
    with tempfile.TemporaryDirectory() as name:
        (state_dir := Path(name) / "state").mkdir()
        for lot, share in SHARES.items():
            fill(state_dir, lot, round(share * total))
        size = (state_dir / "records.db").stat().st_size
        print(f"{total:,} made-up verdicts, {size / total:.0f} bytes each")
        with Served(write_config(Path(name))) as line:
            return measure(line, total) > LIMIT_MS


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
