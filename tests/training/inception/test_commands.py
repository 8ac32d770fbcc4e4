import csv
import io

import pytest

from beltsort.errors import TrainingError
from beltsort.model.session import Model
from beltsort_training import training
from beltsort_training.methods.inception import paper_table, recipe
from tests.training import made_up

TRAIN = "--accept", "good", "--method", "inception-resnet", "--epochs", 1


@pytest.fixture
def table(tmp_path):
    return made_up.write_table(tmp_path / "kernels.csv", good=40, bad=40)


def test_train_gives_an_ordinary_model_and_resumes_after_ctrl_c(beltsort, table, monkeypatch):
    def press_ctrl_c(*_):
        raise KeyboardInterrupt

    out = table.with_name("model")
    with monkeypatch.context() as patched:
        patched.setattr(training, "save", press_ctrl_c)
        with pytest.raises(AssertionError):
            beltsort("train", table, *TRAIN, "--bands", 4, "--out", out, "--no-report")
    assert {path.name for path in table.parent.iterdir()} == {"kernels.csv", "model.checkpoints"}

    monkeypatch.delattr(recipe.Run, "_epoch")
    beltsort("train", table, *TRAIN, "--bands", 4, "--out", out)
    assert {path.name for path in table.parent.iterdir()} == {"kernels.csv", "model"}
    card = Model(out).card
    assert len(card.wavelengths_nm) == 4
    assert min(abs(nm - made_up.DIPS_NM["bad"]) for nm in card.wavelengths_nm) < 30
    inspected = beltsort("inspect", table, "--model", out, "--format", "csv").stdout
    labels = [row["label"] for row in csv.DictReader(io.StringIO(inspected))]
    assert labels[:40].count("good") + labels[40:].count("bad") >= 72


@pytest.mark.parametrize(
    ("option", "value"), [("size", "huge"), ("bands", "5"), ("width", "0"), ("minutes", "nan")]
)
def test_a_bad_option_is_named(beltsort, table, option, value):
    with pytest.raises(TrainingError, match=f"cannot use {option}"):
        beltsort("train", table, *TRAIN, f"--{option}", value, "--out", table.with_name("model"))


def test_compare_runs_the_papers_table(beltsort, table, monkeypatch):
    made_up.write_table(table, good=15, bad=15)
    monkeypatch.setattr(
        paper_table, "Recipe", lambda epochs: recipe.Recipe(epochs=epochs, batch=4, fewest_steps=1)
    )
    monkeypatch.setattr(paper_table, "_BAND_COUNTS", (4, None))
    printed = beltsort(
        "compare", table, "--accept", "good", "--paper", "--epochs", 1, "--format", "csv"
    )
    rows = {
        (row["bands"], row["method"]): row for row in csv.DictReader(io.StringIO(printed.stdout))
    }
    methods = ["svm", "tree", "random-forest", "qda"]
    methods += ["plain-resnet", "plain-inception", "deep", "lightweight"]
    assert list(rows) == [(bands, method) for bands in ("4", "pca") for method in methods]
    assert float(rows["4", "qda"]["auc"]) > 95
