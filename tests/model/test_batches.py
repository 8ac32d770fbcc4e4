"""The path that a GPU takes, with the CPU standing in as its device."""

import numpy as np
import pytest

from beltsort.model import session
from beltsort.model.session import Model
from beltsort.pipeline.judge import Judge
from beltsort_models import bundled
from tests.model.graphs import write_model
from tests.pipeline.scenes import KERNEL, Painting

NETWORK = bundled("fx17", "inception-resnet")


@pytest.fixture
def batched(monkeypatch):
    monkeypatch.setitem(session.BATCH_SIZES, "cpu", (1, 4))


def kernel(rng, shape):
    cube = rng.uniform(0.3, 0.31, (*shape, 8)) * np.linspace(1.8, 0.8, 8)
    return cube.astype(np.float32), np.ones(shape, np.float32)


@pytest.mark.parametrize("shapes", [[(5, 9)], [(20, 3), (4, 40), (1, 1)], [(90, 7), (8, 70)]])
def test_kernels_of_any_sizes_get_together_what_they_get_alone(batched, shapes):
    model, rng = Model(NETWORK, "cpu"), np.random.default_rng(0)
    # Both are run before either is read, since a buffer is used again.
    batches = [[kernel(rng, shape) for shape in shapes] for _ in range(2)]
    for kernels, together in [(each, model.run_batch(each)) for each in batches]:
        alone = [model.run(cube[None], mask[None]) for cube, mask in kernels]
        for name in ("probabilities", "embedding", "novelty"):
            expected = np.concatenate([getattr(each, name) for each in alone])
            np.testing.assert_allclose(getattr(together, name), expected, rtol=1e-3, atol=1e-3)


def test_only_a_graph_that_resizes_is_given_padded_kernels(batched, tmp_path):
    assert Model(write_model(tmp_path), "cpu").batch_sizes == (1,)
    assert Model(NETWORK, "cpu").batch_sizes == (1, 4)


def test_each_kernel_of_a_batch_gets_its_own_verdict(batched, tmp_path):
    scene = Painting(lines=400)
    spectra = [KERNEL, KERNEL[::-1], KERNEL * 3, KERNEL[::-1], KERNEL, KERNEL, KERNEL[::-1]]
    for number, spectrum in enumerate(spectra):
        scene.oval(90 + 40 * number, 40, spectrum=spectrum)
    model = Model(write_model(tmp_path, sampling={"resized_to": [8, 8]}), "cpu")
    verdicts = Judge(model, scene.calibration()).judge_all(scene.kernels())
    assert [v.label for v in verdicts] == ["good", "bad", None, "bad", "good", "good", "bad"]
