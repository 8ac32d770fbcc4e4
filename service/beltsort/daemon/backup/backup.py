"""Makes a backup, whole or not at all, whether or not the line is running."""

import os
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from beltsort.config import LineSettings
from beltsort.daemon.backup.archive import CONFIG, FORMAT, MANIFEST, STAMP, STATE, Manifest
from beltsort.daemon.backup.contents import copy_records, other_files
from beltsort.daemon.backup.folder import usable_revision
from beltsort.daemon.backup.throttle import Throttle
from beltsort.daemon.locks import only_copier
from beltsort.disk import sync
from beltsort.errors import RefusalError, StoreError
from beltsort.records import FILE_NAME
from beltsort.records.revision import software


def destination(line: LineSettings, to: Path) -> Path:
    """The new file that `to` stands for. In a folder, it is named for the line and the time."""
    if to.is_dir():
        to /= f"{_stem(line)}-{datetime.now(UTC):{STAMP}}.zip"
    elif not (folder := to.parent if to.suffix.lower() == ".zip" else to).is_dir():
        raise RefusalError(f"there is no folder {folder}; make it, or mount its disk")
    if to.resolve().is_relative_to(line.state_dir.resolve()):
        raise RefusalError(f"{to} would be lost with the state folder; put it on another disk")
    if to.exists():
        raise RefusalError(f"{to} is there already; name a new file, or a folder")
    return to


def back_up(line: LineSettings, to: Path, config_file: Path | None = None) -> None:
    if not usable_revision(line.state_dir):
        raise RefusalError(f"{line.state_dir} has no records yet; check `line.state_dir`")
    try:
        with only_copier(line.state_dir), _scratch(to.with_name(f".{_stem(line)}.draft")) as folder:
            draft = folder / "backup.zip"
            draft.touch(0o600)  # It holds the first token.
            _write(draft, line, config_file)
            sync(draft)
            draft.replace(to)
            sync(to.parent)
    except (OSError, sqlite3.Error) as error:
        raise StoreError(
            f"{to} was not made ({error}). It needs room for {line.state_dir / FILE_NAME} and half "
            "as much again, and a user who may read that folder and write in this one."
        ) from error


def prune(line: LineSettings, newest: Path, keep: int) -> None:
    """Only those that `destination` named for this line. `newest` stays, whatever its date."""
    named = re.compile(rf"{re.escape(_stem(line))}-\d{{8}}T\d{{6}}Z\.zip")
    others = (path for path in newest.parent.iterdir() if named.fullmatch(path.name))
    for path in sorted(set(others) - {newest}, reverse=True)[keep - 1 :]:
        try:
            path.unlink()
        except OSError as error:
            raise StoreError(f"{newest} is made, but {path} stays: {error.strerror}") from None


def _stem(line: LineSettings) -> str:
    return re.sub(r"[^\w-]", "_", line.name)[:50]


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    shutil.rmtree(folder, ignore_errors=True)  # what a power cut left
    folder.mkdir(0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


def _write(draft: Path, line: LineSettings, config_file: Path | None) -> None:
    """The records come first, so that every model and kernel that they name is there after."""
    state_dir, records, made = line.state_dir, draft.with_name(FILE_NAME), datetime.now(UTC)
    copy_records(state_dir, records)
    throttle = Throttle(draft, state_dir)
    with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        files = {FILE_NAME: _add(archive, f"{STATE}/{FILE_NAME}", records, throttle)}
        for path in other_files(state_dir, records):
            name = path.relative_to(state_dir).as_posix()
            with suppress(FileNotFoundError):  # The line has deleted it since.
                files[name] = _add(archive, f"{STATE}/{name}", path, throttle)
        if config_file:
            _add(archive, CONFIG, config_file, throttle)
        about = Manifest(format=FORMAT, software=software(), line=line.name, made=made, files=files)
        archive.writestr(MANIFEST, about.model_dump_json(indent=1))


def _add(archive: ZipFile, name: str, path: Path, throttle: Throttle) -> int:
    """Returns when the file was last changed, in ns."""
    with path.open("rb") as file, archive.open(name, "w", force_zip64=True) as member:
        throttle.copy(file, member)
        return os.fstat(file.fileno()).st_mtime_ns
