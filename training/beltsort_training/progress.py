"""How training shows its progress."""

import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from rich.console import Console
from rich.progress import Progress


class Track(Protocol):
    def __call__[Step](self, steps: Sequence[Step], description: str, /) -> Iterable[Step]:
        """Yield the steps, showing how many are done."""


def silently[Step](steps: Sequence[Step], description: str, /) -> Iterable[Step]:
    return steps


@contextmanager
def on_stderr() -> Iterator[Track]:
    """Bars on a terminal, and lines in a log."""
    if not sys.stderr.isatty():
        yield _in_lines
        return
    with Progress(console=Console(stderr=True)) as bars:
        yield lambda steps, description: bars.track(steps, description=description)


def _in_lines[Step](steps: Sequence[Step], description: str, /) -> Iterable[Step]:
    """`Finding kernels: 2 of 5`, about ten times a stage. The daemon's training job reads these."""
    every = math.ceil(len(steps) / 10)
    for done, step in enumerate(steps):
        if done % every == 0:
            print(f"{description}: {done} of {len(steps)}", file=sys.stderr, flush=True)
        yield step
    print(f"{description}: {len(steps)} of {len(steps)}", file=sys.stderr, flush=True)
