"""The first release's records under a made-up next release, and back again."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from typer.testing import CliRunner

from beltsort.cli import app
from beltsort.config import load_config
from beltsort.daemon.backup.upgrade import bring_up_to_date
from beltsort.daemon.supervisor import Daemon
from beltsort.errors import StoreError
from beltsort.records import migrations
from beltsort.records.revision import REVISION, stored_revision
from tests.daemon.rig import write_config
from tests.records.test_first_revision import FIRST, assert_shows_the_first_records

MIGRATION = f"""
from alembic import op

revision, down_revision = "{REVISION + 1}", "{REVISION}"

def upgrade():
    op.execute("CREATE TABLE later (id INTEGER)")
"""


def install_the_next_release(patch, folder):
    """This one, with one more migration."""
    shutil.copytree(migrations.__path__[0], folder)
    (folder / "versions/later.py").write_text(MIGRATION)
    patch.setattr("beltsort.records.migrations.upgrade.__file__", str(folder / "upgrade.py"))
    for module in ("records.revision", "daemon.backup.upgrade"):
        patch.setattr(f"beltsort.{module}.REVISION", REVISION + 1)


def command(config, *arguments):
    return CliRunner().invoke(app, [*map(str, arguments), "--config", str(config)])


def assert_does_not_start(config, cause):
    with pytest.raises(StoreError, match=cause), Daemon(load_config(config)):
        pass


def test_an_upgrade_backs_up_first_and_the_release_before_can_go_back(tmp_path, monkeypatch):
    config, state = write_config(tmp_path), tmp_path / "state"
    state.mkdir()
    records = Path(shutil.copy(FIRST / "records.db", state))

    with monkeypatch.context() as patch:
        install_the_next_release(patch, tmp_path / "migrations")
        assert "backs them up and then upgrades" in command(config, "check").stdout
        (state / "before-upgrade").touch()
        assert_does_not_start(config, "must be backed up before they are upgraded")
        assert stored_revision(records) == 1
        (state / "before-upgrade").unlink()
        bring_up_to_date(load_config(config).line)
        assert stored_revision(records) == REVISION + 1
        assert_shows_the_first_records(state)

    with closing(sqlite3.connect(records)) as database, database:
        database.execute("UPDATE events SET detail = 'beltsort 99.0' WHERE kind = 'start'")
    assert_does_not_start(config, rf"written by the newer beltsort 99.0 \(revision {REVISION + 1}")

    assert command(config, "restore", state / "before-upgrade/revision-1.zip").exit_code == 0
    assert stored_revision(records) == REVISION
