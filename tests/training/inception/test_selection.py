import numpy as np
import pytest

from beltsort_training.data.dataset import Dataset, Example
from beltsort_training.methods.inception.selection import select_bands
from beltsort_training.progress import silently
from tests.training import made_up

BANDS = 200


def planted(seed, whole, patch=(), twin=None):
    """Bad kernels differ a little at the `whole` bands, and in one bin at the `patch` bands."""
    rng = np.random.default_rng(seed)
    examples = []
    for label in ["good", "bad"] * 200:
        own = rng.normal(0, 0.01, BANDS)
        logs = rng.normal(0, 0.002, (5, 5, BANDS))
        if label == "bad":
            own[list(whole)] += 0.012 * np.resize([1, -1], len(whole))
            logs[2, 3, list(patch)] += 0.015
        if twin:
            own[twin] = own[whole[0]]
        cube = rng.uniform(0.4, 0.6) * np.exp(own + logs)
        examples.append(Example(cube.astype(np.float32), np.ones((5, 5), np.float32), label))
    return Dataset(source=None, examples=examples, wavelengths_nm=tuple(range(BANDS)))


@pytest.mark.parametrize("count", [4, 6, 8])
def test_finds_planted_bands(count):
    bands = np.sort(np.random.default_rng(count).choice(BANDS, count, replace=False))
    assert select_bands(count, planted(count, bands), 0, silently).tolist() == bands.tolist()


def test_finds_a_band_that_only_a_small_patch_shows():
    assert {50, 170} < set(select_bands(4, planted(0, (), patch=(50, 170)), 0, silently))


def test_takes_only_one_of_two_bands_that_say_the_same():
    chosen = set(select_bands(4, planted(0, (20, 90, 130, 170), twin=60), 0, silently))
    assert chosen in ({20, 90, 130, 170}, {60, 90, 130, 170})


def test_follows_its_seed_and_copes_with_one_bad_kernel():
    data = made_up.kernels(good=5, bad=1)
    first, again = (select_bands(8, data, 3, silently).tolist() for _ in range(2))
    assert first == again == sorted(set(first))


def test_keeps_all_bands_if_there_are_no_more():
    data = made_up.kernels(good=5, bad=5).cropped(slice(3))
    assert select_bands(4, data, 0, silently).tolist() == [0, 1, 2]
