"""Makes an event of each alarm's coming and going."""

from collections.abc import Iterable

from beltsort.records.event import Event
from beltsort.status import Alarm


class AlarmLog:
    def __init__(self) -> None:
        self._standing: dict[str, Alarm] = {}

    def changes(self, alarms: Iterable[Alarm]) -> list[Event]:
        before, now = self._standing, {alarm.code: alarm for alarm in alarms}
        self._standing = now
        raised = [f"{code}: {alarm.words}" for code, alarm in now.items() if code not in before]
        return [
            *(Event(kind="alarm_cleared", detail=code) for code in before if code not in now),
            *(Event(kind="alarm", detail=detail) for detail in raised),
        ]
