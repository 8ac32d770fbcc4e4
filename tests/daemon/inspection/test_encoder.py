"""A belt that changes speed under the inspector. At full speed it moves 5 counts a line."""

import numpy as np
import pytest

from beltsort.model.session import Model
from tests.daemon.inspection.desk import PERIOD_NS, Desk, product
from tests.model.graphs import write_model


@pytest.fixture
def desk(tmp_path):
    model = Model(write_model(tmp_path / "model"), "cpu")
    return lambda mm_per_count: Desk(
        tmp_path, model, valves=True, mm_per_count=mm_per_count
    ).start()


def counted(desk, raw, counts):
    for first in range(0, len(raw), 2):
        t_ns, desk.now_ns = desk.now_ns, desk.now_ns + 2 * PERIOD_NS
        fields = {"first_line": desk.next_line, "t_ns": t_ns, "encoder": int(counts[first])}
        desk.send("lines", raw[first : first + 2], lines=2, **fields)
        desk.next_line += 2


def stand(desk, seconds, counts=(None,)):
    for second in range(seconds):
        desk.pause(1)
        desk.hello(encoder=counts[second % len(counts)])


def test_a_triggered_camera_that_stops_in_mid_kernel_loses_nothing(desk):
    desk, raw = desk(0.5), product(300).raw()
    desk.lines(raw[:152], block=1)
    stand(desk, 30)
    assert desk.faults == ()
    desk.lines(raw[152:], block=1)
    assert all(span.judged for span in desk.spans)
    assert [verdict.reason for verdict in desk.verdicts] == ["model"] * 8
    assert desk.spans[-1].stop.counts == desk.spans[-1].stop.line


def test_a_free_running_camera_over_a_standing_kernel_rejects_it_and_then_waits(desk):
    desk, raw = desk(0.1), product(300).raw()
    lines = np.r_[:150, [150] * 2000, 150:300]
    counted(desk, raw[lines], 7000 + 5 * lines)
    assert all(span.judged for span in desk.spans)
    reasons = [verdict.reason for verdict in desk.verdicts]
    assert reasons == ["model"] * 4 + ["incomplete"] * 2 + ["model"] * 3


@pytest.mark.parametrize(("moved", "unseen"), [(0, []), (3000, [(1500, 4500)])])
def test_a_silence_is_unseen_belt_only_if_the_count_ran_on(desk, moved, unseen):
    desk, raw = desk(0.1), product(400).raw()
    counted(desk, raw[:300], 5 * np.arange(300))
    stand(desk, 3, counts=[1500 + moved * second // 3 for second in (1, 2, 3)])
    assert desk.faults == (("the camera is sending no lines",) if moved else ())
    counted(desk, raw[300:], moved + 5 * np.arange(300, 400))
    assert [(s.start.counts, s.stop.counts) for s in desk.spans if not s.judged] == unseen


def test_lines_without_a_count_are_not_taken_for_triggered_if_the_speed_disagrees(desk):
    desk = desk(0.1)
    desk.lines(product(200).raw())
    assert "carry no `encoder`" in desk.faults[0]
    assert desk.verdicts == []
