"""Which steps of the set-up are done, as the line stands now.

What only a person can judge is signed for. A signature names what was judged, such as the
exposure or the model, and lapses when that changes.
"""

from datetime import UTC, datetime
from typing import Any, Literal, get_args

from fastapi import APIRouter
from pydantic import BaseModel, Field, NonNegativeInt

from beltsort.api.access.people import Operator, Person
from beltsort.api.changeover import Changeover
from beltsort.api.fields import Body
from beltsort.api.guide.camera import Eye
from beltsort.api.guide.scale import last_scale
from beltsort.api.guide.trays import TRAINED, Trays
from beltsort.api.line import Line
from beltsort.ejection.alignment import Trial, advice
from beltsort.errors import RefusalError
from beltsort.records import notes
from beltsort.status import Mode

Signable = Literal["focus", "report", "observe"]
Signed = Literal[Signable, "valves"]
Step = Literal[Signed, "dark", "white", "scale", "good", "bad", "train", "live"]

_AIM = {
    "line": {"belt_speed_mm_s", "field_of_view_mm", "mm_per_count"},
    "source": {"kind"},
    "actuator": {
        *("kind", "valves", "first_coil", "first_valve_mm", "pitch_mm", "reversed"),
        *("distance_mm", "valve_delay_ms"),
    },
}
"""The settings that decide which valve opens, and when."""
_NOTHING_TO_SIGN = {
    "focus": "no camera is sending; start it, and try again",
    "report": "the model that was trained on the trays is not active; activate it first",
    "observe": "the line is not observing with a model; set the mode `observe` first",
}


class Signature(BaseModel):
    person: str
    time: datetime


class Checklist(BaseModel):
    done: dict[Step, bool]
    signed: dict[Signed, Signature] = Field(description="Those that still hold.")
    model: str | None = Field(description="The one that was last trained on the trays.")
    valves: int = Field(description="How many there are to test.")
    field_of_view_mm: float


class Piece(Body):
    """As `/v1/valves/aim` gave it, and what became of it."""

    across_mm: float = Field(ge=0, le=1e6)
    valves: list[NonNegativeInt] = Field(max_length=1024)
    passed_under: int | None = Field(None, ge=0, le=1023, description="Null if it was blown off.")


class Pieces(Body):
    pieces: list[Piece] = Field(min_length=3, max_length=50)


class Alignment(BaseModel):
    mends: list[str] = Field(description="Empty if the manifold's settings are confirmed.")


class Guide:
    def __init__(self, line: Line, changeover: Changeover, eye: Eye, trays: Trays) -> None:
        self._line, self._changeover, self._eye, self._trays = line, changeover, eye, trays

    def checklist(self) -> Checklist:
        status, config, trays = self._line.status(), self._changeover.config, self._trays.all()
        signed = {step: one for step in get_args(Signed) if (one := self._signature(step))}
        fresh = {one.kind for one in status.inspector.references if one.expires > datetime.now(UTC)}
        scale, trained = last_scale(self._changeover), self._trained()
        done: dict[Step, bool] = {
            "focus": "focus" in signed,
            "dark": "dark" in fresh,
            "white": "white" in fresh and bool(status.inspector.calibration),
            "scale": bool(scale and scale.agrees),
            "good": any(tray.accept for tray in trays),
            "bad": any(not tray.accept for tray in trays),
            "train": trained.get("trays") == [tray.id for tray in trays],
            "report": "report" in signed,
            "valves": "valves" in signed or not config.valves,
            "observe": "observe" in signed,
            "live": status.mode is Mode.SORT and status.ready,
        }
        return Checklist(
            done=done,
            signed=signed,
            model=trained.get("model"),
            valves=config.valves.valves if config.valves else 0,
            field_of_view_mm=config.line.field_of_view_mm,
        )

    def sign(self, step: Signable, who: Person) -> None:
        subject, active = self._subject(step), self._changeover.setup.recipe.model
        seen = {"report": subject == active, "observe": self._line.status().mode is Mode.OBSERVE}
        if not (subject and seen.get(step, True)):
            raise RefusalError(_NOTHING_TO_SIGN[step])
        self._store(step, who, subject)

    def align(self, pieces: list[Piece], who: Person) -> list[str]:
        """A test that fails takes the place of one that passed."""
        config = self._changeover.config
        if not config.valves:
            raise RefusalError("the line has no valves; set `actuator.kind`")
        if any(not piece.valves and piece.passed_under is None for piece in pieces):
            raise RefusalError("no valve fired at one piece; say under which valve it passed")
        trials = [Trial(one.across_mm, tuple(one.valves), one.passed_under) for one in pieces]
        mends = advice(trials, config.valves.valves, config.line.field_of_view_mm)
        self._store("valves", who, None if mends else self._subject("valves"))
        return mends

    def _subject(self, step: Signed) -> Any:
        """What a signature would be for, as JSON."""
        config = self._changeover.config
        match step:
            case "focus":
                return (view := self._eye.view()) and [view.camera, view.exposure_ms]
            case "report":
                return self._trained().get("model")
            case "observe":
                return self._changeover.setup.recipe.model
            case "valves":
                return config.model_dump(mode="json", include=_AIM)

    def _trained(self) -> dict[str, Any]:
        trained = self._note(TRAINED)
        return trained if trained and self._changeover.shelf.find(trained["model"]) else {}

    def _signature(self, step: Signed) -> Signature | None:
        note = self._note(f"guide.{step}")
        holds = note and note["subject"] and note["subject"] == self._subject(step)
        return Signature(**note) if holds else None

    def _note(self, name: str) -> Any:
        with self._changeover.store.reading() as connection:
            return notes.get(connection, name)

    def _store(self, step: Signed, who: Person, subject: object) -> None:
        signature = Signature(person=who.name, time=datetime.now(UTC)).model_dump(mode="json")
        with self._changeover.store.writing() as connection:
            notes.put(connection, f"guide.{step}", signature | {"subject": subject})
            who.does(connection, "checklist", detail=step, new=subject)


def checklist_routes(guide: Guide) -> APIRouter:
    routes = APIRouter(tags=["set-up"])

    @routes.get("/checklist")
    def get_checklist() -> Checklist:
        return guide.checklist()

    @routes.put("/checklist/{step}")
    def sign(step: Signable, who: Operator) -> Checklist:
        """Signs for the picture, the trained model's report, or what the line was seen to do."""
        guide.sign(step, who)
        return guide.checklist()

    @routes.post("/valves/alignment")
    def judge_alignment(test: Pieces, who: Operator) -> Alignment:
        """What test pieces say of the manifold's settings. If they are right, it signs for them."""
        return Alignment(mends=guide.align(test.pieces, who))

    return routes
