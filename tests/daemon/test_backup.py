"""Backups and restores that go wrong, or must not. No line runs here."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest
from sqlalchemy import select
from typer.testing import CliRunner

from beltsort.api.access.first_token import load_token
from beltsort.api.access.people import People, Role
from beltsort.cli import app
from beltsort.config import load_config
from beltsort.daemon.backup.backup import back_up, destination, prune
from beltsort.daemon.locks import only_copier
from beltsort.daemon.supervisor import Daemon
from beltsort.errors import BeltsortError, StoreError
from beltsort.records import journal, lots, tables
from beltsort.records.reader import Reader
from beltsort.records.store import Store
from beltsort.records.writer import Writer
from tests.daemon.rig import write_config
from tests.records.made_up import accepted, store


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def restore(backup, config):
    """The command, without the second that a new process takes."""
    arguments = ["restore", str(backup), "--config", str(config)]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def tried_once(folder):
    (folder / "state").mkdir()
    with Writer(folder / "state") as writer:
        store(writer, accepted())
    return write_config(folder)


@pytest.fixture(scope="module")
def backup(tmp_path_factory):
    folder = tmp_path_factory.mktemp("old")
    line = load_config(tried_once(folder)).line
    (line.state_dir / "mode").write_text("observe")
    back_up(line, folder / "backup.zip")
    return folder / "backup.zip"


@pytest.fixture
def used(tmp_path):
    """Another machine."""
    return tried_once(tmp_path)


def test_a_restore_sets_aside_all_that_was_there_and_a_second_takes_later_ids(
    backup, used, tmp_path
):
    def next_id():
        with Writer(state) as writer, Reader(state) as reader:
            store(writer, accepted())
            return reader.last_id()

    state = tmp_path / "state"
    (state / "mode").write_text("observe")
    before = contents(state)
    aside = Path(restore(backup, used).rpartition(" is in ")[2].strip(".\n"))
    assert contents(aside) | {"last-ids": before["last-ids"]} == before
    first = next_id()
    shutil.rmtree(state)
    restore(backup, used)
    assert next_id() > first


@pytest.fixture
def restricted(tmp_path):
    """Lot A and Ola's token are in both backups, and lot B in the second. All are barred later."""
    config, state = tried_once(tmp_path), tmp_path / "state"
    with closing(Store(state)) as records:
        people = People(records, load_token(state))
        admin = people.holder(load_token(state))
        for name in ("Kim", "Ola"):
            people.admit(name, Role.QUALITY, admin)
        closed = []
        for name in "AB":
            with records.writing() as connection:
                closed.append(lots.add(connection, name, "admin"))
                lots.close(connection, name)
            back_up(load_config(config).line, tmp_path / f"{name}.zip")
        people.revoke("Ola", admin)
        with records.writing() as connection:
            for lot in closed:
                journal.hold(connection, lot, "toxin", "admin")
    (state / "token").unlink()
    return config


def barred(state):
    """The lots that are held for toxin, and who has a token."""
    with closing(Store(state)) as records, records.reading() as connection:
        held = select(tables.lots.c.name).where(tables.lots.c.hold.contains("toxin"))
        return set(connection.scalars(held)), set(People(records, "any").roles)


def test_no_restore_undoes_a_hold_or_a_revocation(restricted, tmp_path):
    said = restore(tmp_path / "A.zip", restricted)
    assert "Lot B has been put on hold since (toxin)" in said
    assert "No later records" not in said
    assert barred(tmp_path / "state") == ({"A"}, {"admin", "Kim"})
    restore(tmp_path / "B.zip", restricted)
    assert barred(tmp_path / "state") == ({"A", "B"}, {"admin", "Kim"})
    assert not (tmp_path / "state" / "token").exists()


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"noise" * 1000, lambda data: data.replace(b"CREATE", b"CRE\xffTE"), lambda _: b""],
    ids=["noise", "schema", "empty"],
)
def test_damaged_records_are_set_aside_and_the_loss_is_told(restricted, tmp_path, damage):
    records = tmp_path / "state" / "records.db"
    records.write_bytes(damaged := damage(records.read_bytes()))
    assert "revoke and hold again" in restore(tmp_path / "B.zip", restricted)
    assert barred(tmp_path / "state") == (set(), {"admin", "Kim", "Ola"})
    (aside,) = tmp_path.glob("state/set-aside/*/records.db")
    assert aside.read_bytes() == damaged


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
        (lambda _, members: members.pop("state/mode"), "is damaged"),
        (lambda _, members: members.update({"state/records.db": b""}), "holds no records"),
    ],
)
def test_a_foreign_or_altered_archive_changes_nothing(backup, used, tmp_path, change, cause):
    rewritten(backup, tmp_path / "bad.zip", change)
    assert_refused(tmp_path / "bad.zip", used, cause)


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-100], lambda data: data[:900] + bytes(8) + data[908:], lambda _: b"text"],
    ids=["cut short", "changed", "no zip"],
)
def test_a_damaged_archive_changes_nothing(backup, used, tmp_path, damage):
    (tmp_path / "bad.zip").write_bytes(damage(backup.read_bytes()))
    assert_refused(tmp_path / "bad.zip", used, "is damaged")


def test_no_line_and_no_backup_starts_on_half_a_restore(backup, used, monkeypatch):
    def power_cut(path, target, rename=Path.rename):
        if path.name == "mode":
            raise OSError("power cut")
        rename(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", power_cut)
        with pytest.raises(StoreError, match="power cut"):
            restore(backup, used)
    with pytest.raises(StoreError, match="cut short"), Daemon(load_config(used)):
        pass
    with pytest.raises(StoreError, match="cut short"):
        back_up(load_config(used).line, used.with_name("half.zip"))
    restore(backup, used)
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
