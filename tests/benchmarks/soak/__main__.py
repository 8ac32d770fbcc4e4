"""A long run of the simulated reference load, with Modbus valves and random faults.

Run `python -m tests.benchmarks.soak --minutes 60 --seed 1`. It exits 1 unless the sums are exact,
nothing passed uninspected and memory was flat. The raw results stay in a folder, which
`--judge FOLDER` goes through again.
"""

import argparse
import signal
import sys
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path

from beltsort.records.reader import Reader
from tests.benchmarks.soak import escapes, log, memory, sums
from tests.benchmarks.soak.rig import soak


def judge(folder):
    entries = log.read(folder)
    with Reader(folder / "state") as reader:
        verdicts, events = _everything(reader.verdicts), _everything(reader.events)
    _describe(entries)
    print("Rule 2, the sums")
    exact = sums.check(entries, verdicts, events)
    print("Rule 1, the kernels at the nozzles")
    tight = escapes.check(entries, verdicts, events)
    print("Memory, without shared libraries")
    flat = memory.check(entries)
    memory_flat = "too short to tell" if flat is None else flat
    print(f"sums exact: {exact}; nothing passed uninspected: {tight}; memory flat: {memory_flat}")
    return exact and tight and flat is not False


def _everything(page_after):
    items = []
    while page := page_after(items[-1].id if items else 0, 1000):
        items += page
    return items


def _describe(entries):
    run, final = entries["run"][0], entries["final"][0]
    ready_ns = sum(b.t_ns - a.t_ns for a, b in pairwise(entries["coils"]) if a.ready)
    print(
        f"Simulated FX17 at {run.rate_hz:g} lines/s for {log.clock(entries, final.t_ns)}, seed "
        f"{run.seed}: `ready` written up {ready_ns / (final.t_ns - run.t_ns):.1%} of the time, "
        f"{len(entries['scrape']):,} scrapes, {len(entries['stall'])} stalls of the machine, "
        f"real-time priority: {final.status['ejector']['realtime']}"
    )
    for name, count in sorted(Counter(fault.name for fault in entries["fault"]).items()):
        worst_ns = max(one.t_ns - one.since_ns for one in entries["recovery"] if one.name == name)
        print(f"  {count:3} x {name}: sorting again within {worst_ns / 1e9:.1f} s of its end")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rate", type=float, default=670, help="lines a second")
    parser.add_argument("--every", type=float, default=25, help="seconds between faults, or so")
    parser.add_argument("--only", default="", help="just the faults with this in their names")
    parser.add_argument("--judge", type=Path, metavar="FOLDER", help="an earlier run's results")
    given = parser.parse_args()
    if not (folder := given.judge):
        folder = Path(tempfile.mkdtemp(prefix="beltsort-soak-"))
        print(f"The raw results go to {folder}", flush=True)
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # Leave no process behind.
        soak(folder, given.minutes, given.seed, given.rate, given.every, given.only)
    return judge(folder)


if __name__ == "__main__":
    sys.exit(not main())
