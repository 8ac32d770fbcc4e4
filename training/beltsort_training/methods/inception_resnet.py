"""The 3D Inception-ResNet, on a few selected bands or on principal components."""

import math
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from beltsort_training.methods.heads import fit_softmax
from beltsort_training.methods.inception.default_size import default_size
from beltsort_training.methods.inception.encoder import Trainer
from beltsort_training.methods.inception.recipe import Recipe
from beltsort_training.methods.inception.selection import select_bands
from beltsort_training.methods.inception.sizes import SIZES, SizeName
from beltsort_training.methods.method import Method

COMPONENTS = 10


def build(
    size: SizeName | None = None,
    width: Annotated[float, Field(gt=0, le=1)] | None = None,
    bands: Literal["4", "6", "8", "pca"] = "8",
    epochs: PositiveInt = 100,
    minutes: PositiveFloat = math.inf,
) -> Method:
    """By default, in the largest size that keeps up on this machine."""
    design = SIZES[size or default_size()]
    design = replace(design, width=width or design.width)
    components = COMPONENTS if bands == "pca" else None
    trainer = Trainer(design, components, Recipe(epochs=epochs, minutes=minutes))
    return Method(
        name="inception-resnet",
        fit_encoder=trainer,
        checkpointed=lambda folder: replace(trainer, checkpoints=folder),
        fit_head=fit_softmax,
        slow=True,
        fit_once=True,
        sampling=design.sampling,
        choose_bands=None if components else partial(select_bands, int(bands)),
    )
