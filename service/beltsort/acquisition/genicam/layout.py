"""What a frame's bytes mean: one line, with a row for each band."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from beltsort.arrays import Ints
from beltsort.captures.bands import usable_bands
from beltsort.captures.header import read_header
from beltsort.wire import Counts


@dataclass(frozen=True)
class Layout:
    samples: int
    rows: int
    usable_rows: Ints
    """Those not marked bad, by rising wavelength."""
    wavelengths_nm: tuple[float, ...]
    packed: bool

    @classmethod
    def read(cls, path: Path, pixel_format: str) -> Self:
        """From the header of any scan that this camera took with the same region and binning."""
        header = read_header(path)
        samples, packed = header.count("samples"), pixel_format == "Mono12Packed"
        if packed and samples % 2:
            raise header.refusal("Mono12Packed needs an even number of `samples`. Use Mono12.")
        layout = cls(samples, header.count("bands"), *usable_bands(header), packed)
        layout.unpack(bytes(layout.frame_bytes))  # Compiles the loop before a camera waits on it.
        return layout

    @property
    def frame_bytes(self) -> int:
        return self.rows * self.samples * (12 if self.packed else 16) // 8

    def unpack(self, frame: bytes) -> Counts:
        """(1, bands, samples), in memory of its own."""
        if not self.packed:
            return np.frombuffer(frame, "<u2").reshape(1, self.rows, -1).take(self.usable_rows, 1)
        line = np.empty((1, len(self.usable_rows), self.samples), np.uint16)
        _unpack(np.frombuffer(frame, np.uint8).reshape(self.rows, -1), self.usable_rows, line[0])
        return line


@njit(cache=True)
def _unpack(frame: NDArray[np.uint8], rows: Ints, line: Counts) -> None:
    """Mono12Packed: two pixels' high bytes, and between them a byte of their low nibbles.

    The first pixel has the lower nibble. Mono12p is as long, but ordered otherwise.
    """
    for band in range(len(rows)):
        packed, pixels = frame[rows[band]], line[band]
        for pair in range(len(pixels) // 2):
            nibbles = packed[3 * pair + 1]
            pixels[2 * pair] = packed[3 * pair] << 4 | nibbles & 0x0F
            pixels[2 * pair + 1] = packed[3 * pair + 2] << 4 | nibbles >> 4
