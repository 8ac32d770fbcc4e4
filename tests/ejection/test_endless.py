from dataclasses import replace

import pytest

from beltsort.ejection.account import Account
from beltsort.model.session import Model
from beltsort.simulator.camera import SimulatedCamera
from beltsort.simulator.scene import Scene
from beltsort.verdict import Reason
from beltsort_models import bundled
from tests.daemon.inspection.desk import Desk
from tests.ejection.table import REJECT


def alarms_after(verdicts):
    account = Account()
    for verdict in verdicts:
        account.add_verdict(verdict, 0)
    return [alarm.code for alarm in account.alarms.standing(0)]


def cut(first_lines, stream="a"):
    piece = replace(REJECT, reason=Reason.OVERSIZE, stream=stream)
    return [replace(piece, first_line=first, last_line=first + 99) for first in first_lines]


@pytest.mark.parametrize(
    ("verdicts", "alarms"),
    [
        (cut(range(0, 500, 100)), ["oversize"]),
        (cut(range(0, 400, 100)), []),
        (cut(range(0, 2000, 101)), []),
        (cut([0, 100] * 9), []),
        (cut([0, 100, 200]) + cut([300, 400], "b"), []),
        (cut([9000]) + cut(range(0, 500, 100), "b"), ["oversize"]),
    ],
)
def test_only_an_object_that_goes_on_and_on_is_alarmed(verdicts, alarms):
    assert alarms_after(verdicts) == alarms


def test_a_lamp_that_comes_back_after_a_dim_white_is_alarmed(tmp_path):
    camera = SimulatedCamera(Scene(camera="n17e"))
    profile = camera.profile
    line = Desk(tmp_path, Model(bundled("n17e"), "cpu"), max_object_mm=50)
    hello = {"wavelengths_nm": profile.wavelengths_nm, "full_scale": profile.full_scale}
    line.start(samples=profile.samples, references=False, simulated=True, **hello)
    line.send("dark", camera.dark(8), lines=8)
    line.send("white", camera.lines(0, 8, 0.6, True), lines=8)
    line.lines(camera.lines(0, 300, 0.6))
    assert alarms_after(line.verdicts) == []
    for first_line in range(300, 1000, 100):
        line.lines(camera.lines(first_line, 100))
    assert (line.faults, alarms_after(line.verdicts)) == ((), ["oversize"])
