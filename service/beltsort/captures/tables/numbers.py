"""Numbers with a decimal point or a decimal comma. What could be either is refused."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from beltsort.arrays import Doubles
from beltsort.captures.tables.sheet import Row
from beltsort.captures.tables.table import Table

_LARGEST = float(np.finfo(np.float32).max)
_AMBIGUOUS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_NUMBER_WITH = {
    mark: re.compile(
        rf"[+-]?(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{other}'\u2019\s][0-9]{{3}})+)"
        rf"(?:[{mark}][0-9]*)?(?<=[0-9{mark}])(?:[eE][+-]?[0-9]+)?"
    )
    for mark, other in (".,", ",.")
}
_MARK_NAMES = {".": "point", ",": "comma"}


def numbers_in(table: Table, columns: Sequence[int]) -> Iterator[tuple[Row, Doubles]]:
    """Each row with the finite numbers, (columns,), that it holds in these columns."""
    mark = decimal_mark(table, (row.cells[column] for row in table.rows() for column in columns))
    for row in table.rows():
        values = _plain([row.cells[column] for column in columns], mark)
        if values is None:
            values = np.array([number_in(table, row, column, mark) for column in columns])
        yield row, values


def decimal_mark(table: Table, cells: Iterable[str]) -> str | None:
    """The mark of the first number that can be read one way only, such as `0,5` or `1,234.5`."""
    for cell in cells:
        if "." in cell or "," in cell:
            marks = [mark for mark in ".," if _NUMBER_WITH[mark].fullmatch(_tidy(cell))]
            if len(marks) == 1:
                return marks[0]
    return "." if table.sheet.point_is_decimal else None


def _plain(cells: list[str], mark: str | None) -> Doubles | None:
    """A whole row at once, if it holds only digits and the table's decimal mark."""
    text = "\0".join(cells)
    if any(stray in text for stray in ".,_" if stray != mark):
        return None
    with suppress(ValueError):
        values = np.array(text.replace(",", ".").split("\0") if mark == "," else cells, np.float64)
        if len(values) == len(cells) and (np.abs(values) <= _LARGEST).all():
            return values
    return None


def number_in(table: Table, row: Row, column: int, mark: str | None) -> float:
    cell = _tidy(row.cells[column])
    where = f"{cell[:40]!r} under `{table.headings.cells[column].strip()}`"
    if _AMBIGUOUS.fullmatch(cell) and (mark is None or mark not in cell):
        raise table.refusal(
            f"{where} is ambiguous: it could be {cell.replace(',', '.')} or "
            f"{re.sub('[.,]', '', cell)}. Format the table's numbers with decimal points and no "
            "thousands marks, and save it with commas between the cells, or as xlsx.",
            row,
        )
    mark = mark or "."
    if _NUMBER_WITH[mark].fullmatch(cell):
        with suppress(ValueError):
            value = float(re.sub(rf"[^0-9eE{mark}+-]", "", cell).replace(",", "."))
            if abs(value) <= _LARGEST:
                return value
    elif any(pattern.fullmatch(cell) for pattern in _NUMBER_WITH.values()):
        raise table.refusal(
            f"{where} does not use the decimal {_MARK_NAMES[mark]} of the numbers before it. "
            "Use one decimal mark throughout.",
            row,
        )
    raise table.refusal(f"{where} is not a finite number. Correct it, or delete the row.", row)


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().replace("\N{MINUS SIGN}", "-")
