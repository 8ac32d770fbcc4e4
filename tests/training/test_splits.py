from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beltsort_training.evaluation.scoring import capture_cautions, split_by
from beltsort_training.splits import effective_count, folds, hold_out
from tests.training import made_up

KERNEL = made_up.kernels(good=1).examples[0]
TAGS = st.tuples(*map(st.sampled_from, ("abc", [None, *"uvwxyz"], [None, *"pqr"])))


def tagged(tags):
    return made_up.dataset(
        [
            replace(KERNEL, cube=KERNEL.cube + number, label=label, group=group, capture=capture)
            for number, (label, group, capture) in enumerate(tags)
        ]
    )


@given(st.lists(TAGS, min_size=1))
def test_splits_keep_groups_whole_and_every_class_in_training(tags):
    data = tagged(tags)
    splits = folds(data.targets, data.units, 5, seed=0)
    tested = [index for _, test in splits for index in test]
    assert len(tested) == len(set(tested))
    for fitted, test in [
        *splits,
        hold_out(data.targets, data.units, 0.3, np.random.default_rng(0)),
    ]:
        assert sorted([*fitted, *test]) == list(range(len(tags)))
        assert data.subset(fitted).classes == data.classes
        assert {tags[i][1] for i in fitted} & {tags[i][1] for i in test} <= {None}


def test_a_class_is_split_by_capture_only_where_it_has_enough():
    sizes = [("a", "p", 4), ("a", "q", 4), ("b", "r", 3), ("c", "s", 9), ("c", "t", 1)]
    data = tagged([(label, None, capture) for label, capture, n in sizes for _ in range(n)])
    assert np.bincount(data.units).tolist() == [4, 4] + [1] * 13
    assert split_by(data) == "capture"
    single, few = capture_cautions(data)
    assert "single capture holds all of: b." in single
    assert "Too few captures to split by for: c." in few


def test_unlabelled_kernels_of_a_tested_group_are_not_trained_on():
    data = tagged([("a", "u", None), ("a", "v", None)])
    data = replace(data, unlabelled=[replace(KERNEL, label="", group=g) for g in ("u", "v", None)])
    assert [each.group for each in data.subset([0]).unlabelled] == ["u", None]


def test_repeats_are_worth_one_example_and_independent_ones_each_their_own():
    rng, units = np.random.default_rng(0), np.repeat(np.arange(200), 3)
    assert effective_count(rng.normal(size=200)[units], units) == pytest.approx(200)
    assert effective_count(rng.normal(size=600), units) == pytest.approx(600, rel=0.15)
