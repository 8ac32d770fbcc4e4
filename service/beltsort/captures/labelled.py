"""The list in an export of a line's labelled kernels. Their pixels lie beside it, as stored."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from beltsort.captures.text import MB, read_bytes
from beltsort.errors import TableError, explain

LISTING = "kernels.json"


class LabelledKernel(BaseModel, frozen=True):
    verdict: int
    label: str = Field(pattern=r"\S")
    lot: str | None
    simulated: bool
    counts: str
    references: str
    """Both are files, relative to the list."""


class Listing(BaseModel, frozen=True):
    format_version: Literal[1] = 1
    line: str
    kernels: list[LabelledKernel]
    withdrawn: list[int] = []
    """Verdicts whose label was taken off. A model that was taught one of them forgets it."""

    def origin(self, verdict: int) -> str:
        return f"verdict {verdict} of {self.line}"


def read_listing(folder: Path) -> Listing:
    path = folder / LISTING
    try:
        return Listing.model_validate_json(read_bytes(path, 64 * MB, TableError))
    except ValidationError as error:
        raise TableError(f"{path}: it is damaged ({explain(error)}). Export it again.") from error
