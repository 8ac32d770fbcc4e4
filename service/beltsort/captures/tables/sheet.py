"""Rows of text cells, before any of them is known to be the headings."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from beltsort.errors import TableError

_SEPARATORS = ",;\t|"
_SEPARATOR_HINT = re.compile(r'"?sep=([,;\t|])"?[,;\t]*[\r\n]', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class Row(NamedTuple):
    line: int
    """Counted from 1, as an editor or a spreadsheet shows it."""
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: Callable[[], Iterator[Row]]
    """Starts again from the top on each call, so that a large table is never held as cells."""
    point_is_decimal: bool
    """Whether the format itself settles that `1.234` is not over a thousand."""


def text_sheets(text: str, path: Path) -> list[Sheet]:
    """The text as each separator would cut it, unless Excel's `sep=` line names one."""
    hint = _SEPARATOR_HINT.match(text)
    return [
        Sheet(repr(separator), partial(_rows, text, separator, path), separator == ",")
        for separator in (hint[1] if hint else _SEPARATORS)
    ]


def _rows(text: str, separator: str, path: Path) -> Iterator[Row]:
    lines = (found[0] for found in _LINE.finditer(text))
    # Strict, or one stray quote would swallow the rows after it.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise TableError(
            f"{path}, line {line}: the row cannot be cut into cells ({error}). Check its quotes."
        ) from error
