import pytest
from sqlalchemy import Engine, event

from beltsort.records.writer import Writer
from beltsort.verdict import Decision, Ejection
from tests.records.made_up import accepted, rejected, scheduled, store


def ids(verdicts):
    return [verdict.id for verdict in verdicts]


def test_pages_are_filtered_by_decision_and_lot(writer, reader):
    for lot in ("a", "b"):
        store(writer, accepted(lot=lot), rejected(lot=lot), accepted(lot=lot))
    assert ids(reader.verdicts(after=2, limit=3)) == [3, 4, 5]
    assert ids(reader.verdicts(decision=Decision.REJECT)) == [2, 5]
    assert ids(reader.verdicts(lot="b")) == [4, 5, 6]
    assert ids(reader.verdicts(after=1, decision=Decision.ACCEPT, lot="a")) == [3]
    assert reader.verdicts(lot="c") == []
    assert (reader.verdict(5).lot, reader.verdict(7)) == ("b", None)


def test_settled_verdicts_stop_short_of_the_first_that_may_change(writer, reader):
    writer.add(accepted())
    writer.add(scheduled(), 1)
    store(writer, accepted())
    assert ids(reader.settled(0, 10)) == [1]
    assert ids(reader.settled(2, 10)) == [3]
    writer.settle(1, Ejection.FIRED)
    writer.commit()
    assert ids(reader.settled(0, 10)) == [1, 2, 3]


def test_there_are_no_records_before_the_writer_has_made_its_tables(tmp_path, reader):
    assert (reader.verdicts(), reader.last_id(), list(tmp_path.iterdir())) == ([], 0, [])
    (tmp_path / "records.db").touch()
    assert reader.events() == []
    with Writer(tmp_path) as writer:
        store(writer, accepted())
    assert reader.last_id() == 1


@pytest.fixture
def steps():
    """Grows by one for each instruction that SQLite runs."""
    counted = []

    def count(connection, _):
        connection.set_progress_handler(lambda: counted.append(None), 1)

    event.listen(Engine, "connect", count)
    yield counted
    event.remove(Engine, "connect", count)


def test_no_page_walks_over_rows_that_it_does_not_show(writer, reader, steps):
    run = 1000
    for verdict in (accepted(lot="a"), rejected(lot="b"), accepted(lot="b"), rejected(lot="c")):
        store(writer, *[verdict] * run)
    filters = [(decision, lot) for decision in (None, *Decision) for lot in (None, *"abcd")]
    for after in (0, run, 3 * run):
        for decision, lot in filters:
            steps.clear()
            reader.verdicts(after, 2, decision, lot)
            assert 0 < len(steps) < run, (after, decision, lot)
    steps.clear()
    reader.settled(0, 2)
    reader.last_id()
    assert len(steps) < run
