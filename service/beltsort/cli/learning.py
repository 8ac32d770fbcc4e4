"""What `train`, `evaluate` and `compare` share."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from beltsort.errors import TrainingError

if TYPE_CHECKING:
    from beltsort.model.card import Grading, Sampling
    from beltsort_training.data.dataset import Dataset
    from beltsort_training.progress import Track

Data = Annotated[
    Path, Argument(help="Class folders, a lab sheet, a table, or a line's labelled kernels.")
]
RangeNm = Annotated[
    str | None,
    Option(metavar="LOW-HIGH", show_default="all but noisy ends", help="The bands to use."),
]
Cuts = Annotated[
    str | None, Option(metavar="VALUE[,VALUE]", help="Grade the `value` column at these points.")
]
Grades = Annotated[
    str | None,
    Option(metavar="NAME,NAME", show_default="below-4,from-20", help="Name the grades."),
]
Unlabelled = Annotated[
    Path | None,
    Option(help="Captures or a table without labels, for proto-ds and self-training."),
]
Prevalence = Annotated[
    str | None, Option(metavar="SHARE", help="How much of the feed is bad: 0.0003 or 0.03%.")
]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="For the splits and the fit.")]


@contextmanager
def needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise TrainingError(
            f"this needs the `train` extra ({error}): in beltsort's clone, pip install '.[train]'"
        ) from error


def read_data(
    source: Path,
    track: Track,
    sampling: Sampling,
    *,
    range_nm: str | None,
    cuts: str | None,
    grades: str | None,
    unlabelled: Path | None,
) -> Dataset:
    from beltsort_training.data.bands import bands_within, quiet_bands
    from beltsort_training.data.loading import load, with_unlabelled

    limits_nm = _limits_nm(range_nm) if range_nm else None
    data = load(source, track, sampling, grading=grading_of(cuts, grades))
    if cuts and not data.grading:
        raise TrainingError(f"{source} has nothing to grade: --cuts needs a column headed `value`")
    data = with_unlabelled(data, unlabelled, track) if unlabelled else data
    return data.cropped(bands_within(data, *limits_nm) if limits_nm else quiet_bands(data))


def share(option: str, text: str | None) -> float | None:
    if text is None:
        return None
    value = _number(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    if not 1e-9 <= value < 1:
        raise TrainingError(f"{option} cannot use {text!r}: give a share such as 0.05, or 5%")
    return value


def grading_of(cuts: str | None, grades: str | None) -> Grading | None:
    from beltsort_training.data.grading import make_grading

    if cuts is None and grades is None:
        return None
    numbers = [_number(cut) for cut in (cuts or "").split(",")]
    if not all(map(math.isfinite, numbers)):
        raise TrainingError(f"--cuts cannot use {cuts or ''!r}: give rising numbers, such as 4,20")
    return make_grading(numbers, grades.split(",") if grades else ())


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _limits_nm(text: str) -> tuple[float, float]:
    found = re.fullmatch(r" *(\d+\.?\d*) *- *(\d+\.?\d*) *", text)
    if not found:
        raise TrainingError(f"--range-nm cannot use {text!r}: write it as 1000-1600")
    return float(found[1]), float(found[2])
