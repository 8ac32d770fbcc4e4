from dataclasses import replace

import pytest

from beltsort.model.session import Model
from beltsort.pipeline.exhibit import read_kernel, read_references
from beltsort.pipeline.judge import Judge
from beltsort.recipe import Recipe, Setup
from beltsort.records import intake
from tests.daemon.inspection.desk import Desk, product
from tests.model.graphs import write_model


@pytest.fixture
def model(tmp_path):
    return Model(write_model(tmp_path / "model"))


def change(desk, **setup):
    desk.inspection.change(replace(desk.inspection.loaded, setup=Setup(**setup)))


def test_a_kernel_under_the_camera_keeps_its_lot_and_threshold(tmp_path, model):
    desk, raw = Desk(tmp_path, model).start(), product(400).raw()
    change(desk, lot="old")
    desk.lines(raw[:210])  # The middle of a good kernel, which lies on lines 198 to 222.
    change(desk, lot="new", recipe=Recipe(threshold=0))
    desk.lines(raw[210:])
    around = [(v.first_line, v.lot, v.model, v.decision, v.reason) for v in desk.verdicts[6:9]]
    assert around == [
        (198, "old", model.id, "accept", "model"),
        (218, "new", f"{model.id}@0.0", "reject", "model"),
        (258, "new", f"{model.id}@0.0", "reject", "model"),
    ]
    assert desk.unseen == set()


def test_nothing_is_judged_at_another_exposure_than_the_products(tmp_path, model):
    desk = Desk(tmp_path, model).start()
    change(desk, lot="A", product="almonds", recipe=Recipe(exposure_ms=2))
    desk.lines(product(200).raw())
    assert desk.verdicts == []
    assert "needs an exposure of 2 ms, and the camera's is 1 ms" in desk.faults[0]


@pytest.mark.parametrize("block", [1, 7, 100])
def test_every_reject_is_kept_and_gets_the_same_verdict_again(tmp_path, model, block):
    desk, raw = Desk(tmp_path, model).start(), product(400).raw()
    raw[160:180, :, 60:70] = 4095
    desk.lines(raw[:330], block)
    desk.end()
    while desk.keeper.step():
        pass
    ((_, references),) = intake.references(tmp_path)
    judge = Judge(model, read_references(references))
    rejects = [verdict for verdict in desk.verdicts if verdict.decision == "reject"]
    assert {verdict.reason for verdict in rejects} == {"model", "saturated", "incomplete"}
    assert len(intake.kernels(tmp_path)) == len(rejects)
    for verdict in rejects:
        again = judge.judge(read_kernel(tmp_path / intake.kernel_name(verdict)))
        assert again == replace(verdict, time=None, stream=None, latency_ms=None)
