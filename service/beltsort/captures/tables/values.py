"""The `value` column: what a laboratory measured, written as laboratories write it."""

import math
import re
from typing import NamedTuple

from beltsort.captures.labels import normalise_label
from beltsort.captures.tables.numbers import decimal_mark, number_in
from beltsort.captures.tables.sheet import Row
from beltsort.captures.tables.table import Table

_UNDETECTED = re.compile(r"(<|<=|≤|below)?(lod|loq|mdl|dl)|b(dl|lq|ld)|nd|notdetected")
_BOUND = re.compile(r"(<=|>=|[<>≤≥]|) ?(?:lo[dq] ?\(?)?(.*?)\)?")


class Measured(NamedTuple):
    """The value lies from `low` to `high`. `<LOD` lies below every number."""

    low: float
    high: float


def read_values(table: Table) -> dict[int, Measured]:
    """Each row's value, by the row's line. A blank has none."""
    column = table.column("value")
    if column is None:
        return {}
    cells = {row.line: normalise_label(row.cells[column]) for row in table.rows()}
    mark = decimal_mark(table, (_sign_and_number(cell)[1] for cell in cells.values()))
    return {
        line: _measured(table, line, cell, column, mark) for line, cell in cells.items() if cell
    }


def _measured(table: Table, line: int, cell: str, column: int, mark: str | None) -> Measured:
    if _UNDETECTED.fullmatch(re.sub("[ .]", "", cell)):
        return Measured(-math.inf, -math.inf)
    sign, text = _sign_and_number(cell)
    number = number_in(table, Row(line, [text] * (column + 1)), column, mark)
    if sign in ("<", "<=", "≤"):
        return Measured(-math.inf, math.nextafter(number, -math.inf) if sign == "<" else number)
    return Measured(number, math.inf if sign else number)


def _sign_and_number(cell: str) -> tuple[str, str]:
    """`<0.5` and `<LOD (0.5)` are both ("<", "0.5")."""
    found = _BOUND.fullmatch(cell)
    return (found[1], found[2]) if found and found[1] else ("", cell)
