"""Teach-in: labels on stored kernels, and a candidate model made of them."""

from collections import Counter
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from beltsort.api import limits
from beltsort.api.access.people import Quality
from beltsort.api.changeover import Changeover
from beltsort.api.fields import Body, Words
from beltsort.api.models.labelled import Export, all_labelled, of_family, withdrawn
from beltsort.api.models.shelved import active, known
from beltsort.api.models.training import Training, Trainings
from beltsort.api.replies import content_of
from beltsort.config import LineSettings
from beltsort.errors import RefusalError
from beltsort.model.folder import EXAMPLES
from beltsort.records.kept import Kept

_ZIP = "application/zip"
_EXTRA = ("onnx", "scipy", "sklearn", "threadpoolctl")


class Lesson(Body):
    model: Words | None = Field(None, description="The one to teach; by default the active one.")
    accept: list[Words] | None = Field(
        None,
        min_length=1,
        max_length=100,
        description="All the classes to let through; by default those that the model does.",
    )
    any_model: bool = Field(
        False, strict=True, description="Also use kernels that unrelated models judged."
    )


class Labels(BaseModel):
    """Counts of labelled kernels, by label."""

    model: str | None = Field(description="The active one.")
    own: dict[str, int] = Field(description="Judged by it, or by a model related by teaching.")
    others: dict[str, int]
    obstacle: str | None = Field(description="Why it cannot be taught, and the mend.")


def teaching_routes(changeover: Changeover, trainings: Trainings, line: LineSettings) -> APIRouter:
    routes, store, shelf = APIRouter(tags=["teach-in"]), changeover.store, changeover.shelf

    def export(model: str | None) -> Export:
        with store.reading() as connection:
            kernels, taken_off = all_labelled(connection), withdrawn(connection)
        if not (kernels := of_family(kernels, shelf, model) if model else kernels):
            whose = f" that {model} or its kin judged" if model else ""
            raise RefusalError(f"no stored kernel{whose} has a label; label some first")
        return Export.of(kernels, taken_off, line.state_dir, line.name)

    @routes.get("/teaching")
    def get_labels() -> Labels:
        """What a teach-in has to work with."""
        with store.reading() as connection:
            kernels, model = all_labelled(connection), changeover.setup.recipe.model
        own = _counted(of_family(kernels, shelf, model) if model else [])
        obstacle = _obstacle(shelf.folder(model)) if model else "the line has no model to teach"
        return Labels(model=model, own=own, others=_counted(kernels) - own, obstacle=obstacle)

    @routes.post("/teaching", status_code=202)
    def teach(lesson: Lesson, who: Quality) -> Training:
        """Starts `beltsort train --from` on the labelled kernels. Follow it at /v1/training."""
        model = known(changeover, lesson.model or active(changeover.setup)).id
        if obstacle := _obstacle(folder := shelf.folder(model)):
            raise RefusalError(obstacle)
        data = export(None if lesson.any_model else model)

        def arguments(scratch: Path) -> list[str | Path]:
            data.link_into(kernels := scratch / "labelled-kernels")
            accept = [f"--accept={','.join(lesson.accept)}"] if lesson.accept else []
            return [kernels, "--from", folder, *accept]

        return trainings.start(who, "teach", arguments)

    seat = Depends(limits.Seats(limits.EXPORTS, "exports"))

    @routes.get("/teaching/kernels.zip", dependencies=[seat], **content_of(_ZIP))
    def export_labelled(
        model: Annotated[
            str | None, Query(description="Only those that it or its kin judged.")
        ] = None,
    ) -> StreamingResponse:
        """The labelled kernels, as DATA for `beltsort train`."""
        data = export(model and known(changeover, model).id)
        headers = {"Content-Disposition": 'attachment; filename="labelled-kernels.zip"'}
        return StreamingResponse(data.zipped(), headers=headers, media_type=_ZIP)

    return routes


def _counted(kernels: Sequence[Kept]) -> Counter[str]:
    return Counter(sorted(one.taught or "" for one in kernels))


def _obstacle(model_dir: Path) -> str | None:
    if not all(map(find_spec, _EXTRA)):
        return "teaching needs the `train` extra: in beltsort's clone, pip install '.[train]'"
    if not (model_dir / EXAMPLES).exists():
        return f"the model came without its {EXAMPLES}: train a model afresh, and upload it whole"
    return None
