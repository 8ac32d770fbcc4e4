from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from beltsort.errors import TrainingError
from beltsort_training.evaluation import threshold
from beltsort_training.evaluation.metrics import measure
from beltsort_training.evaluation.scoring import Scores, score
from beltsort_training.evaluation.trial import Trial
from beltsort_training.methods import method_named
from beltsort_training.training import Aims, train
from tests.training import made_up

KERNEL = made_up.kernels(good=1).examples[0]
CLASSES = ("bad", "good", "worse")


def trial_of(targets, probabilities, values=None):
    values = values or [None] * len(targets)
    pairs = zip(targets, values, strict=True)
    return Trial(
        examples=[replace(KERNEL, label=CLASSES[target], value=value) for target, value in pairs],
        units=np.arange(len(targets)),
        classes=CLASSES,
        accept=("good",),
        probabilities=probabilities,
        rejected=probabilities.argmax(axis=1) != 1,
        foreign=np.zeros(len(targets), bool),
    )


def scores_of(data, out, method="lda", **aims):
    card = train(data, ["good"], out, method_named(method), aims=Aims(**aims))
    return Scores.model_validate(card.scores)


def test_every_metric_is_scikit_learn_s():
    rng = np.random.default_rng(0)
    truth = rng.choice(3, 300, p=[0.1, 0.7, 0.2])
    shares = np.array([rng.dirichlet(1 + 1.5 * row) for row in np.eye(3)[truth]])
    given, bad = shares.argmax(axis=1), truth != 1
    expected = {
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, given),
        "accuracy": metrics.accuracy_score(truth, given),
        "macro_f1": metrics.f1_score(truth, given, average="macro"),
        "macro_precision": metrics.precision_score(truth, given, average="macro"),
        "weighted_precision": metrics.precision_score(truth, given, average="weighted"),
        "weighted_recall": metrics.recall_score(truth, given, average="weighted"),
        "macro_auc": metrics.roc_auc_score(truth, shares, multi_class="ovr"),
        "macro_average_precision": metrics.average_precision_score(truth, shares),
        "sensitivity": metrics.recall_score(bad, given != 1),
        "specificity": metrics.recall_score(~bad, given == 1),
        "f1": metrics.f1_score(bad, given != 1),
        "auc": metrics.roc_auc_score(bad, 1 - shares[:, 1]),
    }
    found = measure(trial_of(truth, shares))
    assert {name: each.value for name, each in found.items()} == pytest.approx(expected, abs=1e-6)


def test_the_interval_holds_the_true_balanced_accuracy():
    rng, truth = np.random.default_rng(0), np.repeat([0, 1], [12, 60])
    given = [np.where(rng.random(72) < 0.85, truth, 1 - truth) for _ in range(150)]
    found = [measure(trial_of(truth, np.eye(3)[each]))["balanced_accuracy"] for each in given]
    assert 0.9 <= np.mean([each.low <= 0.85 <= each.high for each in found]) < 1


def test_no_errors_in_a_few_examples_is_not_certainty():
    truth = np.repeat([0, 1], [5, 100])
    found = measure(trial_of(truth, np.eye(3)[truth]))
    assert found["sensitivity"].low == pytest.approx(0.025 ** (1 / 5), abs=1e-5)
    assert found["balanced_accuracy"].low < 0.9


def test_prevalence_and_levels_turn_the_errors_into_a_plant_s_figures():
    truth, given = np.repeat([0, 1], [10, 100]), np.repeat([1, 0, 0, 1], [2, 8, 1, 99])
    values = [250] * 4 + [1000] * 6 + [0] * 100
    scores = score(trial_of(truth, np.eye(3)[given], values), "", prevalence=0.01)
    assert scores.per_million.good_lost.value == pytest.approx(9900)
    assert scores.per_million.bad_left.value == pytest.approx(1e6 * 0.002 / (0.002 + 0.99 * 0.99))
    levels = {name: (each.tested, each.miss_rate.value) for name, each in scores.levels.items()}
    assert levels == {"250": (4, 0.5), "1000": (6, 0)}


@pytest.mark.parametrize(("count", "rate", "repeats"), [(59, 0.05, 1), (200, 0.1, 1), (60, 0.1, 4)])
def test_the_bound_on_misses_holds_19_times_in_20_and_wastes_little(count, rate, repeats):
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(count), repeats)
    # Scores are uniform, so a threshold is its own true miss rate.
    cuts = [
        threshold.bounding_threshold(rng.random(count)[groups], groups, rate) for _ in range(999)
    ]
    assert 0.935 <= np.mean(np.array(cuts) <= rate) <= 0.995


def test_the_threshold_moves_from_even_odds_only_on_evidence():
    bad = np.repeat([True, False], 200)
    scores = stats.norm.cdf(np.random.default_rng(0).normal(np.where(bad, 1, -1)))
    assert threshold.balanced_threshold(scores, bad) == 0.5
    assert 0.02 < threshold.balanced_threshold(scores / 10, bad) < 0.08


def test_a_bound_lowers_the_threshold_and_repeats_do_not_count_towards_it(tmp_path):
    data = made_up.kernels(depth=0.001, good=80, bad=80)
    usual, bound = (scores_of(data, tmp_path, max_miss_rate=rate) for rate in (None, 0.05))
    assert usual.metrics["sensitivity"].value < 0.9 < bound.metrics["sensitivity"].value
    assert bound.metrics["specificity"].value < usual.metrics["specificity"].value
    repeats = [replace(each, group=str(n)) for n, each in enumerate(data.examples[60:100])] * 4
    with pytest.raises(TrainingError, match=r"worth (19|20) independent.*needs 59"):
        scores_of(made_up.dataset(repeats), tmp_path, max_miss_rate=0.05)


def test_a_rare_class_that_gets_through_is_named_though_most_bad_kernels_do_not(tmp_path):
    examples = made_up.kernels(good=46, bad=40).examples
    hidden = [replace(each, label="worse") for each in examples[:6]]
    scores = scores_of(made_up.dataset([*hidden, *examples[6:]]), tmp_path, "svm")
    missed = 1 - scores.classes["worse"].rejected / 6
    assert scores.metrics["sensitivity"].value > 0.8
    assert f"It accepts {missed:.0%} of 'worse', which it should reject." in scores.cautions
    assert not any("'bad'" in caution for caution in scores.cautions)


def test_every_example_is_tested_but_a_class_s_only_one(tmp_path):
    scores = scores_of(made_up.kernels(good=23, bad=1, worse=2), tmp_path)
    tested = {label: own.tested for label, own in scores.classes.items()}
    assert tested == {"good": 23, "bad": 0, "worse": 2}


def test_classes_that_are_one_group_each_get_a_model_but_no_scores(tmp_path):
    examples = [replace(each, group=each.label) for each in made_up.kernels(good=9, bad=9).examples]
    scores = scores_of(made_up.dataset(examples), tmp_path, "auto", report=True)
    assert not scores.metrics
    assert scores.cautions == ["Not tested, for want of a second object or group: bad, good."]


def test_labels_that_only_their_group_explains_score_at_chance(tmp_path):
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(80), 4)
    values = rng.normal(1, 0.02, (80, 40))[groups] * rng.normal(1, 0.002, (320, 40))
    labels = [["good", "bad"][group % 2] for group in groups]
    honest, flattered = (
        scores_of(made_up.spectra(values, labels, each), tmp_path, "auto")
        for each in (list(map(str, groups)), None)
    )
    assert "split by group" in honest.basis
    assert honest.metrics["balanced_accuracy"].low < 0.5 < honest.metrics["balanced_accuracy"].high
    assert flattered.metrics["balanced_accuracy"].value > 0.7


@pytest.mark.parametrize(("flag", "fits"), [("slow", [24, 30]), ("fit_once", [24])])
def test_a_slow_method_is_scored_on_one_fold_and_says_so(tmp_path, flag, fits):
    lda, sizes = method_named("lda"), []
    method = replace(
        lda,
        fit_head=lambda rows: sizes.append(len(rows.targets)) or lda.fit_head(rows),
        **{flag: 1},
    )
    scores = train(made_up.kernels(good=20, bad=10), ["good"], tmp_path, method).scores
    assert scores["basis"] == "from one fold of 5 (split by object)"
    assert (scores["classes"]["bad"]["tested"], sizes) == (2, fits)
