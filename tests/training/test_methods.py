from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.special import expit
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from beltsort.model.session import Model
from beltsort_training.classifier import fit
from beltsort_training.methods import BUILDERS, method_named
from beltsort_training.methods.classical import fit_quadratic, fit_svm
from beltsort_training.methods.heads import fit_discriminant, fit_prototypes
from beltsort_training.methods.method import Rows
from beltsort_training.methods.proto_ds import contrastive_loss, dice_loss
from tests.model.graphs import write_model
from tests.training import made_up

pytestmark = pytest.mark.usefixtures("brief_proto_ds")
NAMES = [name for name in BUILDERS if name != "inception-resnet"]
BASES = ["pls-da", "lda", "adaboost", "xgboost"]
VARIANTS = ["svm:preprocessing=none", *(f"self-training:base={base}" for base in BASES)]


def rows(features, targets):
    return Rows(np.array(features, float), np.array(targets), np.arange(len(targets)))


def accuracy(classifier, data):
    return np.mean(classifier.run(data.examples).probabilities.argmax(axis=1) == data.targets)


@pytest.mark.parametrize("labels", [("bad", "good"), ("bad", "good", "worse")], ids=len)
@pytest.mark.parametrize("name", NAMES + VARIANTS)
def test_the_export_gives_what_its_source_gives(tmp_path, name, labels):
    # The classes barely differ, since probabilities of 0 and 1 would hide a wrong logit.
    data = made_up.kernels(depth=0.0003, **dict.fromkeys(labels, 30))
    source = fit(method_named(name), data, ["good"], seed=0)
    card = {"classes": labels, "wavelengths_nm": data.wavelengths_nm}
    model = Model(write_model(tmp_path, source.graph(), **card), "cpu")
    rng = np.random.default_rng(1)
    undecided = 0
    for shape in [(1, 1), (7, 1), (5, 4), (48, 48)]:
        batch = [made_up.kernel(rng, label, 0.0003, shape) for label in labels * 3]
        expected = source.run(batch)
        got = model.run(np.stack([k.cube for k in batch]), np.stack([k.mask for k in batch]))
        np.testing.assert_allclose(got.embedding, expected.embedding, atol=2e-4)
        # In float32 a feature may fall on the other side of a cut, and turn one tree of 200.
        slack = 0.011 if name in ("random-forest", "self-training") else 1e-3
        np.testing.assert_allclose(got.probabilities, expected.probabilities, atol=slack)
        np.testing.assert_allclose(got.novelty, expected.novelty, rtol=1e-3)
        undecided += np.count_nonzero(expected.probabilities.max(axis=1) < 0.95)
    assert undecided >= 3 or name == "tree"  # A tree's leaves are pure.


@pytest.mark.parametrize("name", NAMES)
def test_learns_a_class_from_a_single_example(name):
    classifier = fit(method_named(name), made_up.kernels(good=30, bad=1, worse=8), ["good"], 0)
    # Trees cut close round a lone example, so they need only beat chance.
    least = 0.6 if name in ("tree", "random-forest", "adaboost", "xgboost", "svm") else 0.9
    assert accuracy(classifier, made_up.kernels(1, good=30, bad=30, worse=30)) > least


@pytest.mark.parametrize("name", ["patch-lda", "auto"])
def test_the_oddest_spot_shows_a_patch_that_the_mean_hides(name):
    def kernels(seed):
        rng = np.random.default_rng(seed)
        examples = [made_up.kernel(rng, "good", shape=(8, 8)) for _ in range(120)]
        for example in examples[:40]:
            example.cube[0, 0] *= np.exp(-0.1 * made_up.dip(1450))
        return made_up.dataset([replace(e, label="bad") for e in examples[:40]] + examples[40:])

    assert accuracy(fit(method_named(name), kernels(0), ["good"], 0), kernels(1)) > 0.97
    assert accuracy(fit(method_named("lda"), kernels(0), ["good"], 0), kernels(1)) < 0.7


@pytest.fixture
def two_steps(monkeypatch):
    monkeypatch.setattr("beltsort_training.methods.proto_ds._MOST_STEPS", 2)


def test_proto_ds_follows_its_seed(two_steps):
    data = made_up.kernels(good=4, bad=4)
    method = method_named("proto-ds")
    first, again, other = (fit(method, data, ["good"], seed).graph() for seed in (1, 1, 2))
    assert first == again != other


def test_proto_ds_s_ablations_and_unlabelled_kernels_each_change_it(two_steps):
    data = made_up.kernels(good=4, bad=4)
    more = replace(data, unlabelled=made_up.kernels(1, good=4).examples)

    def graph(options, data):
        return fit(method_named(f"proto-ds{options}"), data, ["good"], 0).graph()

    whole, without = graph("", data), graph(":pretraining=no", data)
    assert whole not in (without, graph(":dice=no", data), graph("", more))
    assert graph(":pretraining=no", more) == without


def test_qda_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    targets = np.arange(9000) % 3
    features = rng.normal(size=(9000, 4)) * (1 + targets[:, None] / 2) + targets[:, None]
    expected = QuadraticDiscriminantAnalysis().fit(features, targets).predict_proba(features)
    got = fit_quadratic(rows(features, targets)).probabilities(features)
    np.testing.assert_allclose(got, expected, atol=0.02)


def test_the_svm_s_scores_are_scikit_learn_s():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(200, 3)) * [1, 5, 0.2]
    targets = (np.abs(features[:, 0]) > 1).astype(int)
    source = make_pipeline(StandardScaler(), SVC(C=10, class_weight="balanced"))
    expected = expit(4 * source.fit(features, targets).decision_function(features))
    got = fit_svm(rows(features, targets)).probabilities(features)[:, 1]
    np.testing.assert_allclose(got, expected, atol=0.01)


@pytest.mark.parametrize("classes", [2, 4])
def test_the_discriminant_agrees_with_scikit_learn(classes):
    rng = np.random.default_rng(0)
    targets = np.arange(8000) % classes
    features = (rng.normal(size=(8000, 3)) + 0.5 * targets[:, None]) @ rng.normal(size=(3, 3))
    expected = LinearDiscriminantAnalysis().fit(features, targets).predict_proba(features)
    got = fit_discriminant(rows(features, targets)).probabilities(features)
    np.testing.assert_allclose(got, expected, atol=0.02)


def test_prototypes_give_a_softmax_over_squared_distance():
    head = fit_prototypes(rows([[0, 1], [0, -1], [2, 0]], [0, 0, 1]))
    closeness = np.exp([-(0.5**2), -(1.5**2)])
    np.testing.assert_allclose(head.probabilities([[0.5, 0]]), [closeness / closeness.sum()])


def test_the_contrastive_loss_pulls_a_positive_pair_together():
    anchor, negatives = torch.zeros(1, 1), torch.full((1, 16, 1), 2.0)
    near, far = (contrastive_loss(anchor, anchor + gap, negatives).item() for gap in (1, 3))
    assert near == pytest.approx(np.log(1 + 16 * np.exp(1 - 4)))
    assert far > near


def test_the_dice_loss_weighs_a_rare_class_like_a_common_one():
    targets = torch.tensor([0] * 99 + [1])
    all_common = torch.tensor([[1.0, 0]] * 100)
    assert dice_loss(all_common, targets).item() == pytest.approx((1 - 198 / 199 + 1) / 2)
    assert dice_loss(torch.eye(2)[targets], targets).item() == 0
