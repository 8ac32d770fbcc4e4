"""One ENVI data file, read a few lines at a time whatever its interleave."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beltsort.arrays import Doubles
from beltsort.captures.bands import listed_wavelengths_nm
from beltsort.captures.header import Header, read_header
from beltsort.captures.layout import Layout, layout_of
from beltsort.captures.naming import data_file_of, header_of, is_header
from beltsort.captures.text import MB, reporting
from beltsort.errors import CaptureError

WINDOW_BYTES = 8 * MB
PROBE_LINES = 16
PROBE_VALUES = 1 << 22


@dataclass(frozen=True, eq=False)
class Cube:
    header: Header
    layout: Layout
    listed_nm: Doubles | None
    """Each band's wavelength in the file's order. A reference may give none."""
    data_path: Path

    def read(self, first_line: int, count: int) -> NDArray[Any]:
        """(count, bands, samples) as stored: a view with the file's type and strides."""
        layout = self.layout
        with reporting(self.data_path, CaptureError):
            self._check_complete()  # A mapped page that the file has lost would kill the process.
            if layout.interleave == "bsq":
                return self._read_planes(first_line, count).transpose(1, 0, 2)
            offset = layout.offset_bytes + first_line * layout.line_bytes
            shape = (count, layout.bands * layout.samples)
            with self.data_path.open("rb") as file:  # NumPy would resolve a path at every call.
                mapped = np.asarray(np.memmap(file, layout.dtype, "r", offset, shape))
        if layout.interleave == "bil":
            return mapped.reshape(count, layout.bands, layout.samples)
        return mapped.reshape(count, layout.samples, layout.bands).transpose(0, 2, 1)

    def windows(self, multiple: int = 1) -> Iterator[NDArray[Any]]:
        """Every line, a few megabytes at a time; all but the last hold a `multiple` of lines.

        Each window has its own mapping, so its pages leave memory when it is dropped.
        """
        lines = self.layout.lines
        step = multiple * max(1, WINDOW_BYTES // (multiple * self.layout.line_bytes))
        for first_line in range(0, lines, step):
            yield self.read(first_line, min(step, lines - first_line))

    def probe(self) -> NDArray[Any]:
        """(lines, bands, samples): a few lines from all along the file, to see what it holds."""
        layout = self.layout
        affordable = max(2, PROBE_VALUES // (layout.bands * layout.samples))
        count = min(PROBE_LINES, affordable, layout.lines)
        lines = np.linspace(0, layout.lines - 1, count).astype(int)
        return np.concatenate([self.read(int(line), 1) for line in lines])

    def _read_planes(self, first_line: int, count: int) -> NDArray[Any]:
        """(bands, count, samples). Read, since a mapping would have to span the whole file."""
        layout = self.layout
        planes = np.empty((layout.bands, count, layout.samples), layout.dtype)
        row_bytes = layout.samples * layout.dtype.itemsize
        with self.data_path.open("rb") as file:
            for band, plane in enumerate(planes):
                file.seek(layout.offset_bytes + (band * layout.lines + first_line) * row_bytes)
                file.readinto(plane.view(np.uint8).data)
        return planes

    def _check_complete(self) -> None:
        size, layout = self.data_path.stat().st_size, self.layout
        # Less than a line too much is what a recorder leaves when it is stopped in mid-line.
        if 0 <= size - layout.file_bytes < layout.line_bytes:
            return
        fault, mend = (
            ("short", "Copy it again") if size < layout.file_bytes else ("long", "Check the pair")
        )
        raise CaptureError(
            f"{self.data_path}: the file is too {fault}. It has {size:,} bytes, but "
            f"{self.header.path.name} describes {layout.file_bytes:,} ({layout.lines} lines x "
            f"{layout.bands} bands x {layout.samples} samples of {layout.dtype.name}). "
            f"{mend}, or correct the header."
        )


def open_cube(path: Path) -> Cube:
    """The cube that a header or a data file belongs to."""
    header = read_header(header_of(path))
    layout = layout_of(header)
    listed_nm = listed_wavelengths_nm(header)
    data_path = data_file_of(header.path, layout.file_bytes) if is_header(path) else path
    cube = Cube(header, layout, listed_nm, data_path)
    first_line = cube.read(0, 1)
    if not header.text("byte order") and _looks_swapped(first_line):
        raise header.refusal(
            "`byte order` is missing, and the data do not look little-endian. "
            "Add `byte order = 1` if they are big-endian, or `byte order = 0`."
        )
    return cube


def _looks_swapped(lines: NDArray[Any]) -> bool:
    """Whether the first byte of each value is steadier than the last, as a high byte would be."""
    octets = np.ascontiguousarray(lines).view(np.uint8).reshape(-1, lines.itemsize)
    changes = np.count_nonzero(np.diff(octets, axis=0), axis=0)
    if lines.dtype.kind == "f":
        # A float's steadiest byte holds its exponent, but for whole counts' empty low bytes.
        changes = changes[octets.any(axis=0)]
    return bool(changes.size and 2 * changes[0] < changes[-1])
