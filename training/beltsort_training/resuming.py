"""Gives a long fit a folder of checkpoints, which lasts until its model is saved."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from beltsort_training.methods.method import Method

SUFFIX = ".checkpoint"


@contextmanager
def resumable(method: Method, out: Path) -> Iterator[Method]:
    """The method, keeping its checkpoints beside `out`. They stay if the block fails."""
    if not method.checkpointed:
        yield method
        return
    folder = Path(f"{out.resolve()}.checkpoints")
    yield replace(method, fit_encoder=method.checkpointed(folder))
    for path in folder.glob(f"*{SUFFIX}"):
        path.unlink()
    with suppress(OSError):  # It holds something of the user's.
        folder.rmdir()
