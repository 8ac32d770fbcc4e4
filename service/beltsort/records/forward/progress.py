"""Keeps forwarding through any failure, and tells how it is going."""

import time
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from beltsort.config import ForwardSettings, LineSettings
from beltsort.errors import BeltsortError, StoreError
from beltsort.records.forward.marks import read_marks
from beltsort.records.forward.outbox import AT_ONCE, Outbox
from beltsort.status import Alarm, ForwardStatus

if TYPE_CHECKING:
    from beltsort.records.forward.forwarder import Forwarder

_COUNTING_SHARE = 0.05
"""Of the time. A week's backlog takes seconds to count."""
_ADVICE = (
    "Sorting is not affected, and the records wait on this machine's disk. "
    "Mend the server, the network or `[forward]`; `beltsort check` tries the connection."
)


def open_forwarder(settings: ForwardSettings, line: LineSettings) -> Forwarder:
    """Raises if the extra is not installed."""
    from beltsort.records.forward.forwarder import Forwarder

    return Forwarder(settings, line.name, line.state_dir)


class Progress:
    """One thread steps it, and any other may read `status` and `alarms` meanwhile."""

    def __init__(self, settings: ForwardSettings, line: LineSettings) -> None:
        self.status = ForwardStatus()
        self._settings, self._line = settings, line
        self._outbox = Outbox(line.state_dir)
        self._forwarder: Forwarder | None = None
        self._worked_s, self._count_due_s = time.monotonic(), 0.0
        self._needs_a_person = False

    def alarms(self) -> tuple[Alarm, ...]:
        """An outage may pass by itself, so it is given a while. A refusal will not."""
        fault, failing_s = self.status.fault, time.monotonic() - self._worked_s
        if fault and (self._needs_a_person or failing_s >= self._settings.alarm_s):
            words = f"records are not reaching the plant's database: {fault}"
            return (Alarm(code="forward", words=words, advice=_ADVICE),)
        return ()

    def step(self) -> bool:
        """Says whether more could be sent at once."""
        more = self._send() >= AT_ONCE
        if time.monotonic() >= self._count_due_s or (self.status.up and not more):
            with suppress(StoreError):  # Sending has met the same, and told of it.
                self._count()
        return more

    def _send(self) -> int:
        try:
            self._forwarder = self._forwarder or open_forwarder(self._settings, self._line)
            sent = self._forwarder.step(time.monotonic())
        except BeltsortError as error:
            self._needs_a_person = not isinstance(error, StoreError)
            self.status = replace(self.status, up=False, fault=str(error))
            return 0
        self._worked_s, forwarded = time.monotonic(), self.status.forwarded + sent
        self.status = replace(self.status, up=True, fault=None, forwarded=forwarded)
        return sent

    def _count(self) -> None:
        start_s = time.monotonic()
        rows, oldest = self._outbox.backlog(read_marks(self._line.state_dir))
        lag_s = max((datetime.now(UTC) - oldest).total_seconds(), 0) if oldest else 0
        self.status = replace(self.status, backlog=rows, lag_s=round(lag_s, 1))
        self._count_due_s = start_s + (time.monotonic() - start_s) / _COUNTING_SHARE
