import shutil

import numpy as np
import pytest

from beltsort.captures.labelled import LISTING, LabelledKernel, Listing
from beltsort.errors import BeltsortError
from beltsort.pipeline.exhibit import write_kernel, write_references
from beltsort_training.data.loading import load
from tests.pipeline.scenes import Painting


@pytest.fixture
def export(tmp_path):
    """Four stored kernels, of which the last is simulated."""
    scene, folder = Painting(), tmp_path / "export"
    scene.oval(100, 70)
    [kernel] = scene.kernels()
    folder.mkdir()
    with (folder / "references.npz").open("wb") as file:
        write_references(file, scene.calibration())
    same = {"label": "Damp", "lot": "a", "references": "references.npz"}
    rows = [
        LabelledKernel(verdict=n, simulated=n == 3, counts=f"{n}.npz", **same) for n in range(4)
    ]
    for row in rows:
        with (folder / row.counts).open("wb") as file:
            write_kernel(file, kernel)
    (folder / LISTING).write_text(Listing(line="one", kernels=rows).model_dump_json())
    return folder


def test_one_simulated_kernel_makes_the_data_simulated(export):
    data = load(export)
    assert (data.classes, len(data.examples), data.simulated) == (("damp",), 4, True)


def test_kernels_that_are_lost_cut_short_or_do_not_fit_are_counted_and_stop_no_other(export):
    (export / "0.npz").unlink()
    (export / "1.npz").write_bytes((export / "1.npz").read_bytes()[:100])
    with np.load(export / "2.npz") as stored:
        arrays = dict(stored)
    np.savez(export / "2.npz", **arrays | {"counts": arrays["counts"][:, 1:]})
    data = load(export)
    assert [example.origin for example in data.examples] == ["verdict 3 of one"]
    assert data.left_out == {"damaged": 3}


def test_a_zip_that_is_not_there_or_of_something_else_is_named(export, tmp_path):
    with pytest.raises(BeltsortError, match=r"absent.zip: No such file"):
        load(tmp_path / "absent.zip")
    (export / LISTING).unlink()
    shutil.make_archive(tmp_path / "other", "zip", export)
    with pytest.raises(BeltsortError, match=r"other.zip is not a whole export"):
        load(tmp_path / "other.zip")
