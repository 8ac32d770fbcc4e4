import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import savgol_filter
from sklearn.metrics import average_precision_score, roc_auc_score

from beltsort.errors import TrainingError
from beltsort.model.folder import model_id, read_card
from beltsort.model.session import Model
from beltsort.pipeline.judge import rule
from beltsort_training.evaluation.metrics import auc, average_precision
from beltsort_training.examples import read_examples
from beltsort_training.methods import method_named
from beltsort_training.preprocessing import savitzky_golay
from beltsort_training.progress import silently
from beltsort_training.teaching import Parent, teach
from beltsort_training.training import Aims, train
from tests.training.made_up import dataset, kernels, write_table

DEPTH = 0.15
FIVE = kernels(seed=1, depth=DEPTH, worse=5)
UNSEEN = kernels(seed=2, depth=DEPTH, good=20, worse=20)


def trained(folder, method="auto", **aims):
    data = kernels(depth=DEPTH, good=40, bad=20)
    train(data, ["good"], folder, method_named(method), aims=Aims(**aims))
    return folder


def taught(parent, data, out, accept=(), **aims):
    return teach(Parent(parent), data, accept, out, 0, silently, Aims(**aims))[0]


def rulings(folder, label):
    model = Model(folder, "cpu")
    return [rule(model, each.cube, each.mask) for each in UNSEEN.examples if each.label == label]


@pytest.fixture(scope="module")
def parent(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("parent") / "model", max_miss_rate=0.2)


@pytest.mark.parametrize("method", ["auto", "qda:preprocessing=none", "proto-ds"])
@pytest.mark.usefixtures("brief_proto_ds")
def test_five_kernels_teach_a_class_that_is_rejected_and_the_encoder_stays(tmp_path, method):
    old, new = trained(tmp_path / "old", method), tmp_path / "new"
    card = taught(old, FIVE, new)
    assert (card.classes, card.accept) == (("bad", "good", "worse"), ("good",))
    assert sum(each.label == "worse" for each in rulings(new, "worse")) >= 18
    assert all(each.decision == "reject" for each in rulings(new, "worse"))
    assert sum(each.decision == "accept" for each in rulings(new, "good")) >= 18
    one = UNSEEN.examples[0]
    before, after = (Model(each, "cpu").run(one.cube[None], one.mask[None]) for each in (old, new))
    np.testing.assert_array_equal(before.embedding, after.embedding)
    # The examples that an encoder learned from would flatter it.
    tested = {label: own["tested"] for label, own in card.scores["classes"].items()}
    own = method != "proto-ds"
    assert tested == {"bad": 20 * own, "good": 40 * own, "worse": 5}


def test_a_candidate_names_its_parent_and_inherits_no_bound(parent, tmp_path):
    card = taught(parent, FIVE, tmp_path / "new")
    assert read_card(parent).scores["max_miss_rate"] == 0.2
    assert card.provenance["parent"] == model_id(read_card(parent))
    assert card.scores["max_miss_rate"] is None
    assert card.thresholds.reject == 0.5 != read_card(parent).thresholds.reject
    assert any("promises none" in caution for caution in card.scores["cautions"])
    assert taught(parent, FIVE, tmp_path / "new", max_miss_rate=0.2).scores["max_miss_rate"] == 0.2


def test_scores_are_held_out_so_labels_at_random_score_badly(parent, tmp_path):
    some = kernels(seed=3, depth=DEPTH, good=12).examples
    card = taught(parent, dataset([replace(one, label="x") for one in some]), tmp_path / "new")
    assert card.scores["classes"]["x"]["labelled_right"] <= 8


def test_it_is_simulated_if_any_of_its_data_ever_was(parent, tmp_path):
    assert not taught(parent, FIVE, tmp_path / "real").simulated
    assert taught(parent, replace(FIVE, simulated=True), tmp_path / "child").simulated
    assert taught(tmp_path / "child", UNSEEN, tmp_path / "grandchild").simulated


def test_taught_again_a_kernel_counts_once_under_its_latest_label(parent, tmp_path):
    named = [replace(one, origin=f"kernel {at}") for at, one in enumerate(FIVE.examples)]
    first = taught(parent, dataset(named), tmp_path / "first")
    later = [*named[:3], replace(named[3], label="bad"), UNSEEN.examples[0]]
    data = replace(dataset(later), withdrawn=frozenset({"kernel 4"}))
    card = taught(tmp_path / "first", data, tmp_path / "second")
    assert card.provenance["taught"] == {"known": 3, "relabelled": 1, "new": 1, "forgotten": 1}
    assert card.provenance["examples"] == {"bad": 21, "good": 41, "worse": 3}
    assert card.provenance["parent"] == model_id(first)
    assert card.provenance["family"] == model_id(read_card(parent))
    assert sum(each.taught for each in read_examples(tmp_path / "second")) == 5


def test_a_new_class_is_accepted_only_when_that_is_said(parent, tmp_path):
    taught(parent, kernels(seed=1, depth=DEPTH, worse=20), tmp_path / "new", ["good", "Worse"])
    assert sum(each.decision == "accept" for each in rulings(tmp_path / "new", "worse")) >= 18


def test_it_says_when_it_is_taught_to_accept_what_its_parent_rejects(parent, tmp_path):
    def cautions(examples, *accept):
        return str(taught(parent, dataset(examples), tmp_path / "new", accept).scores["cautions"])

    mislabelled = [replace(one, label="good") for one in FIVE.examples[:3]]
    said = cautions([*UNSEEN.examples[:2], *mislabelled])
    assert "rejects 3 of the kernels taught as 'good', 3 as foreign" in said
    assert "accepts 'worse' on 5 examples" in cautions(FIVE.examples, "good", "worse")
    assert "accept" not in cautions([*UNSEEN.examples[:2], *FIVE.examples])


def test_taught_kernels_alone_cannot_raise_the_threshold_over_untested_defects(tmp_path):
    old = trained(tmp_path / "old", "self-training:base=lda")
    card = taught(old, kernels(seed=1, depth=DEPTH, bad=15), tmp_path / "new", max_miss_rate=0.2)
    assert card.thresholds.reject == read_card(old).thresholds.reject == 0.5


def test_a_model_whose_every_label_is_withdrawn_asks_what_to_accept(parent, tmp_path):
    with pytest.raises(TrainingError, match="has the classes worse, and no 'good'"):
        taught(parent, replace(FIVE, withdrawn=frozenset({""})), tmp_path / "new")


def test_what_cannot_be_taught_is_refused_with_the_mend(parent, tmp_path, beltsort):
    table, model = write_table(tmp_path / "new.csv", worse=5), tmp_path / "model"

    def refusal(*options, data=table):
        with pytest.raises(TrainingError) as caught:
            beltsort("train", data, "--out", tmp_path / "out", *options)
        assert not (tmp_path / "out").exists()
        return str(caught.value)

    assert "--accept good" in refusal()
    assert "leave out --range-nm" in refusal("--from", parent, "--range-nm", "1000-1200")
    counts = write_table(tmp_path / "counts.csv", scale=4000, worse=5)
    assert "--units" in refusal("--from", parent, data=counts)
    (tmp_path / "other.zip").write_bytes(b"PK")
    assert "not a whole export" in refusal("--from", parent, data=tmp_path / "other.zip")
    shutil.copytree(parent, model)
    shutil.copy(trained(tmp_path / "lda", "lda") / "examples.npz", model)
    assert "belongs to another model" in refusal("--from", model)
    (model / "examples.npz").unlink()
    assert "examples.npz cannot be read" in refusal("--from", model)
    card = json.loads((model / "card.json").read_text())
    (model / "card.json").write_text(json.dumps(card | {"method": "by-hand"}))
    assert "'by-hand', whose head beltsort cannot fit" in refusal("--from", model)


def test_the_command_loads_none_of_the_slow_libraries(parent, tmp_path):
    table = write_table(tmp_path / "new.csv", worse=5)
    code = (
        "import sys; from beltsort.cli import app; app(standalone_mode=False);"
        "print({'torch', 'matplotlib', 'sklearn', 'dask', 'scipy.stats'} & {*sys.modules})"
    )
    command = [
        sys.executable,
        "-c",
        code,
        "train",
        table,
        "--from",
        parent,
        "--out",
        tmp_path / "m",
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert f"Taught from {model_id(read_card(parent))}: 5 new" in done.stdout, done.stderr
    assert done.stdout.endswith("\nset()\n")


@pytest.mark.parametrize("shape", [(210, 11, 2, 1), (210, 15, 2, 2), (224, 23, 3, 0), (5, 1, 3, 0)])
def test_the_filter_is_scipys(shape):
    bands, window, order, derivative = shape
    expected = savgol_filter(np.eye(bands), window, min(order, window - 1), derivative)
    np.testing.assert_allclose(savitzky_golay(*shape), expected, atol=1e-10)


@pytest.mark.parametrize("levels", [3, 1000])
def test_the_rankings_are_scikit_learns_with_and_without_ties(levels):
    rng = np.random.default_rng(0)
    positive = rng.random(200) < 0.3
    scores = np.rint(levels * (rng.random(200) + positive / 3))
    assert auc(positive, scores) == pytest.approx(roc_auc_score(positive, scores))
    expected = average_precision_score(positive, scores)
    assert average_precision(positive, scores) == pytest.approx(expected)
