"""The rows that `inspect` prints for captures, one or many."""

import logging
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import KW_ONLY, asdict, dataclass, field, replace
from datetime import UTC, datetime
from itertools import batched
from pathlib import Path

from beltsort.captures.capture import Capture, find_captures, open_capture
from beltsort.captures.tables import is_table
from beltsort.cli.rows import Row
from beltsort.errors import BeltsortError, CaptureError, ModelError, TableError
from beltsort.model.cores import load_on_cores
from beltsort.model.session import Model, Provider
from beltsort.pipeline import offline
from beltsort.pipeline.overlay import Outline, Overlay
from beltsort.verdict import Verdict

_ROUND = 16
"""Captures for each worker before their rows must have been printed. This bounds the memory."""


@dataclass(frozen=True)
class Order:
    """How to inspect each of many captures. Its paths are absolute, for other machines."""

    model: Path | None
    white: Path | None
    dark: Path | None
    _: KW_ONLY
    provider: Provider
    max_lines: int | None
    model_id: str | None = None

    def files(self, captures: Sequence[Path]) -> list[Path]:
        """What a worker must see. One that is missing here too is merely a bad capture."""
        paths = filter(None, (self.model, self.white, self.dark, *captures))
        return [path.absolute() for path in paths if os.access(path, os.R_OK)]


@dataclass
class Outcome:
    """A capture gives all of its rows or, with a `failure`, none."""

    rows: list[Row] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    failure: str | None = None


def captures_in(inputs: Sequence[Path]) -> list[Path]:
    """The scans below each folder. Anything else stays, to be opened or refused in its turn."""
    captures = []
    for path in inputs:
        found = []
        with suppress(CaptureError, OSError):
            found = find_captures(path) if path.is_dir() else []
        captures += found or [path]
    return captures


def capture_rows(
    capture: Capture, model: Model | None, max_lines: int | None, picture: Overlay | None = None
) -> Iterator[Row]:
    found = offline.inspect_capture(capture, model, max_lines or offline.MAX_LINES)
    for number, (kernel, verdict) in enumerate(found, 1):
        if picture:
            decision = verdict.decision if verdict else None
            picture.outlines.append(Outline(number, kernel.place, kernel.mask, decision))
        yield verdict_row(number, verdict) if verdict else {"id": number} | asdict(kernel.place)


def verdict_row(number: int, verdict: Verdict) -> Row:
    return replace(verdict, id=number, time=datetime.now(UTC)).as_json()


def inspect_each(captures: Sequence[Path], order: Order) -> Iterator[Outcome]:
    """In their order, on joblib's current back end."""
    from joblib import Parallel, delayed, effective_n_jobs

    size = _ROUND * effective_n_jobs(None)
    with Parallel(return_as="generator", batch_size=1) as parallel:
        for paths in batched(captures, size, strict=False):
            yield from parallel(delayed(_inspect)(path.absolute(), order) for path in paths)


def _inspect(path: Path, order: Order) -> Outcome:
    """A model that cannot be used is no fault of the capture's, and ends the whole run."""
    model = load_on_cores(order.model, order.provider, cores=1) if order.model else None
    if model and model.id != order.model_id:
        raise ModelError(
            f"{order.model}: a worker finds model {model.id} there, not {order.model_id}; "
            "leave the folder as it is during a run, and the same on every machine"
        )
    outcome = Outcome()
    try:
        if is_table(path):
            raise TableError(f"{path}: a table is inspected on its own, and on this machine")
        with _overhearing(outcome.warnings):
            capture = open_capture(path, order.white, order.dark)
            outcome.rows = list(capture_rows(capture, model, order.max_lines))
    except BeltsortError as error:
        outcome.failure = str(error) if str(path) in str(error) else f"{path}: {error}"
    return outcome


@contextmanager
def _overhearing(warnings: list[str]) -> Iterator[None]:
    """This thread's warnings would otherwise stay in a worker's log, unread."""
    thread, log = threading.get_ident(), logging.getLogger("beltsort")

    class Listener(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.thread == thread:
                warnings.append(record.getMessage())

    log.addHandler(listener := Listener(logging.WARNING))
    try:
        yield
    finally:
        log.removeHandler(listener)
