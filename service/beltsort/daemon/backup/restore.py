"""Puts a backup in the place of a stopped line's state, once all of it is unpacked and sound."""

import os
import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from beltsort.config import LineSettings
from beltsort.daemon.backup.archive import STAMP, STATE, Manifest, opened
from beltsort.daemon.backup.folder import HALF_RESTORED, SET_ASIDE, stays
from beltsort.daemon.backup.throttle import Throttle
from beltsort.daemon.locks import claim, in_use, only_copier
from beltsort.daemon.mode import forget_sort
from beltsort.disk import sync
from beltsort.errors import RefusalError, StoreError
from beltsort.records import FILE_NAME
from beltsort.records.restored import carry_on
from beltsort.records.restrictions import Restrictions
from beltsort.records.revision import stored_revision
from beltsort.verdict import rfc3339


class Restored(NamedTuple):
    made: datetime
    set_aside: Path | None
    later: Restrictions


def restore(line: LineSettings, path: Path) -> Restored:
    state_dir = line.state_dir
    try:
        with opened(path) as (archive, manifest):
            _vet(line, path, manifest)
            with claim(state_dir), only_copier(state_dir):
                return _restore(state_dir, archive, manifest)
    except OSError as error:
        raise StoreError(
            f"{path} was not restored ({error}). Check that it can be read, "
            f"and that {state_dir} has room for it."
        ) from error


def _vet(line: LineSettings, path: Path, manifest: Manifest) -> None:
    state_dir = line.state_dir
    if manifest.line != line.name:
        raise RefusalError(
            f"{path} is a backup of the line {manifest.line!r}, and this is {line.name!r}; "
            "name that line's config file, or another backup"
        )
    if manifest.made > datetime.now(UTC):
        raise RefusalError(
            f"{path} was made at {rfc3339(manifest.made)}, which by this machine's clock is yet "
            "to come; set the clock, because new ids are taken from it"
        )
    if state_dir.exists() and state_dir.stat().st_uid != os.geteuid():
        raise RefusalError(f"{state_dir} is another user's; run this as the line's user")
    if in_use(state_dir):
        raise RefusalError(f"the line {line.name} is running in {state_dir}; stop it first")


def _restore(state_dir: Path, archive: ZipFile, manifest: Manifest) -> Restored:
    new = state_dir / ".restoring"
    shutil.rmtree(new, ignore_errors=True)  # what a power cut left
    new.mkdir(0o700)
    try:
        for name, changed_ns in manifest.files.items():
            _unpack(archive, name, new, changed_ns)
        if not stored_revision(new / FILE_NAME):
            raise StoreError(f"{archive.filename} holds no records; use another backup")
        others = [*state_dir.glob(FILE_NAME), *state_dir.glob(f"{SET_ASIDE}/*/{FILE_NAME}")]
        later = carry_on(new, state_dir, manifest.made, others)
        forget_sort(new)
        for path in new.rglob("*"):
            path.chmod(0o700 if path.is_dir() else 0o600)
            sync(path)
        return Restored(manifest.made, _swap(state_dir, new), later)
    finally:
        shutil.rmtree(new)


def _unpack(archive: ZipFile, name: str, folder: Path, changed_ns: int) -> None:
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with archive.open(f"{STATE}/{name}") as member, path.open("xb") as file:
        Throttle(path, folder).copy(member, file)
    os.utime(path, ns=(changed_ns, changed_ns))


def _swap(state_dir: Path, new: Path) -> Path | None:
    """Entry by entry, as the folder may be a mount point. No daemon starts on half of it."""
    (state_dir / HALF_RESTORED).touch()
    sync(state_dir)
    aside = _set_aside(state_dir)
    _move([entry for entry in new.iterdir() if not stays(entry.name)], state_dir)
    (state_dir / HALF_RESTORED).unlink()
    sync(state_dir)
    return aside


def _set_aside(state_dir: Path) -> Path | None:
    if not (old := [entry for entry in state_dir.iterdir() if not stays(entry.name)]):
        return None
    (shelf := state_dir / SET_ASIDE).mkdir(0o700, exist_ok=True)
    aside = Path(tempfile.mkdtemp(prefix=f"{datetime.now(UTC):{STAMP}}-", dir=shelf))
    _move(old, aside)
    return aside


def _move(entries: list[Path], folder: Path) -> None:
    for entry in entries:
        entry.rename(folder / entry.name)
    sync(folder)
