"""How training shows its progress."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol, TypeVar

from rich.console import Console
from rich.progress import Progress

Step = TypeVar("Step")


class Track(Protocol):
    def __call__(self, steps: Sequence[Step], description: str, /) -> Iterable[Step]:
        """Yield the steps, showing how many are done."""


def silently(steps: Sequence[Step], description: str, /) -> Iterable[Step]:
    return steps


@contextmanager
def on_stderr() -> Iterator[Track]:
    """Bars on a terminal, and a line for each stage in a log."""
    console = Console(stderr=True)

    def track(steps: Sequence[Step], description: str, /) -> Iterable[Step]:
        if not console.is_terminal:
            console.out(f"{description}...")
        return bars.track(steps, description=description)

    with Progress(console=console, disable=not console.is_terminal) as bars:
        yield track
