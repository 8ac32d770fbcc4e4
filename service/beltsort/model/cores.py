"""Gives a heavy model a GPU, or the cores to be had. A light one stays on its caller's thread."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from beltsort.model.pace import Pace
from beltsort.model.session import Model, Provider

LIGHT_S = 0.001
"""A model that takes less for a kernel is not worth the round trip to a GPU."""
SHORTEST_SHARE_S = 0.002
"""Of a kernel's work, for each thread. With less, waking the thread costs what it saves."""
_CGROUPS, _OWN_CGROUP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def load_on_cores(folder: Path, provider: Provider, cores: int) -> Model:
    """The model on as many threads as it can keep busy, up to one for each of the `cores`."""
    if provider == "cuda" or (provider == "cpu" and cores < 2):
        return Model(folder, provider)
    model = Model(folder, "cpu")
    kernel_s = Pace.of(model).seconds[1]
    if kernel_s < LIGHT_S:
        return model
    return Model(folder, provider, threads=max(min(int(kernel_s / SHORTEST_SHARE_S), cores), 1))


def load_for_a_line(folder: Path, provider: Provider) -> Model:
    """One core is left to the ejector, the camera and the records."""
    return load_on_cores(folder, provider, usable_cores() - 1)


def usable_cores() -> int:
    """Those that this process may run on, and that its quota lets it keep busy."""
    return max(min([os.process_cpu_count() or 1, *_quotas()]), 1)


def _quotas() -> Iterator[int]:
    """In whole cores, of its cgroup (version 2) and those above: a service's is not at the top."""
    with contextlib.suppress(OSError):
        own = Path(_OWN_CGROUP.read_text().rpartition("0::/")[2].strip())
        for group in (own, *own.parents):
            with contextlib.suppress(OSError, ValueError):  # Without a quota it says `max`.
                quota_us, period_us = map(int, (_CGROUPS / group / "cpu.max").read_text().split())
                yield quota_us // period_us
