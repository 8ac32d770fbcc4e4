"""The visible sheets of an Excel workbook."""

import io
import re
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from beltsort.captures.archive import ZIP_ERRORS, check_compression
from beltsort.captures.tables.sheet import Row, Sheet
from beltsort.captures.text import MB
from beltsort.errors import TableError

MAX_EXPANDED_BYTES = 256 * MB
MAX_CELLS = 10_000_000

_VALUED_CELL = re.compile(rb'<(?:\w+:)?c(?=\s)(?=[^<>]*[^</>]>)[^<>]*?\sr="([A-Z]+)([0-9]{1,12})"')


def workbook_sheets(content: bytes, path: Path) -> list[Sheet]:
    try:
        _check_size(content, path)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        return [
            _sheet(book.get_sheet_by_name(found.name, load_merged_cells=True))
            for found in book.sheets_metadata
            if found.visible == SheetVisibleEnum.Visible and found.typ == SheetTypeEnum.WorkSheet
        ]
    except (CalamineError, *ZIP_ERRORS) as error:
        raise TableError(
            f"{path}: this is no readable xlsx workbook ({error}). Save it again, or as CSV."
        ) from error


def _check_size(content: bytes, path: Path) -> None:
    """Calamine allocates every cell up to the farthest, and ends the process if it cannot."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_EXPANDED_BYTES:
            raise TableError(
                f"{path}: it expands past the limit of {MAX_EXPANDED_BYTES // MB} MB. "
                "Save the table as CSV."
            )
        check_compression(archive.infolist())
        if "xl/workbook.xml" not in archive.namelist():
            raise zipfile.BadZipFile("it is another kind of archive")
        cells = 0
        for member in archive.infolist():
            with archive.open(member) as file:
                cells += _spanned_cells(file.read(member.file_size))
    if cells > MAX_CELLS:
        raise TableError(
            f"{path}: its sheets span {cells:,} cells, over the limit of {MAX_CELLS:,}. "
            "Delete stray cells far from the table, or save it as CSV."
        )


def _spanned_cells(xml: bytes) -> int:
    columns, rows = set(), set()
    for found in _VALUED_CELL.finditer(xml):
        columns.add(found[1])
        rows.add(found[2])
    return max(map(_column_number, columns), default=0) * max(map(int, rows), default=0)


def _column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[:-9:-1]))


def _sheet(sheet: CalamineSheet) -> Sheet:
    return Sheet(sheet.name, partial(_rows, _values(sheet)), point_is_decimal=True)


def _values(sheet: CalamineSheet) -> list[list[object]]:
    """From cell A1 on. A cell merged downwards, as over a class's rows, counts in each row."""
    rows: list[list[object]] = [[*row] for row in sheet.to_python(skip_empty_area=False)]
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or []:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows


def _rows(values: list[list[object]]) -> Iterator[Row]:
    for line, row in enumerate(values, start=1):
        yield Row(line, [_text(value) for value in row])


def _text(value: object) -> str:
    """Excel keeps the label 20 as 20.0."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
