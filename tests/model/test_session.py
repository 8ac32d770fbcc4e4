import numpy as np
import pytest

from beltsort.errors import ModelError
from beltsort.model import session
from beltsort.model.session import Model
from tests.model.graphs import graph, write_model


@pytest.mark.parametrize("shape", [(1, 1, 1), (3, 5, 2), (1, 48, 48)])
def test_runs_kernels_of_any_size(tmp_path, shape):
    cube = np.tile(np.float32([0.5, 0.4, 0.3]), (*shape, 1))
    outputs = Model(write_model(tmp_path)).run(cube, np.ones(shape, np.float32))
    good = 1 / (1 + np.exp(-9 * 0.2))
    np.testing.assert_allclose(outputs.probabilities, [[good, 1 - good]] * shape[0], rtol=1e-3)
    assert outputs.novelty.tolist() == [shape[1] * shape[2]] * shape[0]
    assert outputs.map is None


def test_gives_the_map_of_a_graph_that_has_one(tmp_path):
    model = graph("logits =", "map = Neg(mask) logits =")
    model.graph.output.append(model.graph.input[1])
    model.graph.output[-1].name = "map"
    mask = np.float32([[[1, 0.5]]])
    outputs = Model(write_model(tmp_path, model)).run(np.ones((1, 1, 2, 3), np.float32), mask)
    assert outputs.map.tolist() == [[[-1, -0.5]]]


def test_the_id_follows_graph_and_thresholds_and_says_simulated(tmp_path):
    plain = Model(write_model(tmp_path / "plain")).id
    assert Model(write_model(tmp_path / "copy")).id == plain
    assert Model(write_model(tmp_path / "strict", thresholds={"reject": 0.1})).id != plain
    assert Model(write_model(tmp_path / "other", graph("{9,", "{8,"))).id != plain
    assert Model(write_model(tmp_path / "demo", simulated=True)).id.startswith("simulated-")
    assert "simulated" not in plain


@pytest.mark.skipif(session._has_cuda(), reason="this machine has a GPU")
def test_without_a_gpu_auto_is_silent_and_cuda_is_an_error(tmp_path, capfd):
    assert Model(write_model(tmp_path), "auto").provider == "cpu"
    assert capfd.readouterr() == ("", "")
    with pytest.raises(ModelError, match="cannot run on CUDA"):
        Model(tmp_path, "cuda")


@pytest.mark.skipif(session._has_cuda(), reason="this machine has a GPU")
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_driver_without_its_libraries_is_not_taken_for_cuda(tmp_path, monkeypatch):
    monkeypatch.setattr(session, "_has_cuda", lambda: True)
    assert Model(write_model(tmp_path), "auto").provider == "cpu"
    with pytest.raises(ModelError, match="cannot run on CUDA"):
        Model(tmp_path, "cuda")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("cube", "image", "wrong signature"),
        (", float[k] novelty", "", "wrong signature"),
        ("Softmax", "Relu", "add up to 1"),
        ("Softmax", "Softmux", "does not load"),
        ("float[k, l, s] mask", "float[k, 1, 1] mask", "failed on a kernel"),
        ("ReduceSum <keepdims = 0> (mask, bins)", "ReduceSum(mask)", "`novelty`"),
    ],
)
def test_a_graph_that_breaks_the_signature_is_refused(tmp_path, old, new, cause):
    with pytest.raises(ModelError, match=f"model.onnx.*{cause}"):
        Model(write_model(tmp_path, graph(old, new)))


@pytest.mark.parametrize(
    ("card", "cause"),
    [
        ({"classes": ["good", "bad", "worse"]}, "for 3 classes"),
        ({"wavelengths_nm": [1000, 1100]}, "failed on a kernel"),
        ({"graph_sha256": "0" * 64}, "does not have the hash"),
    ],
)
def test_a_graph_that_disagrees_with_its_card_is_refused(tmp_path, card, cause):
    with pytest.raises(ModelError, match=cause):
        Model(write_model(tmp_path, **card))
