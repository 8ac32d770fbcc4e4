"""Who may ask what. It is decided before routing, so a new route is guarded from the start."""

from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import Request, Response
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from beltsort.api.access.people import People, Person
from beltsort.api.problems import problem

CONSOLE = "/console"
DOCS_FILES = "/docs/files"

_HEALTH = {"/healthz", "/readyz", "/metrics"}
_DOCS = {"/docs", "/openapi.json"}  # the same on every line; a browser opens them tokenless
_POSTS_THAT_CHANGE_NOTHING = {"/v1/inspect"}


@dataclass(frozen=True)
class Guard:
    """Lets through whoever has a token, and others only to what needs none."""

    app: ASGIApp
    people: People
    loopback: bool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, send)

    def _refusal(self, request: Request) -> Response | None:
        headers = request.headers
        request.scope["person"] = self._holder(headers)
        if request.scope["person"] or _opens_console(request.method, request.scope["path"]):
            return None
        if self._needs_token(request.method, request.scope["path"]):
            detail = "Send `Authorization: Bearer TOKEN`. The first one is in `state_dir/token`."
            return problem(401, detail, {"WWW-Authenticate": "Bearer"})
        # A web page can point its own name at 127.0.0.1 (DNS rebinding), but it sends that name.
        if self.loopback and not _addressed_locally(headers):
            return problem(403, "Address the daemon as localhost or 127.0.0.1, or send the token.")
        if _comes_from_another_site(headers):
            return problem(403, "Pages of other sites may not use this API.")
        return None

    def _holder(self, headers: Headers) -> Person | None:
        scheme, _, offered = headers.get("authorization", "").partition(" ")
        return self.people.holder(offered.strip()) if scheme.lower() == "bearer" else None

    def _needs_token(self, method: str, path: str) -> bool:
        if method not in ("GET", "HEAD") and path not in _POSTS_THAT_CHANGE_NOTHING:
            return True
        return not (self.loopback or path in _HEALTH | _DOCS or path.startswith(f"{DOCS_FILES}/"))


def reads_freely(headers: Headers, loopback: bool) -> bool:
    """Whether a page of the daemon's own, addressing it so, may read without a token."""
    return loopback and _addressed_locally(headers)


def _opens_console(method: str, path: str) -> bool:
    """Its files say nothing of the line, and must load before anyone can sign in."""
    return method == "GET" and (path == "/" or path.startswith(f"{CONSOLE}/"))


def _addressed_locally(headers: Headers) -> bool:
    try:
        name = urlsplit(f"//{headers.get('host', 'localhost')}").hostname or ""
        return name == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False


def _comes_from_another_site(headers: Headers) -> bool:
    """As the browser reports it. Following a link is allowed: the linking page learns nothing."""
    if "origin" in headers:
        return headers["origin"].partition("://")[2] != headers.get("host")
    foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    return foreign and headers.get("sec-fetch-dest") != "document"
