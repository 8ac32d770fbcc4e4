"""Every error is answered with an RFC 9457 problem document."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from beltsort.errors import BeltsortError, RefusalError, explain

MEDIA_TYPE = "application/problem+json"


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


DOCUMENTED: dict[int | str, dict[str, Any]] = {
    statuses: {
        "description": text,
        "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
    }
    for statuses, text in {"4XX": "Refused", "5XX": "Not possible now"}.items()
}
"""The errors of any route, for OpenAPI."""


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    document = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    return JSONResponse(document.model_dump(), status, headers, MEDIA_TYPE)


def answer_errors_with_problems(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def _refused(_: Request, error: HTTPException) -> JSONResponse:
        return problem(error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def _invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        return problem(422, explain(error))

    @app.exception_handler(ClientDisconnect)
    async def _abandoned(_: Request, error: ClientDisconnect) -> JSONResponse:
        return problem(400, "The client hung up.")

    @app.exception_handler(BeltsortError)
    async def _unavailable(_: Request, error: BeltsortError) -> JSONResponse:
        return problem(409 if isinstance(error, RefusalError) else 503, str(error))

    @app.exception_handler(Exception)
    async def _failed(_: Request, error: Exception) -> JSONResponse:
        return problem(500, "A fault in beltsort. The daemon's log has the cause.")
