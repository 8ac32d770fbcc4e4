"""What the recorder is sent, and the ejector's journal that sends it."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from beltsort.daemon.post import Post
from beltsort.daemon.rundir import Role
from beltsort.records.event import Event
from beltsort.verdict import Ejection, Verdict

MAX_HELD = 100_000
"""Verdicts kept while the recorder takes none. `ready` has long been down by then."""


@dataclass(slots=True, kw_only=True)
class Records:
    verdicts: list[tuple[Verdict, int | None]] = field(default_factory=list)
    outcomes: list[tuple[int, Ejection]] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    ejector_gone: bool = False
    """Whether the pulses scheduled before these records will never be settled."""


class PostedJournal:
    def __init__(self, post: Post) -> None:
        self._post = post
        self._held = Records(ejector_gone=True)  # The one before this one, if there was one.
        self._dropped = 0

    def add(self, verdict: Verdict, ticket: int | None) -> None:
        if len(self._held.verdicts) < MAX_HELD:
            self._held.verdicts.append((verdict, ticket))
        else:
            self._dropped += 1

    def settle(self, ticket: int, outcome: Ejection) -> None:
        if len(self._held.outcomes) < 2 * MAX_HELD:
            self._held.outcomes.append((ticket, outcome))

    def note(self, kind: str, detail: str, stream: str | None, lines: range | None = None) -> None:
        first, last = (lines[0], lines[-1]) if lines else (None, None)
        now = datetime.now(UTC)
        if len(self._held.events) < MAX_HELD:
            self._held.events.append(
                Event(
                    time=now,
                    kind=kind,
                    stream=stream,
                    first_line=first,
                    last_line=last,
                    detail=detail,
                )
            )

    def flush(self) -> None:
        if self._held != Records() and self._post.send(Role.RECORDER, self._held):
            self._held = Records()
            if self._dropped:
                self.note("unrecorded", f"{self._dropped} verdicts could not be stored", None)
                self._dropped = 0
