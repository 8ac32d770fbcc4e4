from dataclasses import replace

import numpy as np
import pytest

from beltsort_training.classifier import fit
from beltsort_training.data.dataset import Example
from beltsort_training.data.loading import load
from beltsort_training.methods import method_named
from beltsort_training.novelty import THRESHOLD, Pooled, fit_novelty
from beltsort_training.progress import silently
from beltsort_training.regions import fit_region
from tests.training import made_up

GOOD = made_up.kernels(99, good=400).examples


def foreign_share(data, examples, taken_for="good"):
    probabilities = np.tile(np.array(data.classes) == taken_for, (len(examples), 1))
    good = [data.classes.index("good")]
    novelty = fit_novelty(Pooled.of(data.examples), data.targets, data.units, good)
    return np.mean(novelty.measure(Pooled.of(examples), probabilities) > THRESHOLD)


def scaled(examples, factor):
    return [replace(each, cube=(each.cube * factor).astype(np.float32)) for each in examples]


@pytest.mark.parametrize("count", [12, 40, 200])
def test_at_most_a_hundredth_of_good_kernels_are_foreign(count):
    trials = [made_up.kernels(seed, good=count, bad=1) for seed in range(600 // count)]
    assert np.mean([foreign_share(data, GOOD) for data in trials]) <= 0.01


@pytest.mark.parametrize(
    "factor",
    [0.15, 1 - 0.3 * made_up.dip(1580), 0],
    ids=["dark", "new band", "black"],
)
def test_what_the_classifier_cannot_see_is_foreign_after_a_dozen_kernels(factor):
    data = made_up.kernels(good=12, bad=4)
    assert foreign_share(data, scaled(GOOD, factor)) == 1


@pytest.mark.parametrize("name", ["lda", "patch-lda"])
def test_an_object_that_the_head_would_accept_is_foreign(name):
    classifier = fit(method_named(name), made_up.kernels(good=40, bad=40), ["good"], 0)
    outputs = classifier.run(scaled(GOOD, 0.2))
    assert np.mean(outputs.probabilities[:, 1] > 0.5) > 0.9
    assert (outputs.novelty > THRESHOLD).all()


def test_a_fragment_too_small_to_move_the_mean_is_foreign():
    rng = np.random.default_rng(0)
    good = [made_up.kernel(rng, "good", shape=(16, 16)) for _ in range(90)]
    data, later = made_up.dataset(good[:40]), good[40:]
    fragments = scaled(later, 1)
    for each in fragments:
        each.cube[0, 0] *= 1 - 0.3 * made_up.dip(1210)
    means = [Example(np.float32([[e.mean_spectrum]]), np.float32([[1]]), "") for e in fragments]
    assert [foreign_share(data, each) for each in (later, means, fragments)] == [0, 0, 1]


def test_a_table_of_mean_spectra_does_not_make_every_spot_foreign():
    means = [Example(np.float32([[e.mean_spectrum]]), np.float32([[1]]), "good") for e in GOOD]
    assert foreign_share(made_up.dataset(means[:200]), GOOD[200:]) <= 0.01


def test_a_varied_rejected_class_does_not_widen_the_accepted_one():
    rng = np.random.default_rng(0)
    junk = [scaled([each], rng.uniform(0.3, 1, 40))[0] for each in GOOD[:60]]
    labelled = [replace(each, label="junk") for each in junk[:30]]
    data = made_up.dataset([*made_up.kernels(good=30).examples, *labelled])
    assert foreign_share(data, junk[30:], taken_for="good") == 1
    assert foreign_share(data, junk[30:], taken_for="junk") < 0.1


def test_a_stone_among_the_good_examples_does_not_make_stones_good():
    stones = scaled(GOOD[:50], 1 - 0.5 * made_up.dip(1550))
    data = made_up.dataset([*made_up.kernels(good=40, bad=3).examples, stones[0]])
    assert foreign_share(data, stones) == 1


@pytest.mark.parametrize(("most", "rest"), [(2, 1), (100, 10)])
def test_one_group_that_holds_most_of_a_class_does_not_move_its_limit(most, rest):
    loose = made_up.kernels(good=most + rest)
    grouped = [replace(each, group=str(at < most)) for at, each in enumerate(loose.examples)]
    for objects in (GOOD, scaled(GOOD, 1 - 0.5 * made_up.dip(1550))):
        assert foreign_share(made_up.dataset(grouped), objects) == foreign_share(loose, objects)


def test_a_class_of_one_example_is_known_when_seen_again():
    data = made_up.kernels(depth=0.4, good=40, bad=1)
    again = made_up.kernels(1, depth=0.4, bad=100).examples
    assert foreign_share(data, again, taken_for="bad") < 0.2
    assert foreign_share(data, again, taken_for="good") == 1


def test_real_plastics_wood_and_stone_are_foreign(samples):
    usgs = load(samples / "tables" / "usgs-materials.csv")
    spectra = [np.interp(made_up.NM, usgs.wavelengths_nm, e.spectra[0]) for e in usgs.examples]
    objects = [Example(np.float32([[each]]), np.float32([[1]]), "") for each in spectra]
    assert foreign_share(made_up.kernels(good=12, bad=1), objects) == 1


def test_a_few_real_beans_do_not_make_grey_look_like_a_bean(samples):
    examples = load(samples / "coffee" / "groups.csv", silently).examples
    green = [one for one in examples if one.label == "green" and one.area_px > 100]
    looks = Pooled.of(green).looks()
    greys = Pooled(np.outer([1, 0.7, 0.5], np.ones(len(green[0].mean_spectrum))), None).looks()
    for count in (12, 16, 20):
        assert fit_region(looks[:count], np.arange(count)).distances(greys).min() > 1
