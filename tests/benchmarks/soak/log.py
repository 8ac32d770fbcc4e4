"""The raw results. Each process appends them to a file as they come, and keeps none in memory."""

import json
import time
from collections import defaultdict
from types import SimpleNamespace


class Log:
    def __init__(self, folder, name):
        self._file = (folder / f"{name}.jsonl").open("ab", buffering=0)

    def note(self, kind, **fields):
        entry = {"kind": kind, "t_ns": time.monotonic_ns()} | fields
        self._file.write(json.dumps(entry).encode() + b"\n")


def read(folder):
    """Every log's entries, by kind and oldest first."""
    entries = defaultdict(list)
    for path in folder.glob("*.jsonl"):
        for row in path.read_text().splitlines():
            entry = SimpleNamespace(**json.loads(row))
            entries[entry.kind].append(entry)
    for its in entries.values():
        its.sort(key=lambda entry: entry.t_ns)
    return entries


def clock(entries, t_ns):
    """Minutes and seconds into the run."""
    minutes, seconds = divmod((t_ns - entries["run"][0].t_ns) / 1e9, 60)
    return f"{minutes:02.0f}:{seconds:06.3f}"
