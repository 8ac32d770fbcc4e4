from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beltsort_training.methods import method_named
from beltsort_training.splits import classes_in_one_group, folds
from beltsort_training.training import train
from tests.training import made_up

KERNEL = made_up.kernels(good=1).examples[0]


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from([None, *"uvwxyz"])), min_size=1))
def test_folds_keep_groups_whole_and_every_class_in_training(tags):
    data = made_up.dataset([replace(KERNEL, label=label, group=group) for label, group in tags])
    alone = classes_in_one_group(data)

    def groups(indices):
        return {tags[i][1] for i in indices if tags[i][0] not in alone} - {None}

    splits = folds(data, 5, seed=0)
    tested = [index for _, test in splits for index in test]
    assert len(tested) == len(set(tested))
    for fitted, test in splits:
        assert sorted([*fitted, *test]) == list(range(len(tags)))
        assert data.subset(fitted).classes == data.classes
        assert not groups(fitted) & groups(test)


def test_every_example_is_tested_but_a_class_s_only_one(tmp_path):
    data = made_up.kernels(good=23, bad=1, worse=2)
    scores = train(data, ["good"], tmp_path, method_named("lda")).scores
    assert scores["basis"] == "out of fold, 5 folds, split by object"
    tested = {label: own["tested"] for label, own in scores["classes"].items()}
    assert tested == {"good": 23, "bad": 0, "worse": 2}


def test_labels_that_only_their_group_explains_score_at_chance(tmp_path):
    rng = np.random.default_rng(0)
    examples = [
        replace(KERNEL, cube=np.float32(KERNEL.cube * own * rng.normal(1, 0.002, 40)), **tags)
        for group, own in enumerate(rng.normal(1, 0.02, (80, 40)))
        for tags in [{"label": ["good", "bad"][group % 2], "group": str(group)}] * 4
    ]
    leaky = [replace(example, group=None) for example in examples]
    honest, flattered = (
        train(made_up.dataset(each), ["good"], tmp_path, method_named("lda")).scores
        for each in (examples, leaky)
    )
    assert honest["basis"].endswith("split by group")
    assert honest["balanced_accuracy"] == pytest.approx(0.5, abs=0.15)
    assert flattered["balanced_accuracy"] > 0.7


def test_a_slow_method_is_scored_on_one_fold_and_says_so(tmp_path):
    method = replace(method_named("lda"), slow=True)
    scores = train(made_up.kernels(good=20, bad=10), ["good"], tmp_path, method).scores
    assert scores["basis"] == "held out, one fold of 5, split by object"
    assert scores["classes"]["bad"] == {
        "tested": 2,
        "labelled_right": 2,
        "rejected": 2,
        "foreign": 0,
    }
