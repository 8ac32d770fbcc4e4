import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from beltsort.records import evidence, ids, intake, lots, usual
from beltsort.records.upkeep import Upkeep
from beltsort.records.writer import Writer
from tests.api.served import configured
from tests.records.made_up import accepted, rejected, store

NOW = datetime.now(UTC)
OLD = NOW - timedelta(days=40)


@pytest.fixture
def upkeep(tmp_path, writer):
    (tmp_path / "intake").mkdir()
    return lambda **records: Upkeep(
        writer.store, configured(tmp_path, records=records), tmp_path / "intake"
    )


def with_pixels(tmp_path, writer, verdict):
    (tmp_path / "intake" / intake.kernel_name(verdict)).write_bytes(bytes(1000))
    store(writer, verdict)


def kept(tmp_path):
    return sorted(int(path.stem) for path in tmp_path.glob("evidence/*.npz"))


def disk_with(monkeypatch, free):
    usage = shutil.disk_usage(".")._replace(free=free)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)


def test_evidence_stays_within_its_quota_but_what_is_labelled_stays(
    tmp_path, writer, database, upkeep, monkeypatch
):
    disk_with(monkeypatch, 10**12)
    (tmp_path / "evidence").mkdir()
    evidence.kernel_file(tmp_path, 99).write_bytes(b"of a verdict that a restore has lost")
    keeping = upkeep(evidence_mb=0.003)
    for number in range(1, 7):
        with_pixels(tmp_path, writer, rejected(time=NOW, area_px=number))
        keeping.step(number)
        database.execute("UPDATE evidence SET taught = 'mould' WHERE verdict = 2")
    assert (kept(tmp_path), keeping.evidence.used_bytes) == ([2, 5, 6], 3000)
    disk_with(monkeypatch, evidence.RESERVE_BYTES - 1)
    keeping.step(7)
    assert kept(tmp_path) == [2, 6]
    assert list((tmp_path / "intake").iterdir()) == []


def test_retention_drops_only_old_accepted_verdicts_and_no_total(tmp_path, writer, reader, upkeep):
    def totals():
        with writer.store.reading() as connection:
            (lot,) = lots.page(connection, 0, 10, None, False)
        return lot.accepted, lot.rejected, lot.dropped

    with_pixels(tmp_path, writer, accepted(time=OLD, lot="A", area_px=7))
    store(writer, *[accepted(time=OLD, lot="A")] * 2500, rejected(time=OLD, lot="A"))
    store(writer, accepted(time=NOW, lot="A"))
    upkeep().step(0)
    assert totals() == (2502, 1, 0)
    keeping = upkeep(keep_accepted_days=30)
    for second in range(3):
        keeping.step(second)
    assert [verdict.id for verdict in reader.verdicts()] == [1, 2502, 2503]
    assert totals() == (2502, 1, 2500)


def test_the_disk_alarms_days_before_it_is_full(writer, upkeep, monkeypatch):
    disk_with(monkeypatch, 10**9)
    keeping = upkeep()
    keeping.step(0)
    assert (keeping.disk_days_left, keeping.alarms) == (None, ())
    store(writer, *[accepted()] * 6000)  # A minute of the reference load: about 1 GB a day.
    keeping.step(60)
    assert 0.8 < keeping.disk_days_left < 1.4
    assert [alarm.code for alarm in keeping.alarms] == ["disk"]
    disk_with(monkeypatch, 10**11)
    keeping.step(120)
    assert keeping.alarms == ()


def test_no_id_is_given_again_after_a_restore_and_the_loss_is_on_record(tmp_path, reader):
    with Writer(tmp_path) as writer:
        store(writer, accepted())
        with closing(sqlite3.connect(tmp_path / "records.db")) as database:
            database.execute("VACUUM INTO ?", [str(tmp_path / "copy.db")])
        store(writer, accepted(), accepted())
    (tmp_path / "copy.db").replace(tmp_path / "records.db")
    with Writer(tmp_path) as writer:
        store(writer, accepted())
    assert [verdict.id for verdict in reader.verdicts()] == [1, 4]
    gap, hold = reader.events()
    assert (gap.kind, gap.since, hold.kind) == ("unrecorded", reader.verdict(1).time, "hold")
    assert "verdicts 2 to 3" in gap.detail


def test_a_drift_alarm_stands_until_the_new_usual_is_accepted(writer, upkeep):
    def run(rejects):
        store(writer, *rejects * [rejected()], *(usual.RUN - rejects) * [accepted()])
        keeping.step(0, at_once=True)
        return [alarm.code for alarm in keeping.alarms]

    keeping = upkeep()
    assert [run(100) for _ in range(4)] == [[]] * 4
    keeping = upkeep()  # What is usual survives a restart.
    assert run(300) == run(100) == ["drift_reject_rate"]
    with writer.store.writing() as connection:
        usual.forget(connection, accepted().model)
    assert run(300) == []


def test_drift_is_still_watched_after_the_ids_have_jumped(tmp_path, writer, upkeep):
    keeping = upkeep()
    with writer.store.writing() as connection:
        ids.skip_all_possible(connection, tmp_path)
    for rejects in (100, 100, 100, 300):
        store(writer, *rejects * [rejected()], *(usual.RUN - rejects) * [accepted()])
        keeping.step(0, at_once=True)
    assert [alarm.code for alarm in keeping.alarms] == ["drift_reject_rate"]
