"""Two sorting lines and one PostgreSQL, which crashes in mid-run."""

from contextlib import ExitStack, suppress

import psutil
import pytest
from typer.testing import CliRunner

from beltsort.cli import app
from beltsort_models import bundled
from tests.daemon.rig import Served, until, write_config
from tests.records.postgres import Postgres

pytestmark = pytest.mark.live

NAMES = ("almonds-1", "almonds-2")


def configured(folder, plant):
    folder.mkdir()
    return write_config(
        folder,
        line={"name": folder.name, "field_of_view_mm": 300},
        source={"kind": "simulator", "camera": "n17e", "line_rate_hz": 107, "defect_rate": 0.5},
        model={"path": bundled("n17e")},
        actuator={"kind": "simulator", "valve_delay_ms": 2},
        forward=plant | {"alarm_s": 0},
    )


def forwarding(line):
    return line.status()["forward"]


def alarms(line):
    return [alarm["code"] for alarm in line.status()["alarms"]]


def gave_way(line):
    with suppress(ValueError, psutil.Error):
        return line.child("forwarder").nice() == 19


def test_two_lines_sort_through_a_crash_of_the_server_and_it_ends_up_with_everything(tmp_path):
    with Postgres() as postgres, ExitStack() as running:
        plant = postgres.new_plant()
        lines = [running.enter_context(Served(configured(tmp_path / n, plant))) for n in NAMES]
        for line in lines:
            line.http.post("/v1/lots", json={"name": "2026-114"}).raise_for_status()
        until(lambda: all(forwarding(line)["forwarded"] > 20 for line in lines), 90)
        check = CliRunner().invoke(app, ["check", "--config", str(lines[0].config)])
        assert "takes this line's records" in check.stdout

        postgres.crash()
        until(lambda: all(forwarding(line)["backlog"] > 5 for line in lines), 90)
        lines[1].child("forwarder").kill()
        # A forwarder lowers its priority after its first status, which is then its own.
        until(lambda: lines[1].status()["restarts"] and gave_way(lines[1]), 90)
        for line in lines:
            until(lambda line=line: forwarding(line)["fault"] and "forward" in alarms(line), 90)
            status = until(lambda line=line: (now := line.status())["ready"] and now)
            metrics = line.metrics()
            assert status["forward"]["fault"].startswith(f"PostgreSQL at 127.0.0.1:{postgres.port}")
            assert metrics['beltsort_alarm{code="forward"}'] == 1
            assert metrics["beltsort_forward_up"] == 0 < metrics["beltsort_forward_lag_seconds"]
            assert gave_way(line)
            assert "s3cret" not in str(status)

        postgres.start()
        until(lambda: all("forward" not in alarms(line) for line in lines), 90)
        lines[0].http.post("/v1/lots", json={"name": "2026-115"}).raise_for_status()
        running.close()

        for name, line in zip(NAMES, lines, strict=True):
            postgres.assert_has_just(name, tmp_path / name / "state")
            ejections = {row["ejection"] for row in postgres.rows("verdicts", name)}
            assert "fired" in ejections
            assert "scheduled" not in ejections
            events = str(postgres.rows("events", name))
            assert "forward: records are not reaching" in events
            assert "s3cret" not in events + line.log.read_text()
