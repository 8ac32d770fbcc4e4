"""Writes captures as Specim's Lumo lays them out, so that other programs read them too."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from beltsort.arrays import Lines
from beltsort.captures.layout import DATA_TYPES
from beltsort.captures.text import reporting
from beltsort.errors import CaptureError

_TYPE_CODES = {np.dtype(name): code for code, name in DATA_TYPES.items()}


def write_capture(
    folder: Path,
    blocks: Iterable[Lines],
    *,
    dark: Lines,
    white: Lines,
    wavelengths_nm: Sequence[float],
    line_rate_hz: float | None,
    exposure_ms: float | None,
    camera: str,
    simulated: bool,
    full_scale: float | None = None,
    pixel_mm: tuple[float, float] | None = None,
) -> Path:
    """Write `folder/capture/NAME.hdr` and the rest, whole or not at all; return that header.

    `dark` and `white` are raw lines. A capture that is already there is never replaced.
    """
    name, target = folder.resolve().name, folder / "capture"
    fields = {
        "sensor type": " ".join(camera.replace("{", "(").replace("}", ")").split()),
        "simulated": str(simulated).lower(),
        "fps": line_rate_hz,
        "tint": exposure_ms,
        "ceiling": full_scale,
        "mm per line": pixel_mm and pixel_mm[0],
        "mm per sample": pixel_mm and pixel_mm[1],
        "wavelength units": "nm",
        "wavelength": "{\n" + ",\n".join(str(float(nm)) for nm in wavelengths_nm) + "\n}",
    }
    stated = {key: value for key, value in fields.items() if value is not None}
    frame = (len(wavelengths_nm), white.shape[-1])
    with reporting(folder, CaptureError):
        if target.exists():
            raise CaptureError(f"{folder}: it holds a capture already. Choose another folder.")
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".writing-") as scratch:
            draft = Path(scratch, "capture")
            draft.mkdir()
            for prefix, lines in (("DARKREF_", [dark]), ("WHITEREF_", [white]), ("", blocks)):
                _write_cube(draft / f"{prefix}{name}.hdr", lines, frame, stated, folder)
            draft.rename(target)
    return target / f"{name}.hdr"


def _write_cube(
    header: Path,
    blocks: Iterable[Lines],
    frame: tuple[int, int],
    fields: Mapping[str, object],
    folder: Path,
) -> None:
    """Write lines of `frame`, (bands, samples), as little-endian BIL."""
    lines, dtype = 0, None
    with header.with_suffix(".raw").open("wb") as file:
        for block in blocks:
            dtype = block.dtype if dtype is None else dtype
            if block.shape[1:] != frame or block.dtype != dtype:
                raise CaptureError(
                    f"{folder}: lines of {block.shape[1:]} {block.dtype} values cannot join lines "
                    f"of {frame} {dtype}. Record again without changing the camera's settings."
                )
            file.write(np.ascontiguousarray(block, dtype.newbyteorder("<")).data)
            lines += len(block)
    if dtype is None or not lines:
        raise CaptureError(f"{folder}: there are no lines for {header.name}. Record for longer.")
    layout = {
        "file type": "ENVI Standard",
        "samples": frame[1],
        "lines": lines,
        "bands": frame[0],
        "header offset": 0,
        "data type": _TYPE_CODES[dtype],
        "interleave": "bil",
        "byte order": 0,
    }
    entries = (f"{key} = {value}\n" for key, value in {**layout, **fields}.items())
    header.write_text("ENVI\n" + "".join(entries), encoding="utf-8")
