"""The blank lab sheet: a table of boxes with a row for each kernel of a tray."""

import csv
import io
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean, median

from beltsort.verdict import Place

_TO_FILL = ("label", "value", "group")
_PLACE = (
    *("first_line", "last_line", "first_sample", "last_sample"),
    *("centroid_line", "centroid_sample"),
)


def tray_order(places: Sequence[Place]) -> list[int]:
    """The places' indices as one reads a page: rows from the top, each from the left."""
    if not places:
        return []
    reach = median(place.last_line - place.first_line + 1 for place in places) * 0.6
    rows: list[list[int]] = [[]]
    for index in sorted(range(len(places)), key=lambda index: places[index].centroid_line):
        # A row is followed from its mean, since a tray seldom lies quite square.
        lines = [places[other].centroid_line for other in rows[-1]]
        if lines and places[index].centroid_line > mean(lines) + reach:
            rows.append([])
        rows[-1].append(index)
    return [index for row in rows for index in sorted(row, key=lambda i: places[i].centroid_sample)]


def blank_sheet(sheet: Path, places: Sequence[Place], files: Mapping[str, Path]) -> bytes:
    """CSV with the places numbered from 1. `files` are the capture, and perhaps its references."""
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow(["kernel", *_TO_FILL, *files, *_PLACE])
    paths = [_relative(path, sheet) for path in files.values()]
    for number, place in enumerate(places, 1):
        table.writerow([number, *[""] * len(_TO_FILL), *paths, *_whole_pixels(place)])
    # Without the byte order mark, Excel garbles a path that is not ASCII.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")


def _whole_pixels(place: Place) -> list[int]:
    """No decimal point, which a spreadsheet in another language may take for a date."""
    return [round(getattr(place, name)) for name in _PLACE]


def _relative(path: Path, sheet: Path) -> str:
    """It starts with a dot, so that a spreadsheet takes no name for a formula."""
    relative = Path(os.path.relpath(path.resolve(), sheet.resolve().parent)).as_posix()
    return relative if relative.startswith("../") else f"./{relative}"
