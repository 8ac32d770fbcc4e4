"""A capture: an ENVI scan with the references that turn it into reflectance."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from beltsort.arrays import Floats, Lines
from beltsort.captures.bands import exposure_ms
from beltsort.captures.cube import open_cube
from beltsort.captures.naming import Folder, find_captures, stem_of, survey
from beltsort.captures.references import References, of_counts, of_reflectance
from beltsort.captures.scan import BRIGHTEST_REFLECTANCE, Scan
from beltsort.captures.text import reporting
from beltsort.errors import CaptureError

__all__ = ["Capture", "find_captures", "only_scan", "open_capture"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Capture:
    name: str
    path: Path
    """The scan's header."""
    lines: int
    samples: int
    wavelengths_nm: tuple[float, ...] = field(repr=False)
    dark: Floats = field(repr=False)
    white: Floats = field(repr=False)
    """Mean lines, (bands, samples), such that reflectance = (raw - dark) / (white - dark).

    A white taken at a shorter exposure is scaled to the scan's, and may then pass `full_scale`.
    """
    full_scale: float
    """The count at which the sensor saturates; infinite for a scan that is reflectance."""
    simulated: bool
    line_rate_hz: float | None
    exposure_ms: float | None
    pixel_mm: tuple[float, float] | None
    """From line to line, and from sample to sample."""
    _scan: Scan = field(repr=False)

    def blocks(self, lines: int) -> Iterator[Lines]:
        """The scan, `lines` at a time, all uint16 or all float32, and perhaps read-only.

        A value that was not measured is +inf. Memory is never reused, and goes with the blocks.
        """
        return self._scan.blocks(lines)


def open_capture(path: Path, white: Path | None = None, dark: Path | None = None) -> Capture:
    """Open a capture by its folder, header or data file. References are found unless given."""
    scan = Scan(open_cube(only_scan(path)))
    scan.check_unmasked()
    header = scan.header
    references = _references(scan, white, dark)
    along_mm, across_mm = header.positive("mm per line"), header.positive("mm per sample")
    return Capture(
        name=stem_of(header.path),
        path=header.path,
        lines=scan.cube.layout.lines,
        samples=scan.cube.layout.samples,
        wavelengths_nm=scan.wavelengths_nm,
        dark=references.dark,
        white=references.white,
        full_scale=references.full_scale,
        simulated=header.text("simulated").lower() in ("true", "yes", "1"),
        line_rate_hz=header.positive("fps") or header.positive("framerate"),
        exposure_ms=exposure_ms(header),
        pixel_mm=(along_mm, across_mm) if along_mm and across_mm else None,
        _scan=scan,
    )


def only_scan(path: Path) -> Path:
    """A file itself, or the header of the one scan below a folder."""
    with reporting(path, CaptureError):
        if not path.is_dir():
            return path
    scans = find_captures(path)
    if not scans:
        raise CaptureError(
            f"{path}: there is no ENVI scan in it. A capture needs a header (.hdr) and a data "
            "file besides those of its references."
        )
    if len(scans) > 1:
        first, second = (scan.relative_to(path) for scan in scans[:2])
        raise CaptureError(
            f"{path}: it holds {len(scans)} scans, among them {first} and {second}. Give just one."
        )
    return scans[0]


def _references(scan: Scan, white: Path | None, dark: Path | None) -> References:
    header = scan.header
    folder = survey(header.path.parent)
    given = bool(white or dark)
    if not given and any(header.path == found.path for found in folder.references):
        raise header.refusal("by its name this is a reference, not a scan. Give the scan.")
    if scale := _reflectance_scale(scan, [white] if white else folder.of(header.path, "white")):
        if given:
            raise header.refusal("this scan is reflectance already. Leave out --white and --dark.")
        return of_reflectance(scan, scale)
    white_darks = [] if white else folder.of(header.path, "whitedark")
    return of_counts(
        scan,
        white or _only_reference(scan, folder, "white"),
        dark or _only_reference(scan, folder, "dark"),
        white_darks[0] if len(white_darks) == 1 else None,
    )


def _reflectance_scale(scan: Scan, whites: list[Path]) -> float | None:
    """The value of a perfect white if the scan is reflectance; None if it needs references."""
    if declared := scan.declared_scale():
        return declared
    evident = scan.evident_scale()
    if evident is None or not whites:
        return evident
    # Either reflectance was saved beside the references that made it, or all are on one scale.
    white_is_counts = (open_cube(whites[0]).probe() > 10 * BRIGHTEST_REFLECTANCE).mean() > 0.5
    return evident if evident == 1 and white_is_counts else None


def _only_reference(scan: Scan, folder: Folder, role: str) -> Path:
    header = scan.header
    match folder.of(header.path, role):
        case [only]:
            return only
        case [first, second, *_]:
            raise header.refusal(
                f"both {first.name} and {second.name} could be its {role} reference. "
                f"Choose one with --{role}."
            )
    raise header.refusal(
        f"it holds raw counts (up to about {scan.level:.4g}) and has no {role} reference. Put "
        f"{role.upper()}REF_{header.path.name} and its data beside it, or give --white and --dark. "
        "If it is reflectance, state the value of a perfect white as `reflectance scale factor`."
    )
