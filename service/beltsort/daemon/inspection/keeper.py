"""Chooses the kernels that become evidence, and hands them over in memory, never on a disk."""

import contextlib
import os
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import BinaryIO

from beltsort.config import RecordsSettings
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.exhibit import write_kernel, write_references
from beltsort.pipeline.kernel import Kernel
from beltsort.records import intake
from beltsort.verdict import Decision, Reason, Verdict

INTAKE_BYTES = 24 << 20
KERNEL_BYTES = 4 << 20
"""About seven FX17 almonds."""
_WAITING = 64
"""Each holds its raw lines alive."""


class Keeper:
    def __init__(self, settings: RecordsSettings, intake_dir: Path) -> None:
        self.skipped = 0
        """Chosen, but too large, or at a time when the line had none to spare."""
        accepted, rejected = settings.evidence_accepted, settings.evidence_rejected
        self._shares = {Decision.ACCEPT: accepted, Decision.REJECT: rejected}
        self._owed = dict.fromkeys(Decision, 0.0)
        self._wanted, self._intake_dir = settings.evidence_mb > 0, intake_dir
        self._waiting: deque[tuple[Kernel, Verdict, Calibration]] = deque()
        self._handed_calibration: str | None = None
        self._most_bytes = _bytes_in(intake_dir)
        """In the folder, if the recorder has taken none since they were counted."""

    def offer(self, kernel: Kernel, verdict: Verdict, calibration: Calibration) -> None:
        """Copies nothing: other kernels may be waiting for their verdicts."""
        self._owed[verdict.decision] += self._shares[verdict.decision] * self._wanted
        if self._owed[verdict.decision] < 1:
            return
        self._owed[verdict.decision] -= 1
        too_large = 2 * kernel.mask.size * len(calibration.wavelengths_nm) > KERNEL_BYTES
        if too_large or verdict.reason is Reason.OVERLOAD or len(self._waiting) == _WAITING:
            self.skipped += 1
        else:
            self._waiting.append((kernel, verdict, calibration))

    def step(self) -> bool:
        """Hands over one at most, so that the next lines never wait long. Says if any are left."""
        if self._waiting:
            try:
                self.skipped += not self._hand_over(*self._waiting.popleft())
            except OSError:
                self.skipped += 1
        return bool(self._waiting)

    def _hand_over(self, kernel: Kernel, verdict: Verdict, calibration: Calibration) -> bool:
        if self._most_bytes > INTAKE_BYTES:
            self._most_bytes = _bytes_in(self._intake_dir)
        if self._most_bytes > INTAKE_BYTES:
            return False
        if calibration.id != self._handed_calibration:
            name = intake.references_name(calibration.id)
            self._write(name, partial(write_references, calibration=calibration))
            self._handed_calibration = calibration.id
        self._write(intake.kernel_name(verdict), partial(write_kernel, kernel=kernel))
        return True

    def _write(self, name: str, write: Callable[[BinaryIO], None]) -> None:
        draft = self._intake_dir / "draft"
        with draft.open("wb") as file:
            write(file)
            self._most_bytes += file.tell()
        draft.replace(self._intake_dir / name)


def _bytes_in(folder: Path) -> int:
    total = 0
    for entry in list(os.scandir(folder)):
        with contextlib.suppress(FileNotFoundError):  # The recorder has just taken it.
            total += entry.stat().st_size
    return total
