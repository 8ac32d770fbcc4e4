"""What replies are made of: lists, pages of a list, files and event streams."""

from typing import Annotated, Any

from fastapi import Query, Response
from fastapi.sse import EventSourceResponse
from pydantic import BaseModel, BeforeValidator, Field

from beltsort.records.tables import MAX_ID

EVENTS = {"content": {EventSourceResponse.media_type: {"schema": {"type": "string"}}}}
UNBUFFERED = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}


After = Annotated[int, Query(ge=0, le=MAX_ID, description="Only ids beyond this one.")]
Limit = Annotated[int, Query(ge=1, le=1000)]
BLANK_IS_ANY = BeforeValidator(lambda text: text or None)
Filter = Annotated[str | None, BLANK_IS_ANY]


class Items[Item](BaseModel):
    items: list[Item]


class Page[Item](Items[Item]):
    next: int = Field(description="The `after` that gives the next page.")


def content_of(media_type: str) -> dict[str, Any]:
    """For a route's decorator."""
    content = {media_type: {"schema": {"type": "string"}}}
    return {"response_class": Response, "responses": {200: {"content": content}}}
