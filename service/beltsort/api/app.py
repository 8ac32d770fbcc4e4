"""The REST API, put together."""

from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI
from fastapi.responses import RedirectResponse
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline

from beltsort.api import limits, problems
from beltsort.api.access import DOCS_FILES, Guard
from beltsort.api.line import Line
from beltsort.api.pages import page_routes
from beltsort.api.state import health_routes, state_routes
from beltsort.api.stream import stream_routes
from beltsort.api.upload import upload_routes
from beltsort.records.reader import Reader


def create_app(
    line: Line,
    reader: Reader,
    token: str,
    *,
    loopback: bool,
    model_dir: Path | None,
    scratch_dir: Path,
) -> FastAPI:
    """`loopback`: whether only this machine can connect. Set `state.closing` to end the streams."""
    app = _bare_app()
    app.state.closing = False
    app.add_middleware(limits.BodyLimit, {"/v1/inspect": limits.UPLOAD_BYTES})
    app.add_middleware(Guard, token, loopback)
    problems.answer_errors_with_problems(app)

    # `Guard` checks the token. This dependency only puts it in the OpenAPI document.
    v1 = APIRouter(prefix="/v1", dependencies=[Depends(HTTPBearer(auto_error=False))])
    v1.include_router(state_routes(line))
    v1.include_router(stream_routes(reader))  # first, or `stream` would be taken for an id
    v1.include_router(page_routes(reader))
    v1.include_router(upload_routes(model_dir, scratch_dir))
    app.include_router(v1)
    app.include_router(health_routes(line))

    @app.get("/", include_in_schema=False)
    async def home() -> RedirectResponse:
        return RedirectResponse("docs")

    return app


def _bare_app() -> FastAPI:
    app: FastAPI = FastAPIOffline(
        title="beltsort",
        version=version("beltsort"),
        responses=problems.DOCUMENTED,
        redoc_url=None,
        static_url=DOCS_FILES,
        swagger_ui_parameters={"validatorUrl": None},  # the default is a site on the internet
        # Otherwise an environment variable is enough to make FastAPI export every request.
        telemetry=dict.fromkeys(("auto_configure", "tracing", "metrics", "logs"), False),
    )
    return app
