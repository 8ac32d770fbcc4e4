"""Writes ENVI files in any encoding, without the product's own writer."""

from dataclasses import dataclass

import numpy as np

CODES = {"u1": 1, "i2": 2, "i4": 3, "f4": 4, "f8": 5, "u2": 12, "u4": 13, "i8": 14, "u8": 15}
AXES = {"bil": (0, 1, 2), "bip": (0, 2, 1), "bsq": (1, 0, 2)}
WAVELENGTHS_NM = (950.5, 1100.25, 1300.0, 1450.75, 1700.5)


@dataclass(frozen=True)
class Encoding:
    dtype: str = "u2"
    interleave: str = "bil"
    big_endian: bool = False
    offset: int = 0
    suffix: str = ".raw"
    micrometres: bool = False
    decimal_commas: bool = False
    shuffle: int | None = None
    """A seed for the order of the bands."""
    upper_case: bool = False
    newline: str = "\n"
    text: str = "utf-8"


PLAIN = Encoding()


def write_cube(header, lines, /, encoding=PLAIN, wavelengths_nm=WAVELENGTHS_NM, **fields):
    """Write (lines, bands, samples). A field's underscores become spaces; None leaves it out."""
    order = np.arange(lines.shape[1])
    if encoding.shuffle is not None:
        order = np.random.default_rng(encoding.shuffle).permutation(order)
    listed = [
        f"{wavelengths_nm[band] / (1000 if encoding.micrometres else 1):.9g}" for band in order
    ]
    if encoding.decimal_commas:
        listed = [value.replace(".", ",") for value in listed]
    entries = {
        "description": "{one = two,\n three}",
        "samples": lines.shape[2],
        "lines": lines.shape[0],
        "bands": lines.shape[1],
        "header_offset": encoding.offset,
        "data_type": CODES[encoding.dtype],
        "interleave": encoding.interleave,
        "byte_order": int(encoding.big_endian),
        "wavelength_units": "Micrometers" if encoding.micrometres else "nm",
        "wavelength": "{\n" + ",\n".join(listed) + ",\n}",
    } | fields
    text = "ENVI\n; lines = 1\n" + "".join(
        f"{key.replace('_', ' ')} = {value}\n"
        for key, value in entries.items()
        if value is not None
    )
    text = (text.upper() if encoding.upper_case else text).replace("\n", encoding.newline)
    stored = lines[:, order].transpose(AXES[encoding.interleave])
    dtype = "<>"[encoding.big_endian] + encoding.dtype
    header.parent.mkdir(parents=True, exist_ok=True)
    header.write_bytes(text.encode(encoding.text))
    data = header.with_name(header.stem + encoding.suffix)
    data.write_bytes(b"\xff" * encoding.offset + stored.astype(dtype).tobytes())
    return header


def flat(value, lines=3, samples=4):
    return np.full((lines, len(WAVELENGTHS_NM), samples), value, np.float64)


def write_flat_capture(folder, raw=600, dark=200, white=1000, encoding=PLAIN, **fields):
    """A Lumo folder whose scan has these fields; a level may be a number or lines."""
    raw, dark, white = (flat(v) if np.isscalar(v) else v for v in (raw, dark, white))
    write_cube(folder / "capture" / "DARKREF_tray.hdr", dark)
    write_cube(folder / "capture" / "WHITEREF_tray.hdr", white)
    return write_cube(folder / "capture" / "tray.hdr", raw, encoding, **fields)


def all_lines(capture, block=7):
    return np.concatenate(list(capture.blocks(block)))


def reflectance(capture):
    return (all_lines(capture) - capture.dark) / (capture.white - capture.dark)
