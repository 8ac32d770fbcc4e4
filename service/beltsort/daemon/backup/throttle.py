"""Writes gigabytes beside a running line without holding up its commits or filling its disk."""

import errno
import os
import shutil
from pathlib import Path
from typing import IO

from beltsort.disk import sync

STEP_BYTES = 4 << 20
RESERVE_BYTES = 256 << 20
"""Five hours of verdicts. Evidence leaves more than this free, so a backup can have the rest."""


class Throttle:
    def __init__(self, written: Path, state_dir: Path) -> None:
        self._written, self._state_dir = written, state_dir
        self._same_disk = written.parent.stat().st_dev == state_dir.stat().st_dev
        self._unsynced_bytes = 0

    def copy(self, source: IO[bytes], target: IO[bytes]) -> None:
        while chunk := source.read(STEP_BYTES):
            self._unsynced_bytes += target.write(chunk)
            if self._unsynced_bytes >= STEP_BYTES:
                self.step()

    def step(self) -> None:
        """Left to pile up, the writes would all be in the way of the recorder's next sync."""
        sync(self._written)
        self._unsynced_bytes = 0
        if self._same_disk and shutil.disk_usage(self._state_dir).free < RESERVE_BYTES:
            kept = f"the last {RESERVE_BYTES >> 20} MB are kept for verdicts"
            raise OSError(errno.ENOSPC, f"{os.strerror(errno.ENOSPC)}: {kept}")
