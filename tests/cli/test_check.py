"""`init` and `check`."""

import socket
import socketserver
import struct
import threading

import pytest
from typer.testing import CliRunner

from beltsort.cli import app
from beltsort.config import load_config
from beltsort.errors import ConfigError
from beltsort_models import bundled
from tests.daemon.rig import write_config
from tests.model.graphs import write_model

pytestmark = pytest.mark.live

SIMULATED = {"kind": "simulator", "camera": "n17e", "line_rate_hz": 320}
LINE = {"belt_speed_mm_s": 300, "field_of_view_mm": 300}


def check(folder, **sections):
    """What was found of each subject, and the refusal."""
    usual = {"line": LINE, "source": SIMULATED, "model": {"path": bundled("n17e")}}
    config = write_config(folder, **usual | sections)
    result = CliRunner().invoke(app, ["check", "--config", str(config)])
    assert isinstance(result.exception, ConfigError | None)
    rows = [row.split(maxsplit=2) for row in result.stdout.splitlines()]
    complaints = {subject: f"{grade}: {words}" for grade, subject, words in rows if grade != "ok"}
    assert bool(result.exception) == any(row[0] == "failed" for row in rows)
    return complaints


def test_the_file_from_init_passes_and_is_never_overwritten(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BELTSORT_API_PORT", "0")
    assert CliRunner().invoke(app, ["init"]).exit_code == 0
    checked = CliRunner().invoke(app, ["check"])
    assert {row.split()[0] for row in checked.stdout.splitlines()} == {"ok"}
    assert "exists" in str(CliRunner().invoke(app, ["init"]).exception)
    assert [path.name for path in tmp_path.iterdir()] == ["beltsort.toml"]


@pytest.mark.parametrize("kind", ["external", "genicam", "replay"])
def test_the_commented_choices_of_init_are_valid_settings(tmp_path, kind):
    path = tmp_path / "line.toml"
    CliRunner().invoke(app, ["init", "--config", str(path)])
    rows, chosen = [], False
    for row in path.read_text().splitlines():
        chosen = row in (f'# kind = "{kind}"', '# kind = "modbus"') or (chosen and " = " in row)
        rows += [row.removeprefix("# ") if chosen else row] * (not row.startswith("kind"))
    path.write_text("\n".join(rows))
    assert (load_config(path).source.kind, load_config(path).actuator.kind) == (kind, "modbus")


def test_nozzles_too_near_are_refused_with_a_distance_that_passes(tmp_path):
    near = check(tmp_path, actuator={"kind": "simulator", "distance_mm": 20})
    assert near["timing"].startswith("failed: 20 mm at 300 mm/s leave a budget of 67 ms")
    assert near["timing"].endswith("at least 35")
    enough = check(tmp_path, actuator={"kind": "simulator", "distance_mm": 35})
    assert enough["timing"].startswith("warning: an object over 26 mm")
    assert not check(tmp_path, actuator={"kind": "simulator"})


def test_valves_that_leave_belt_uncovered_are_named(tmp_path):
    found = check(tmp_path, actuator={"kind": "simulator", "pitch_mm": 4})
    assert "cover 0 to 256 mm of 300" in found["valves"]


def test_another_exposure_or_scale_than_in_training_is_named(tmp_path):
    model = write_model(tmp_path / "model", exposure_ms=10, pixel_mm=[0.5, 0.9])
    found = check(tmp_path, model={"path": model})
    assert "20 ms, but 10 in training" in found["exposure"]
    assert "0.938 mm a line, but 0.5 in training" in found["scale"]


@pytest.mark.parametrize(
    ("card", "words"),
    [({"wavelengths_nm": [400, 500, 600]}, "400"), ({"input_units": "other"}, "reflectance")],
)
def test_a_model_that_cannot_judge_the_camera_is_refused(tmp_path, card, words):
    found = check(tmp_path, model={"path": write_model(tmp_path / "model", **card)})
    assert found["model"].startswith("failed")
    assert words in found["model"]


def test_a_model_too_slow_for_the_load_is_refused(tmp_path):
    assert "too slow" in check(tmp_path, line=LINE | {"kernels_per_s": 1e9})["speed"]


def test_every_fault_is_reported_in_one_run(tmp_path):
    (tmp_path / "state").touch()
    with socket.create_server(("127.0.0.1", 0)) as taken, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        plc = {"kind": "modbus", "host": "127.0.0.1", "port": closed.getsockname()[1]}
        found = check(
            tmp_path,
            api={"port": taken.getsockname()[1]},
            actuator=plc | {"valves": 8, "distance_mm": 150},
            model={"path": "nowhere"},
        )
    assert found.keys() == {"state", "api", "actuator", "model"}


class SixteenCoils(socketserver.StreamRequestHandler):
    def handle(self):
        while request := self.rfile.read(12):
            number, _, _, unit, function, first, count = struct.unpack(">HHHBBHH", request)
            self.server.functions.append(function)
            reply = b"\x01\x02\0\0" if first + count <= 16 else b"\x81\x02"
            self.wfile.write(struct.pack(">HHHB", number, 0, len(reply) + 1, unit) + reply)


@pytest.mark.parametrize(("valves", "complaint"), [(14, ""), (15, "has no coils 0-16")])
def test_the_plcs_coils_are_read_and_never_written(tmp_path, valves, complaint):
    with socketserver.TCPServer(("127.0.0.1", 0), SixteenCoils) as server:
        server.functions, server.timeout = [], 60
        serving = threading.Thread(target=server.handle_request)
        serving.start()
        plc = {"kind": "modbus", "host": "127.0.0.1", "port": server.server_address[1]}
        found = check(tmp_path, actuator=plc | {"valves": valves, "distance_mm": 150})
        serving.join()
    assert bool(found) == bool(complaint)
    assert complaint in found.get("actuator", "")
    assert server.functions == [1]
