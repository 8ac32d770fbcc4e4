"""Trays of one class each, recorded from the line. Their folder is training DATA as it stands."""

import shutil
import threading
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, HTTPException, Response
from pydantic import AfterValidator, BaseModel, Field, TypeAdapter, ValidationError

from beltsort.api.access.people import Person, Quality
from beltsort.api.fields import Body, Name
from beltsort.api.guide.order import PICTURE, Haul
from beltsort.api.guide.recordings import LEAST_MB, Recording, Recordings
from beltsort.api.models.training import Training, Trainings
from beltsort.api.replies import Items, content_of
from beltsort.captures.labels import normalise_label
from beltsort.config import Config
from beltsort.disk import sync
from beltsort.errors import RefusalError, StoreError, explain
from beltsort.records import notes

TRAINED = "guide.trained"
"""The note that says which model was last trained, and on which trays."""
_NOTE = "tray.json"


def _spelled_once(label: str) -> str:
    """It is checked again, since it names a folder, and normalising can turn a sign into `/`."""
    return TypeAdapter[str](Name).validate_python(normalise_label(label))


class NewTray(Body):
    label: Annotated[Name, AfterValidator(_spelled_once)]
    accept: bool = Field(description="Whether the class is product, to be let through.")
    kernels: int = Field(300, ge=1, le=5000, description="It ends once so many have passed.")


class Tray(BaseModel):
    id: str
    label: str
    accept: bool
    time: datetime
    kernels: int
    megabytes: float
    lines_lost: int
    cut_short: str | None


class Trays:
    """`state_dir/trays/LABEL/ID/` holds a capture, its picture and its `Tray`."""

    def __init__(self, config: Config) -> None:
        self.root = config.line.state_dir / "trays"
        self._lock = threading.Lock()
        self._most_mb = config.records.trays_mb

    def all(self) -> list[Tray]:
        """Oldest first."""
        with self._lock:
            return sorted(map(_read, self.root.glob(f"*/*/{_NOTE}")), key=lambda tray: tray.time)

    def find(self, id: str) -> Tray:
        if tray := next((tray for tray in self.all() if tray.id == id), None):
            return tray
        raise HTTPException(404, f"No tray has the id {id!r}.")

    def folder(self, tray: Tray) -> Path:
        return self.root / tray.label / tray.id

    def room_mb(self, new: NewTray) -> float:
        """Raises `RefusalError` if the tray cannot join the others."""
        trays = self.all()
        if any(tray.label == new.label and tray.accept != new.accept for tray in trays):
            kind = "bad" if new.accept else "good"
            raise RefusalError(f"{new.label!r} is a class of {kind} kernels; choose another name")
        if (room_mb := self._most_mb - sum(tray.megabytes for tray in trays)) < LEAST_MB:
            raise RefusalError(
                f"the trays may take {self._most_mb:g} MB; delete one, or raise `records.trays_mb`"
            )
        return room_mb

    def add(self, new: NewTray, capture: Path, haul: Haul) -> Tray:
        time = datetime.now(UTC)
        id = f"{time:%Y%m%d-%H%M%S-%f}"[:-3]
        tray = Tray(id=id, time=time, label=new.label, accept=new.accept, **dict(haul))
        (capture / _NOTE).write_text(tray.model_dump_json(indent=2), "utf-8")
        for path in capture.rglob("*"):
            sync(path)
        with self._lock:
            self.folder(tray).parent.mkdir(parents=True, exist_ok=True)
            capture.rename(self.folder(tray))
        return tray

    def remove(self, tray: Tray) -> None:
        """At one stroke, so that no part of it is ever trained on."""
        with self._lock:
            gone = self.folder(tray).rename(self.root / f".{tray.id}")
            with suppress(OSError):  # Its class has other trays.
                self.folder(tray).parent.rmdir()
        shutil.rmtree(gone)


def _read(note: Path) -> Tray:
    try:
        return Tray.model_validate_json(note.read_bytes())
    except ValidationError as error:
        raise StoreError(f"{note} is damaged ({explain(error)}); delete its folder") from None


def tray_routes(trays: Trays, recordings: Recordings, trainings: Trainings) -> APIRouter:
    routes = APIRouter(tags=["set-up"])

    @routes.get("/trays")
    def list_trays() -> Items[Tray]:
        return Items(items=trays.all())

    @routes.post("/trays", status_code=202)
    def record_tray(new: NewTray, who: Quality) -> Recording:
        """Records what passes as one class, leaving empty belt out. See `/v1/recording`."""

        def keep(capture: Path, haul: Haul) -> None:
            tray = trays.add(new, capture, haul)
            who.did("tray", detail=tray.id, new=tray.model_dump(mode="json"))

        recording = Recording(label=new.label, wanted=new.kernels)
        return recordings.start(recording, keep, trays.room_mb(new))

    @routes.get("/trays/{id}/picture.png", **content_of("image/png"))
    def get_tray_picture(id: str) -> Response:
        """In false colour, with each kernel outlined and numbered."""
        picture = trays.folder(trays.find(id)) / PICTURE
        return Response(picture.read_bytes(), media_type="image/png")

    @routes.delete("/trays/{id}", status_code=204)
    def delete_tray(id: str, who: Quality) -> None:
        tray = trays.find(id)
        if (training := trainings.running) and training.purpose == "setup":
            raise RefusalError("a model is being trained on the trays; wait for it, or cancel it")
        trays.remove(tray)
        who.did("tray", detail=tray.id, old=tray.model_dump(mode="json"))

    @routes.post("/training", status_code=202, tags=["training"])
    def train_on_trays(who: Quality) -> Training:
        """Runs `beltsort train` on all the trays. The model is stored, but not activated."""
        if recordings.running:
            raise RefusalError("a recording is under way; finish it first")
        return _train(trays, trainings, who)

    return routes


def _train(trays: Trays, trainings: Trainings, who: Person) -> Training:
    used = trays.all()
    if {tray.accept for tray in used} != {True, False}:
        raise RefusalError("training needs good kernels and bad ones; record a tray of each")
    accept = ",".join(sorted({tray.label for tray in used if tray.accept}))

    def note(model: str) -> None:
        with who.store.writing() as connection:
            notes.put(connection, TRAINED, {"model": model, "trays": [tray.id for tray in used]})

    return trainings.start(who, "setup", lambda _: [trays.root, f"--accept={accept}"], note)
