"""The paper's training: Adam from 0.001, batches of 64, L2, and the best validation error."""

import math
import time
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import batched
from typing import Any

import numpy as np
import torch
from sklearn.utils.class_weight import compute_sample_weight
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.optim.swa_utils import update_bn

from beltsort.errors import TrainingError
from beltsort_training.data.dataset import Dataset, Example
from beltsort_training.methods.inception.checkpoint import Checkpoint
from beltsort_training.methods.inception.networks import Network
from beltsort_training.methods.inception.preparation import Preparation
from beltsort_training.progress import Track
from beltsort_training.splits import folds

_LEARNING_RATE, _L2 = 1e-3, 1e-4
_VALIDATION_FOLDS = 7
_SLOWER_AFTER, _STOP_AFTER = 4, 14
"""Epochs with no better validation error, after which the learning rate halves, or it ends."""
_LAMP_SPREAD = 0.05
_EMBEDDED_AT_ONCE = 16


@dataclass(frozen=True, slots=True, kw_only=True)
class Recipe:
    epochs: int = 100
    minutes: float = math.inf
    """Of training and validating, earlier runs' included."""
    batch: int = 64
    fewest_steps: int = 10
    """To an epoch, so that a small data set is not judged and given up after a few steps."""


@dataclass
class _Progress:
    epochs: int = 0
    seconds: float = 0
    stalled: int = 0
    best_error: tuple[float, float] = (math.inf, math.inf)
    best_weights: dict[str, Tensor] = field(default_factory=dict)


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def embed(network: Network, prepare: Preparation, examples: Sequence[Example]) -> Tensor:
    """(kernels, features), where the network is."""
    where = next(network.parameters()).device
    images = map(prepare, batched(examples, _EMBEDDED_AT_ONCE, strict=False))
    network.eval()
    # The line computes in full float32, and so must whatever its head is fitted to.
    with torch.no_grad(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        return torch.cat([network.embed(torch.from_numpy(each).to(where)) for each in images])


class Run:
    """One network's training, from its first epoch or from a checkpoint."""

    def __init__(
        self, network: Network, prepare: Preparation, data: Dataset, recipe: Recipe, seed: int
    ) -> None:
        self._device = device()
        self._network = network.to(self._device, memory_format=torch.channels_last_3d)  # type: ignore[call-overload]
        self._prepare, self._recipe, self._seed = prepare, recipe, seed
        self._optimiser = torch.optim.Adam(
            network.parameters(), _LEARNING_RATE, weight_decay=_L2, fused=True
        )
        everything = np.arange(len(data.examples))
        splits = folds(data.targets, data.units, _VALIDATION_FOLDS, seed) or [
            (everything, everything)
        ]
        self._training, self._validation = splits[0]
        self._examples, self._targets = data.examples, data.targets
        self._progress = _Progress()

    def train(self, checkpoint: Checkpoint | None, track: Track) -> None:
        """Leaves the network with its best weights."""
        if checkpoint and (state := checkpoint.load()):
            self._restore(state)
        done = self._progress.epochs
        stage = f"Training on {self._device}" + (f", from epoch {done + 1}" if done else "")
        for _ in track(range(done, self._recipe.epochs), stage):
            if self._progress.stalled >= _STOP_AFTER or self._seconds_left <= 0:
                break
            self._epoch()
            if checkpoint:
                checkpoint.save(self._state())
        self._network.load_state_dict(self._progress.best_weights)

    @property
    def _seconds_left(self) -> float:
        return 60 * self._recipe.minutes - self._progress.seconds

    def _epoch(self) -> None:
        start, recipe = time.monotonic(), self._recipe
        # Seeded by its number, an epoch is the same whether or not the run was interrupted.
        rng = np.random.default_rng([self._seed, self._progress.epochs])
        steps = max(len(self._training) // recipe.batch, recipe.fewest_steps)
        self._network.train()
        with torch.random.fork_rng():
            torch.manual_seed(rng.integers(2**31))
            for _ in range(steps):
                self._step(*self._batch(rng))
                if time.monotonic() - start > self._seconds_left:
                    break
            # Batch norm's running averages trail the weights, and in a short run never catch up.
            update_bn((self._batch(rng) for _ in range(steps // 8 + 1)), self._network)
        self._keep_if_best(self._validation_error())
        self._progress.epochs += 1
        self._progress.seconds += time.monotonic() - start

    def _batch(self, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """Images and their targets. Every class is drawn equally often."""
        odds = compute_sample_weight("balanced", self._targets[self._training])
        drawn = rng.choice(self._training, self._recipe.batch, p=odds / odds.sum())
        images = self._prepare([_varied(self._examples[index], rng) for index in drawn])
        targets = self._targets[drawn]
        return torch.from_numpy(images).to(self._device), torch.from_numpy(targets).to(self._device)

    def _step(self, images: Tensor, targets: Tensor) -> None:
        # Not in bfloat16: oneDNN's gradients are then garbage where a kernel outspans the depth.
        loss = cross_entropy(self._network(images), targets)
        if not loss.isfinite():
            raise TrainingError("the network's loss is no longer finite: try another --seed")
        self._optimiser.zero_grad()
        torch.autograd.backward(loss)
        self._optimiser.step()

    def _validation_error(self) -> tuple[float, float]:
        """The balanced error, and the loss to settle a tie."""
        examples = [self._examples[index] for index in self._validation]
        with torch.no_grad():
            logits = self._network.head(embed(self._network, self._prepare, examples)).cpu()
        targets = torch.from_numpy(self._targets[self._validation])
        wrong, losses = (
            logits.argmax(1) != targets,
            cross_entropy(logits, targets, reduction="none"),
        )
        weights = compute_sample_weight("balanced", targets.numpy())
        error, loss = np.average([wrong.numpy(), losses.numpy()], axis=1, weights=weights)
        return round(float(error), 6), float(loss)

    def _keep_if_best(self, error: tuple[float, float]) -> None:
        progress = self._progress
        progress.stalled = 0 if error[0] < progress.best_error[0] else progress.stalled + 1
        if error < progress.best_error:
            progress.best_error = error
            progress.best_weights = deepcopy(self._network.state_dict())
        if progress.stalled and progress.stalled % _SLOWER_AFTER == 0:
            self._optimiser.param_groups[0]["lr"] /= 2

    def _state(self) -> dict[str, Any]:
        return {
            "network": self._network.state_dict(),
            "optimiser": self._optimiser.state_dict(),
            "progress": vars(self._progress),
        }

    def _restore(self, state: dict[str, Any]) -> None:
        self._network.load_state_dict(state["network"])
        self._optimiser.load_state_dict(state["optimiser"])
        self._progress = _Progress(**state["progress"])


def _varied(example: Example, rng: np.random.Generator) -> Example:
    """As it might have lain another time: mirrored, turned, and under a slightly different lamp."""
    cube, mask, turns = example.cube, example.mask, int(rng.integers(4))
    if rng.random() < 0.5:
        cube, mask = cube[::-1], mask[::-1]
    lamp = np.float32(rng.lognormal(0, _LAMP_SPREAD))
    return replace(example, cube=lamp * np.rot90(cube, turns), mask=np.rot90(mask, turns))
