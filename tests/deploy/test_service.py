"""One daemon as a plant runs it: under systemd's eye, with TLS and CURVE. The tests go in order."""

import contextlib
import json
import re
import signal
from collections import Counter
from types import SimpleNamespace

import httpx
import pytest
import zmq
from typer.testing import CliRunner
from zmq.utils.monitor import recv_monitor_message

from beltsort.acquisition import curve
from beltsort.cli import app
from beltsort.config import load_config
from beltsort.daemon.rundir import Role, RunDir
from tests.acquisition.messages import hello
from tests.daemon.rig import Grabber, Served, until, write_config
from tests.deploy.rig import certify, notifications, prometheus, query
from tests.ejection.plc import free_port
from tests.model.graphs import write_model
from tests.pipeline.scenes import Painting

pytestmark = pytest.mark.live


def beltsort(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plant")
    assert beltsort("keys", folder / "keys").exit_code == 0
    api = certify(folder)
    source = {"endpoint": f"tcp://127.0.0.1:{free_port()}", "keys": "keys/daemon"}
    model = {"path": write_model(folder / "model")}
    config = write_config(folder, api=api, source=source, model=model)
    with contextlib.ExitStack() as stack:
        told = stack.enter_context(notifications(str(folder / "notify")))
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("NOTIFY_SOCKET", str(folder / "notify"))
            line = stack.enter_context(Served(config))
        trust = {"ca_file": str(api["certificate"]), "server_name": "line.invalid"}
        scraper = stack.enter_context(prometheus(folder, line.url, tls_config=trust))
        yield SimpleNamespace(folder=folder, line=line, told=told, scraper=scraper)


def command(plant, *arguments):
    return beltsort(*arguments, "--config", plant.line.config)


def entries(plant, event=None):
    every = [json.loads(row) for row in plant.line.log.read_text().splitlines()]
    return [entry for entry in every if event in (None, entry.get("event"))]


def pass_time(plant, beats=5):
    """By the daemon's own loop, which has then looked at the status so often."""
    then = plant.told.count("WATCHDOG=1")
    until(lambda: plant.told.count("WATCHDOG=1") >= then + beats)


def test_systemd_hears_ready_once_and_then_the_watchdog_with_the_reason(plant):
    until(lambda: "STATUS=not ready: no camera has said hello" in plant.told)
    pass_time(plant)
    assert (plant.told[0], plant.told.count("READY=1")) == ("READY=1", 1)


def test_the_api_speaks_only_tls_and_commands_and_check_follow_it(plant):
    assert plant.line.url.startswith("https://")
    with pytest.raises(httpx.TransportError):
        httpx.get(plant.line.url.replace("https", "http") + "/healthz", trust_env=False)
    assert command(plant, "mode").stdout.startswith("sort, not ready")
    assert re.search(r"ok +tls .*api.crt is good until", command(plant, "check").stdout)


def test_a_command_keeps_its_token_from_a_server_with_another_certificate(plant, monkeypatch):
    other = certify(plant.folder, "other")["certificate"]
    monkeypatch.setenv("BELTSORT_API_CERTIFICATE", str(other))
    assert f"does not show {other}" in str(command(plant, "mode", "stop").exception)
    monkeypatch.undo()
    assert command(plant, "mode").stdout.startswith("sort")


@pytest.mark.parametrize("stranger", [False, True], ids=["no key", "another key"])
def test_a_sender_without_the_key_is_refused(plant, tmp_path, stranger):
    with zmq.Context() as context, context.socket(zmq.PUSH) as sender:
        sender.linger = 0
        if stranger:
            curve.make_keys(tmp_path / "keys")
            daemons = (plant.folder / "keys/sender/daemon.key").read_bytes()
            (tmp_path / "keys/sender/daemon.key").write_bytes(daemons)
            curve.present(sender, tmp_path / "keys/sender")
        outcomes = zmq.EVENT_HANDSHAKE_SUCCEEDED | zmq.EVENT_DISCONNECTED
        with sender.get_monitor_socket(outcomes) as monitor:
            sender.connect(plant.line.endpoint)
            with contextlib.suppress(zmq.Again):
                sender.send_multipart(hello(), zmq.NOBLOCK)
            assert monitor.poll(30_000)
            assert recv_monitor_message(monitor)["event"] == zmq.EVENT_DISCONNECTED
            sender.disable_monitor()
    pass_time(plant, 2)
    assert "no camera has said hello" in command(plant, "mode").stdout


def test_a_sender_with_the_key_is_heard(plant):
    scene = Painting(lines=200)
    with Grabber(plant.line.endpoint, scene, keys=plant.folder / "keys/sender") as grabber:
        grabber.lines(scene.raw())
        grabber.send("end", lines=200)
    until(lambda: "stream has ended" in command(plant, "mode").stdout)
    assert [entry["stream"] for entry in until(lambda: entries(plant, "stream"))] == [
        grabber.stream
    ]


def test_a_change_of_mode_is_logged_once_and_then_the_log_is_quiet(plant):
    command(plant, "mode", "observe")
    until(lambda: "the mode is observe" in entries(plant, "not_ready")[-1]["reasons"])
    before = entries(plant)
    pass_time(plant)
    assert entries(plant) == before
    assert [entry["mode"] for entry in entries(plant, "mode")] == ["sort", "observe"]
    assert {(entry["line"], entry["process"]) for entry in before} == {("test", "supervisor")}


def test_a_restart_is_logged_and_reaches_prometheus_over_tls(plant):
    plant.line.child("ejector").kill()
    (entry,) = until(lambda: entries(plant, "restart"))
    assert (entry["level"], entry["role"]) == ("error", "ejector")
    (series,) = until(lambda: query(plant.scraper, "beltsort_restarts_total > 0"))
    assert series["value"][1] == "1"


def test_signals_to_every_process_still_give_an_orderly_stop(plant):
    run_dir = RunDir(load_config(plant.line.config))
    until(lambda: run_dir.snapshot(Role.EJECTOR).pid == plant.line.child("ejector").pid)
    for child in plant.line.process.children():
        child.send_signal(signal.SIGABRT)
        child.send_signal(signal.SIGTERM)
    pass_time(plant, 7)
    assert plant.line.stop() == 0
    until(lambda: "STOPPING=1" in plant.told)
    events = Counter(entry["event"] for entry in entries(plant))
    assert (events["start"], events["restart"], events["stop"]) == (1, 1, 1)
