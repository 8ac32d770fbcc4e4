"""The first release's records under a made-up next release, and back again."""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import beltsort
from beltsort.records.revision import REVISION, stored_revision
from beltsort_models import bundled
from tests.daemon.rig import Served, run, write_config
from tests.records.test_first_revision import FIRST, assert_shows_the_first_records

pytestmark = pytest.mark.live

MIGRATION = f"""
from alembic import op

revision, down_revision = "{REVISION + 1}", "{REVISION}"

def upgrade():
    op.execute("CREATE TABLE later (id INTEGER)")
"""


def next_release(folder):
    """This one, with one more migration."""
    (package := folder / "beltsort").mkdir(parents=True)
    for entry in Path(beltsort.__file__).parent.iterdir():
        if entry.name == "records":
            shutil.copytree(entry, package / entry.name)
        else:
            (package / entry.name).symlink_to(entry)
    (package / "records/migrations/versions/later.py").write_text(MIGRATION)
    module = package / "records/revision.py"
    module.write_text(re.sub(r"(?m)^REVISION = .*", r"\g<0> + 1", module.read_text()))
    return str(folder)


def test_an_upgrade_backs_up_first_and_the_release_before_can_go_back(tmp_path, monkeypatch):
    config, state = write_config(tmp_path, model={"path": bundled("n17e")}), tmp_path / "state"
    state.mkdir()
    records = Path(shutil.copy(FIRST / "records.db", state))

    with monkeypatch.context() as upgraded:
        upgraded.setenv("PYTHONPATH", next_release(tmp_path / "next"))
        assert "backs them up and then upgrades" in run("check", "--config", config).stdout
        (state / "before-upgrade").touch()
        refused = run("serve", "--config", config)
        assert (refused.returncode, stored_revision(records)) == (2, 1)
        assert "must be backed up before they are upgraded" in refused.stderr
        (state / "before-upgrade").unlink()
        with Served(config) as line:
            assert_shows_the_first_records(line.http)

    with closing(sqlite3.connect(records)) as database, database:
        database.execute("UPDATE events SET detail = 'beltsort 99.0' WHERE kind = 'start'")
    refused = run("serve", "--config", config)
    assert refused.returncode == 2
    assert f"written by the newer beltsort 99.0 (revision {REVISION + 1}" in refused.stderr

    run("restore", state / "before-upgrade" / "revision-1.zip", "--config", config, check=True)
    assert stored_revision(records) == REVISION
