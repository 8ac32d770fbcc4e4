from dataclasses import replace

import numpy as np
import pytest
import torch

from beltsort.model.session import Model
from beltsort_training.classifier import fit
from beltsort_training.methods.inception.networks import Network
from beltsort_training.methods.inception.recipe import Recipe
from beltsort_training.methods.inception.sizes import SIZES
from beltsort_training.methods.inception_resnet import build
from tests.model.graphs import write_model
from tests.training import made_up


@pytest.mark.parametrize(
    ("size", "papers_millions"), [("lightweight", 28.8), ("deep", 55.9), ("plain-resnet", 87.3)]
)
def test_has_about_as_many_parameters_as_the_papers(size, papers_millions):
    with torch.device("meta"):
        network = Network(SIZES[size].plan, width=1, bands=8, classes=2)
    millions = sum(weights.numel() for weights in network.parameters()) / 1e6
    assert millions == pytest.approx(papers_millions, rel=0.05)


@pytest.mark.parametrize(
    ("size", "bands", "labels"),
    [
        ("compact", "8", ("bad", "good", "worse")),
        ("lightweight", "pca", ("bad", "good")),
        ("deep", "4", ("bad", "good")),
        ("plain-inception", "6", ("bad", "good")),
        ("plain-resnet", "pca", ("bad", "good")),
    ],
)
def test_trains_and_its_folded_export_matches_pytorch(tmp_path, size, bands, labels):
    data = made_up.kernels(**dict.fromkeys(labels, 8))
    method, few_steps = build(size, 1 / 16, bands), Recipe(epochs=1, batch=4, fewest_steps=3)
    method = replace(method, fit_encoder=replace(method.fit_encoder, recipe=few_steps))
    source = fit(method, data, ["good"], seed=0)
    untrained = method.fit_encoder.untrained(data.cropped(source.bands), seed=0)
    assert not torch.equal(
        *(next(each.network.parameters()) for each in (source.encoder, untrained))
    )

    card = {"classes": labels, "wavelengths_nm": source.wavelengths_nm}
    model = Model(write_model(tmp_path, source.graph(), **card), "cpu")
    rng = np.random.default_rng(1)
    for shape in [(1, 1), (5, 4), (60, 170)]:
        batch = [made_up.kernel(rng, label, shape=shape) for label in labels]
        expected = source.run(batch)
        cubes = np.stack([kernel.cube[..., source.bands] for kernel in batch])
        got = model.run(cubes, np.stack([kernel.mask for kernel in batch]))
        np.testing.assert_allclose(got.probabilities, expected.probabilities, atol=1e-4)
        # Probabilities of 0 or 1, or the same for any kernel, would hide a wrong graph.
        assert 1e-3 < abs(expected.probabilities[0] - expected.probabilities[1]).max() < 1


def test_width_scales_the_channels():
    narrow = replace(SIZES["lightweight"], width=0.25)
    with torch.device("meta"):
        assert Network(narrow.plan, narrow.width, bands=8, classes=2).features == 1536 / 4
