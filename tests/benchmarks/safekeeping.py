"""Backup and restore of a large store, and catching up with a large backlog.

python -m tests.benchmarks.safekeeping [VERDICTS [FORWARDED]]

With 10 million verdicts it needs 5 GB in the temporary folder, and PostgreSQL's programs.
"""

import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from multiprocessing import get_context
from pathlib import Path

from beltsort.daemon.backup.backup import back_up
from beltsort.daemon.backup.restore import restore
from beltsort.records.forward.forwarder import Forwarder
from beltsort.records.writer import Writer
from tests.api.served import configured
from tests.benchmarks.full_store import fill
from tests.records.made_up import accepted, store
from tests.records.postgres import Postgres


@contextmanager
def timed(what, rows):
    start_s, start_cpu_s = time.perf_counter(), time.thread_time()
    yield
    wall_s, cpu_s = time.perf_counter() - start_s, time.thread_time() - start_cpu_s
    rates = f"{rows / wall_s:,.0f} verdicts a second, {rows / cpu_s:,.0f} a CPU second"
    print(f"{what} of {rows:,}: {wall_s:.1f} s, {cpu_s:.1f} s of CPU; {rates}", flush=True)


def unqueued_s():
    """A clock that stands while this thread waits for a core, which other work would sway."""
    waited_ns = int(Path("/proc/thread-self/schedstat").read_text().split()[1])
    return time.perf_counter() - waited_ns / 1e9


def slowest_commit_ms(writer, going_on):
    """At the reference load: ten verdicts, ten times a second."""
    slowest_s = 0
    while going_on():
        start_s = unqueued_s()
        store(writer, *[accepted()] * 10)
        slowest_s = max(slowest_s, unqueued_s() - start_s)
        time.sleep(0.1)
    return 1000 * slowest_s


def timed_backup(line, path, total):
    with timed("backup", total):
        back_up(line, path)


def back_up_while_recording(line, path, total):
    with Writer(line.state_dir) as writer, ProcessPoolExecutor(1, get_context("spawn")) as pool:
        backup, start_s = pool.submit(timed_backup, line, path, total), time.monotonic()
        during_ms = slowest_commit_ms(writer, lambda: not backup.done())
        backup.result()
        as_long_s = 2 * time.monotonic() - start_s
        after_ms = slowest_commit_ms(writer, lambda: time.monotonic() < as_long_s)
    print(f"slowest commit: {during_ms:.0f} ms during the backup, {after_ms:.0f} ms after it")
    sizes_mb = [file.stat().st_size / 1e6 for file in (line.state_dir / "records.db", path)]
    print("{:.0f} MB of records, {:.0f} MB of backup".format(*sizes_mb))


def catch_up(state_dir, rows):
    with Postgres(durable=True) as postgres:
        config, sent = configured(state_dir, forward=postgres.new_plant()), 0
        forwarder = Forwarder(config.forward, config.line.name, state_dir)
        with closing(forwarder), timed("forwarding", rows):
            while sent < rows:
                sent += forwarder.step(time.monotonic())
        (size,) = postgres.ask("SELECT pg_total_relation_size('beltsort.verdicts') AS bytes")
        print(f"{size['bytes'] / sent:.0f} bytes a verdict in PostgreSQL")


def main(total=10_000_000, forwarded=1_000_000):
    with tempfile.TemporaryDirectory() as name:
        (state_dir := Path(name) / "state").mkdir()
        fill(state_dir, "day", total)
        backup = Path(name) / "backup.zip"
        back_up_while_recording(configured(state_dir).line, backup, total)
        with timed("restore", total):
            restore(configured(Path(name) / "new").line, backup)
        catch_up(state_dir, min(forwarded, total))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
