"""Stored verdicts and events, a page at a time."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, HTTPException
from fastapi.responses import JSONResponse

from beltsort.api.fields import Id
from beltsort.api.replies import BLANK_IS_ANY, After, Filter, Limit, Page
from beltsort.records.event import Event
from beltsort.records.reader import Reader
from beltsort.verdict import Decision, Verdict


def history_routes(reader: Reader) -> APIRouter:
    routes = APIRouter(tags=["records"])

    @routes.get("/verdicts", response_model=Page[Verdict])
    def list_verdicts(
        after: After = 0,
        limit: Limit = 100,
        decision: Annotated[Decision | None, BLANK_IS_ANY] = None,
        lot: Filter = None,
    ) -> JSONResponse:
        """Verdicts, oldest first."""
        return _page(reader.verdicts(after, limit, decision, lot), after)

    @routes.get("/verdicts/{id}", response_model=Verdict)
    def get_verdict(id: Id) -> JSONResponse:
        if verdict := reader.verdict(id):
            return JSONResponse(verdict.as_json())
        raise HTTPException(404, f"No verdict has the id {id}.")

    @routes.get("/events", response_model=Page[Event])
    def list_events(
        after: After = 0,
        limit: Limit = 100,
        kind: Filter = None,
        lot: Filter = None,
        newest_first: bool = False,
    ) -> JSONResponse:
        """Unseen belt, alarms, and who changed what, oldest first."""
        return _page(reader.events(after, limit, kind, lot, newest_first), after)

    return routes


def _page(items: Sequence[Verdict | Event], after: int) -> JSONResponse:
    shown = [item.as_json() for item in items]
    return JSONResponse({"items": shown, "next": items[-1].id if items else after})
