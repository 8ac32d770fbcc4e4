"""What the API asks of the child process that records a pass of the belt, and what it gets."""

import re
from pathlib import Path

from pydantic import BaseModel

from beltsort.config import LineSettings

ORDER, ENOUGH, PICTURE = "order.json", "enough", "picture.png"
"""Files in the job's folder. `ENOUGH` appears when a person ends the pass."""
PASS = "pass"
"""The capture's folder, in the job's."""
PROGRESS = re.compile(r"(?P<stage>recording|saving): (?P<kernels>\d+) in (?P<megabytes>\d+) MB")


class Order(BaseModel, frozen=True):
    line: LineSettings
    kernels: int
    """It ends once it has so many, or at one of the limits below."""
    megabytes: float
    seconds: float
    disc_mm: float | None = None
    """With it, the objects are discs of this diameter, and are measured."""

    def leave_in(self, folder: Path) -> None:
        (folder / ORDER).write_text(self.model_dump_json(), "utf-8")


class Haul(BaseModel, frozen=True):
    kernels: int
    """Whole ones."""
    megabytes: float
    lines_lost: int
    cut_short: str | None
    """Why it ended before it had its kernels, unless a person ended it."""
    pixel_mm: tuple[float, float] | None = None
    """By the disc: from line to line, and from sample to sample."""
    samples: int
    line_rate_hz: float
