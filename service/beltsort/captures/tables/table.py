"""A table: its headings, found below any title, and the rows under them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from beltsort.captures.labels import normalise_label
from beltsort.captures.tables.headings import column_name, recognised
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
        headings, count = self.headings.cells, 0
        for row in self.sheet.rows():
            if row.line > MAX_ROWS:
                raise self.refusal(f"this is past the limit of {MAX_ROWS:,} rows. Split it.", row)
            # Files that were joined end to end repeat their headings.
            if row.line <= self.headings.line or row.cells == headings or _is_filler(row):
                continue
            if any(cell.strip() for cell in row.cells[len(headings) :]):
                raise self.refusal(
                    f"the row has {len(row.cells)} cells under {len(headings)} headings. "
                    "Put quotes round cells that hold the separator, such as decimal commas.",
                    row,
                )
            row.cells.extend([""] * (len(headings) - len(row.cells)))
            count += 1
            yield row
        if not count:
            raise self.refusal("there are no rows under these headings. Add the data.")


def is_table(path: Path) -> bool:
    """Whether the name is a table's rather than a capture's."""
    suffixes = _TEXT_SUFFIXES + _WORKBOOK_SUFFIXES + _OTHER_SPREADSHEETS
    return path.suffix.lower() in suffixes and not path.is_dir()


def read_table(path: Path) -> Table:
    """The table in a text file or workbook: the reading under which most headings make sense."""
    readings = [(*_best_headings(sheet), sheet) for sheet in _sheets(path)]
    readings = sorted((found for found in readings if found[0] > 1), key=lambda found: -found[0])
    if not readings:
        raise TableError(
            f"{path}: none of its first {MAX_TITLE_ROWS} rows holds the headings. Head a table of "
            "spectra with `label` and the wavelengths, one a column; or a table of boxes with "
            "capture, first_line, last_line, first_sample, last_sample and label."
        )
    _, headings, sheet = readings[0]
    # A sheet of notes may hold a few numbers; one that has half as many headings is a table.
    if (
        path.suffix.lower() in _WORKBOOK_SUFFIXES
        and readings[1:]
        and 2 * readings[1][0] > readings[0][0]
    ):
        raise TableError(
            f"{path}: both the sheets {sheet.name!r} and {readings[1][2].name!r} hold a table. "
            "Put all rows on one sheet, or hide the other."
        )
    return Table(path, headings, sheet)


def label_in(row: Row, column: int | None) -> str | None:
    """A label, group or other name in its one spelling; None if it is blank or has no column."""
    return None if column is None else normalise_label(row.cells[column]) or None


def _sheets(path: Path) -> list[Sheet]:
    if path.suffix.lower() in _OTHER_SPREADSHEETS:
        raise TableError(f"{path}: {path.suffix} files are not read. Save it as xlsx or CSV.")
    content = read_bytes(path, MAX_TABLE_BYTES, TableError)
    if path.suffix.lower() not in _WORKBOOK_SUFFIXES:
        return text_sheets(decode(content), path)
    from beltsort.captures.tables.workbook import workbook_sheets

    return workbook_sheets(content, path)


def _best_headings(sheet: Sheet) -> tuple[int, Row]:
    """The first row with most recognised headings, and how many it has."""
    best = 0, Row(0, [])
    with suppress(TableError):  # Quotes make no sense under the wrong separator.
        for row in islice(sheet.rows(), MAX_TITLE_ROWS):
            if (
                best[0] < len(row.cells) <= MAX_COLUMNS
                and (count := recognised(row.cells)) > best[0]
            ):
                best = count, row
    return best


def _is_filler(row: Row) -> bool:
    """An empty row, or a `#` comment."""
    filled = list(islice(filter(str.strip, row.cells), 2))
    return not filled or (len(filled) == 1 and row.cells[0].startswith("#"))
