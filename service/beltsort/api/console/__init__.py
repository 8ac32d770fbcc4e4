"""The operator's console: plain files for the browser, which then is one more REST client."""

import hashlib
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Header, HTTPException, Request, Response
from pydantic import BaseModel

from beltsort.api.access.guard import CONSOLE, reads_freely
from beltsort.api.access.tokens import Holder

_STATIC = Path(__file__).with_name("static")
# Spelled out, since a browser refuses a module whose type the system's own table gets wrong.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",  # asked for each time, so that an upgrade shows at once
}

_Cached = Annotated[str, Header(alias="If-None-Match")]


class Access(BaseModel):
    holder: Holder | None
    reads_need_token: bool


def console_routes(*, loopback: bool) -> APIRouter:
    routes = APIRouter(include_in_schema=False)
    files = {
        path.relative_to(_STATIC).as_posix(): path
        for path in _STATIC.rglob("*")
        if path.suffix in _MEDIA_TYPES
    }

    @routes.get("/")
    def get_frame(cached: _Cached = "") -> Response:
        return _reply(files["index.html"], cached)

    @routes.get(f"{CONSOLE}/access")
    async def get_access(request: Request, response: Response) -> Access:
        """What `/v1/me` says, but never a refusal: a browser logs each of those as an error."""
        response.headers["Cache-Control"] = "no-store"
        who = request.scope["person"]
        return Access(
            holder=who and Holder(name=who.name, role=who.role),
            reads_need_token=not reads_freely(request.headers, loopback),
        )

    @routes.get(CONSOLE + "/{name:path}")
    def get_file(name: str, cached: _Cached = "") -> Response:
        if name not in files:
            raise HTTPException(404, f"The console has no file {name!r}.")
        return _reply(files[name], cached)

    return routes


def _reply(path: Path, cached: str) -> Response:
    """The tag is the content's: installers may give every release's files the same date."""
    content = path.read_bytes()
    tag = f'"{hashlib.sha256(content).hexdigest()[:16]}"'
    if tag in cached:
        return Response(None, 304, _HEADERS | {"ETag": tag})
    return Response(content, 200, _HEADERS | {"ETag": tag}, _MEDIA_TYPES[path.suffix])
