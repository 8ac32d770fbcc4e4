"""Small files that people edit: read within a limit, and decoded as their editor saved them."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from beltsort.errors import BeltsortError

MB = 1 << 20


@contextmanager
def reporting(path: Path, refusal: type[BeltsortError]) -> Iterator[None]:
    """Turn the system's complaint about a file into a refusal that names it."""
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        raise refusal(f"{error.filename or path}: {cause}. Check the path and the disk.") from error


def read_bytes(path: Path, limit_bytes: int, refusal: type[BeltsortError]) -> bytes:
    with reporting(path, refusal):
        size = path.stat().st_size
        if not path.is_file():
            raise refusal(f"{path}: this is not a file. Check the path.")
        if size > limit_bytes:
            raise refusal(
                f"{path}: its {size:,} bytes are over the limit of {limit_bytes // MB} MB "
                "for this kind of file. Check that it is the right file, or split it."
            )
        return path.read_bytes()


def decode(content: bytes) -> str:
    """UTF-8, or what Excel and Notepad also save: UTF-16 with its mark, and Windows-1252."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", errors="replace")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252", errors="replace")
