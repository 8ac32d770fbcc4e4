"""What the line runs with: the settings that a person may change while it sorts."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from beltsort.config import Config
from beltsort.errors import RefusalError, explain
from beltsort.model.folder import model_id, read_card
from beltsort.model.shelf import Shelf
from beltsort_models import is_bundled

Threshold = Annotated[float, Field(ge=0, le=1)]

_SECTIONS = {
    "exposure_ms": "source",
    "belt_speed_mm_s": "line",
    "margin_ms": "actuator",
    "min_pulse_ms": "actuator",
}


class Recipe(BaseModel):
    """A setting that is null is as in the config file; a threshold, as on the model's card."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, strict=True)

    model: str | None = Field(None, max_length=200)
    threshold: Threshold | None = None
    exposure_ms: float | None = Field(None, gt=0, le=10_000)
    belt_speed_mm_s: float | None = Field(None, ge=0.1, le=100_000)
    margin_ms: float | None = Field(None, ge=0, le=10_000)
    min_pulse_ms: float | None = Field(None, gt=0, le=10_000)

    def applied_to(self, config: Config) -> Config:
        """The config with these settings in it, as far as it has a place for them."""
        sections = config.model_dump()
        for name, value in self.model_dump(exclude_none=True).items():
            if name in (section := sections.get(_SECTIONS.get(name, ""), {})):
                section[name] = value
        try:
            return Config.model_validate(sections)
        except ValidationError as error:
            raise RefusalError(f"the product does not suit this line: {explain(error)}") from None


class Setup(BaseModel, frozen=True):
    """It is stored, and taken by the line, only as a whole."""

    revision: int = 0
    lot: str | None = None
    """None while verdicts go to the automatic lot."""
    challenge: str | None = None
    """The lot of a running challenge test, which takes the verdicts meanwhile."""
    product: str | None = None
    recipe: Recipe = Recipe()
    """It names its model, if the line has one."""
    before: Recipe | None = None
    """Its model and threshold are what a rollback restores."""
    configured: dict[str, str | float | None] = {}
    """What the config file said of the recipe's settings when this was made."""

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)

    def running(self, recipe: Recipe) -> Self:
        swapped = self.recipe.model not in (None, recipe.model)
        return self.but(recipe=recipe, before=self.recipe if swapped else self.before)

    def model_folder(self, config: Config) -> Path | None:
        """The config file's model is not on the shelf until the line has started with it."""
        model, shelf = self.recipe.model, Shelf(config.line.state_dir)
        if model == self.configured.get("model"):
            return (shelf.find(model) if isinstance(model, str) else None) or config.model.path
        return shelf.folder(str(model))

    def under(self, config: Config) -> Self:
        """The latest change wins: a setting that was since edited in the file is the file's."""
        sections = config.model_dump()
        now = {name: sections[section].get(name) for name, section in _SECTIONS.items()}
        now["model"] = config.model.path and model_id(read_card(config.model.path))
        edited = {name: None for name in now if now[name] != self.configured.get(name)}
        if self._has_outgrown_the_demo(config):
            edited.pop("model", None)
        if "model" in edited:
            edited |= {"model": now["model"], "threshold": None}
        return self.running(self.recipe.model_copy(update=edited)).but(configured=now)

    def _has_outgrown_the_demo(self, config: Config) -> bool:
        """`init` names a demo model, and an upgrade may change that. It is nobody's edit, and
        must not displace the model that a person has activated since."""
        named, path = self.configured.get("model"), config.model.path
        still_the_demo = str(named).startswith("simulated-") and path and is_bundled(path)
        return bool(still_the_demo) and self.recipe.model != named
