import csv
import io
import json
from dataclasses import replace

import joblib
import numpy as np
import pytest

from beltsort.errors import BeltsortError
from beltsort_training.evaluation import comparing
from tests.training import made_up


@pytest.fixture
def table(tmp_path):
    return made_up.write_table(tmp_path / "lab.csv", depth=0.003, good=40, bad=20)


@pytest.fixture
def model(beltsort, table, tmp_path):
    beltsort("train", table, "--accept", "good", "--no-report", "--out", tmp_path / "model")
    return tmp_path / "model"


def test_evaluate_counts_the_rejects_that_inspect_makes(beltsort, model, tmp_path):
    later = made_up.write_table(tmp_path / "new.csv", seed=1, depth=0.003, good=30, bad=30, worse=5)
    scores = json.loads(beltsort("evaluate", later, "--model", model, "--format", "json").stdout)
    lines = beltsort("inspect", later, "--model", model, "--format", "jsonl").stdout.splitlines()
    rejects = np.array([json.loads(line)["decision"] == "reject" for line in lines])
    counted = [scores["classes"][label]["rejected"] for label in ("good", "bad", "worse")]
    assert counted == [part.sum() for part in np.split(rejects, [30, 60])]
    assert scores["metrics"]["sensitivity"]["value"] == pytest.approx(rejects[30:].mean(), abs=1e-6)
    assert scores["cautions"][-1] == "The model knows no worse, which it should therefore reject."


def test_evaluate_says_when_it_is_given_the_training_data(beltsort, model, table):
    printed = beltsort("evaluate", table, "--model", model, "--prevalence", "1%").stdout
    assert "trained on 60 of these" in printed
    assert "With 1% bad" in printed


def test_evaluate_names_data_from_another_camera(beltsort, model, tmp_path):
    (tmp_path / "visible.csv").write_text("label,400,500\ngood,0.1,0.2\n")
    with pytest.raises(BeltsortError, match=r"visible.csv.*do not cover"):
        beltsort("evaluate", tmp_path / "visible.csv", "--model", model)


def test_compare_ranks_methods_at_each_size_that_the_data_can_fill(beltsort, table):
    options = "--methods", "tree,lda", "--minority", "1,10,20", "--splits", 3, "--format", "csv"
    rows = list(
        csv.DictReader(io.StringIO(beltsort("compare", table, "--jobs", 1, *options).stdout))
    )
    assert [row["minority"] for row in rows[::2]] == ["1", "10", "all", "mean"]
    best, other = rows[-2:]
    assert (best["method"], float(best["behind"])) == ("lda", 0)
    gap = float(best["balanced_accuracy"]) - float(other["balanced_accuracy"])
    assert float(other["behind"]) == pytest.approx(gap, abs=0.02)
    assert float(rows[0]["sensitivity"]) < float(rows[4]["sensitivity"])


def test_compare_gives_the_same_on_any_back_end_and_chance_when_shuffled():
    data = made_up.kernels(good=40, bad=40)
    plain = comparing.Contest(entrants={"lda": data}, accept=("good",))
    shuffled = comparing.Contest(entrants={"lda": data}, accept=("good",), shuffled=True)
    assert comparing.compare(plain)[..., 0].mean() == 1
    here = comparing.compare(shuffled)
    assert here[..., 0].mean() == pytest.approx(0.5, abs=0.08)
    with joblib.parallel_config("threading", n_jobs=2):
        np.testing.assert_allclose(comparing.compare(shuffled), here)


def test_each_method_is_compared_on_its_own_bins_and_is_sent_pixels_only_if_it_reads_them():
    data = made_up.kernels(depth=0.003, good=20, bad=20)
    names = ["patch-lda", "lda", "self-training:base=lda"]
    entrants = comparing.entered(names, lambda sampling: replace(data, sampling=sampling))
    assert [own.sampling.bin_px for own in entrants.values()] == [2, 4, 4]
    bins = [max(each.mask.size for each in own.examples) for own in entrants.values()]
    assert bins == [1, 1, 25]
    contest = comparing.Contest(entrants=entrants, accept=("good",), splits=2)
    with_pixels = replace(contest, entrants=dict.fromkeys(names, data))
    np.testing.assert_allclose(comparing.compare(contest), comparing.compare(with_pixels))


@pytest.mark.parametrize(
    ("options", "cause"),
    [(("--minority", "0"), "write it as"), (("--methods", "lda:x=1"), "no option 'x'")],
)
def test_compare_names_bad_options(beltsort, table, options, cause):
    with pytest.raises(BeltsortError, match=cause):
        beltsort("compare", table, *options)


def test_compare_names_a_table_that_cannot_be_split(beltsort, table):
    made_up.write_table(table, good=9, bad=1)
    with pytest.raises(BeltsortError, match=r"lab.csv has fewer than two classes that can be"):
        beltsort("compare", table, "--jobs", 1)
