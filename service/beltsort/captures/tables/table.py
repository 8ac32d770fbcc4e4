"""A table: its headings, found below any title, and the rows under them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from beltsort.captures.labels import normalise_label
from beltsort.captures.tables.headings import column_name, heading_score
from beltsort.captures.tables.sheet import Row, Sheet, text_sheets
from beltsort.captures.text import MB, decode, read_bytes
from beltsort.errors import TableError

MAX_TABLE_BYTES = 256 * MB
MAX_COLUMNS = 16_384
MAX_ROWS = 1_048_576
MAX_TITLE_ROWS = 100

_TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
_OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers")
_SUMMARIES = frozenset(("total", "totals", "grand total", "sum", "mean", "average", "stdev"))


@dataclass(frozen=True)
class Table:
    path: Path
    headings: Row
    sheet: Sheet

    def refusal(self, cause: str, row: Row | None = None) -> TableError:
        return TableError(f"{self.path}, line {(row or self.headings).line}: {cause}")

    def column(self, name: str) -> int | None:
        """Where the column of this name is, however it is capitalised or spaced."""
        found = [at for at, cell in enumerate(self.headings.cells) if column_name(cell) == name]
        if len(found) > 1:
            raise self.refusal(f"{len(found)} columns are headed `{name}`. Rename all but one.")
        return found[0] if found else None

    def rows(self) -> Iterator[Row]:
        """The rows that hold data, each with a cell for every heading."""
        headings, last = self.headings.cells, None
        for row in self.sheet.rows():
            if row.line > MAX_ROWS:
                raise self.refusal(f"this is past the limit of {MAX_ROWS:,} rows. Split it.", row)
            if row.line <= self.headings.line:
                continue
            if row.fault:
                raise self.refusal(f"the row has no cells ({row.fault}). Check its quotes.", row)
            # Files that were joined end to end repeat their headings.
            if row.cells == headings or _is_filler(row):
                continue
            if any(cell.strip() for cell in row.cells[len(headings) :]):
                raise self.refusal(
                    f"the row has {len(row.cells)} cells under {len(headings)} headings. "
                    "Put quotes round cells that hold the separator, such as decimal commas.",
                    row,
                )
            row.cells.extend([""] * (len(headings) - len(row.cells)))
            last = row
            yield row
        if last is None:
            raise self.refusal("there are no rows under these headings. Add the data.")
        self._check_no_summary(last)

    def _check_no_summary(self, last: Row) -> None:
        """A closing `Total` would pass for an object. But `average` may well be a grade."""
        for word in _SUMMARIES.intersection(cell.strip(" :").lower() for cell in last.cells):
            earlier = (row for row in self.sheet.rows() if row.line < last.line)
            if not any(word in map(normalise_label, row.cells) for row in earlier):
                raise self.refusal(f"this `{word}` row looks like a summary. Delete it.", last)


class _Reading(NamedTuple):
    sheet: Sheet
    headings: Row
    score: int


def is_table(path: Path) -> bool:
    """Whether the name is a table's rather than a capture's."""
    suffixes = _TEXT_SUFFIXES + _WORKBOOK_SUFFIXES + _OTHER_SPREADSHEETS
    return path.suffix.lower() in suffixes and not path.is_dir()


def read_table(path: Path) -> Table:
    """The table in a text file or workbook: the reading under which most headings make sense."""
    readings = sorted(map(_best_reading, _sheets(path)), key=lambda found: -found.score)
    if not readings or readings[0].score < 2:
        raise TableError(
            f"{path}: none of its first {MAX_TITLE_ROWS} rows holds the headings. Head a table of "
            f"spectra with `label` and up to {MAX_COLUMNS:,} wavelengths, one a column; or "
            "one of boxes with capture, first_line, last_line, first_sample, last_sample and label."
        )
    best, *others = readings
    # A sheet of notes may hold a few numbers; one that has half as many headings is a table.
    if _is_workbook(path) and others and others[0].score > max(2, best.score / 2):
        raise TableError(
            f"{path}: both the sheets {best.sheet.name!r} and {others[0].sheet.name!r} hold a "
            "table. Put all rows on one sheet, or hide the other."
        )
    return Table(path, best.headings, best.sheet)


def label_in(row: Row, column: int | None) -> str | None:
    """A label, group or other name in its one spelling; None if it is blank or has no column."""
    return None if column is None else normalise_label(row.cells[column]) or None


def _sheets(path: Path) -> list[Sheet]:
    if path.suffix.lower() in _OTHER_SPREADSHEETS:
        raise TableError(f"{path}: {path.suffix} files are not read. Save it as xlsx or CSV.")
    content = read_bytes(path, MAX_TABLE_BYTES, TableError)
    if not _is_workbook(path):
        return text_sheets(decode(content))
    from beltsort.captures.tables.workbook import workbook_sheets

    return workbook_sheets(content, path)


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() in _WORKBOOK_SUFFIXES


def _best_reading(sheet: Sheet) -> _Reading:
    """The headings are the first likely row that no later one beats by far, as data might just."""
    best = _Reading(sheet, Row(0, []), 0)
    for row in islice(sheet.rows(), MAX_TITLE_ROWS):
        score = heading_score(row.cells) if len(row.cells) <= MAX_COLUMNS else 0
        if score > 1.5 * best.score:
            best = _Reading(sheet, row, score)
    return best


def _is_filler(row: Row) -> bool:
    """An empty row, or a `#` comment."""
    filled = list(islice(filter(str.strip, row.cells), 2))
    return not filled or (len(filled) == 1 and row.cells[0].startswith("#"))
