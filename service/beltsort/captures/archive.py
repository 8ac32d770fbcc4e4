"""Unpacks an uploaded capture, within limits and never outside its folder."""

import io
import shutil
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

from beltsort.captures.capture import only_scan
from beltsort.captures.text import MB
from beltsort.errors import CaptureError

MAX_MEMBERS = 256
MAX_UNPACKED_BYTES = 2048 * MB
MAX_EXPANSION = 200
"""Sensor noise keeps real scans under 10. It applies past `ANY_EXPANSION_BYTES`."""
ANY_EXPANSION_BYTES = 256 * MB
MAX_DEPTH = 16
MAX_LISTING_BYTES = 1 * MB

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, ValueError)
"""All that `zipfile` raises on a damaged, encrypted or exotic archive."""


class _Upload(io.FileIO):
    """`zipfile` takes in the whole list of members with one read, before they can be counted."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > MAX_LISTING_BYTES:
            raise zipfile.BadZipFile(f"its members are far over the limit of {MAX_MEMBERS}")
        return super().read(size)


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    with _Upload(path) as upload, zipfile.ZipFile(upload) as archive:
        yield archive


def unpack(zip_path: Path, folder: Path) -> Path:
    """Unpack a zipped capture into an empty folder, and return its scan's header."""
    try:
        with open_zip(zip_path) as archive:
            _check_limits(archive.infolist(), zip_path)
            targets = [(member, folder / _place(member, zip_path)) for member in archive.infolist()]
            for member, target in targets:
                if not member.filename.endswith(("/", "\\")):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    # `zipfile` stops at the size that a member declares, so the limit holds.
                    with archive.open(member) as packed, target.open("xb") as file:
                        shutil.copyfileobj(packed, file, MAX_LISTING_BYTES // 4)
    except ZIP_ERRORS as error:
        raise CaptureError(
            f"{zip_path}: it cannot be unpacked ({error}). Send a plain zip of the capture."
        ) from error
    return only_scan(folder)


def _check_limits(members: list[zipfile.ZipInfo], zip_path: Path) -> None:
    if len(members) > MAX_MEMBERS:
        raise CaptureError(
            f"{zip_path}: its {len(members):,} members are over the limit of {MAX_MEMBERS}. "
            "Send one capture."
        )
    if (size := sum(member.file_size for member in members)) > MAX_UNPACKED_BYTES:
        raise CaptureError(
            f"{zip_path}: it unpacks to {size // MB:,} MB, over the limit of "
            f"{MAX_UNPACKED_BYTES // MB:,} MB. Send a shorter capture."
        )
    if size > max(ANY_EXPANSION_BYTES, MAX_EXPANSION * zip_path.stat().st_size):
        raise CaptureError(
            f"{zip_path}: it unpacks to {size // MB:,} MB, over the limit of {MAX_EXPANSION} times "
            "its own size. Send a real scan, or zip it without compression."
        )
    check_compression(members)


def check_compression(members: list[zipfile.ZipInfo]) -> None:
    """`zipfile` expands bzip2 and LZMA without a bound, whatever size a member declares."""
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise zipfile.BadZipFile("it is compressed by another method than deflate")


def _place(member: zipfile.ZipInfo, zip_path: Path) -> Path:
    """Where a member belongs below the folder. Windows' rules know both kinds of slash."""
    name = PureWindowsPath(member.filename)
    is_plain = stat.S_IFMT(member.external_attr >> 16) in (0, stat.S_IFREG, stat.S_IFDIR)
    if not is_plain or name.anchor or ".." in name.parts or len(name.parts) > MAX_DEPTH:
        raise CaptureError(
            f"{zip_path}: the member {member.filename[:80]!r} is a link, lies too deep or leads "
            "outside the archive. Send plain files under relative names."
        )
    return Path(*name.parts)
