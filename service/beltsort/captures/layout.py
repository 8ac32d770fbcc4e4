"""How a header says that its data file is laid out."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from beltsort.captures.header import Header

MAX_BANDS = 4096
MAX_SAMPLES = 16_384
MAX_FRAME_VALUES = 1 << 23

DATA_TYPES = {1: "u1", 2: "i2", 3: "i4", 4: "f4", 5: "f8", 12: "u2", 13: "u4", 14: "i8", 15: "u8"}

# Keys that change what the stored numbers mean, each with the value at which it changes nothing.
_UNSUPPORTED = {
    "file compression": 0,
    "major frame offsets": 0,
    "minor frame offsets": 0,
    "data gain values": 1,
    "data offset values": 0,
}


@dataclass(frozen=True, kw_only=True)
class Layout:
    lines: int
    bands: int
    samples: int
    dtype: np.dtype[Any]
    interleave: str
    offset_bytes: int

    @property
    def largest_value(self) -> float:
        return np.inf if self.dtype.kind == "f" else float(np.iinfo(self.dtype).max)

    @property
    def line_bytes(self) -> int:
        return self.bands * self.samples * self.dtype.itemsize

    @property
    def file_bytes(self) -> int:
        return self.offset_bytes + self.lines * self.line_bytes


def layout_of(header: Header) -> Layout:
    bands, samples = header.count("bands"), header.count("samples")
    if bands > MAX_BANDS or samples > MAX_SAMPLES or bands * samples > MAX_FRAME_VALUES:
        raise header.refusal(
            f"a line of {samples:,} samples x {bands:,} bands is over the limit of {MAX_SAMPLES:,} "
            f"samples, {MAX_BANDS:,} bands or {MAX_FRAME_VALUES:,} values. Bin or crop the scan."
        )
    for key, neutral in _UNSUPPORTED.items():
        if any(value != neutral for value in header.numbers(key, bands)):
            raise header.refusal(f"`{key}` is not supported. Export the scan as plain ENVI.")
    interleave = header.text("interleave").lower()
    if interleave not in ("bil", "bip", "bsq"):
        raise header.refusal(f"`interleave` is {interleave[:40]!r}. It must be bil, bip or bsq.")
    return Layout(
        lines=header.count("lines"),
        bands=bands,
        samples=samples,
        dtype=_dtype(header),
        interleave=interleave,
        offset_bytes=header.count("header offset", least=0, default=0),
    )


def _dtype(header: Header) -> np.dtype[Any]:
    code, order = header.count("data type"), header.count("byte order", least=0, default=0)
    if code not in DATA_TYPES:
        raise header.refusal(
            f"`data type = {code}` is no integer or real type. Export the scan as one of these."
        )
    if order > 1:
        raise header.refusal(f"`byte order = {order}` must be 0 (little-endian) or 1. Correct it.")
    return np.dtype("<>"[order] + DATA_TYPES[code])
