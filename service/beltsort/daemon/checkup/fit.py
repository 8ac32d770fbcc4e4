"""Whether the model suits the camera, the belt and the machine."""

from collections.abc import Iterator

from beltsort.config import Config
from beltsort.daemon.checkup.bands import check_bands
from beltsort.daemon.checkup.result import Grade, Result
from beltsort.daemon.inspection.loaded import Loaded
from beltsort.model.pace import REFERENCE_KERNELS_PER_S, Pace
from beltsort.wire import Camera

ALIKE = 1.15
"""Exposures and scales within this factor count as the same."""


def check_model(loaded: Loaded, camera: Camera | None) -> Iterator[Result]:
    assert loaded.model
    assert loaded.pace
    config, model, card = loaded.config, loaded.model, loaded.model.card
    about = f"{model.id}, {card.method}, on the {model.provider}"
    if card.simulated and not (camera and camera.simulated):
        words = f"{about}, knows only simulated kernels and will judge no real ones; train your own"
        yield Result(Grade.FAILED if camera else Grade.WARNING, "model", words)
    else:
        yield Result(Grade.OK, "model", about + ", simulated" * card.simulated)
    yield _pace(config, loaded.pace, camera)
    yield from check_bands(card, camera)
    if camera:
        yield _compared("exposure", "ms", card.exposure_ms, camera.exposure_ms)
        along_mm, across_mm = config.line.pixel_mm(camera.line_rate_hz, camera.samples)
        trained = card.pixel_mm or (None, None)
        yield _compared("scale", "mm a line", trained[0], along_mm)
        yield _compared("scale", "mm a sample", trained[1], across_mm)


def _pace(config: Config, pace: Pace, camera: Camera | None) -> Result:
    line = config.line
    known = line.load_per_s(camera.line_rate_hz) if camera else line.kernels_per_s
    load_per_s = known or REFERENCE_KERNELS_PER_S
    if slow := pace.too_slow(load_per_s, config.budget_s):
        return Result(Grade.FAILED if known else Grade.WARNING, "speed", slow)
    bears = pace.kernels_per_s(config.budget_s)
    return Result(Grade.OK, "speed", f"the model bears {bears:,.0f} kernels/s, of {load_per_s:.0f}")


def _compared(subject: str, unit: str, trained: float | None, here: float) -> Result:
    if not trained or not here:
        unknown = "the camera states none" if trained else "the model's is not known"
        return Result(Grade.WARNING, subject, f"{here:.3g} {unit}; {unknown}")
    if 1 / ALIKE <= here / trained <= ALIKE:
        return Result(Grade.OK, subject, f"{here:.3g} {unit}, as in training")
    return Result(
        Grade.WARNING,
        subject,
        f"{here:.3g} {unit}, but {trained:.3g} in training; match it, or record and train again",
    )
