"""The daemon's starts and stops, and the gaps in the record between them."""

from sqlalchemy import Connection, select

from beltsort.records import journal
from beltsort.records.event import Event
from beltsort.records.revision import software
from beltsort.records.tables import events

_GAP_AFTER = {
    "stop": ("gap", "the daemon was stopped"),
    "restore": ("gap", "the daemon was not started since the restore"),
    # The last verdicts may be lost, and with them the knowledge of what passed.
    "start": ("unrecorded", "the daemon was killed, or its machine went down"),
}


def note_start(connection: Connection) -> None:
    latest = select(events.c.kind).where(events.c.kind.in_(_GAP_AFTER))
    if before := connection.scalar(latest.order_by(events.c.id.desc()).limit(1)):
        kind, detail = _GAP_AFTER[before]
        since = journal.last_time(connection)
        journal.note(connection, Event(kind=kind, since=since, detail=detail))
    journal.note(connection, Event(kind="start", detail=software(), new=software()))
