"""A table of spectra: wavelengths as headings, and perhaps `label`, `object` and `group`."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from beltsort.arrays import Floats
from beltsort.captures.bands import LONGEST_NM, SHORTEST_NM
from beltsort.captures.tables.headings import Numbered, numbered_families, wavelengths_in
from beltsort.captures.tables.numbers import numbers_in
from beltsort.captures.tables.table import Table, label_in

LONGEST_UNMARKED_NM = 3000.0
"""Bare headings beyond this are more likely the wavenumbers of an FT-NIR instrument."""


@dataclass(frozen=True, kw_only=True, eq=False)
class TableObject:
    """The rows that share an `object`, or a single row where there is none."""

    name: str | None
    label: str | None
    group: str | None
    line: int
    """The line of its first row in the file."""
    spectra: Floats
    """(rows, bands), in the table's own units."""


@dataclass(frozen=True, eq=False)
class Spectra:
    path: Path
    wavelengths_nm: tuple[float, ...]
    """Ascending, whatever the order of the columns."""
    objects: list[TableObject]
    """In order of first appearance."""


class _Gathered(NamedTuple):
    name: str | None
    label: str | None
    group: str | None
    line: int
    rows: list[Floats]


def read_spectra(table: Table) -> Spectra:
    bands = _bands(table)
    columns = [table.column(name) for name in ("object", "label", "group")]
    gathered: dict[str | int, _Gathered] = {}
    for row, values in numbers_in(table, [band.column for band in bands]):
        name, label, group = (label_in(row, column) for column in columns)
        first = gathered.setdefault(name or row.line, _Gathered(name, label, group, row.line, []))
        for what, here, there in (("label", label, first.label), ("group", group, first.group)):
            if here != there:
                raise table.refusal(
                    f"object {name!r} has the {what} {here or ''!r} here but {there or ''!r} on "
                    f"line {first.line}. Correct one, or give each object a name of its own.",
                    row,
                )
        first.rows.append(values.astype(np.float32))
    objects = [
        TableObject(name=name, label=label, group=group, line=line, spectra=np.stack(rows))
        for name, label, group, line, rows in gathered.values()
    ]
    return Spectra(table.path, tuple(band.wavelength_nm for band in bands), objects)


def _bands(table: Table) -> list[Numbered]:
    """The columns that hold the spectra, by rising wavelength."""
    families = numbered_families(table.headings.cells)
    bands, rivals = [*families, [], []][:2]
    if len(bands) < 2:
        raise table.refusal("no headings are wavelengths. Head each band's column with its nm.")
    if 2 * wavelengths_in(rivals) > len(bands):
        one, other = (table.headings.cells[family[0].column] for family in (bands, rivals))
        raise table.refusal(
            f"both the columns like `{one}` and those like `{other}` could be the spectra. "
            "Keep one set."
        )
    _check_wavelengths(table, bands)
    _check_none_lost(table, bands)
    bands.sort(key=lambda band: band.wavelength_nm)
    _check_none_stray(table, bands)
    return bands


def _check_wavelengths(table: Table, bands: list[Numbered]) -> None:
    wavelengths_nm = [band.wavelength_nm for band in bands]
    small = [band for band in bands if band.number < SHORTEST_NM]
    if small and all(band.is_index for band in small):
        raise table.refusal(
            f"the heading {small[0].number:g} looks like a band's number, not its wavelength. "
            "Head each band's column with its nm, and other columns with words."
        )
    if any("cm" in b.unit or (not b.unit and b.number > LONGEST_UNMARKED_NM) for b in bands):
        raise table.refusal(
            "the headings look like wavenumbers (cm-1). Convert them to nanometres, "
            "or write `nm` after each if they are."
        )
    if not SHORTEST_NM <= min(wavelengths_nm) <= max(wavelengths_nm) <= LONGEST_NM:
        raise table.refusal(
            f"headings from {min(wavelengths_nm):g} to {max(wavelengths_nm):g} nm are not "
            "wavelengths of light. Head each band's column with its nm."
        )
    repeated_nm, times = Counter(wavelengths_nm).most_common(1)[0]
    if times > 1:
        raise table.refusal(f"{times} columns are headed {repeated_nm:g} nm. Keep one.")


def _check_none_lost(table: Table, bands: list[Numbered]) -> None:
    """A column among the bands with a damaged heading is a band, not some other column."""
    columns = [band.column for band in bands]
    first_row = next(table.rows())
    for column in sorted(set(range(columns[0], columns[-1])).difference(columns)):
        heading = table.headings.cells[column].strip()
        if re.search(r"^$|^[#0-9]|[0-9]{3}", heading) and first_row.cells[column].strip():
            raise table.refusal(
                f"column {column + 1} lies among the bands, but its heading {heading[:40]!r} is "
                "not a wavelength like theirs. Correct it, or move the column aside."
            )


def _check_none_stray(table: Table, bands: list[Numbered]) -> None:
    """A year or a lot number as a heading lies alone, far from a spectrometer's close bands."""
    gaps_nm = np.diff([band.wavelength_nm for band in bands])
    for end in (0, -1):
        if len(bands) > 10 and not bands[end].unit and gaps_nm[end] > 20 * gaps_nm[1:-1].max():
            raise table.refusal(
                f"the heading {bands[end].number:g} lies far from all other wavelengths. "
                "Write `nm` after it if it is one, or else head the column with a word."
            )
