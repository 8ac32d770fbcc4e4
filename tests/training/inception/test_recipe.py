from dataclasses import replace

import pytest
import torch

from beltsort.errors import TrainingError
from beltsort_training.methods.heads import fit_softmax
from beltsort_training.methods.inception import default_size
from beltsort_training.methods.inception.blocks import CUBE, chain, conv
from beltsort_training.methods.inception.encoder import Trainer
from beltsort_training.methods.inception.recipe import Recipe
from beltsort_training.methods.inception.sizes import SIZES, Design
from beltsort_training.methods.method import Rows
from beltsort_training.progress import silently
from tests.training import made_up

TINY = Trainer(Design(chain(conv(16, CUBE)), image=(4, 4)), recipe=Recipe(epochs=6, batch=16))


def kernels(seed=0, **counts):
    return made_up.kernels(seed, **counts or {"good": 30, "bad": 30}).cropped(slice(0, None, 5))


class Epochs:
    """Notes the epochs that start, and presses Ctrl-C at one."""

    def __init__(self, interrupt_at=None):
        self.started, self._interrupt_at = [], interrupt_at

    def __call__(self, epochs, description):
        for epoch in epochs:
            if epoch == self._interrupt_at:
                raise KeyboardInterrupt
            self.started.append(epoch)
            yield epoch


def same_weights(one, other):
    weights = (each.network.state_dict().values() for each in (one, other))
    return all(map(torch.equal, *weights, strict=True))


def test_learns_a_rare_class():
    data, unseen = kernels(good=100, bad=10), kernels(1)
    encoder = TINY(data, 0, silently)
    head = fit_softmax(Rows(encoder.embed(data.examples), data.targets, data.units))
    labels = head.probabilities(encoder.embed(unseen.examples)).argmax(axis=1)
    assert (labels == unseen.targets).mean() > 0.85


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path):
    trainer = replace(TINY, checkpoints=tmp_path / "kept")
    with pytest.raises(KeyboardInterrupt):
        trainer(kernels(), 0, Epochs(interrupt_at=2))
    resumed = trainer(kernels(), 0, epochs := Epochs())
    assert epochs.started == [2, 3, 4, 5]
    assert same_weights(resumed, TINY(kernels(), 0, silently))


@pytest.mark.parametrize(("data_seed", "seed"), [(1, 0), (0, 1)])
def test_another_runs_checkpoint_is_not_taken_up(tmp_path, data_seed, seed):
    trainer = replace(TINY, recipe=Recipe(epochs=1), checkpoints=tmp_path)
    trainer(kernels(), 0, silently)
    trainer(kernels(data_seed), seed, epochs := Epochs())
    assert epochs.started == [0]


def test_a_damaged_checkpoint_is_named(tmp_path):
    trainer = replace(TINY, recipe=Recipe(epochs=1), checkpoints=tmp_path)
    trainer(kernels(), 0, silently)
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(TrainingError, match=f"{path.name} is damaged"):
        trainer(kernels(), 0, silently)


def test_stops_when_validation_stops_improving():
    replace(TINY, recipe=Recipe(batch=8, fewest_steps=1))(kernels(), 0, epochs := Epochs())
    assert 14 < len(epochs.started) < 50


def test_stops_when_its_minutes_are_up():
    replace(TINY, recipe=Recipe(minutes=1e-9))(kernels(), 0, epochs := Epochs())
    assert epochs.started == [0, 1]


@pytest.mark.parametrize(("needed", "size"), [(1e-3, "lightweight"), (1e9, "compact")])
def test_with_a_gpu_the_default_size_is_the_one_that_keeps_up(monkeypatch, needed, size):
    monkeypatch.setattr(default_size, "device", lambda: torch.device("cuda"))
    monkeypatch.setattr(default_size, "REFERENCE_KERNELS_PER_S", needed)
    monkeypatch.setitem(SIZES, "lightweight", TINY.design)
    assert default_size.default_size() == size
