"""The line's state: status, mode, health and metrics."""

from dataclasses import dataclass, fields
from typing import Annotated

from fastapi import APIRouter, Header, HTTPException, Response
from prometheus_client import CollectorRegistry
from prometheus_client.exposition import choose_encoder

from beltsort.api.access.people import Operator
from beltsort.api.fields import Body
from beltsort.api.line import Line
from beltsort.api.live.metrics import LineCollector
from beltsort.status import LineStatus, Mode, ModelStatus


@dataclass(frozen=True, slots=True, kw_only=True)
class Status(LineStatus):
    """Each process's snapshot, and beside them what is being judged and by what."""

    stream: str | None
    model: ModelStatus | None
    calibration: str | None


class ModeChange(Body):
    mode: Mode


def state_routes(line: Line) -> APIRouter:
    routes = APIRouter(tags=["line"])

    @routes.get("/status")
    async def get_status() -> Status:
        return _shown(line.status())

    @routes.put("/mode")
    def set_mode(change: ModeChange, who: Operator) -> Status:
        status = line.status()
        old = status.ejector.chosen_mode or status.mode
        try:
            line.set_mode(change.mode)
        finally:  # the mode is stored even if the ejector does not answer
            if change.mode is not old:
                who.did("mode", detail=change.mode, old=old, new=change.mode)
        return _shown(line.status())

    return routes


def health_routes(line: Line) -> APIRouter:
    """These run on the event loop, so they answer even when every worker thread is busy."""
    routes = APIRouter(tags=["health"])
    registry = CollectorRegistry()
    registry.register(LineCollector(line))

    @routes.get("/healthz")
    async def alive() -> dict[str, bool]:
        return {"alive": True}

    @routes.get("/readyz")
    async def ready() -> dict[str, bool]:
        """200 exactly while `ready` is up, else 503."""
        if not line.status().ready:
            raise HTTPException(503, "The line is not ready. /v1/status gives the reasons.")
        return {"ready": True}

    @routes.get("/metrics", response_class=Response)
    async def metrics(accept: Annotated[str, Header(include_in_schema=False)] = "") -> Response:
        """For Prometheus."""
        encode, media_type = choose_encoder(accept)
        return Response(encode(registry), media_type=media_type)

    return routes


def _shown(status: LineStatus) -> Status:
    return Status(
        **{field.name: getattr(status, field.name) for field in fields(status)},
        stream=status.inspector.stream,
        model=status.inspector.model,
        calibration=status.inspector.calibration,
    )
