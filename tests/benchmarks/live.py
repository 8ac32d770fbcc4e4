"""Runs `beltsort bench` on each target and each untuned load, and prints a line for each.

python -m tests.benchmarks.live [NAME ...] [--seconds 8] [--rate N | --search] [--replay]

Each runs at its own rate unless told otherwise. It exits 1 if one is not held, or misses its bound.
"""

import argparse
import json
import math
import sys
from dataclasses import dataclass

from tests.benchmarks import stock
from tests.daemon.rig import run

REPLAYED_LINES = 4000


@dataclass(frozen=True)
class Case:
    rate_hz: int
    options: str = ""
    data: str = "almonds"
    method: str = "auto"
    most_p99_ms: float = math.inf
    most_daemon_cores: float = math.inf


CASES = {
    "full": Case(2700),
    "proto-ds": Case(2000, method="proto-ds"),
    "multi-roi": Case(8000, "--bands 24", data="24-bands"),
    "latency": Case(670, most_p99_ms=8),
    "idle": Case(670, "--load 0", most_daemon_cores=0.25),
    "coffee": Case(670, "--product coffee --load 1500", data="coffee"),
    "covered": Case(670, "--load 320"),
    "touching": Case(670, "--touching-rate 0.8"),
    "rejected": Case(670, "--defect-rate 0.5"),
    "n17e": Case(335, "--camera n17e", data="n17e"),
}


def trials(case, arguments):
    load, rate_hz = case.options.split(), arguments.rate or case.rate_hz
    if arguments.replay:
        load = ["--capture", stock.capture(REPLAYED_LINES, *load)]
    done = run(
        *("bench", "--json", "--seconds", arguments.seconds, *load),
        *("--model", stock.model(case.data, case.method)),
        *("--first-rate" if arguments.search else "--rate", rate_hz),
        "--stages" if arguments.stages else "--no-stages",
    )
    return [json.loads(line) for line in done.stdout.splitlines()] or sys.exit(done.stderr)


def shortfalls(case, trial):
    slow = trial["latency_ms"].get("p99", 0) > case.most_p99_ms
    busy = trial["daemon_cores"] > case.most_daemon_cores
    return [
        *trial["shortfalls"],
        *[f"p99 is over {case.most_p99_ms} ms"] * slow,
        *[f"the daemon takes over {case.most_daemon_cores} cores"] * busy,
    ]


def described(trial):
    latency = "/".join(f"{trial['latency_ms'].get(mark, 0):.1f}" for mark in ("p50", "p99", "max"))
    cores = " ".join(f"{name[:3]} {share:.2f}" for name, share in trial["cores_by_process"].items())
    stages = " ".join(f"{name} {each['us_per_line']:.0f}" for name, each in trial["stages"].items())
    return (
        f"{trial['line_rate_hz']:>6,.0f} lines/s, {trial['kernels'] / trial['seconds']:>5,.0f} "
        f"kernels/s, {trial['rejected'] / max(trial['kernels'], 1):>3.0%} rejected; "
        f"p50/p99/max {latency} ms; daemon {trial['daemon_cores']:.2f} cores ({cores}); "
        f"{trial['pss_mb']['total']} MB{f'; µs a line: {stages}' * bool(stages)}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(CASES))
    parser.add_argument("--seconds", type=float, default=8)
    parser.add_argument("--rate", type=int, help="lines/s; with --search, where that begins")
    parser.add_argument("--search", action="store_true", help="find the highest rate that is held")
    parser.add_argument("--stages", action="store_true", help="also time each stage")
    parser.add_argument("--replay", action="store_true", help="draw the lines beforehand")
    arguments, failed = parser.parse_args(), False
    if unknown := set(arguments.names) - set(CASES):
        parser.error(f"there is no {min(unknown)}; choose from {', '.join(CASES)}")
    for name in arguments.names or CASES:
        tried = trials(CASES[name], arguments)
        best = [trial for trial in tried if not trial["shortfalls"]] or tried
        wanting = shortfalls(CASES[name], best[-1])
        print(f"{name:<10}{described(best[-1])}: {'; '.join(wanting) or 'HELD'}", flush=True)
        failed |= bool(wanting)
    return failed


if __name__ == "__main__":
    sys.exit(main())
