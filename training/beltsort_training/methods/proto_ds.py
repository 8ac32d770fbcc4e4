"""Proto-DS: a prototypical network, pretrained by contrast and fine-tuned with the Dice loss.

The paper's pixels are bins here. Its 200 and 50 epochs are held within a range of steps, at ten
times its learning rate, so that a small data set converges and a large one takes under a minute.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, one_hot

from beltsort.arrays import Ints
from beltsort_training.data.dataset import Dataset
from beltsort_training.methods.heads import fit_prototypes
from beltsort_training.methods.method import Method
from beltsort_training.methods.pixel_network import PixelNetwork, features_of
from beltsort_training.progress import Track

_PRETRAINING_EPOCHS, _TUNING_EPOCHS = 200, 50
_FEWEST_STEPS, _MOST_STEPS = 200, 1200
_LEARNING_RATE = 1e-3
_NEGATIVES = 16
_PAIRS, _QUERIES, _SUPPORTS = 64, 192, 32
"""A step's pairs of pixels; its queries; and the pixels from which it takes each prototype."""


def contrastive_loss(anchors: Tensor, positives: Tensor, negatives: Tensor) -> Tensor:
    """How badly each anchor picks its positive, by distance, from among its negatives.

    `anchors` and `positives` are (pairs, features), `negatives` (pairs, negatives, features).
    The paper's equation 4 lacks the minus sign and the sum. Its temperature is 1.
    """
    candidates = torch.cat([positives[:, None], negatives], dim=1)
    distances = (anchors[:, None] - candidates).square().sum(dim=2)
    return cross_entropy(-distances, torch.zeros(len(anchors), dtype=torch.long))


def dice_loss(probabilities: Tensor, targets: Tensor) -> Tensor:
    """The paper's equation 5, in which a rare class counts as much as a common one."""
    truth = one_hot(targets, probabilities.shape[1])
    overlap = 2 * (probabilities * truth).sum(dim=0)
    return (1 - overlap / (probabilities.square() + truth).sum(dim=0).clamp(min=1e-6)).mean()


class _Pixels:
    """All the pixels, the labelled first. Draws favour each by its share of its kernel."""

    def __init__(self, data: Dataset, seed: int) -> None:
        examples = [*data.examples, *data.unlabelled]
        sizes = [len(example.weights) for example in data.examples]
        self.kernels, self.labelled_kernels = len(examples), len(sizes)
        self.features = torch.cat([features_of(example) for example in examples])
        self.targets = torch.from_numpy(np.repeat(data.targets, sizes))
        self.kernels_by_class = [np.flatnonzero(data.targets == t) for t in np.unique(data.targets)]
        self.rng = np.random.default_rng(seed)
        # Kernel k's pixels share the stretch from k to k + 1.
        weights = [example.weights.astype(float) for example in examples]
        self._ends = np.cumsum(np.concatenate([shares / shares.sum() for shares in weights]))

    def draw(self, kernels: Ints) -> Tensor:
        """The index of one pixel from each of these kernels."""
        places = kernels + self.rng.uniform(1e-6, 1 - 1e-6, len(kernels))
        return torch.from_numpy(np.searchsorted(self._ends, places))


def build(pretraining: bool = True, dice: bool = True) -> Method:
    """The options are the paper's ablations."""
    encoder = partial(_fit_encoder, pretraining, dice)
    return Method(name="proto-ds", fit_encoder=encoder, fit_head=fit_prototypes, slow=True)


def _fit_encoder(
    pretraining: bool, dice: bool, data: Dataset, seed: int, track: Track
) -> PixelNetwork:
    # Steps this small gain little from threads, and a line may be running on the other cores.
    torch.set_num_threads(1)
    pixels = _Pixels(data, seed)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = PixelNetwork(len(data.wavelengths_nm))
    # With one spectrum an object, as in most tables, there are no pairs to pretrain on.
    if pretraining and len(pixels.features) > pixels.kernels:
        steps = _PRETRAINING_EPOCHS * pixels.kernels // _PAIRS
        _descend(network, partial(_pretraining_loss, network, pixels), steps, track, "Pretraining")
    steps = _TUNING_EPOCHS * len(pixels.targets) // _QUERIES
    _descend(network, partial(_tuning_loss, network, pixels, dice), steps, track, "Fine-tuning")
    return network.eval()


def _descend(
    network: PixelNetwork, loss: Callable[[], Tensor], steps: int, track: Track, stage: str
) -> None:
    steps = min(max(steps, _FEWEST_STEPS), _MOST_STEPS)
    optimiser = torch.optim.Adam(network.parameters(), _LEARNING_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    for _ in track(range(steps), stage):
        optimiser.zero_grad()
        torch.autograd.backward(loss())
        optimiser.step()
        schedule.step()


def _pretraining_loss(network: PixelNetwork, pixels: _Pixels) -> Tensor:
    """Two pixels of one kernel are a positive pair; other kernels' pixels are the negatives."""
    kernels = pixels.rng.permutation(pixels.kernels)[:_PAIRS]
    anchors, positives = network(pixels.features[pixels.draw(np.tile(kernels, 2))]).chunk(2)
    shifts = range(1, min(_NEGATIVES + 1, len(kernels)))
    negatives = torch.stack([positives.roll(shift, dims=0) for shift in shifts], dim=1)
    return contrastive_loss(anchors, positives, negatives)


def _tuning_loss(network: PixelNetwork, pixels: _Pixels, dice: bool) -> Tensor:
    """Pixels are classified by their distance from prototypes that other pixels make."""
    queries = pixels.draw(pixels.rng.integers(pixels.labelled_kernels, size=_QUERIES))
    supports = [pixels.draw(pixels.rng.choice(own, _SUPPORTS)) for own in pixels.kernels_by_class]
    embedded = network(pixels.features[torch.cat([queries, *supports])])
    prototypes = embedded[_QUERIES:].unflatten(0, (-1, _SUPPORTS)).mean(dim=1)
    scores = -(embedded[:_QUERIES, None] - prototypes).square().sum(dim=2)
    targets = pixels.targets[queries]
    loss = cross_entropy(scores, targets)
    return loss + dice_loss(scores.softmax(dim=1), targets) if dice else loss
