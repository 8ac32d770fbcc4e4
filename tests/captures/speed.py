"""How fast each encoding of full FX17 lines is read, and in how much memory.

Prints a table: python -m tests.captures.speed
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from beltsort.captures.capture import open_capture
from tests.captures.envi import PLAIN, Encoding, write_cube

WAVELENGTHS_NM = np.linspace(935, 1720, 224)
ENCODINGS = [PLAIN, Encoding("i2"), Encoding("f4"), Encoding("u2", "bsq"), Encoding("u2", "bip")]


def write(folder, encoding, lines):
    for prefix, level in (("DARKREF_", 200), ("WHITEREF_", 3000)):
        write_cube(folder / f"{prefix}a.hdr", np.full((1, 224, 640), level), PLAIN, WAVELENGTHS_NM)
    hundred = np.full((100, 224, 640), 600, np.uint16)
    header = write_cube(folder / "a.hdr", hundred, encoding, WAVELENGTHS_NM, lines=lines)
    with header.with_suffix(".raw").open("r+b") as file:
        file.writelines([file.read()] * (lines // 100 - 1))


def measure(encoding, lines):
    """Lines a CPU second and the most resident MB, opening included and touching every value."""
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder), encoding, lines)
        process, resident, start = psutil.Process(), 0, time.process_time()
        for block in open_capture(Path(folder)).blocks(16):
            block.max()
            resident = max(resident, process.memory_info().rss)
        return lines / (time.process_time() - start), resident / 1e6


if __name__ == "__main__":
    print("| encoding | lines/s | MB, 400 lines | MB, 4,000 lines |\n|---|---|---|---|")
    for encoding in ENCODINGS:
        (_, short_mb), (rate, long_mb) = measure(encoding, 400), measure(encoding, 4000)
        name = f"{np.dtype(encoding.dtype).name} {encoding.interleave.upper()}"
        print(f"| {name} | {round(rate, -2):,.0f} | {short_mb:.0f} | {long_mb:.0f} |")
