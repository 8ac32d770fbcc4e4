"""Logs each change of a line's state once, and so nothing while all stays as it is."""

import logging
import re
from collections.abc import Hashable

from beltsort.daemon.alarms import StandingAlarms
from beltsort.status import Alarm, LineStatus, Mode

log = logging.getLogger(__name__)


def readiness(status: LineStatus) -> str:
    return "ready" if status.ready else f"not ready: {'; '.join(status.reasons)}"


def log_change(event: str, message: str, level: int = logging.INFO, **fields: object) -> None:
    log.log(level, "%s", message, extra={"fields": {"event": event, **fields}})


class ChangeLog:
    def __init__(self) -> None:
        self._last: dict[str, Hashable] = {}
        self._alarms = StandingAlarms()
        self._was_ready = False

    def see(self, status: LineStatus) -> None:
        inspector = status.inspector
        facts = {
            "mode": status.mode,
            "model": inspector.model and inspector.model.id,
            "stream": inspector.stream,
            "calibration": inspector.calibration,
            "lot": status.recorder.lot,
        }
        for name, value in facts.items():
            # None is only a process that has not been heard from.
            if value is not None and self._is_new(name, value):
                log_change(name, f"the {name} is {value}", logging.INFO, **{name: value})
        self._see_readiness(status)
        self._see_alarms(status.alarms)

    def _see_readiness(self, status: LineStatus) -> None:
        """Only a fall while sorting is a warning. A figure that moves in a reason is no news."""
        if self._is_new("reasons", re.sub(r"\d[\d.,]*", "", "".join(status.reasons))):
            fell = self._was_ready and not status.ready and status.mode is Mode.SORT
            level = logging.WARNING if fell else logging.INFO
            event = "ready" if status.ready else "not_ready"
            log_change(event, readiness(status), level, reasons=status.reasons)
        self._was_ready = status.ready

    def _see_alarms(self, alarms: tuple[Alarm, ...]) -> None:
        cleared, raised = self._alarms.update(alarms)
        for code in cleared:
            log_change("alarm_cleared", f"the alarm {code} has cleared", code=code)
        for alarm in raised:
            log_change("alarm", alarm.words, logging.WARNING, code=alarm.code, advice=alarm.advice)

    def _is_new(self, name: str, value: Hashable) -> bool:
        before, self._last[name] = self._last.get(name), value
        return value != before
