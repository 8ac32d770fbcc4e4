"""Training beside the running line, one job at a time. Its model goes on the shelf, not active."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

from fastapi import APIRouter
from pydantic import Field

from beltsort.api.access.people import Person, Quality
from beltsort.api.work.background import Background, Changes, Progress, Run
from beltsort.model.folder import FILES, REPORT
from beltsort.model.shelf import Shelf

Purpose = Literal["setup", "teach"]
type Arguments = Callable[[Path], Sequence[str | Path]]
"""Given an empty scratch folder, returns what follows `beltsort train`, without `--out`."""

_PROGRESS = re.compile(r"(?P<stage>[A-Z].*): (?P<done>\d+) of (?P<total>\d+)")


class Training(Progress):
    purpose: Purpose
    stage: str = "Starting"
    done: int = Field(0, description="Of the stage's steps.")
    total: int = Field(0, description="0 while the stage has no steps to count.")
    model: str | None = Field(None, description="Its id on the shelf, once it is done.")
    summary: list[str] = Field([], description="What `beltsort train` printed of it.")


class Trainings(Background[Training]):
    def __init__(self, shelf: Shelf, scratch_dir: Path) -> None:
        super().__init__(scratch_dir, "a model is being trained; wait for it, or cancel it")
        self._shelf = shelf

    def start(
        self,
        who: Person,
        purpose: Purpose,
        arguments: Arguments,
        shelved: Callable[[str], None] = lambda model: None,
    ) -> Training:
        """Returns at once. Both functions are called on the job's own thread."""

        def train(run: Run[Training]) -> Changes:
            who.did("training", detail=purpose, new="running")
            data, out = run.folder / "data", run.folder / "model"
            data.mkdir()
            command = ["train", *arguments(data), "--out", out]
            _, *summary = run.child("beltsort", command, _PROGRESS).splitlines()
            model = self._shelf.add(out, (*FILES, REPORT))
            who.did("model_trained", detail=purpose, new=model)
            shelved(model)
            return {"model": model, "summary": summary}

        return self.begin(Training(purpose=purpose), train)


def training_routes(trainings: Trainings) -> APIRouter:
    routes = APIRouter(tags=["training"])

    @routes.get("/training")
    async def get_training() -> Training | None:
        """The job that runs, or the last since the daemon started."""
        return trainings.latest

    @routes.delete("/training")
    def cancel_training(who: Quality) -> Training | None:
        """Answers once the job's process has ended. A job that has ended is left as it is."""
        if training := trainings.running:
            trainings.cancel()
            who.did("training", detail=training.purpose, old="running", new="cancelled")
        return trainings.latest

    return routes
