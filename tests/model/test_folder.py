import json
import os
from contextlib import suppress

import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beltsort.errors import ModelError
from beltsort.model.card import Card
from beltsort.model.folder import MAX_MEGABYTES, read_card
from beltsort.model.session import Model
from tests.model.graphs import graph, write_model

FILES = ["card.json", "model.onnx"]


@pytest.mark.parametrize("name", FILES)
def test_a_missing_file_is_named(tmp_path, name):
    (write_model(tmp_path) / name).unlink()
    with pytest.raises(ModelError, match=f"{name} cannot be read"):
        Model(tmp_path)


@pytest.mark.parametrize("name", FILES)
def test_a_link_out_of_the_folder_is_not_followed(tmp_path, name):
    folder = write_model(tmp_path / "model")
    (folder / name).symlink_to((folder / name).rename(tmp_path / name))
    with pytest.raises(ModelError, match=f"{name} is a link"):
        Model(folder)


def test_the_folder_itself_may_be_a_link(tmp_path):
    (tmp_path / "current").symlink_to(write_model(tmp_path / "model"))
    assert Model(tmp_path / "current").card.method == "by-hand"


@pytest.mark.parametrize("name", FILES)
def test_a_file_past_its_limit_is_refused(tmp_path, name):
    os.truncate(write_model(tmp_path) / name, MAX_MEGABYTES[name] * 2**20 + 1)
    with pytest.raises(ModelError, match=f"{name} is over the limit"):
        Model(tmp_path)


@pytest.mark.parametrize(
    ("card", "cause"),
    [
        ({"format_version": 2}, "format_version"),
        ({"treshold": 0.2}, "treshold"),
        ({"accept": ["fine"]}, "`accept` must name"),
        ({"accept": ["good", "bad"]}, "`accept` must name"),
        ({"classes": ["good", "bad", "good"]}, "`classes` must differ"),
        ({"wavelengths_nm": [1200, 1000, 1400]}, "`wavelengths_nm` must ascend"),
        ({"thresholds": {"novelty": float("nan")}}, "thresholds.novelty"),
        ({"simulated": "no"}, "simulated"),
    ],
)
def test_a_damaged_card_is_refused_by_its_key(tmp_path, card, cause):
    with pytest.raises(ModelError, match=f"card.json is damaged.*{cause}"):
        Model(write_model(tmp_path, **card))


@pytest.mark.parametrize("as_constant", [False, True])
def test_weights_in_another_file_are_not_read(tmp_path, monkeypatch, as_constant):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "weights.bin").write_bytes(bytes(24))
    model = graph()
    weights = model.graph.initializer.pop()
    weights.ClearField("float_data")
    weights.data_location = onnx.TensorProto.EXTERNAL
    weights.external_data.add(key="location", value="weights.bin")
    if as_constant:
        model.graph.node.insert(
            0, onnx.helper.make_node("Constant", [], ["weights"], value=weights)
        )
    else:
        model.graph.initializer.append(weights)
    with pytest.raises(ModelError, match="weights in another file"):
        Model(write_model(tmp_path / "model", model))


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("x = com.microsoft.Gelu(mask)", "outside ONNX"),
        ("x = Loop <body = b (i, c) => (d) {d = Identity(c)}> (bins)", "a loop"),
    ],
)
def test_only_plain_standard_operators_run(tmp_path, step, cause):
    with pytest.raises(ModelError, match=cause):
        Model(write_model(tmp_path, graph("logits =", f"{step} logits =")))


@pytest.mark.parametrize(
    ("encoded", "cause"),
    [(b"", "does not load"), (b"<html>", "not ONNX"), (graph().SerializeToString()[:99], "short")],
    ids=["empty", "text", "cut"],
)
def test_a_damaged_graph_is_refused(tmp_path, encoded, cause):
    with pytest.raises(ModelError, match=f"model.onnx.*{cause}"):
        Model(write_model(tmp_path, encoded))


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["reject", "bin_px"]), inner),
    max_leaves=6,
)
splices = st.tuples(st.integers(0, 400), st.integers(0, 4), st.binary(max_size=4))


def spliced(content, splice):
    at, removed, inserted = splice
    return content[:at] + inserted + content[at + removed :]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzzed")


@settings(max_examples=300)
@given(st.sampled_from(list(Card.model_fields)), json_values, st.none() | splices)
def test_a_fuzzed_card_is_read_or_refused(folder, key, value, splice):
    path = write_model(folder) / "card.json"
    changed = json.dumps(json.loads(path.read_text()) | {key: value}).encode()
    path.write_bytes(spliced(changed, splice) if splice else changed)
    with suppress(ModelError):
        card = read_card(folder)
        assert Card.model_validate_json(card.model_dump_json()).classes == card.classes


@settings(max_examples=300)
@given(splices)
def test_a_fuzzed_graph_is_loaded_or_refused(folder, splice):
    with suppress(ModelError):
        Model(write_model(folder, spliced(graph().SerializeToString(), splice)), "cpu")


def test_a_card_nested_without_end_is_refused(tmp_path):
    (tmp_path / "card.json").write_text('{"scores":' * 50_000)
    with pytest.raises(ModelError, match="damaged"):
        read_card(tmp_path)
