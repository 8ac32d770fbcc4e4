import pytest

from beltsort.model.session import Model
from beltsort.simulator.scene import Scene
from beltsort_models import bundled
from tests.training.demo_scores import outcomes, share

pytestmark = pytest.mark.parametrize("camera", ["fx17", "n17e"])


def test_a_demo_model_is_whole_small_and_says_that_it_is_simulated(camera):
    sizes = {path.name: path.stat().st_size for path in bundled(camera).iterdir()}
    assert sizes.keys() == {"card.json", "model.onnx", "examples.npz"}
    assert sum(sizes.values()) < 2 * 2**20
    assert Model(bundled(camera)).card.simulated


def test_a_demo_model_sorts_belt_that_it_never_saw(camera):
    counts = outcomes(Scene(camera=camera, seed=7, defect_rate=0.3, foreign_rate=0.1), 4000)
    assert share(counts, "good", "accept") >= 0.96
    assert share(counts, "good", "foreign") <= 0.01
    assert share(counts, "patch", "model", "foreign") >= 0.85
    assert share(counts, "stale", "model", "foreign") >= 0.85
    assert share(counts, "foreign", "accept") == 0
