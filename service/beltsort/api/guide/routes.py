"""The set-up's routes, put together."""

from fastapi import APIRouter

from beltsort.api.changeover import Changeover
from beltsort.api.guide.camera import Eye, camera_routes
from beltsort.api.guide.checklist import Guide, checklist_routes
from beltsort.api.guide.recordings import Recordings, recording_routes
from beltsort.api.guide.scale import scale_routes
from beltsort.api.guide.trays import Trays, tray_routes
from beltsort.api.line import Line
from beltsort.api.models.training import Trainings


def guide_routes(
    line: Line, changeover: Changeover, recordings: Recordings, trainings: Trainings
) -> APIRouter:
    routes, eye, trays = APIRouter(), Eye(line, changeover.config), Trays(changeover.config)
    routes.include_router(checklist_routes(Guide(line, changeover, eye, trays)))
    routes.include_router(camera_routes(eye, changeover))
    routes.include_router(recording_routes(recordings))
    routes.include_router(scale_routes(recordings, changeover))
    routes.include_router(tray_routes(trays, recordings, trainings))
    return routes
