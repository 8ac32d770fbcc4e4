"""Rows of text cells, before any of them is known to be the headings."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

_SEPARATORS = ",;\t|"
_SEPARATOR_HINT = re.compile(r'"?sep=([,;\t|])"?[,;\t]*[\r\n]', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class Row(NamedTuple):
    line: int
    """Counted from 1, as an editor or a spreadsheet shows it."""
    cells: list[str]
    fault: str = ""
    """Why it could not be cut into cells, which does not matter in a title."""


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: Callable[[], Iterator[Row]]
    """Starts again from the top on each call, so that a large table is never held as cells."""
    point_is_decimal: bool
    """Whether the format itself settles that `1.234` is not over a thousand."""


def text_sheets(text: str) -> list[Sheet]:
    """The text as each separator would cut it, unless Excel's `sep=` line names one."""
    hint = _SEPARATOR_HINT.match(text)
    return [
        Sheet(repr(separator), partial(_rows, text, separator), separator == ",")
        for separator in (hint[1] if hint else _SEPARATORS)
    ]


def _rows(text: str, separator: str) -> Iterator[Row]:
    lines = (found[0] for found in _LINE.finditer(text))
    # Strict, or one stray quote would swallow the rows after it.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            yield Row(line, next(reader))
        except csv.Error as error:
            yield Row(line, [], str(error))
        except StopIteration:
            return
