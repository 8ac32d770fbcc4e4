"""How far the plant's database is known to have the records. Retention stops there.

It is a file, not a table: a process of low priority must never hold the recorder's write lock.
"""

from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from beltsort.errors import StoreError

Marks = dict[str, int]
"""The last id of `verdicts`, and of `events`."""

_FILE_NAME = "forwarded"
_JSON = TypeAdapter(Marks)


def read_marks(state_dir: Path) -> Marks:
    """If they are lost, forwarding starts again from the first record, and skips what is there."""
    nothing = {"verdicts": 0, "events": 0}
    try:
        return nothing | _JSON.validate_json((state_dir / _FILE_NAME).read_bytes())
    except OSError, ValidationError:
        return nothing


def write_marks(state_dir: Path, marks: Marks) -> None:
    draft = state_dir / f".{_FILE_NAME}"
    try:
        draft.write_bytes(_JSON.dump_json(marks))
        draft.replace(state_dir / _FILE_NAME)
    except OSError as error:
        raise StoreError(f"{draft}: {error.strerror}. Check that the disk has room.") from error
