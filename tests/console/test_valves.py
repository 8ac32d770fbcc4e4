"""The set-up's valve test, in front of a line that only notes what it is asked."""

import threading
from dataclasses import replace

import pytest

from beltsort.api.access.first_token import load_token
from beltsort.errors import RefusalError
from beltsort.status import InspectorStatus, Mode, ModelStatus
from tests.api.served import StillLine, eventually, serve
from tests.console.pages import answer, press

pytestmark = pytest.mark.live


class AimingLine(StillLine):
    """No piece ever comes."""

    def __init__(self):
        super().__init__()
        model = ModelStatus(id="m", method="auto", simulated=False, provider="cpu")
        inspector = InspectorStatus(model=model, calibration="c")
        self.now = replace(self.now, ready=False, mode=Mode.STOP, inspector=inspector)
        self.armings, self.disarmed = 0, threading.Event()

    def aim_at_piece(self, patience_s):
        self.disarmed.clear()
        self.armings += 1
        self.disarmed.wait(patience_s)
        raise RefusalError("the test was ended")

    def end_valve_test(self):
        self.disarmed.set()


def test_a_valve_is_armed_only_once_confirmed_and_never_after_its_page_is_left(console, tmp_path):
    def arm(armings):
        press(page, "Test with three pieces")
        answer(page, "Fire the valves")
        eventually(lambda: line.armings == armings)

    line, token = AimingLine(), load_token(tmp_path)
    simulated = {"source": {"kind": "simulator"}, "actuator": {"kind": "simulator"}}
    with serve(line, tmp_path, **simulated) as client:
        page = console(client.base_url, "/setup?step=valves", token)
        press(page, "Test with three pieces")
        answer(page, "Cancel")
        arm(1)
        page.get_by_role("link", name="Skip").click()
        assert line.disarmed.wait(30)
        page.go_back()
        arm(2)
        page.goto("about:blank")
        assert line.disarmed.wait(30)
