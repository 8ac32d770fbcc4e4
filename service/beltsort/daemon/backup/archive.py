"""A backup is a zip file: a manifest, the config file, and the state folder under `state/`."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Annotated
from zipfile import BadZipFile, ZipFile

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field, ValidationError

from beltsort.daemon.backup.folder import stays
from beltsort.errors import StoreError
from beltsort.records import FILE_NAME

FORMAT = 1
MANIFEST, CONFIG, STATE = "backup.json", "config.toml", "state"
STAMP = "%Y%m%dT%H%M%SZ"
"""A time in a file's name."""

_MAX_MANIFEST_BYTES = 1 << 27
_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, NotImplementedError, RuntimeError)


def _inside_the_state_folder(name: str) -> str:
    parts = PurePosixPath(name).parts
    if not parts or name.startswith("/") or ".." in parts or stays(parts[0]):
        raise ValueError("not a file of the state folder")
    return name


class Release(BaseModel, frozen=True):
    """The part of the manifest that every format has."""

    format: int
    software: str


class Manifest(Release, frozen=True):
    line: str
    made: AwareDatetime
    files: dict[
        Annotated[str, AfterValidator(_inside_the_state_folder)],
        Annotated[int, Field(ge=-(2**63), lt=2**63)],
    ]
    """When each was last changed, in ns. That is what puts the models in order."""


@contextmanager
def opened(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    """Each member is held against its checksum as it is read, so damage may show only then."""
    try:
        with ZipFile(path) as archive:
            yield archive, _manifest(archive)
    except (*_DAMAGE, UnicodeDecodeError) as error:
        raise StoreError(
            f"{path} is damaged, or is no zip file ({error}). Nothing was changed; "
            "copy it again, or use another backup."
        ) from None


def _manifest(archive: ZipFile) -> Manifest:
    foreign = StoreError(f"{archive.filename} was not made by `beltsort backup`; name one that was")
    if MANIFEST not in archive.namelist():
        raise foreign
    with archive.open(MANIFEST) as member:
        text = member.read(_MAX_MANIFEST_BYTES)
    try:
        if (release := Release.model_validate_json(text)).format > FORMAT:
            raise StoreError(
                f"{archive.filename} was made by the newer {release.software}; install that release"
            )
        manifest = Manifest.model_validate_json(text)
    except ValidationError:
        raise foreign from None
    if FILE_NAME not in manifest.files:
        raise foreign
    return manifest
