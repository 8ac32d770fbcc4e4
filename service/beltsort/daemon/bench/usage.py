"""What stages and processes take of the machine."""

import os
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Self, TypedDict

_PAGE_MB = os.sysconf("SC_PAGE_SIZE") / 1e6
_TICK_S = 1 / os.sysconf("SC_CLK_TCK")


class Stage(TypedDict):
    us_per_line: float
    us_per_kernel: float | None
    copies: float
    """Its time over that of a plain memory copy of the same lines."""


class Reading(NamedTuple):
    t_s: float
    cpu_s: dict[str, float]
    resident_mb: float

    @classmethod
    def of(cls, pids: Mapping[str, int]) -> Self:
        """Fields 14, 15 and 24 in proc_pid_stat(5)."""
        stats = {
            name: Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
            for name, pid in pids.items()
        }
        cpu_s = {name: (int(stat[11]) + int(stat[12])) * _TICK_S for name, stat in stats.items()}
        resident_mb = sum(int(stat[21]) for stat in stats.values()) * _PAGE_MB
        return cls(time.monotonic(), cpu_s, resident_mb)

    def cores_since(self, before: Self) -> dict[str, float]:
        seconds = self.t_s - before.t_s
        return {name: (cpu_s - before.cpu_s[name]) / seconds for name, cpu_s in self.cpu_s.items()}


def proportional_mb(pid: int) -> float:
    """A shared page counts in equal parts for all that use it. Asking holds the process up."""
    found = re.search(r"^Pss: +(\d+) kB", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)
    return int(found[1]) * 1024 / 1e6 if found else 0
