"""The names under which the inspector leaves evidence for the recorder."""

from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from beltsort.verdict import Verdict

_TIME = "%Y%m%dT%H%M%S.%f%z"


class Key(NamedTuple):
    """What tells a verdict from others before it has an id."""

    time: datetime
    first_line: int
    first_sample: int
    area_px: int


def kernel_name(verdict: Verdict) -> str:
    time = (verdict.time or datetime.now(UTC)).strftime(_TIME)
    return f"{time}_{verdict.first_line}_{verdict.first_sample}_{verdict.area_px}.kernel"


def references_name(calibration: str) -> str:
    return f"{calibration}.references"


def kernels(folder: Path) -> list[tuple[Path, Key]]:
    return [(path, _key(*path.stem.split("_"))) for path in folder.glob("*.kernel")]


def references(folder: Path) -> list[tuple[str, Path]]:
    return [(path.stem, path) for path in folder.glob("*.references")]


def _key(time: str, *place: str) -> Key:
    return Key(datetime.strptime(time, _TIME).astimezone(UTC), *map(int, place))
