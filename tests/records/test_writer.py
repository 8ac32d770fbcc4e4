import signal
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from beltsort.errors import StoreError
from beltsort.records.event import Event
from beltsort.records.writer import Writer
from beltsort.verdict import Ejection, Reason
from tests.records.made_up import accepted, rejected, scheduled, store

NOON = datetime(2026, 3, 1, 12, 0, 0, 123000, UTC)


def ejections(reader):
    return [verdict.ejection for verdict in reader.verdicts()]


def test_every_field_comes_back_with_an_id_and_a_lot(writer, reader):
    sent = [accepted(time=NOON, label="grün ' ; --", area_px=7)]
    sent += [rejected(time=NOON, reason=reason, label=None, score=None) for reason in Reason]
    store(writer, *sent)
    assert reader.verdicts() == [
        replace(verdict, id=id, lot="auto-2026-03-01") for id, verdict in enumerate(sent, 1)
    ]


def test_an_event_comes_back_with_an_id_a_lot_and_the_time_it_was_noted(writer, reader):
    event = Event(kind="unseen", stream="s", first_line=7, last_line=9, blown_off=True)
    before = datetime.now(UTC).replace(microsecond=0)
    writer.note(event)
    writer.commit()
    (stored,) = reader.events()
    assert stored == replace(event, id=1, lot=writer.lot, time=stored.time)
    assert before <= stored.time <= datetime.now(UTC)


def test_nothing_is_shown_before_it_is_committed(writer, reader):
    writer.add(accepted())
    assert (reader.verdicts(), writer.waiting, writer.stored) == ([], 1, 0)
    writer.commit()
    assert (len(reader.verdicts()), writer.waiting, writer.stored) == (1, 0, 1)


def test_a_reject_is_settled_before_or_after_its_commit_and_only_once(writer, reader):
    store(writer, accepted())
    for ticket in "abc":
        writer.add(scheduled(), ticket)
    writer.settle("a", Ejection.FIRED)
    writer.commit()
    assert ejections(reader) == ["none", "fired", "scheduled", "scheduled"]
    writer.settle("c", Ejection.MISSED)
    writer.settle("c", Ejection.FIRED)
    writer.settle("unknown", Ejection.FIRED)
    writer.commit()
    assert ejections(reader) == ["none", "fired", "scheduled", "missed"]


def test_rejects_that_can_no_longer_be_settled_are_missed(writer, reader):
    writer.add(scheduled(), 1)
    writer.commit()
    writer.add(scheduled(), 1)
    writer.settle(1, Ejection.FIRED)
    writer.add(scheduled(), 2)
    writer.miss_scheduled()
    writer.commit()
    assert ejections(reader) == ["missed", "fired", "missed"]


CRASH = """
import os, pathlib, signal, sys
from beltsort.records.writer import Writer
from tests.records.made_up import accepted, scheduled, store
writer = Writer(pathlib.Path(sys.argv[1]))
store(writer, accepted(), scheduled())
writer.add(accepted())
os.kill(os.getpid(), signal.SIGKILL)
"""


def test_a_crash_keeps_what_was_committed_and_ends_scheduled_as_missed(tmp_path, reader, request):
    crashed = subprocess.run([sys.executable, "-c", CRASH, tmp_path], cwd=request.config.rootpath)
    assert crashed.returncode == -signal.SIGKILL
    assert ejections(reader) == ["none", "scheduled"]
    with Writer(tmp_path) as writer:
        writer.miss_scheduled()
        writer.commit()
    assert ejections(reader) == ["none", "missed"]


def test_ids_are_not_reused_after_their_rows_are_deleted(writer, reader, database):
    store(writer, accepted(), accepted())
    database.execute("DELETE FROM verdicts")
    writer.add(scheduled(), 1)
    writer.commit()
    writer.settle(1, Ejection.FIRED)
    writer.commit()
    assert [(verdict.id, verdict.ejection) for verdict in reader.verdicts()] == [(3, "fired")]


def test_a_commit_that_fails_half_way_stores_nothing_and_loses_nothing(writer, reader, database):
    writer.add(scheduled(), "old")
    writer.commit()
    database.execute(
        "CREATE TRIGGER full BEFORE INSERT ON events BEGIN SELECT RAISE(FAIL, 'disk is full'); END"
    )
    writer.add(scheduled(label="never seen before"), "new")
    writer.settle("old", Ejection.FIRED)
    writer.note(Event(kind="ready"))
    with pytest.raises(StoreError, match=r"records\.db: disk is full"):
        writer.commit()
    assert (ejections(reader), writer.waiting) == (["scheduled"], 1)

    database.execute("DROP TRIGGER full")
    writer.settle("new", Ejection.MISSED)
    writer.commit()
    assert [(v.id, v.label, v.ejection) for v in reader.verdicts()] == [
        (1, "stale", "fired"),
        (2, "never seen before", "missed"),
    ]
    assert [event.kind for event in reader.events()] == ["ready", "hold"]


def test_a_lock_held_by_another_program_is_an_error_not_a_hang(writer, database):
    database.execute("BEGIN IMMEDIATE")
    with pytest.raises(StoreError, match="locked"):
        store(writer, accepted())


def test_an_open_read_does_not_hold_up_a_commit(writer, reader, database):
    database.execute("BEGIN")
    database.execute("SELECT * FROM verdicts")
    store(writer, accepted())
    assert reader.last_id() == 1


def test_a_damaged_file_is_refused_by_name_and_left_as_it_is(tmp_path):
    (tmp_path / "records.db").write_text("not a database" * 100)
    with pytest.raises(StoreError, match=r"records\.db: file is not a database"):
        Writer(tmp_path)
    assert (tmp_path / "records.db").read_text() == "not a database" * 100


def test_the_state_folder_may_have_any_name(tmp_path):
    folder = tmp_path / "línea 1?%20#"
    folder.mkdir()
    Writer(folder).close()
    assert [path.name for path in folder.iterdir()] == ["records.db"]
