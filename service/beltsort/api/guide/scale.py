"""The field of view and the belt's speed, measured with a disc and held against the settings."""

from datetime import UTC, datetime
from pathlib import Path

from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel, Field

from beltsort.api.access.people import Operator
from beltsort.api.changeover import Changeover
from beltsort.api.fields import Body
from beltsort.api.guide.order import PICTURE, Haul
from beltsort.api.guide.recordings import Recording, Recordings
from beltsort.api.replies import content_of
from beltsort.config import Config
from beltsort.records import notes

TOLERANCE = 0.02
"""At the edge of a view of 300 mm, or after 300 mm of belt, this is 6 mm: half a kernel."""
_NOTE, _PICTURE = "guide.scale", "scale.png"


class Disc(Body):
    diameter_mm: float = Field(ge=1, le=1000)


class Measured(BaseModel):
    time: datetime
    source: str = Field(description="Its `kind`. A measurement holds only for that one.")
    diameter_mm: float
    field_of_view_mm: float
    mm_per_line: float
    line_rate_hz: float


class Setting(BaseModel):
    key: str = Field(description="Under `[line]` in the config file.")
    measured: float
    configured: float
    agrees: bool


class Scale(Measured):
    settings: list[Setting]
    agrees: bool


def held_against(measured: Measured, config: Config) -> Scale:
    """An encoder's counts are not recorded, so its scale shows only if it triggers the lines."""
    values = {"field_of_view_mm": measured.field_of_view_mm}
    if config.line.mm_per_count is None:
        values["belt_speed_mm_s"] = measured.mm_per_line * measured.line_rate_hz
    elif config.source.kind == "genicam" and config.source.trigger:
        values["mm_per_count"] = measured.mm_per_line
    settings = [_setting(key, value, getattr(config.line, key)) for key, value in values.items()]
    return Scale(**dict(measured), settings=settings, agrees=all(one.agrees for one in settings))


def _setting(key: str, measured: float, configured: float) -> Setting:
    agrees = abs(configured / measured - 1) <= TOLERANCE
    return Setting(key=key, measured=float(f"{measured:.4g}"), configured=configured, agrees=agrees)


def last_scale(changeover: Changeover) -> Scale | None:
    """Against the settings now in force, so that mending them needs no second measurement."""
    with changeover.store.reading() as connection:
        stored = notes.get(connection, _NOTE)
    config = changeover.config
    holds = stored and stored["source"] == config.source.kind
    return held_against(Measured(**stored), config) if holds else None


def scale_routes(recordings: Recordings, changeover: Changeover) -> APIRouter:
    routes, picture = APIRouter(tags=["set-up"]), changeover.config.line.state_dir / _PICTURE

    @routes.get("/scale")
    def get_scale() -> Scale | None:
        """The last measurement, and whether the line's settings agree with it."""
        return last_scale(changeover)

    @routes.post("/scale", status_code=202)
    def measure_scale(disc: Disc, who: Operator) -> Recording:
        """Waits for a flat disc to pass. It changes no setting. See `/v1/recording`."""

        def keep(capture: Path, haul: Haul) -> None:
            measured = _measured(disc, haul, changeover.config).model_dump(mode="json")
            (capture / PICTURE).replace(picture)
            with changeover.store.writing() as connection:
                who.does(connection, "scale", old=notes.get(connection, _NOTE), new=measured)
                notes.put(connection, _NOTE, measured)

        return recordings.start(Recording(wanted=1), keep, disc_mm=disc.diameter_mm)

    @routes.get("/scale/picture.png", **content_of("image/png"))
    def get_scale_picture() -> Response:
        if not picture.exists():
            raise HTTPException(404, "No disc has been measured.")
        return Response(picture.read_bytes(), media_type="image/png")

    return routes


def _measured(disc: Disc, haul: Haul, config: Config) -> Measured:
    assert haul.pixel_mm
    along_mm, across_mm = haul.pixel_mm
    return Measured(
        time=datetime.now(UTC),
        source=config.source.kind,
        diameter_mm=disc.diameter_mm,
        field_of_view_mm=across_mm * haul.samples,
        mm_per_line=along_mm,
        line_rate_hz=haul.line_rate_hz,
    )
