"""The records of the first release, beside what its API showed of them. Never make them anew."""

import json
import shutil
from pathlib import Path

from alembic.script import ScriptDirectory

from beltsort.daemon.backup.upgrade import bring_up_to_date
from beltsort.records import migrations
from beltsort.records.revision import REVISION
from beltsort_models import bundled
from tests.api.served import StillLine, configured, serve

FIRST = Path(__file__).with_name("first_revision")


def assert_shows_the_first_records(state_dir):
    """Later releases may add fields, and records after these."""
    with serve(StillLine(), state_dir, bundled("n17e")) as client:
        client.headers["Authorization"] = f"Bearer {(state_dir / 'token').read_text().strip()}"
        for route, items in json.loads((FIRST / "shown.json").read_text()).items():
            now = client.get(route).json()["items"][: len(items)]
            assert [{key: new[key] for key in items[0]} for new in now] == items
        report = client.get("/v1/lots/2/report").json()
        assert report["ejections"] == {"none": 8, "scheduled": 0, "fired": 1, "missed": 1}
        assert [(test["fed"], test["recovered"]) for test in report["challenges"]] == [(1, 1)]
        assert client.get("/v1/kernels/3").json()["taught"] == "mould"


def test_the_first_releases_records_open_whole(tmp_path):
    shutil.copy(FIRST / "records.db", tmp_path)
    bring_up_to_date(configured(tmp_path).line)
    assert_shows_the_first_records(tmp_path)


def test_the_revision_is_that_of_the_last_migration():
    assert ScriptDirectory(migrations.__path__[0]).get_heads() == [str(REVISION)]
