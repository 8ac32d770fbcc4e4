"""A table of boxes: which part of which capture holds which class."""

from dataclasses import dataclass
from pathlib import Path

from beltsort.captures.tables.headings import BOX_COLUMNS
from beltsort.captures.tables.numbers import numbers_in
from beltsort.captures.tables.sheet import Row
from beltsort.captures.tables.table import Table, label_in


@dataclass(frozen=True, kw_only=True)
class Box:
    """Positions count from 0, ends included."""

    capture: Path
    first_line: int
    last_line: int
    first_sample: int
    last_sample: int
    label: str | None
    group: str | None
    centroid: tuple[float, float] | None = None
    """The line and sample of the one kernel that it is about, as in a lab sheet."""
    white: Path | None = None
    dark: Path | None = None
    line: int
    """The line of its row in the table."""


def holds_boxes(table: Table) -> bool:
    """Whether the table is meant as boxes rather than spectra, even if it lacks a column."""
    return sum(table.column(name) is not None for name in BOX_COLUMNS) >= 3


def read_boxes(table: Table) -> list[Box]:
    capture, *edges = (_required(table, name) for name in BOX_COLUMNS)
    label = _required(table, "label") if table.column("value") is None else table.column("label")
    group, white, dark = (table.column(name) for name in ("group", "white", "dark"))
    centroids = _centroids(table)
    boxes = []
    for row, values in numbers_in(table, edges):
        if (values < 0).any() or (values % 1).any():
            raise table.refusal("positions must be whole numbers from 0 up. Correct them.", row)
        first_line, last_line, first_sample, last_sample = map(int, values)
        if first_line > last_line or first_sample > last_sample:
            raise table.refusal("the box ends before it starts. Exchange first and last.", row)
        box = Box(
            capture=_capture_path(table, row, capture),
            first_line=first_line,
            last_line=last_line,
            first_sample=first_sample,
            last_sample=last_sample,
            label=label_in(row, label),
            group=label_in(row, group),
            centroid=centroids.get(row.line),
            white=_reference_path(table, row, white),
            dark=_reference_path(table, row, dark),
            line=row.line,
        )
        boxes.append(box)
    return boxes


def _required(table: Table, name: str) -> int:
    column = table.column(name)
    if column is None:
        raise table.refusal(f"a table of boxes needs a column headed `{name}`. Add it.")
    return column


def _centroids(table: Table) -> dict[int, tuple[float, float]]:
    line, sample = table.column("centroid_line"), table.column("centroid_sample")
    if line is None or sample is None:
        return {}
    return {row.line: (at[0], at[1]) for row, at in numbers_in(table, [line, sample])}


def _reference_path(table: Table, row: Row, column: int | None) -> Path | None:
    if column is None or not row.cells[column].strip():
        return None
    return _capture_path(table, row, column)


def _capture_path(table: Table, row: Row, column: int) -> Path:
    """Relative to the table, and written on any system."""
    written = row.cells[column].strip()
    if not written or min(written) < " ":
        raise table.refusal(f"{written[:80]!r} is no path. Name the box's capture.", row)
    return table.path.parent / written.replace("\\", "/")
