"""A backup of a sorting line, and what a restore makes of it on a new machine."""

import stat
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import pytest

from beltsort.errors import BeltsortError
from beltsort.records.reader import Reader
from beltsort_models import bundled
from tests.daemon.rig import Served, run, until, write_config
from tests.daemon.test_backup import contents, restore

pytestmark = pytest.mark.live

VALVES = """
class Actuator:
    def write(self, valves, ready, heartbeat): ...
    def close(self): ...
"""


def with_real_valves(folder):
    (folder / "valves.py").write_text(VALVES)
    return write_config(
        folder,
        line={"field_of_view_mm": 300},
        source={"kind": "simulator", "camera": "n17e", "line_rate_hz": 107, "defect_rate": 0.5},
        model={"path": bundled("n17e")},
        actuator={"kind": "python", "path": "valves.py", "valves": 32, "distance_mm": 100},
    )


def items(line, route):
    return line.http.get(route).json()["items"]


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """A line that was backed up while it sorted, went on, and has been stopped."""
    folder, safe = tmp_path_factory.mktemp("old"), tmp_path_factory.mktemp("safe")
    old = SimpleNamespace(config=with_real_valves(folder), state=folder / "state")
    with Served(old.config) as line:
        line.http.put("/v1/mode", json={"mode": "sort"}).raise_for_status()
        old.token = line.http.post("/v1/tokens", json={"name": "Ola", "role": "operator"}).json()
        line.http.put("/v1/products/almonds", json={"model": line.status()["model"]["id"]})
        old.lot = line.http.post("/v1/lots", json={"name": "A", "product": "almonds"}).json()["id"]
        until(lambda: len(items(line, "/v1/kernels")) > 1, 90)
        old.labelled = items(line, "/v1/kernels")[0]["verdict"]["id"]
        label = line.http.put(f"/v1/kernels/{old.labelled}/label", json={"taught": "mould"})
        label.raise_for_status()
        (old.state / "anything" / "new").mkdir(parents=True)
        (old.state / "anything" / "new" / "grün.raw").write_bytes(b"pixels")
        old.before = line.everything("/v1/verdicts")
        old.backup = Path(run("backup", safe, "--config", old.config, check=True).stdout.strip())
        with pytest.raises(BeltsortError) as old.while_running:
            restore(old.backup, old.config)
        old.last_lot = line.http.post("/v1/lots", json={"name": "B"}).json()["id"]
        until(lambda: items(line, "/v1/verdicts?lot=B"), 90)
    with Reader(old.state) as reader:
        old.last_verdict, old.last_event = reader.last_id(), reader.events(limit=10**6)[-1].id
    return old


def test_a_backup_is_one_private_file_with_the_config_in_it(old):
    assert list(old.backup.parent.iterdir()) == [old.backup]
    assert stat.S_IMODE(old.backup.stat().st_mode) == 0o600
    with ZipFile(old.backup) as archive:
        assert archive.read("config.toml") == old.config.read_bytes()


def test_a_running_line_is_not_restored(old):
    assert old.while_running.match("is running")


def test_after_a_dead_disk_the_line_is_back_stopped_and_gives_no_id_again(old, tmp_path):
    config, state = with_real_valves(tmp_path), tmp_path / "state"
    said = restore(old.backup, config)
    assert "`stop`" in said
    assert "revoke and hold again" in said
    for name in ("anything/new/grün.raw", f"evidence/{old.labelled}.npz"):
        assert (state / name).read_bytes() == (old.state / name).read_bytes()
    assert contents(state / "models") == contents(old.state / "models")
    assert (state / "references.npz").exists()
    assert not [path for path in state.glob("[!s]*/**/*") if path.stat().st_mode & 0o077]
    with Served(config) as line:
        line.http.headers["Authorization"] = f"Bearer {old.token['token']}"
        assert (line.status()["mode"], line.status()["recorder"]["lot"]) == ("stop", "A")
        back = line.everything("/v1/verdicts")
        assert [v["time"] for v in back[: len(old.before)]] == [v["time"] for v in old.before]
        assert [kept["taught"] for kept in items(line, "/v1/kernels")] == ["mould"]
        lot = line.http.get(f"/v1/lots/{old.lot}").json()
        assert "the records were restored" in lot["hold"]
        assert lot["kernels"] == sum(verdict["lot"] == "A" for verdict in back)
        (gap,) = items(line, "/v1/events?kind=unrecorded")
        assert gap["id"] > old.last_event
        new_lot = line.http.post("/v1/lots", json={"name": "C", "product": "almonds"}).json()
        line.http.put("/v1/mode", json={"mode": "observe"}).raise_for_status()
        first, *_ = until(lambda: items(line, f"/v1/verdicts?after={back[-1]['id']}"), 90)
    assert new_lot["id"] > old.last_lot
    assert old.last_verdict < first["id"] < 2**53
