"""A backup of a sorting line, and what a restore makes of it here and on a new machine."""

import json
import os
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import pytest
from typer.testing import CliRunner

from beltsort.cli import app
from beltsort.config import load_config
from beltsort.daemon.backup.backup import back_up, destination, prune
from beltsort.daemon.locks import only_copier
from beltsort.daemon.supervisor import Daemon
from beltsort.errors import BeltsortError, StoreError
from beltsort.records.reader import Reader
from beltsort.records.writer import Writer
from beltsort_models import bundled
from tests.daemon.rig import Served, run, until, write_config
from tests.records.made_up import accepted, store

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


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def restore(backup, config):
    """The command, without the second that a new process takes."""
    arguments = ["restore", str(backup), "--config", str(config)]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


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


@pytest.fixture
def used(tmp_path):
    """Another machine, where the line has been tried once."""
    (tmp_path / "state").mkdir()
    with Writer(tmp_path / "state") as writer:
        store(writer, accepted())
    return write_config(tmp_path)


def test_a_backup_is_one_private_file_with_the_config_in_it(old):
    assert list(old.backup.parent.iterdir()) == [old.backup]
    assert stat.S_IMODE(old.backup.stat().st_mode) == 0o600
    with ZipFile(old.backup) as archive:
        assert archive.read("config.toml") == old.config.read_bytes()


def test_a_running_line_is_not_restored(old):
    assert old.while_running.match("is running")


def test_after_a_dead_disk_the_line_is_back_stopped_and_gives_no_id_again(old, used, tmp_path):
    config, state = with_real_valves(tmp_path), tmp_path / "state"
    said = restore(old.backup, config)
    assert "`stop`" in said
    assert "Ola" in said
    for name in ("token", "anything/new/grün.raw", f"evidence/{old.labelled}.npz"):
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


def test_a_restore_sets_aside_all_that_was_there_and_a_second_takes_later_ids(old, used, tmp_path):
    def next_id():
        with Writer(state) as writer, Reader(state) as reader:
            store(writer, accepted())
            return reader.last_id()

    state = tmp_path / "state"
    (state / "mode").write_text("observe")
    before = contents(state)
    aside = Path(restore(old.backup, used).rpartition(" is in ")[2].strip(".\n"))
    assert contents(aside) | {"last-ids": before["last-ids"]} == before
    first = next_id()
    shutil.rmtree(state)
    restore(old.backup, used)
    assert next_id() > first


def rewritten(backup, path, change):
    with ZipFile(backup) as source, ZipFile(path, "w") as target:
        members = {name: source.read(name) for name in source.namelist()}
        manifest = json.loads(members["backup.json"])
        change(manifest, members)
        for name, data in (members | {"backup.json": json.dumps(manifest)}).items():
            target.writestr(name, data)


def outside(manifest, members):
    manifest["files"]["../outside"], members["state/../outside"] = 0, b""


def assert_refused(backup, config, cause):
    before = contents(config.parent)
    with pytest.raises(BeltsortError, match=cause):
        restore(backup, config)
    assert contents(config.parent) == before


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda about, _: about.update(line="herbs"), "a backup of the line 'herbs'"),
        (lambda about, _: about.update(format=2, software="beltsort 9"), "the newer beltsort 9"),
        (lambda about, _: about.update(made="2999-01-01T00:00:00Z"), "set the clock"),
        (lambda about, _: about.clear(), "not made by `beltsort backup`"),
        (outside, "not made by `beltsort backup`"),
        (lambda _, members: members.pop("state/token"), "is damaged"),
        (lambda _, members: members.update({"state/records.db": b""}), "holds no records"),
    ],
)
def test_a_foreign_or_altered_archive_changes_nothing(old, used, tmp_path, change, cause):
    rewritten(old.backup, tmp_path / "bad.zip", change)
    assert_refused(tmp_path / "bad.zip", used, cause)


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-100], lambda data: data[:900] + bytes(8) + data[908:], lambda _: b"text"],
    ids=["cut short", "changed", "no zip"],
)
def test_a_damaged_archive_changes_nothing(old, used, tmp_path, damage):
    (tmp_path / "bad.zip").write_bytes(damage(old.backup.read_bytes()))
    assert_refused(tmp_path / "bad.zip", used, "is damaged")


def test_no_line_and_no_backup_starts_on_half_a_restore(old, used, monkeypatch):
    def power_cut(path, target, rename=Path.rename):
        if path.name == "token":
            raise OSError("power cut")
        rename(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", power_cut)
        with pytest.raises(StoreError, match="power cut"):
            restore(old.backup, used)
    with pytest.raises(StoreError, match="cut short"), Daemon(load_config(used)):
        pass
    with pytest.raises(StoreError, match="cut short"):
        back_up(load_config(used).line, used.with_name("half.zip"))
    restore(old.backup, used)
    assert not list(used.parent.glob("state/.*"))


@pytest.mark.parametrize(
    ("to", "cause"),
    [
        ("last.zip", "there already"),
        ("state", "another disk"),
        ("unmounted", "no folder"),
        ("nas.local", "no folder"),
    ],
)
def test_a_backup_goes_nowhere_that_would_do_harm(used, tmp_path, to, cause):
    (tmp_path / "last.zip").touch()
    with pytest.raises(BeltsortError, match=cause):
        destination(load_config(used).line, tmp_path / to)


def test_a_backup_that_fails_leaves_nothing(used, tmp_path, monkeypatch):
    def assert_fails(cause):
        with pytest.raises(BeltsortError, match=cause):
            back_up(line, safe / "backup.zip")
        assert list(safe.iterdir()) == []

    line, nearly_full = load_config(used).line, shutil.disk_usage(tmp_path)._replace(free=10**8)
    (safe := tmp_path / "safe").mkdir()
    with only_copier(line.state_dir):
        assert_fails("under way")
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: nearly_full)
        assert_fails("kept for verdicts")
    with closing(sqlite3.connect(line.state_dir / "records.db")) as database:
        query = "SELECT rootpage FROM sqlite_master WHERE name = 'verdicts'"
        (page,) = database.execute(query).fetchone()
    with (line.state_dir / "records.db").open("r+b") as file:
        os.pwrite(file.fileno(), bytes(4096), 4096 * (page - 1))
    assert_fails("is damaged")


def test_only_this_lines_oldest_backups_are_pruned(used, tmp_path):
    own = [f"test-2026010{day}T000000Z.zip" for day in range(1, 5)]
    others = ["test-2-20260101T000000Z.zip", "test-final.zip"]
    for name in own + others:
        (tmp_path / name).touch()
    prune(load_config(used).line, tmp_path / own[0], keep=2)  # as when the clock was set back
    assert {path.name for path in tmp_path.glob("*.zip")} == {own[0], own[3], *others}
