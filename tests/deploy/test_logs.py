import json
import logging
import os
import subprocess
import sys
import uuid
from dataclasses import replace

import pytest

from beltsort.daemon.changes import ChangeLog
from beltsort.daemon.service import notify_systemd
from beltsort.status import Alarm, InspectorStatus, LineStatus, Mode
from tests.daemon.rig import until
from tests.deploy.rig import notifications

SORTING = LineStatus(name="a", ready=True, reasons=(), mode=Mode.SORT)
CRASH = """
import logging
from beltsort.daemon.logs import log_to_stderr
log_to_stderr("almonds", "inspector")
logging.getLogger("a.library").info("chatter")
logging.getLogger("beltsort.any").warning('two\\nlines, "quoted"')
1 / 0
"""


@pytest.fixture
def logged(caplog):
    """Shows a sorting line's log these statuses, and gives the level and event of each entry."""

    def see(*statuses):
        caplog.clear()
        for status in statuses:
            changes.see(status)
        return [(record.levelname, record.fields["event"]) for record in caplog.records]

    caplog.set_level(logging.INFO)
    changes = ChangeLog()
    assert see(SORTING) == [("INFO", "mode"), ("INFO", "ready")]
    return see


def down(reason, **more):
    return replace(SORTING, ready=False, reasons=(reason,), **more)


def test_a_healthy_line_logs_nothing(logged):
    counts = (InspectorStatus(lines_inspected=n, accepted=n) for n in range(100))
    assert logged(*(replace(SORTING, inspector=each) for each in counts)) == []


def test_a_fall_is_one_warning_however_its_figures_move(logged):
    dim = [down(f"the belt is {percent}% as bright") for percent in (60, 9.5, 58)]
    assert logged(*dim) == [("WARNING", "not_ready")]
    assert logged(down("no air"), SORTING, SORTING) == [("INFO", "not_ready"), ("INFO", "ready")]


def test_a_stop_by_a_person_is_no_warning(logged):
    stopped = down("the mode is stop", mode=Mode.STOP)
    assert logged(stopped) == [("INFO", "mode"), ("INFO", "not_ready")]


def test_an_alarm_is_logged_as_it_comes_and_as_it_goes(logged):
    alarms = [Alarm(code="missed", words=f"missed: {n}", advice="Hold.") for n in (1, 2)]
    assert logged(*(replace(SORTING, alarms=(each,)) for each in alarms)) == [("WARNING", "alarm")]
    assert logged(SORTING, SORTING) == [("INFO", "alarm_cleared")]


@pytest.mark.parametrize("journal", [False, True])
def test_each_entry_is_one_line_of_json_with_a_priority_only_for_the_journal(tmp_path, journal):
    with (tmp_path / "log").open("w+") as file:
        stream = os.fstat(file.fileno()) if journal else tmp_path.stat()
        variables = os.environ | {"JOURNAL_STREAM": f"{stream.st_dev}:{stream.st_ino}"}
        subprocess.run([sys.executable, "-c", CRASH], stderr=file, env=variables)
    rows = [row.partition("{") for row in (tmp_path / "log").read_text().splitlines()]
    assert [row[0] for row in rows] == (["<4>", "<2>"] if journal else ["", ""])
    warning, crash = (json.loads("{" + row[2]) for row in rows)
    assert warning.pop("time").endswith("Z")
    origin = {"level": "warning", "line": "almonds", "process": "inspector"}
    assert warning == origin | {"message": 'two\nlines, "quoted"'}
    assert "ZeroDivisionError" in crash["traceback"]


def test_an_abstract_socket_is_notified_and_its_loss_does_no_harm(monkeypatch):
    name = f"beltsort-test-{uuid.uuid4().hex}"
    monkeypatch.setenv("NOTIFY_SOCKET", f"@{name}")
    with notifications(f"\0{name}") as told:
        notify_systemd("READY=1", "STATUS=ready")
        assert until(lambda: told) == ["READY=1", "STATUS=ready"]
    notify_systemd("WATCHDOG=1")
