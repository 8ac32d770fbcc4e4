"""Bounds on what clients can take from the daemon. Past each comes a quick refusal."""

from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

BODY_BYTES = 64 << 10
UPLOAD_BYTES = 2 << 30
"""7,400 full FX17 lines."""
LARGE_BODIES = {"/v1/inspect": UPLOAD_BYTES, "/v1/models": 520 << 20}
UPLOADS = 4
EXPORTS = 2
STREAM_CLIENTS = 32
BELT_CLIENTS = 16
LOOKS = 64
"""Pictures, explanations and short rechecks that may wait their turn."""
LOOK_S = 60
STALL_S = 30
"""How long a client may leave a reply unread, or an upload unfinished, without moving a byte."""
INSPECTION_S = 600
IDLE_S = 600
"""A worker gives its memory back when it has had no order for this long."""
DISK_RESERVE_BYTES = 512 << 20
"""What an upload must leave free for the line's records."""


class Seats:
    """A dependency that lets only so many requests in at once, each until its reply is sent."""

    def __init__(self, count: int, occupants: str) -> None:
        self._free = count
        self._refusal = f"The daemon takes {count} {occupants} at once. Try again shortly."

    async def __call__(self) -> AsyncIterator[None]:
        if not self._free:
            raise HTTPException(429, self._refusal, {"Retry-After": "5"})
        self._free -= 1
        try:
            yield
        finally:
            self._free += 1


@dataclass(frozen=True)
class BodyLimit:
    """Starlette's own limit is not used because it answers in plain text, not with a problem."""

    app: ASGIApp
    bytes_by_path: Mapping[str, int]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            limit = self.bytes_by_path.get(scope["path"], BODY_BYTES)
            declared = int(Headers(scope=scope).get("content-length", 0))
            receive = _limited(receive, limit, declared)
        await self.app(scope, receive, send)


def _limited(receive: Receive, limit: int, declared: int) -> Receive:
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        if declared <= limit:
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limit:
                return message
        raise HTTPException(413, f"The body is over this route's limit of {limit:,} bytes.")

    return receive_within_limit
