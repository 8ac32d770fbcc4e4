"""The state folder's entries that are this machine's, and whether the rest of it is whole."""

from pathlib import Path

from beltsort.errors import StoreError
from beltsort.records import FILE_NAME, LAST_IDS
from beltsort.records.revision import stored_revision

SET_ASIDE, BEFORE_UPGRADE, HALF_RESTORED = "set-aside", "before-upgrade", ".half-restored"

_MACHINES_OWN = {
    *("daemon.lock", "processes.lock", "lost+found", LAST_IDS, SET_ASIDE, BEFORE_UPGRADE),
    "token",  # No record tells of its being replaced, so an old one must never come back.
}


def stays(name: str) -> bool:
    """Whether an entry of the state folder is neither backed up nor replaced by a restore."""
    return name in _MACHINES_OWN or name.startswith(".")


def usable_revision(state_dir: Path) -> int | None:
    """That of the records, if there are any. Raises if no line or backup may start from them."""
    if (state_dir / HALF_RESTORED).exists():
        raise StoreError(f"a restore to {state_dir} was cut short; run `beltsort restore` again")
    return stored_revision(state_dir / FILE_NAME)
