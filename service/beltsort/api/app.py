"""The REST API, put together."""

from importlib.metadata import version

from fastapi import APIRouter, Depends, FastAPI
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline

from beltsort.api import limits, problems
from beltsort.api.access.first_token import load_token
from beltsort.api.access.guard import DOCS_FILES, Guard
from beltsort.api.access.people import People
from beltsort.api.access.tokens import token_routes
from beltsort.api.changeover import Changeover
from beltsort.api.console import console_routes
from beltsort.api.guide.recordings import Recordings
from beltsort.api.guide.routes import guide_routes
from beltsort.api.line import Line
from beltsort.api.live.belt import belt_routes
from beltsort.api.live.calibration import calibration_routes
from beltsort.api.live.simulator import simulator_routes
from beltsort.api.live.state import health_routes, state_routes
from beltsort.api.live.valves import valve_routes
from beltsort.api.models.shelved import model_routes, threshold_routes
from beltsort.api.models.teaching import teaching_routes
from beltsort.api.models.training import Trainings, training_routes
from beltsort.api.models.upload import upload_routes
from beltsort.api.records.challenges import challenge_routes
from beltsort.api.records.evidence import kernel_routes, recheck_routes, viewing_routes
from beltsort.api.records.exports import export_routes
from beltsort.api.records.history import history_routes
from beltsort.api.records.lots import hold_routes, lot_routes
from beltsort.api.records.products import product_routes
from beltsort.api.records.reports import report_routes
from beltsort.api.records.stream import stream_routes
from beltsort.api.work.jobs import Jobs
from beltsort.config import Config
from beltsort.records.reader import Reader
from beltsort.records.store import Store


def create_app(
    line: Line, config: Config, store: Store, reader: Reader, *, loopback: bool
) -> FastAPI:
    """`loopback`: whether only this machine can connect. Set `state.closing` to end the streams."""
    state_dir = config.line.state_dir
    people, jobs = People(store, load_token(state_dir)), Jobs(state_dir / "uploads")
    changeover = Changeover(line, store, config)
    trainings = Trainings(changeover.shelf, state_dir / ".training")
    recordings = Recordings(line, changeover)
    app = _bare_app()
    app.state.closing = False
    app.state.trainings, app.state.recordings = trainings, recordings
    app.add_middleware(limits.BodyLimit, limits.LARGE_BODIES)
    app.add_middleware(Guard, people, loopback)
    problems.answer_errors_with_problems(app)

    # `Guard` checks the token. This dependency only puts it in the OpenAPI document.
    token = Depends(HTTPBearer(auto_error=False))
    v1 = APIRouter(prefix="/v1", dependencies=[token], lifespan=jobs.lifespan)
    v1.include_router(state_routes(line))
    v1.include_router(belt_routes(line))
    v1.include_router(calibration_routes(line))
    v1.include_router(simulator_routes(line))
    v1.include_router(valve_routes(line))
    v1.include_router(stream_routes(reader))  # first, or `stream` would be taken for an id
    v1.include_router(history_routes(reader))
    v1.include_router(lot_routes(changeover))
    v1.include_router(hold_routes(store))
    v1.include_router(challenge_routes(changeover))
    v1.include_router(report_routes(store, config.line.name))
    v1.include_router(export_routes(store, reader))
    v1.include_router(product_routes(changeover, config))
    v1.include_router(model_routes(changeover, jobs))
    v1.include_router(threshold_routes(changeover))
    v1.include_router(training_routes(trainings))
    v1.include_router(guide_routes(line, changeover, recordings, trainings))
    v1.include_router(kernel_routes(store, state_dir))
    v1.include_router(viewing_routes(changeover, jobs, state_dir))
    v1.include_router(recheck_routes(changeover, jobs, state_dir))
    v1.include_router(teaching_routes(changeover, trainings, config.line))
    v1.include_router(token_routes(people))
    v1.include_router(upload_routes(changeover, jobs))
    app.include_router(v1)
    app.include_router(health_routes(line))
    app.include_router(console_routes(loopback=loopback))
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
