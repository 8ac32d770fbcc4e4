"""One row of the table: what was timed, and what a user would put up with."""

import sys
import time
from typing import NamedTuple

SIZES = ("small", "large")


class Row(NamedTuple):
    name: str
    size: str
    seconds: float | None
    """None for what was not timed."""
    expected_s: float = 1
    cpu_s: float | None = None
    note: str = ""

    @property
    def gap(self):
        return (self.seconds or 0) / self.expected_s

    def __str__(self):
        cells = [f"{self.gap:.1f}", *map(_ms, (self.seconds, self.cpu_s, self.expected_s))]
        figures = [f"{cell if self.seconds else '-':>9}" for cell in cells]
        return f"{''.join(figures)}  {self.size:<6}{self.name}  {self.note}".rstrip()


def _ms(seconds):
    return "-" if seconds is None else f"{1000 * seconds:,.0f}"


def timed(work, cpu_clock):
    """Its result, seconds, and the processor seconds that it added to `cpu_clock`."""
    start_s, cpu_s = time.perf_counter(), cpu_clock()
    result = work()
    return result, time.perf_counter() - start_s, cpu_clock() - cpu_s


def print_table(rows):
    """Worst first. Each row also goes to standard error as it comes."""
    table = []
    for row in rows:
        print(row, file=sys.stderr)
        table.append(row)
    print(*(f"{title:>8}" for title in (" x expect", "ms", "CPU ms", "expected")), " input what")
    print(*sorted(table, key=lambda row: -row.gap), sep="\n")
