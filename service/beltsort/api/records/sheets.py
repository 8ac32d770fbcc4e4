"""CSV and file names in which a person's text stays text."""

import csv
import io
import re
from collections.abc import Iterable

from beltsort.records.lots import Lot
from beltsort.spreadsheet import inert


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    # Quoted throughout, or a spreadsheet that splits at semicolons would find formulas inside.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(inert, row) for row in rows)
    return text.getvalue()


def download(lot: Lot, ending: str, how: str = "attachment") -> dict[str, str]:
    """The header that names the file."""
    name = "-".join(["lot", str(lot.id), *re.findall("[A-Za-z0-9]+", lot.name), ending])
    return {"Content-Disposition": f'{how}; filename="{name}"'}
