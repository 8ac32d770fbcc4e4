"""Which file is which: headers and their data files, scans and their references."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from beltsort.captures.text import reporting
from beltsort.errors import CaptureError

_DATA_SUFFIXES = {"", ".raw", ".dat", ".img", ".bil", ".bip", ".bsq", ".bin", ".cube", ".hyspex"}
_SIDECAR_SUFFIXES = {".hdr", ".log", ".xml", ".png", ".jpg", ".txt", ".csv", ".json", ".zip"}

_REFERENCE = re.compile(
    r"(whitedark|white|dark)[-_ ]?(?:ref(?:erence)?|cal(?:ibration)?|current)(?![a-z])"
)
_BARE_REFERENCE = re.compile(r"(?<![a-z])(white|dark)(?![a-z])")
_DERIVED_PREFIX = "reflectance_"


@dataclass(frozen=True)
class _Reference:
    path: Path
    role: str
    """`white`, `dark`, or `whitedark`: Specim's dark at the white's exposure."""
    owner: str
    """The rest of its name, which may be a scan's."""


@dataclass(frozen=True)
class Folder:
    """The headers in one folder, told apart by name."""

    scans: list[Path]
    references: list[_Reference]

    def of(self, scan: Path, role: str) -> list[Path]:
        """The references named after the scan or, without any, those named after no scan."""
        candidates = [found for found in self.references if found.role == role]
        own = [found.path for found in candidates if found.owner == _key(scan)]
        return own or [found.path for found in candidates if found.owner not in self._scan_keys]

    @cached_property
    def _scan_keys(self) -> set[str]:
        return {_key(scan) for scan in self.scans}


def survey(folder: Path) -> Folder:
    return _tell_apart(folder, tuple(name for name in _names(folder) if _is_header_name(name)))


@lru_cache(maxsize=1)  # A folder may hold thousands of scans, which are opened one by one.
def _tell_apart(folder: Path, names: tuple[str, ...]) -> Folder:
    headers = [folder / name for name in names]
    # Whatever its name, a header that references are named after is a scan.
    owners = {found.owner for found in _marked(headers, _REFERENCE)}
    references = _marked([path for path in headers if _key(path) not in owners], _REFERENCE)
    others = sorted(set(headers) - {found.path for found in references})
    # `dark` alone may be a roast. It names a reference only beside a `white` and a scan for both.
    bare = _marked([path for path in others if _key(path) not in owners], _BARE_REFERENCE)
    plain = {_key(path) for path in set(others) - {found.path for found in bare}}
    roles = {(found.role, found.owner) for found in bare}
    references += [
        found
        for found in bare
        if {("white", found.owner), ("dark", found.owner)} <= roles
        and (found.owner in plain or (plain and not found.owner))
    ]
    return Folder(sorted(set(headers) - {found.path for found in references}), references)


def find_captures(folder: Path) -> list[Path]:
    """The headers of the scans below a folder, sorted, with references left out."""
    scans = {scan for below in _folders(folder) for scan in survey(below).scans}
    # Specim's programs save REFLECTANCE_NAME within NAME's folder: the same kernels again.
    derived = {
        (place, _DERIVED_PREFIX + _key(scan))
        for scan in scans
        for place in (scan.parent, scan.parent.parent / "results")
    }
    return sorted(scan for scan in scans if (scan.parent, _key(scan)) not in derived)


def is_header(path: Path) -> bool:
    return _is_header_name(path.name)


def stem_of(header: Path) -> str:
    """NAME, of both NAME.hdr and NAME.bil.hdr."""
    inner = Path(header.stem)
    return inner.stem if inner.suffix.lower() in _DATA_SUFFIXES else header.stem


def header_of(path: Path) -> Path:
    """The header itself, or the one that describes a data file."""
    with reporting(path, CaptureError):
        path.stat()
    if is_header(path):
        return path
    headers = [found for found in _namesakes(path) if is_header(found)]
    for name in (path.name, path.stem):
        if named := [found for found in headers if found.stem.lower() == name.lower()]:
            return min(named, key=lambda found: found.stem != name)
    raise CaptureError(
        f"{path}: there is no ENVI header {path.stem}.hdr beside it. "
        "Give a capture's folder, its header or its data file."
    )


def data_file_of(header: Path, size_bytes: int) -> Path:
    """The file that shares the header's name, with any extension or none."""
    files = _namesakes(header)
    # NAME.2 is not NAME.hdr's data when there is a NAME.2.hdr.
    claimed = {path.stem for path in files if is_header(path) and path != header}
    ranks = {
        path: (
            path.name == header.stem,
            path.stat().st_size == size_bytes,
            path.suffix.lower() in _DATA_SUFFIXES,
            path.stem == header.stem,
        )
        for path in files
        if header.stem.lower() in (path.name.lower(), path.stem.lower())
        and path.name not in claimed
        and (path.suffix.lower() not in _SIDECAR_SUFFIXES or path.stat().st_size == size_bytes)
        and not is_header(path)
    }
    best = [path for path, rank in ranks.items() if rank == max(ranks.values())]
    if not best:
        raise CaptureError(
            f"{header}: its data file, such as {header.stem}.raw, is missing. Copy it beside it."
        )
    if len(best) > 1:
        raise CaptureError(
            f"{header}: both {best[0].name} and {best[1].name} could be its data file. "
            "Give the right one in place of the header."
        )
    return best[0]


def _key(header: Path) -> str:
    return stem_of(header).lower().strip("-_ .")


def _marked(headers: list[Path], marker: re.Pattern[str]) -> list[_Reference]:
    return [
        _Reference(path, found[1], marker.sub("", _key(path), count=1).strip("-_ ."))
        for path in headers
        if (found := marker.search(_key(path)))
    ]


def _is_header_name(name: str) -> bool:
    return name.lower().endswith(".hdr")


def _names(folder: Path) -> list[str]:
    """Its files, without the `._NAME` twins that macOS leaves on other systems' disks."""
    with reporting(folder, CaptureError), os.scandir(folder) as entries:
        return sorted(e.name for e in entries if e.is_file() and not e.name.startswith("._"))


def _namesakes(path: Path) -> list[Path]:
    stem = path.stem.lower()
    return [path.parent / name for name in _names(path.parent) if name.lower().startswith(stem)]


def _folders(top: Path) -> Iterator[Path]:
    """A folder and those below it, but for hidden ones. Links are followed, short of a loop."""

    def fail(error: OSError) -> None:
        raise error

    with reporting(top, CaptureError):
        for name, children, _ in os.walk(top, onerror=fail, followlinks=True):
            folder = Path(name)
            above = {parent.resolve() for parent in (folder, *folder.parents)}
            children[:] = [
                child
                for child in children
                if not child.startswith(".") and (folder / child).resolve() not in above
            ]
            yield folder
