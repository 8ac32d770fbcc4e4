"""Each process's own memory over the run, and whether it grew while nothing was replaced."""

from itertools import groupby
from operator import attrgetter

MOST_GROWTH_MB, MOST_GROWTH_FILES = 5, 10
COLUMNS = 10
SHORTEST_MINUTES = 5
"""Of the second half. In less, warming up and backlogs would pass for leaks."""


def check(entries):
    """Prints two tables, and says whether memory was flat: None if the run is too short."""
    by_name = groupby(sorted(entries["weight"], key=attrgetter("name")), attrgetter("name"))
    weights = {name: list(its) for name, its in by_name}
    print(f"  The least MB in each {COLUMNS}th of the run; * marks a new process")
    for name, its in weights.items():
        print(f"  {name:11}", *_over_time(its))
    spared_ns = entries["spared"][0].t_ns
    if entries["final"][0].t_ns - spared_ns < SHORTEST_MINUTES * 60e9:
        return None
    print("  The second half, in which none is replaced: its second fifth against its last")
    print(f"  {'':16}age min  early MB   late MB   peak MB    MB an hour   open files   cores")
    flat = [_compare(name, its, spared_ns) for name, its in weights.items()]
    return all(flat)


def _parts(weights, count):
    size = len(weights) / count
    return [
        weights[int(n * size) : max(int((n + 1) * size), int(n * size) + 1)] for n in range(count)
    ]


def _over_time(weights):
    pid = weights[0].pid
    for part in _parts(weights, COLUMNS):
        yield f"{_least(part, 'mb'):6.1f}{' ' if part[-1].pid == pid else '*'}"
        pid = part[-1].pid


def _compare(name, weights, spared_ns):
    """The first fifth is left out, since a process may have only just begun."""
    spared = [weight for weight in weights if weight.t_ns > spared_ns]
    _, early, _, _, late = _parts(spared, 5)
    life = [weight for weight in weights if weight.pid == spared[-1].pid]
    age_s = (life[-1].t_ns - life[0].t_ns) / 1e9
    mb, files, t_ns = (
        [_least(part, key) for part in (early, late)] for key in ("mb", "files", "t_ns")
    )
    flat = mb[1] - mb[0] <= MOST_GROWTH_MB and files[1] - files[0] <= MOST_GROWTH_FILES
    flat &= spared[0].pid == spared[-1].pid
    print(
        f"  {'ok  ' if flat else 'FAIL'} {name:11}{age_s / 60:7.1f}{mb[0]:10.1f}{mb[1]:10.1f}"
        f"{max(weight.mb for weight in weights):10.1f}"
        f"{(mb[1] - mb[0]) / max(t_ns[1] - t_ns[0], 1) * 3600e9:+14.1f}"
        f"{files[0]:7.0f} to{files[1]:3.0f}{(life[-1].cpu_s - life[0].cpu_s) / max(age_s, 1):8.2f}"
    )
    return flat


def _least(weights, key):
    """A leak raises the floor. A backlog during a fault does not."""
    return min(map(attrgetter(key), weights))
