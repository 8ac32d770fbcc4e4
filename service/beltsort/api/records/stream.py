"""Verdicts as server-sent events.

Each client reads the store from its own position. Nothing is queued for it, so one that stalls
only falls behind, and one that resumes misses nothing.
"""

import asyncio
import json
from collections.abc import AsyncIterator
from itertools import count
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.sse import KEEPALIVE_COMMENT, EventSourceResponse, format_sse_event
from starlette.datastructures import State

from beltsort.api import limits
from beltsort.api.replies import EVENTS, UNBUFFERED
from beltsort.errors import StoreError
from beltsort.records.reader import Reader
from beltsort.records.tables import MAX_ID
from beltsort.verdict import Verdict

_PAGE = 200
_POLL_S = 0.1
_POLLS_PER_KEEPALIVE = 100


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

    @routes.get("/verdicts/stream", response_class=Response, responses={200: EVENTS})
    async def stream_verdicts(
        request: Request, after: Annotated[int, Depends(start)]
    ) -> EventSourceResponse:
        """Verdicts in id order, each once its `ejection` is final.

        It starts behind `Last-Event-ID`, or else behind `after`, or else with the next verdict.
        """
        # Not a generator route: FastAPI logs a traceback when the client of one leaves a backlog.
        return EventSourceResponse(_chunks(reader, after, request.app.state), headers=UNBUFFERED)

    return routes


async def _chunks(reader: Reader, after: int, app_state: State) -> AsyncIterator[bytes]:
    for poll in count(1):
        closing = app_state.closing  # noted first, so that the line's last verdicts still go out
        try:
            verdicts = await run_in_threadpool(reader.settled, after, _PAGE)
        except StoreError:
            return  # too late for a status; the other routes name the cause
        if verdicts:
            after = verdicts[-1].id or after
            yield b"".join(map(_event, verdicts))
        elif poll % _POLLS_PER_KEEPALIVE == 0:
            yield KEEPALIVE_COMMENT
        if closing:
            return
        if len(verdicts) < _PAGE:
            await asyncio.sleep(_POLL_S)


def _event(verdict: Verdict) -> bytes:
    return format_sse_event(id=str(verdict.id), data_str=json.dumps(verdict.as_json()))
