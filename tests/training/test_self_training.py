from dataclasses import replace

import numpy as np
import pytest

from beltsort_training.classifier import fit_labeller
from beltsort_training.methods import method_named, self_training
from beltsort_training.methods.heads import fit_discriminant
from tests.training import made_up


@pytest.fixture
def fits(monkeypatch):
    """The class counts of each fit of the base classifier."""
    counts = []

    def counting(rows):
        counts.append(np.bincount(rows.targets).tolist())
        return fit_discriminant(rows)

    monkeypatch.setitem(self_training.HEADS, "lda", counting)
    return counts


def run(options, data):
    return fit_labeller(method_named(f"self-training:base=lda:{options}"), data, 0)


@pytest.mark.parametrize(
    ("how", "taken"),
    [("random", [60, 15]), ("mean", [20, 20]), ("reverse", [5, 20]), ("smote", [60, 20])],
)
def test_rebalancing_takes_pseudo_labels_in_the_paper_s_proportions(how, taken):
    guesses = np.repeat([0, 1], [60, 20])
    chosen = self_training.rebalanced(guesses, np.array([40, 10]), how, np.random.default_rng(0))
    assert np.bincount(guesses[np.unique(chosen)]).tolist() == taken


@pytest.mark.parametrize("how", ["mean", "smote"])
def test_the_classes_stay_even_while_pixels_are_added(fits, how):
    run(f"rebalance={how}", made_up.kernels(good=30, bad=6))
    assert fits[0] == [30, 30]
    assert fits[-1][0] > 30
    assert all(bad == good for bad, good in fits)


def test_reverse_sampling_starts_uneven_and_evens_out(fits):
    run("rebalance=reverse", made_up.kernels(good=30, bad=6))
    assert fits[0] == [6, 30]
    assert fits[1][0] / fits[1][1] > 0.5


def test_the_ratio_bounds_the_pixels_and_unlabelled_objects_supply_them(fits):
    means = [each.mean_spectrum for each in made_up.kernels(good=10, bad=10).examples]
    data = made_up.spectra(means, ["good"] * 10 + ["bad"] * 10)
    run("unlabelled-ratio=2", data)
    assert fits == [[10, 10]]
    more = replace(data, unlabelled=made_up.kernels(1, good=50, bad=50).examples)
    run("unlabelled-ratio=2:rebalance=mean", more)
    assert 40 < sum(fits[-1]) <= 20 + 2 * 20


def test_the_similarity_check_drops_an_odd_pixel_but_not_a_dim_one():
    kernel = made_up.kernel(np.random.default_rng(0), "good", shape=(4, 4))
    kernel.mask[0, 1], kernel.cube[0, 1] = 1, kernel.cube[0, 0] * 0.5
    kernel.cube[0, 0] *= 1 + made_up.dip(1300)
    kept = [
        each.cube[0, 0] for each in self_training.typical_pixels(kernel, len(kernel.weights) - 1)
    ]
    assert [any((row == kernel.cube[0, at]).all() for row in kept) for at in (0, 1)] == [
        False,
        True,
    ]
