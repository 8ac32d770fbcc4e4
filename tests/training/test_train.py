import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from beltsort.errors import TrainingError
from beltsort.model.session import Model
from beltsort_training.methods import method_named
from beltsort_training.methods.method import Rows
from beltsort_training.novelty import Pooled, fit_novelty
from tests.training import made_up


@pytest.fixture
def table(tmp_path):
    return made_up.write_table(tmp_path / "lab.csv", good=12, bad=6, worse=2)


@pytest.fixture
def train(beltsort, table, tmp_path):
    def run(*options, accept="good", out=tmp_path / "model"):
        return beltsort("train", table, "--accept", accept, "--out", out, "--no-report", *options)

    return run


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def run_without(module, *arguments):
    """Runs the command in a Python that cannot import a module."""
    program = f"""
import sys
class Absent:
    def find_spec(self, name, *_):
        if name == {module!r}:
            raise ModuleNotFoundError(f"No module named {{name!r}}")
sys.meta_path.insert(0, Absent())
from beltsort.cli import main
main()
"""
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_writes_a_model_that_inspect_uses(train, beltsort, table, tmp_path):
    result = train("--range-nm", "1050-1550", accept=" Good,BAD")
    assert "Scoring" in result.stderr
    assert "out of fold (5 folds, split by object)" in result.stdout
    assert "Balanced accuracy 100.0%" in result.stdout
    card = Model(tmp_path / "model").card
    assert (card.classes, card.accept) == (("bad", "good", "worse"), ("bad", "good"))
    assert (card.wavelengths_nm[0], card.wavelengths_nm[-1]) == (1061.54, 1538.46)
    assert str(tmp_path) not in card.model_dump_json()
    lines = beltsort("inspect", table, "--model", tmp_path / "model", "--format", "jsonl").stdout
    decisions = [json.loads(line)["decision"] for line in lines.splitlines()]
    assert decisions == ["accept"] * 18 + ["reject"] * 2


def test_the_examples_refit_head_and_novelty_without_a_pickle(train, tmp_path):
    train()
    with np.load(tmp_path / "model" / "examples.npz", allow_pickle=False) as examples:
        embeddings, labels = examples["embeddings"].astype(float), examples["labels"]
        pooled = Pooled(*(examples[name].astype(float) for name in Pooled._fields))
    assert labels.tolist() == ["good"] * 12 + ["bad"] * 6 + ["worse"] * 2
    targets = np.unique_inverse(labels).inverse_indices
    head = method_named("auto").fit_head(Rows(embeddings, targets, np.arange(20)))
    probabilities = head.probabilities(embeddings)
    novelty = fit_novelty(pooled, targets, np.arange(20), [1]).measure(pooled, probabilities)
    first = made_up.kernels(good=1).examples[0].spectra[None, :, None]
    saved = Model(tmp_path / "model").run(first, np.ones(first.shape[:3], np.float32))
    np.testing.assert_allclose(probabilities[0], saved.probabilities[0], atol=0.01)
    assert novelty[0] == pytest.approx(saved.novelty[0], rel=0.01)


def test_says_which_classes_the_accuracy_leaves_out(train, table):
    made_up.write_table(table, good=12, bad=1)
    assert "Not tested, for want of a second object or group: bad." in train().stdout


def test_copied_rows_do_not_flatter_the_scores(train, table, tmp_path):
    rows = [(e.label, *e.mean_spectrum) for e in made_up.kernels(depth=0, good=30, bad=20).examples]
    with table.open("w", newline="") as file:
        csv.writer(file).writerows([("label", *made_up.NM), *rows * 3])
    assert "grouped with its original: 100 of" in train("--method", "svm").stdout
    assert Model(tmp_path / "model").card.scores["metrics"]["balanced_accuracy"]["value"] < 0.7


def test_copies_do_not_make_up_an_accepted_class(train, table):
    table.write_text("label,1000,1100\n" + "good,0.4,0.5\n" * 8 + "bad,0.4,0.5\n" * 3)
    with pytest.raises(TrainingError, match=r"lab\.csv has 1 of 'good'.*3 that differ"):
        train("--method", "pls-da")


def test_units_can_be_stated(train, tmp_path):
    assert "not reflectance" in train("--units", "other").stdout
    assert Model(tmp_path / "model").card.input_units == "other"


@pytest.mark.parametrize(
    ("options", "accept", "cause"),
    [
        ((), "fine", "lab.csv has the classes bad, good, worse, and no 'fine'"),
        ((), "good,bad,worse", "lab.csv.*names all"),
        ((), "worse", "lab.csv has 2 of 'worse'.*at least 3"),
        (("--method", "magic"), "good", "no method 'magic'"),
        (("--no-dice",), "good", "auto has no option 'dice'"),
        (("--method", "self-training", "--base", "svm"), "good", "cannot use base"),
        (("--max-miss-rate", "5%"), "good", "lab.csv has 8 examples to reject.*needs 59"),
        (("--max-miss-rate", "5"), "good", "give a share such as 0.05"),
        (("--prevalence", "nan"), "good", "--prevalence cannot use"),
        (("--cuts", "4"), "good", "lab.csv has nothing to grade"),
        (("--cuts", "20,4"), "good", "cuts must ascend"),
        (("--cuts", "4", "--grades", "low"), "good", "one more than the cuts"),
        (("--range-nm", "wide"), "good", "write it as 1000-1600"),
        (("--range-nm", "400-700"), "good", "lab.csv has no band from 400 to 700"),
    ],
)
def test_bad_options_are_named_and_nothing_is_written(train, tmp_path, options, accept, cause):
    with pytest.raises(TrainingError, match=cause):
        train(*options, accept=accept)
    assert [path.name for path in tmp_path.iterdir()] == ["lab.csv"]


def test_a_model_is_replaced_but_no_other_folder_or_file(train, table, tmp_path):
    train()
    train("--method", "lda")
    assert Model(tmp_path / "model").card.method == "lda"
    (tmp_path / "model" / "notes.txt").write_text("mine")
    before = contents(tmp_path)
    for out in (tmp_path, tmp_path / "model", table, table / "model"):
        with pytest.raises(TrainingError, match="--out"):
            train(out=out)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("at", ["open", "rename"])
def test_an_interrupted_save_leaves_the_old_model(train, tmp_path, monkeypatch, at):
    train()
    before, real = contents(tmp_path), getattr(Path, at)

    def interrupt(path, *arguments, **options):
        if path.name in ("examples.npz", "new"):
            raise KeyboardInterrupt
        return real(path, *arguments, **options)

    with monkeypatch.context() as patched:
        patched.setattr(Path, at, interrupt)
        with pytest.raises(AssertionError):  # The command's exit status is not 0.
            train("--method", "lda")
    assert contents(tmp_path) == before


def test_without_the_extra_it_exits_2_and_names_it(table, tmp_path):
    done = run_without("onnx", "train", table, "--accept", "good", "--out", tmp_path / "model")
    assert done.returncode == 2
    assert ".[train]" in done.stderr
    assert "Traceback" not in done.stderr


def test_the_default_method_needs_no_torch(table, tmp_path):
    done = run_without("torch", "train", table, "--accept", "good", "--out", tmp_path / "model")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "method", ["auto", "lda", "patch-lda", "proto-ds", "self-training:base=lda"]
)
def test_two_heaps_of_real_coffee_teach_the_other_five(samples, beltsort, tmp_path, method):
    with (samples / "coffee" / "groups.csv").open() as file:
        heaps = list(csv.DictReader(file))
    taught = [heap for heap in heaps if heap["group"] in ("good", "light roast")]
    with (tmp_path / "boxes.csv").open("w", newline="") as file:
        table = csv.DictWriter(file, heaps[0])
        table.writeheader()
        table.writerows(heap | {"capture": samples / "coffee"} for heap in taught)
    options = "--accept", "green", "--method", method, "--no-report", "--out", tmp_path / "model"
    beltsort("train", tmp_path / "boxes.csv", *options)

    lines = beltsort("inspect", samples / "coffee", "--model", options[-1], "--format", "jsonl")
    right = [
        verdict["label"] == heap["label"]
        for verdict in map(json.loads, lines.stdout.splitlines())
        for heap in heaps
        if heap not in taught
        and all(
            int(heap[f"first_{axis}"]) <= verdict[f"centroid_{axis}"] <= int(heap[f"last_{axis}"])
            for axis in ("line", "sample")
        )
    ]
    assert len(right) >= 15
    assert np.mean(right) >= 0.9
