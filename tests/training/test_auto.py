import numpy as np
import pytest

from beltsort.model.session import Model
from beltsort_training.classifier import fit, fit_labeller
from beltsort_training.data.dataset import ONE_BIN, Example
from beltsort_training.methods import method_named
from beltsort_training.methods.auto.ridge import fit_discriminants
from beltsort_training.methods.method import Rows
from tests.model.graphs import write_model
from tests.training import made_up

AUTO = method_named("auto")


def too_wet_or_too_dry(seed):
    """No straight boundary parts these."""
    rng = np.random.default_rng(seed)
    water = np.repeat([0.4, 0.25, 0.55], [80, 20, 20]) + rng.normal(0, 0.02, 120)
    values = 0.5 * np.exp(-water[:, None] * made_up.dip(1450)) + rng.normal(0, 0.001, (120, 40))
    return made_up.spectra(values, ["good"] * 80 + ["bad"] * 40)


def test_it_turns_to_a_curved_boundary_where_that_is_needed_and_exports_it(tmp_path):
    source, later = fit(AUTO, too_wet_or_too_dry(0), ["good"], 0), too_wet_or_too_dry(1)
    assert "RBF" in source.head.choice
    card = {"classes": later.classes, "wavelengths_nm": later.wavelengths_nm}
    cubes = np.stack([example.cube for example in later.examples])
    model = Model(write_model(tmp_path, source.graph(), **card), "cpu")
    got = model.run(cubes, np.ones(cubes.shape[:3], np.float32)).probabilities
    np.testing.assert_allclose(got, source.probabilities(later.examples), atol=2e-3)
    assert np.mean(got.argmax(axis=1) == later.targets) > 0.97


def test_luck_seldom_unseats_the_usual_blend():
    choices = [
        fit_labeller(AUTO, made_up.kernels(seed, depth=0, good=40, bad=10), 0).head.choice
        for seed in range(10)
    ]
    assert sum("none beat" in choice for choice in choices) >= 8


@pytest.mark.parametrize("count", [1, 5])
def test_a_few_stones_as_a_class_leave_it_as_sure_of_the_others(count):
    rng, shape = np.random.default_rng(0), (count, 1, 1, len(made_up.NM))
    stones = [Example(cube, ONE_BIN, "stone") for cube in np.float32(rng.uniform(0.2, 0.8, shape))]
    data = made_up.dataset([*made_up.kernels(good=60, bad=20).examples, *stones])
    later = made_up.kernels(seed=1, good=20, bad=20)
    own = fit_labeller(AUTO, data, 0).probabilities(later.examples)[np.arange(40), later.targets]
    assert np.median(own) > 0.9


def test_a_class_of_one_example_is_not_given_less_room_than_a_common_one():
    rng, targets = np.random.default_rng(0), np.repeat([0, 1], [300, 1])
    shift, caught, passed = np.eye(40)[0] * 5, [], []
    for _ in range(30):
        features = rng.normal(size=(301, 40)) + targets[:, None] * shift
        head = fit_discriminants(Rows(features, targets, np.arange(301)))[3]
        later = rng.normal(size=(200, 40))
        caught.append(head.scores(later + shift).argmax(axis=1).mean())
        passed.append(1 - head.scores(later).argmax(axis=1).mean())
    assert np.mean(caught) == pytest.approx(np.mean(passed), abs=0.1)
    assert np.mean(caught) > 0.8


@pytest.mark.parametrize(
    ("bands", "offset", "scale"),
    [(2, 1, 1), (8, 1, 1), (30, 0, 1), (30, 1, 3000), (30, 1, 1e-3), (1200, 1, 1)],
    ids=["two bands", "eight bands", "centred", "counts", "tiny", "long"],
)
def test_it_learns_and_exports_from_any_kind_of_table(tmp_path, bands, offset, scale):
    rng, bad = np.random.default_rng(0), np.arange(120) % 4 == 0
    peak = np.exp(-np.square(np.linspace(-1, 3, bands)))
    values = scale * (offset + 0.2 * bad[:, None] * peak + rng.normal(0, 0.01, (120, bands)))
    labels = np.where(bad, "bad", "good").tolist()
    data = made_up.spectra(values[:60], labels[:60])
    card = {"classes": data.classes, "wavelengths_nm": data.wavelengths_nm}
    model = Model(write_model(tmp_path, fit(AUTO, data, ["good"], 0).graph(), **card), "cpu")
    outputs = model.run(np.float32(values[60:, None, None]), np.ones((60, 1, 1), np.float32))
    assert ((outputs.probabilities[:, 0] > 0.5) == bad[60:]).all()
    assert np.mean(outputs.novelty > 1) < 0.1


@pytest.mark.parametrize("name", ["auto", "pls-da", "svm", "qda", "self-training:base=lda"])
def test_spectra_that_are_all_alike_give_even_odds(name):
    data = made_up.spectra(np.full((12, 30), 0.5), ["good", "bad"] * 6)
    outputs = fit(method_named(name), data, ["good"], 0).run(data.examples)
    np.testing.assert_allclose(outputs.probabilities, 0.5, atol=0.01)
