import shutil
import signal

import pytest

from beltsort.config import load_config
from beltsort.daemon.rundir import RunDir
from tests.daemon.rig import until
from tests.faults.plant import wired

pytestmark = pytest.mark.live


def test_an_open_valve_is_closed_when_systemds_watchdog_aborts_every_process(tmp_path):
    with wired(tmp_path) as (line, plc):
        test = {"valves": [3], "pulse_ms": 1000, "every_ms": 2000}
        until(lambda: line.http.post("/v1/valves/test", json=test).is_success)
        until(lambda: plc.written[-1].valves)
        line.process.suspend()  # It has hung, so it closes no valve itself.
        for process in line.process.children():
            process.send_signal(signal.SIGABRT)
        line.stop(signal.SIGKILL)  # as its own SIGABRT would, but with no core dump
        shutil.rmtree(RunDir(load_config(line.config)).path)
        assert not plc.written[-1].valves
