"""A lot's verdicts as one file, read and sent a page at a time."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Sequence
from itertools import takewhile

from fastapi import APIRouter, Depends
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from beltsort.api import limits
from beltsort.api.fields import Id
from beltsort.api.records.lots import lot_with
from beltsort.api.records.sheets import as_csv, download
from beltsort.api.replies import content_of
from beltsort.records.reader import Reader
from beltsort.records.store import Store
from beltsort.verdict import FIELDS, Ejection, Verdict

CSV, JSON_LINES = "text/csv", "application/x-ndjson"

_PAGE = 500
_POLL_S = 0.1

Format = Callable[[Sequence[Verdict]], str]


def export_routes(store: Store, reader: Reader) -> APIRouter:
    seat = Depends(limits.Seats(limits.EXPORTS, "exports"))
    routes = APIRouter(tags=["lots"], dependencies=[seat])

    @routes.get("/lots/{id}/verdicts.csv", **content_of(CSV))
    def export_csv(id: Id) -> StreamingResponse:
        """Those stored so far, each with its final `ejection`."""
        lot = lot_with(store, id)
        chunks = _chunks(reader, lot.name, reader.last_id(), as_csv([FIELDS]), _rows)
        return StreamingResponse(chunks, headers=download(lot, "verdicts.csv"), media_type=CSV)

    @routes.get("/lots/{id}/verdicts.jsonl", **content_of(JSON_LINES))
    def export_json_lines(id: Id) -> StreamingResponse:
        lot = lot_with(store, id)
        chunks = _chunks(reader, lot.name, reader.last_id(), "", _lines)
        return StreamingResponse(chunks, 200, download(lot, "verdicts.jsonl"), JSON_LINES)

    return routes


async def _chunks(
    reader: Reader, lot: str, last_id: int, heading: str, format: Format
) -> AsyncIterator[str]:
    """No transaction outlasts a page: a long one would keep the log from being emptied."""
    after = 0
    yield heading
    while page := await run_in_threadpool(reader.verdicts, after, _PAGE, None, lot):
        if not (wanted := [verdict for verdict in page if (verdict.id or 0) <= last_id]):
            return
        if final := list(takewhile(lambda one: one.ejection != Ejection.SCHEDULED, wanted)):
            after = final[-1].id or after
            yield await run_in_threadpool(format, final)
        else:
            await asyncio.sleep(_POLL_S)


def _rows(verdicts: Sequence[Verdict]) -> str:
    return as_csv(verdict.as_json().values() for verdict in verdicts)


def _lines(verdicts: Sequence[Verdict]) -> str:
    return "".join(f"{json.dumps(verdict.as_json())}\n" for verdict in verdicts)
