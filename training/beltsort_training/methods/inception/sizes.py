"""The networks that `--size` names, and what each is given."""

from dataclasses import dataclass
from typing import Literal

from beltsort.model.card import Sampling
from beltsort_training.methods.inception import networks
from beltsort_training.methods.inception.blocks import Layer

SizeName = Literal["compact", "lightweight", "deep", "plain-inception", "plain-resnet"]


@dataclass(frozen=True, slots=True)
class Design:
    plan: Layer
    width: float = 1
    image: tuple[int, int] = (150, 100)
    """Lines and samples."""
    bin_px: int = 1

    @property
    def sampling(self) -> Sampling:
        return Sampling(bin_px=self.bin_px, resized_to=self.image)


SIZES: dict[SizeName, Design] = {
    # An FX17 almond is about 47 x 27 px, so the paper's image would hold nothing more than this.
    "compact": Design(networks.LIGHTWEIGHT, width=1 / 8, image=(48, 32), bin_px=2),
    "lightweight": Design(networks.LIGHTWEIGHT),
    "deep": Design(networks.DEEP),
    "plain-inception": Design(networks.INCEPTION),
    "plain-resnet": Design(networks.RESNET),
}
