"""Prints results as they come, for people or for programs."""

import csv
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import chain, islice
from typing import Any

from beltsort.spreadsheet import inert

type Row = dict[str, Any]


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSONL = "jsonl"


def print_rows(
    rows: Iterator[Row], format: Format, columns: Sequence[str], brief: Sequence[str] = ()
) -> None:
    """A table, being for people, shows only the `brief` columns."""
    # Bad input fails on the first rows, before any heading is out.
    first = list(islice(rows, 100))
    match format:
        case Format.JSONL:
            for row in chain(first, rows):
                print(json.dumps(row))
        case Format.CSV:
            writer = csv.writer(sys.stdout, lineterminator="\n")
            writer.writerow(columns)
            writer.writerows([inert(row[name]) for name in columns] for row in chain(first, rows))
        case Format.TABLE:
            _print_table(first, rows, brief or columns)


def _print_table(first: list[Row], rest: Iterable[Row], columns: Sequence[str]) -> None:
    heading = dict(zip(columns, columns, strict=True))
    widths = {name: max(len(_cell(row[name])) for row in [heading, *first]) for name in columns}
    for row in chain([heading], first, rest):
        print("  ".join(_cell(row[name]).rjust(width) for name, width in widths.items()))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    text = "-" if value is None else str(value)
    return text if text.isprintable() else repr(text)
