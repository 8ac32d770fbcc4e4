"""The systemd unit, as far as it can be judged without starting it."""

import re
import shutil
import sys

import pytest

from beltsort.daemon.roles.ejector import PRIORITY
from beltsort.daemon.rundir import Role
from beltsort.daemon.supervisor import START_S, STOP_S
from tests.deploy.rig import DEPLOY, tool

UNIT = (DEPLOY / "systemd/beltsort@.service").read_text()
SETTINGS = dict(re.findall(r"^(\w+)=(.*)", UNIT, re.MULTILINE))


@pytest.mark.parametrize("gpu", [False, True])
def test_systemd_finds_nothing_to_remark_on(tmp_path, gpu):
    unit = UNIT.replace("/opt/beltsort/bin/beltsort", f"{sys.executable} -m beltsort")
    (tmp_path / "beltsort@.service").write_text(unit)
    if gpu:
        (folder := tmp_path / "beltsort@a.service.d").mkdir()
        drop_in = (DEPLOY / "systemd/gpu.conf").read_text()
        drop_in = drop_in.replace("/usr/bin/nvidia-modprobe", shutil.which("true"))
        (folder / "gpu.conf").write_text(drop_in)
    assert tool("systemd-analyze", "verify", "--man=no", tmp_path / "beltsort@a.service") == ""


def test_its_exposure_is_at_most_2_of_10():
    unit = DEPLOY / "systemd/beltsort@.service"
    tool("systemd-analyze", "security", "--offline=true", "--threshold=20", unit)


def test_its_limits_leave_the_daemon_what_it_takes():
    assert int(SETTINGS["LimitRTPRIO"]) >= PRIORITY
    assert int(SETTINGS["TimeoutStartSec"].removesuffix("min")) * 60 > START_S
    assert int(SETTINGS["TimeoutStopSec"]) > len(Role) * STOP_S
