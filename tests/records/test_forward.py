"""Forwarding to a real PostgreSQL, one step at a time."""

import math
import re
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from beltsort.config import ForwardSettings, load_config
from beltsort.daemon.backup.backup import back_up
from beltsort.daemon.backup.restore import restore
from beltsort.daemon.checkup.records import check_forward
from beltsort.errors import ConfigError, RefusalError, StoreError
from beltsort.records import lots
from beltsort.records.event import Event
from beltsort.records.forward.forwarder import ALL_LOTS_S, Forwarder
from beltsort.records.forward.outbox import AT_ONCE
from beltsort.records.reader import Reader
from beltsort.records.upkeep import Upkeep
from beltsort.records.writer import Writer
from beltsort.verdict import Ejection
from tests.api.served import configured
from tests.daemon.rig import until, write_config
from tests.records.made_up import accepted, rejected, scheduled, store
from tests.records.postgres import PASSWORD, Postgres

MANUAL = (Path(__file__).parents[2] / "docs" / "many-lines.md").read_text()
PLANT_WIDE, RETIRE = re.findall(r"```sql\n(.*?)```", MANUAL, re.DOTALL)
NAME = "almonds-1"


class Line:
    """A state folder and its forwarder, with no daemon."""

    def __init__(self, folder, name, **sections):
        folder.mkdir(exist_ok=True)
        self.folder, self.name = folder, name
        self.config = configured(folder, line={"name": name}, **sections)
        self.forwarder = Forwarder(self.config.forward, name, folder)

    def sorts(self, *verdicts, event=None):
        with Writer(self.folder) as writer:
            writer.note(event or Event(kind="mode", person="Ola", old="stop", new="sort"))
            store(writer, *verdicts)
        return self

    def forwards(self, now_s=0):
        while self.forwarder.step(now_s):
            pass
        return self


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def new_line(postgres, tmp_path):
    plant = postgres.new_plant()

    def new_line(folder="a", name=NAME, records=None, **forward):
        line = Line(tmp_path / folder, name, forward=plant | forward, records=records or {})
        stack.enter_context(closing(line.forwarder))
        return line

    with ExitStack() as stack:
        yield new_line


def column(postgres, table, name, line=NAME):
    return [row[name] for row in postgres.rows(table, line)]


def test_a_reject_goes_once_its_ejection_is_final_and_its_lot_follows(postgres, new_line):
    line = new_line()
    with Writer(line.folder) as writer:
        store(writer, accepted())
        writer.add(scheduled(), ticket=1)
        store(writer, accepted())
        line.forwards()
        assert column(postgres, "verdicts", "id") == [1]
        writer.settle(1, Ejection.MISSED)
        writer.commit()
    line.forwards()
    assert column(postgres, "verdicts", "ejection") == ["none", "missed", "none"]
    assert column(postgres, "lots", "state") == ["hold"]
    postgres.assert_has_just(NAME, line.folder)


def test_a_lot_that_changes_with_no_record_follows_within_a_minute(postgres, new_line):
    line = new_line().sorts(accepted(), event=Event(kind="unrecorded")).forwards()
    with Writer(line.folder) as writer, writer.store.writing() as connection:
        lots.release(connection, 1)
    line.forwards(ALL_LOTS_S)
    assert column(postgres, "lots", "hold") == [None]


@pytest.mark.parametrize("marks", ["", '{"verdicts": 1, "events": 0}'])
def test_nothing_is_stored_twice_when_the_line_forgets_what_it_sent(postgres, new_line, marks):
    line = new_line().sorts(*[accepted()] * (AT_ONCE + 1)).forwards()
    (line.folder / "forwarded").write_text(marks)
    line.sorts(rejected()).forwards()
    postgres.assert_has_just(NAME, line.folder)


@pytest.mark.parametrize(
    "loss",
    [
        "DROP SCHEMA beltsort CASCADE",
        "DELETE FROM beltsort.verdicts WHERE id > 1; DELETE FROM beltsort.events WHERE id > 1; "
        "UPDATE beltsort.lots SET kernels = 1",
    ],
    ids=["wiped", "restored"],
)
def test_what_the_plant_has_lost_is_sent_again(postgres, new_line, loss):
    line = (
        new_line().sorts(accepted(lot="A")).sorts(rejected(lot="B"), accepted(lot="B")).forwards()
    )
    postgres.ask(loss)
    line.forwards()
    postgres.assert_has_just(NAME, line.folder)


def test_old_rows_that_the_plant_has_deleted_stay_deleted(postgres, new_line):
    line = new_line().sorts(accepted(), accepted()).forwards()
    postgres.ask("DELETE FROM beltsort.verdicts WHERE id = 1")
    line.sorts(accepted()).forwards()
    assert column(postgres, "verdicts", "id") == [2, 3]


def test_a_line_restored_on_a_new_machine_goes_on_and_overwrites_nothing(
    postgres, new_line, tmp_path
):
    old = new_line().sorts(accepted(area_px=1))
    back_up(old.config.line, tmp_path / "backup.zip")
    old.sorts(accepted(area_px=2, lot="lost")).forwards()
    new = new_line("new")
    restore(new.config.line, tmp_path / "backup.zip")
    new.sorts(accepted(area_px=3, lot="later")).forwards()
    assert column(postgres, "verdicts", "area_px") == [1, 2, 3]
    assert column(postgres, "lots", "name")[1:] == ["lost", "later"]
    assert "restore" in column(postgres, "events", "kind")
    with pytest.raises(RefusalError, match="a copy of its state folder"):
        old.sorts(accepted()).forwards()


def test_a_second_line_of_the_same_name_is_refused_until_the_first_is_retired(postgres, new_line):
    first = new_line().sorts(accepted()).forwards()
    second = new_line("b").sorts(rejected(), rejected())
    with pytest.raises(RefusalError, match="another line forwards as 'almonds-1'"):
        second.forwards()
    postgres.ask(RETIRE)
    second.forwards()
    postgres.assert_has_just("almonds-1 (retired 1)", first.folder)
    postgres.assert_has_just(NAME, second.folder)


def test_a_copied_state_folder_is_never_mixed_with_its_original(postgres, new_line, tmp_path):
    line = new_line().sorts(accepted()).forwards()
    shutil.copytree(line.folder, tmp_path / "copy", ignore=shutil.ignore_patterns("*-shm"))
    line.sorts(accepted()).forwards()
    with pytest.raises(RefusalError, match="a copy of its state folder"):
        new_line("copy").sorts(rejected(), rejected()).forwards()
    with pytest.raises(RefusalError, match="forwarded as the line 'almonds-1'"):
        new_line("copy", "almonds-2").forwards()
    postgres.assert_has_just(NAME, line.folder)


def test_lines_that_start_together_make_the_tables_once_and_share_a_query(postgres, new_line):
    lines = [new_line(name, name).sorts(accepted(lot="L"), rejected(lot="L")) for name in "abcd"]
    together = threading.Barrier(len(lines))

    def forward(line):
        together.wait()
        line.forwards()

    with ThreadPoolExecutor(len(lines)) as pool:
        list(pool.map(forward, lines))
    assert [tuple(row.values()) for row in postgres.ask(PLANT_WIDE)] == [
        (name, "L", "open", 2, 1, 0) for name in "abcd"
    ]


def test_no_odd_value_holds_up_the_rest(postgres, new_line):
    odd = rejected(stream="a\0b", label="grün\t'\\N\n", novelty=math.inf, first_line=2**62)
    change = Event(kind="config", old={"k\0": ["\ud800", "\\u0000"]}, new=math.inf)
    new_line().sorts(odd, event=change).forwards()
    (verdict,), (event,) = postgres.rows("verdicts", NAME), postgres.rows("events", NAME)
    assert (verdict["stream"], verdict["label"]) == ("a\ufffdb", odd.label)
    assert (verdict["novelty"], verdict["first_line"]) == (math.inf, 2**62)
    assert (event["old"], event["new"]) == ({"k\ufffd": ["\ufffd", "\\u0000"]}, "Infinity")


def test_retention_waits_for_what_the_plant_does_not_have(postgres, new_line):
    def kept():
        with Writer(line.folder) as writer, Reader(line.folder) as reader:
            Upkeep(writer.store, line.config, line.folder).step(0)
            return [verdict.id for verdict in reader.verdicts()]

    old = accepted(time=datetime.now(UTC) - timedelta(days=2))
    line = new_line(records={"keep_accepted_days": 1}).sorts(old)
    assert kept() == [1]
    line.forwards().sorts(old)
    assert kept() == [2]
    line.forwards()
    postgres.ask("TRUNCATE beltsort.verdicts; ALTER TABLE beltsort.verdicts ADD CHECK (id < 0)")
    with pytest.raises(StoreError, match="violates check constraint"):
        line.forwards()
    assert kept() == [2]


def test_a_frozen_server_is_given_up_and_then_caught_up_with(postgres, new_line):
    def caught_up():
        with suppress(StoreError):  # On a busy machine, a sound server can take as long.
            return line.forwards()

    line = new_line(timeout_s=1).sorts(accepted())
    until(caught_up).sorts(accepted())
    with postgres.frozen(), pytest.raises(StoreError, match="no answer within 1 s"):
        line.forwards()
    until(caught_up)
    postgres.assert_has_just(NAME, line.folder)


def test_the_check_changes_nothing_and_says_what_stands_in_the_way(postgres, new_line, tmp_path):
    def checked(line):
        ((grade, _, words),) = check_forward(line.config)
        return f"{grade}: {words}"

    assert checked(new_line()).startswith("ok: PostgreSQL at 127.0.0.1")
    assert checked(new_line().sorts(accepted())).startswith("ok")
    assert postgres.ask("SELECT * FROM pg_tables WHERE schemaname = 'beltsort'") == []
    new_line().forwards()
    assert "another line forwards" in checked(new_line("b"))
    (wrong := tmp_path / "wrong").write_text("not-the-password")
    assert re.match(
        "warning.*authentication failed", said := checked(new_line(password_file=wrong))
    )
    assert "not-the-password" not in said
    assert "absent cannot be read" in checked(new_line(password_file=tmp_path / "absent"))
    assert "idna" in checked(new_line(host="127..0.1"))
    assert "does not support SSL" in checked(new_line(sslmode="require"))


def test_beyond_loopback_the_connection_must_be_encrypted_unless_told_otherwise():
    def mode(**keys):
        return ForwardSettings(database="plant", user="beltsort", **keys).encryption

    assert (mode(host="db.plant.example"), mode(host="localhost")) == ("require", "prefer")
    assert mode(host="db.plant.example", sslmode="disable") == "disable"


@pytest.mark.parametrize("key", ["password", "host", "database", "user"])
def test_a_password_in_the_config_is_refused_and_not_repeated(tmp_path, key):
    keys = {"host": "127.0.0.1", "database": "plant", "user": "beltsort"}
    config = write_config(tmp_path, forward=keys | {key: f"postgresql://me:{PASSWORD}@127.0.0.1"})
    with pytest.raises(ConfigError, match=f"`forward.{key}`") as refusal:
        load_config(config, {})
    assert "s3cret" not in str(refusal.value)


def test_without_the_extra_it_is_named():
    script = "import sys; sys.modules['psycopg'] = None; import beltsort.records.forward.server"
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "ConfigError: `[forward]` needs the extra `postgres`" in said
