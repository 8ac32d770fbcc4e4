"""The moving belt as server-sent events. Each strip is encoded once, however many watch."""

import asyncio
from base64 import b64encode
from collections import deque
from collections.abc import AsyncIterator
from itertools import count

import cv2
import numpy as np
from fastapi import APIRouter, Depends, Request, Response
from fastapi.sse import KEEPALIVE_COMMENT, EventSourceResponse, format_sse_event
from pydantic import BaseModel
from starlette.datastructures import State

from beltsort.api import limits
from beltsort.api.line import Line
from beltsort.api.replies import EVENTS, UNBUFFERED
from beltsort.arrays import Mask
from beltsort.pipeline.strip import Strip
from beltsort.verdict import Decision, Reason, Verdict
from beltsort.wire import Counts

_STRIPS_KEPT = 10
"""A second's worth. A client that is further behind skips the rest."""
_POLL_S = 0.05
_POLLS_PER_KEEPALIVE = 40
_JPEG = (
    *(cv2.IMWRITE_JPEG_QUALITY, 85),
    *(cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444),
)


class Extent(BaseModel):
    first_line: int
    lines: int


class Picture(Extent):
    jpeg: str


class Outlined(BaseModel):
    decision: Decision
    reason: Reason
    label: str | None
    centroid_line: float
    centroid_sample: float
    outline: list[tuple[int, int]]
    """Its corners, each a line and a sample."""


class BeltEvent(BaseModel):
    stream: str
    samples: int
    sample_mm: float
    line_mm: float
    calibrated: bool
    pictures: list[Picture]
    kernels: list[Outlined]
    unseen: list[Extent]


def belt_routes(line: Line) -> APIRouter:
    seat = Depends(limits.Seats(limits.BELT_CLIENTS, "watchers of the belt"))
    routes, reel = APIRouter(tags=["line"], dependencies=[seat]), Reel(line)

    @routes.get("/belt", response_class=Response, responses={200: EVENTS})
    async def watch_belt(request: Request) -> EventSourceResponse:
        """The belt in false colour, its kernels' outlines and what went unseen, ten times a second.

        It is for looking at: a client that is slow misses events.
        """
        return EventSourceResponse(reel.play(request.app.state), headers=UNBUFFERED)

    return routes


class Reel:
    """The last few events. Whichever client looks first encodes the new ones for all."""

    def __init__(self, line: Line) -> None:
        self._line = line
        self._events: deque[bytes] = deque(maxlen=_STRIPS_KEPT)
        self._encoded = 0

    async def play(self, app_state: State) -> AsyncIterator[bytes]:
        self._wind()  # What an earlier client left behind is old.
        sent = self._encoded
        for poll in count():
            if app_state.closing:
                return
            self._wind()
            if new := self._encoded - sent:
                sent = self._encoded
                yield b"".join(list(self._events)[-new:])
            elif poll % _POLLS_PER_KEEPALIVE == 0:
                yield KEEPALIVE_COMMENT
            await asyncio.sleep(_POLL_S)

    def _wind(self) -> None:
        for strip in self._line.strips():
            self._events.append(format_sse_event(data_str=_event(strip).model_dump_json()))
            self._encoded += 1


def _event(strip: Strip) -> BeltEvent:
    return BeltEvent(
        stream=strip.stream,
        samples=strip.samples,
        sample_mm=strip.sample_mm,
        line_mm=strip.line_mm,
        calibrated=strip.calibrated,
        pictures=[_picture(strip, *run) for run in strip.runs],
        kernels=[_outlined(*kernel) for kernel in strip.kernels],
        unseen=[Extent(first_line=lines.start, lines=len(lines)) for lines in strip.unseen],
    )


def _picture(strip: Strip, first_line: int, rows: Counts) -> Picture:
    _, jpeg = cv2.imencode(".jpg", strip.false_colour(rows), _JPEG)
    lines = len(rows) * strip.thinning.line_step
    return Picture(first_line=first_line, lines=lines, jpeg=b64encode(jpeg.data).decode())


def _outlined(verdict: Verdict, mask: Mask) -> Outlined:
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    corners = cv2.approxPolyDP(max(contours, key=len), 0.7, closed=True)[:, 0, ::-1]
    return Outlined(
        decision=verdict.decision,
        reason=verdict.reason,
        label=verdict.label,
        centroid_line=verdict.centroid_line,
        centroid_sample=verdict.centroid_sample,
        outline=np.add(corners, (verdict.first_line, verdict.first_sample)).tolist(),
    )
