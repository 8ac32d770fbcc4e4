"""The example sender and the example hook, at the two ends of a real daemon."""

import contextlib
import re
import signal
import subprocess
import sys
import tomllib

import pytest

from beltsort_models import bundled
from tests.daemon.rig import Served, until, write_config
from tests.docs.manual import EXAMPLES, blocks, page

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("examples")


@pytest.fixture(scope="module")
def daemon(folder):
    """With the hook's config as the manual gives it, and files for its devices."""
    (hook,) = (tomllib.loads(block)["actuator"] for block in blocks(page("valves"), "toml"))
    options = {f"options.{name}": folder / name for name in hook.pop("options")}
    (folder / "air_switch").write_text("1\n")
    config = write_config(
        folder,
        line={"belt_speed_mm_s": 94, "field_of_view_mm": 300},
        model={"path": bundled("n17e")},
        actuator=hook | options | {"path": EXAMPLES / hook["path"]},
    )
    with Served(config) as served:
        served.http.put("/v1/mode", json={"mode": "sort"}).raise_for_status()
        yield served


@contextlib.contextmanager
def sending(daemon):
    """A shell's background job ignores Ctrl-C, and its children would too."""
    command = [sys.executable, EXAMPLES / "sender.py", daemon.endpoint]
    with subprocess.Popen(["env", "--default-signal=INT", *command]) as sender:
        try:
            yield sender
        finally:
            sender.kill()


def test_the_senders_kernels_are_judged_and_the_hook_blows_off_the_rejects(daemon, folder):
    def written(pattern):
        return re.search(pattern, (folder / "device").read_text(), re.MULTILINE)

    with sending(daemon) as sender:
        until(lambda: daemon.status()["ejector"]["fired"], 60)
        until(lambda: daemon.status()["inspector"]["accepted"])
        until(lambda: written(r"^(?=[01]{64} 1 [01]$)0+1+0+"))
        sender.send_signal(signal.SIGINT)
        assert sender.wait(30) == 0
    until(lambda: "the camera's stream has ended" in daemon.status()["reasons"])
    seen = daemon.status()["inspector"]
    assert (seen["camera"], seen["bad_messages"], seen["dropped_messages"]) == ("example", 0, 0)


def test_the_hooks_input_reaches_the_line(daemon, folder):
    low = "the PLC's `air_ok` is low"
    assert low not in daemon.status()["reasons"]
    (folder / "air_switch").write_text("0\n")
    until(lambda: low in daemon.status()["reasons"])
    (folder / "air_switch").write_text("1\n")
