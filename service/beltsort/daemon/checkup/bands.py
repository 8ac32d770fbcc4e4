"""Whether the camera has the model's bands, and how few of its rows would do."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from beltsort.daemon.checkup.result import Grade, Result
from beltsort.errors import ModelError
from beltsort.model.card import Card
from beltsort.pipeline.regions import ENHANCEMENT_ROWS, regions
from beltsort.pipeline.wavelengths import runs
from beltsort.simulator.profiles import PROFILES
from beltsort.wire import Camera


def check_bands(card: Card, camera: Camera | None) -> Iterator[Result]:
    """Raises `ModelError` if the camera lacks some."""
    if not camera:
        with suppress(ModelError):  # It is another camera's model.
            yield from _multi_roi(PROFILES["fx17"].wavelengths_nm, card, "a typical FX17's rows")
        return
    camera_nm = sorted(camera.wavelengths_nm)
    needed = sum(map(len, regions(camera_nm, card)))
    yield Result(Grade.OK, "bands", f"the model needs {needed} of the camera's {len(camera_nm)}")
    # In a stream that is cut to regions already, a band's number is no longer its row.
    if not runs(camera_nm).any():
        yield from _multi_roi(camera_nm, card, "rows")


def _multi_roi(camera_nm: Sequence[float], card: Card, whose: str) -> Iterator[Result]:
    plain, enhanced = (regions(camera_nm, card, spoilt) for spoilt in (0, ENHANCEMENT_ROWS))
    if sum(map(len, plain)) <= len(camera_nm) / 2:
        words = f"{whose} {_listed(plain)}; with image enhancement on, {_listed(enhanced)}"
        yield Result(Grade.OK, "multi-ROI", words)


def _listed(rows: Sequence[range]) -> str:
    return ", ".join(f"{run[0]}-{run[-1]}" for run in rows)
