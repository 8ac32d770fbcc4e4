import pytest

from beltsort.model import pace
from beltsort.model.pace import Pace
from beltsort.model.session import Model
from tests.model.graphs import write_model

GPU = Pace({1: 0.010, 4: 0.012, 16: 0.020})


@pytest.mark.parametrize(
    ("waiting", "seconds_left", "batch"),
    [(40, 1, 16), (3, 1, 3), (1, 1, 1), (40, 0.025, 4), (40, 0.016, 1), (40, 0.011, 0), (1, -1, 0)],
)
def test_a_batch_neither_waits_to_fill_nor_outlasts_its_first_kernel(waiting, seconds_left, batch):
    assert GPU.batch(waiting, seconds_left) == batch


@pytest.mark.parametrize(
    ("kernels_per_s", "budget_s", "cause"),
    [
        (500, 0.5, "enough for 480 kernels/s, and the line brings 500"),
        (300, 0.04, "enough for 200 kernels/s"),
        (1, 0.02, "10 ms a kernel, and the valves leave 20 ms"),
    ],
)
def test_says_why_a_model_is_too_slow(kernels_per_s, budget_s, cause):
    assert cause in GPU.too_slow(kernels_per_s, budget_s)


def test_a_model_that_keeps_up_is_not_refused():
    assert GPU.too_slow(470, 0.5) is None


def test_the_best_run_counts_by_the_threads_own_time(tmp_path, monkeypatch):
    model, clock = Model(write_model(tmp_path), "cpu"), iter([0, 5, 5, 5.25, 6, 9])
    monkeypatch.setattr(pace.time, "thread_time", lambda: next(clock))
    measured = Pace.of(model)
    monkeypatch.undo()
    assert measured.seconds == {1: 0.25}
