"""A setup, with its model loaded and timed."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from beltsort.config import Config
from beltsort.errors import ModelError
from beltsort.model.cores import load_for_a_line
from beltsort.model.pace import Pace
from beltsort.model.session import Model
from beltsort.pipeline.judge import require_coverage, require_reflectance
from beltsort.recipe import Setup
from beltsort.wire import Camera


@dataclass(frozen=True)
class Loaded:
    setup: Setup
    config: Config
    """With the recipe in it."""
    as_trained: Model | None
    pace: Pace | None

    @classmethod
    def of(cls, setup: Setup, config: Config, running: Self | None = None) -> Self:
        """Slow, unless the `running` one has the same model."""
        applied = setup.recipe.applied_to(config)
        if running and running.setup.recipe.model == setup.recipe.model:
            return replace(running, setup=setup, config=applied)
        if not (folder := setup.model_folder(config)):
            return cls(setup, applied, None, None)
        model = load_for_a_line(folder, config.model.provider)
        require_reflectance(model)
        return cls(setup, applied, model, Pace.of(model))

    @cached_property
    def model(self) -> Model | None:
        return self.as_trained and self.as_trained.at_threshold(self.setup.recipe.threshold)

    @property
    def lot(self) -> str | None:
        return self.setup.challenge or self.setup.lot

    def misfit(self, camera: Camera) -> str | None:
        """Why the model must not judge this camera's lines."""
        if not (model := self.model):
            return None
        if model.card.simulated and not camera.simulated:
            return (
                f"model {model.id} knows only simulated kernels, and this stream is real; "
                "train a model on your own product"
            )
        try:
            require_coverage(model, camera.wavelengths_nm)
        except ModelError as error:
            return str(error)
        return None

    def wrong_exposure(self, camera: Camera) -> str | None:
        """A camera rounds the exposure that it is asked for."""
        product, wanted_ms = self.setup.product, self.setup.recipe.exposure_ms
        if product and wanted_ms and abs(camera.exposure_ms / wanted_ms - 1) > 0.01:
            return (
                f"product {product} needs an exposure of {wanted_ms:g} ms, and the camera's is "
                f"{camera.exposure_ms:g} ms; set that at the camera"
            )
        return None

    def too_slow(self, camera: Camera) -> str | None:
        load_per_s = self.config.line.load_per_s(camera.line_rate_hz)
        return self.pace.too_slow(load_per_s, self.config.budget_s) if self.pace else None

    def finds_like(self, other: Self) -> bool:
        """Whether one can take over the other's finder, and with it the open kernels."""
        if not (self.model and other.model) or self.config.line != other.config.line:
            return False
        return self.model.card.finding.wavelengths_nm == other.model.card.finding.wavelengths_nm
