"""Makes the state folder fit to start from, before any of the line's processes opens it."""

import logging
from pathlib import Path

from beltsort.config import LineSettings
from beltsort.daemon.backup.folder import BEFORE_UPGRADE, usable_revision
from beltsort.errors import StoreError
from beltsort.records.revision import REVISION

log = logging.getLogger(__name__)


def outdated_revision(state_dir: Path) -> int | None:
    """That of the records, if they need an upgrade. Raises if no line may start from the folder."""
    revision = usable_revision(state_dir)
    return None if revision == REVISION else revision


def bring_up_to_date(line: LineSettings) -> None:
    if not (revision := outdated_revision(line.state_dir)):
        return
    # Imported only now, because SQLAlchemy would cost the supervisor 30 MB at every start.
    from beltsort.daemon.backup.backup import back_up
    from beltsort.records.store import Store

    # One name for each revision, so that an upgrade that keeps failing cannot fill the disk.
    backup = line.state_dir / BEFORE_UPGRADE / f"revision-{revision}.zip"
    log.warning("upgrading the records to revision %d, after a backup to %s", REVISION, backup)
    try:
        backup.parent.mkdir(0o700, exist_ok=True)
        back_up(line, backup)
    except (StoreError, OSError) as error:
        raise StoreError(
            f"the records must be backed up before they are upgraded, but: {error} "
            "They are unchanged, and the release before still runs on them."
        ) from error
    Store(line.state_dir).close()
