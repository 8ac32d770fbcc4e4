"""Makes a subject of a user's own line, from its config and state folder, which are only read."""

import math
from pathlib import Path
from typing import NamedTuple

from beltsort.acquisition.references import stored_frame
from beltsort.captures.bands import usable_bands
from beltsort.captures.capture import open_capture
from beltsort.captures.header import read_header
from beltsort.config import Config, ReplaySource, SimulatorSource
from beltsort.daemon.bench.load import Load, kernel_area_mm2
from beltsort.daemon.bench.subject import Subject, harmless
from beltsort.daemon.locks import in_use
from beltsort.errors import ConfigError, RefusalError
from beltsort.model.card import Card
from beltsort.model.folder import read_card
from beltsort.records.setup import stored_setup
from beltsort.simulator.scene import COARSEST_MM, FINEST_MM, NARROWEST_MM, Scene


class Frame(NamedTuple):
    samples: int
    wavelengths_nm: tuple[float, ...]
    origin: str


def require_idle(config: Config) -> None:
    if in_use(config.line.state_dir):
        raise RefusalError(
            f"the daemon of {config.line.name} is running, and a trial would take its cores; "
            "stop it first, or measure on another machine"
        )


def own_line(config: Config, model: Path | None, load: Load) -> Subject:
    """With the product and model that the line last ran, unless another `model` is given."""
    require_idle(config)
    setup = stored_setup(_with_model(config, model or config.model.path), at_rest=True)
    if not (model := model or setup.model_folder(config)):
        raise ConfigError(f"{config.line.name} has no model; set `model.path`, or give --model")
    config = _with_model(setup.recipe.applied_to(config), model)
    source, origin = _source(config, read_card(model), load)
    assert source.line_rate_hz
    return Subject(config=harmless(config, source), camera_hz=source.line_rate_hz, origin=origin)


def _with_model(config: Config, path: Path | None) -> Config:
    return config.model_copy(update={"model": config.model.model_copy(update={"path": path})})


def _source(config: Config, card: Card, load: Load) -> tuple[ReplaySource | SimulatorSource, str]:
    own = config.source
    stated_hz = None if own.kind == "external" else own.line_rate_hz
    if replay := ReplaySource(path=load.capture) if load.capture else own.kind == "replay" and own:
        capture = open_capture(replay.path, replay.white, replay.dark)
        rate_hz, how = _rate(config, card, capture.samples, stated_hz or capture.line_rate_hz)
        replay = replay.model_copy(update={"line_rate_hz": rate_hz})
        return load.replayed(replay), f"the capture {capture.name}{how}"
    if own.kind == "simulator":
        return load.simulated(own.model_copy(update={"references": True})), "the config's simulator"
    frame = _frame(config, card)
    rate_hz, how = _rate(config, card, frame.samples, stated_hz)
    kernels_per_s = config.line.kernels_per_s
    source = SimulatorSource(
        samples=frame.samples,
        wavelengths_nm=frame.wavelengths_nm,
        pixel_mm=_pixel_mm(config, card, frame.samples, load),
        line_rate_hz=rate_hz,
        load=kernels_per_s and 1000 * kernels_per_s / rate_hz,
    )
    return load.simulated(source), f"simulated in the shape of {frame.origin}{how}"


def _frame(config: Config, card: Card) -> Frame:
    if config.source.kind == "genicam":
        header = read_header(config.source.header)
        return Frame(header.count("samples"), usable_bands(header)[1], "the camera's header")
    if stored := stored_frame(config.line.state_dir):
        return Frame(*stored, "the stored references")
    if not card.pixel_mm:
        raise ConfigError(
            f"nothing says what camera {config.line.name} has; take its references first, "
            "or give a capture from it as --capture"
        )
    wavelengths_nm = tuple(sorted({*card.wavelengths_nm, *(card.finding.wavelengths_nm or ())}))
    samples = round(config.line.field_of_view_mm / card.pixel_mm[1])
    return Frame(samples, wavelengths_nm, "the model's card")


def _rate(config: Config, card: Card, samples: int, stated_hz: float | None) -> tuple[float, str]:
    """The camera's line rate, and words for how it was guessed if it had to be."""
    speed_mm_s = config.line.belt_speed_mm_s
    if stated_hz:
        return stated_hz, ""
    if card.pixel_mm:
        return speed_mm_s / card.pixel_mm[0], ", at the rate that gives the model's scale"
    square_mm = config.line.field_of_view_mm / samples
    return speed_mm_s / square_mm, ", at the rate that gives square pixels"


def _pixel_mm(config: Config, card: Card, samples: int, load: Load) -> float:
    """Such that simulated kernels have as many pixels as the model's own, since cost goes by it."""
    pixel_mm = config.line.field_of_view_mm / samples
    if usual_px := card.finding.usual_area_px:
        pixel_mm = math.sqrt(kernel_area_mm2(load.product or Scene.product) / usual_px)
    return min(max(pixel_mm, FINEST_MM, NARROWEST_MM / samples), COARSEST_MM)
