"""Notices each alarm's coming and going, for the records and for the log."""

from collections.abc import Iterable

from beltsort.status import Alarm


class StandingAlarms:
    def __init__(self) -> None:
        self._codes: list[str] = []

    def update(self, alarms: Iterable[Alarm]) -> tuple[list[str], list[Alarm]]:
        """The codes that have cleared since the last call, and the alarms that are new."""
        before, now = self._codes, {alarm.code: alarm for alarm in alarms}
        self._codes = list(now)
        cleared = [code for code in before if code not in now]
        return cleared, [alarm for code, alarm in now.items() if code not in before]
