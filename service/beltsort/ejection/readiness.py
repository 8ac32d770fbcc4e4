"""The one state machine that decides `ready`. It has no I/O, and is handed its time."""

from collections.abc import Sequence

from beltsort.status import Mode

UNSEEN = "the belt at the nozzles has not been inspected"


class Readiness:
    """`ready` rises on judged belt. It rides out unseen belt for a while, which is blown off."""

    def __init__(self, max_unseen_ns: int) -> None:
        self.reasons: tuple[str, ...] = (UNSEEN,)
        """Why `ready` is down. Empty while it is up."""
        self._max_unseen_ns = max_unseen_ns
        self._unseen_since_ns: int | None = None

    @property
    def ready(self) -> bool:
        return not self.reasons

    @property
    def blowing_off(self) -> bool:
        return self.ready and self._unseen_since_ns is not None

    def update(self, now_ns: int, mode: Mode, faults: Sequence[str], seen: bool) -> None:
        if seen:
            self._unseen_since_ns = None
        elif self._unseen_since_ns is None:
            self._unseen_since_ns = now_ns
        reasons = [*faults] if mode is Mode.SORT else [f"the mode is {mode}", *faults]
        if self._unseen_since_ns is not None and not faults:
            riding_out = self.ready and now_ns - self._unseen_since_ns < self._max_unseen_ns
            reasons += [] if riding_out else [UNSEEN]
        self.reasons = tuple(reasons)
