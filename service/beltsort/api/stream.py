"""Verdicts as server-sent events.

Each client reads the store from its own position. Nothing is queued for it, so one that stalls
only falls behind, and one that resumes misses nothing.
"""

import asyncio
import json
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.sse import EventSourceResponse, ServerSentEvent

from beltsort.api import limits
from beltsort.errors import StoreError
from beltsort.records.reader import Reader
from beltsort.records.tables import MAX_ID

_PAGE = 200
_POLL_S = 0.1


def stream_routes(reader: Reader) -> APIRouter:
    seat = Depends(limits.Seats(limits.STREAM_CLIENTS, "event-stream clients"))
    routes = APIRouter(tags=["records"], dependencies=[seat])

    def start(
        last_event_id: Annotated[int | None, Header(ge=0, le=MAX_ID)] = None,
        after: Annotated[int | None, Query(ge=0, le=MAX_ID)] = None,
    ) -> int:
        # A browser that reconnects repeats its first URL, so the header must win.
        asked = after if last_event_id is None else last_event_id
        return reader.last_id() if asked is None else asked

    @routes.get("/verdicts/stream", response_class=EventSourceResponse)
    async def stream_verdicts(
        request: Request, position: Annotated[int, Depends(start)]
    ) -> AsyncIterator[ServerSentEvent]:
        """Verdicts in id order, each once its `ejection` is final.

        It starts behind `Last-Event-ID`, or else behind `after`, or else with the next verdict.
        """
        while not request.app.state.closing:
            try:
                verdicts = await run_in_threadpool(reader.settled, position, _PAGE)
            except StoreError:
                return  # too late for a status; the client's next request is told the cause
            for shown in (verdict.as_json() for verdict in verdicts):
                position = shown["id"]
                yield ServerSentEvent(id=str(position), raw_data=json.dumps(shown))
            if len(verdicts) < _PAGE:
                await asyncio.sleep(_POLL_S)

    return routes
