from dataclasses import replace

import cv2
import numpy as np
import pytest

from beltsort_training.methods.inception.preparation import Preparation
from tests.training import made_up

DATA = made_up.kernels(good=60, bad=60)
EIGHT = slice(2, None, 5)


def whole(shape):
    kernel = made_up.kernel(np.random.default_rng(0), "good", shape=shape).cropped(EIGHT)
    return replace(kernel, cube=kernel.cube + 0.1, mask=np.ones(shape, np.float32))


def test_shrinks_as_opencv_does_by_area():
    kernel = whole((37, 23))
    (same,) = Preparation(DATA.cropped(EIGHT), None, (37, 23))([kernel])
    (shrunk,) = Preparation(DATA.cropped(EIGHT), None, (12, 8))([kernel])
    expected = [cv2.resize(plane, (8, 12), interpolation=cv2.INTER_AREA) for plane in same]
    np.testing.assert_allclose(shrunk, expected, atol=1e-3)


def test_the_kernel_fills_the_image_wherever_it_lies_and_nothing_else_shows():
    prepare, kernel = Preparation(DATA.cropped(EIGHT), None, (150, 100)), whole((5, 4))
    margins = [(3, 9), (7, 1)]
    cube = np.pad(kernel.cube, [*margins, (0, 0)], constant_values=0.9)
    tight, loose = prepare([kernel, replace(kernel, cube=cube, mask=np.pad(kernel.mask, margins))])
    assert tight.shape == (8, 150, 100)
    assert tight.all()
    np.testing.assert_allclose(loose, tight, atol=1e-3)


@pytest.mark.parametrize("units", ["reflectance", "other"])
def test_principal_components_are_uncorrelated_and_of_one_spread(units):
    prepare = Preparation(replace(DATA, input_units=units), 10, (1, 1))
    one = np.ones((1, 1), np.float32)
    bins = [
        replace(k, cube=each[None, None], mask=one) for k in DATA.examples for each in k.spectra
    ]
    components = prepare(bins)[..., 0, 0].T
    np.testing.assert_allclose(np.corrcoef(components), np.eye(10), atol=1e-3)
    np.testing.assert_allclose(components[:3].std(axis=1), 1, atol=0.02)
