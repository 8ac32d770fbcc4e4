from datetime import UTC, datetime

from beltsort.records.event import Event
from beltsort.verdict import FIELDS
from tests.api.served import problem
from tests.records.made_up import accepted, rejected, store

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)
LOT = "auto-2026-03-01"


def page(client, query):
    reply = client.get(f"/v1/verdicts?{query}").json()
    return [item["id"] for item in reply["items"]], reply["next"]


def test_next_leads_through_the_pages_and_then_stays(client, writer):
    store(writer, accepted(), rejected(), accepted())
    assert page(client, "limit=2") == ([1, 2], 2)
    assert page(client, "limit=2&after=2") == ([3], 3)
    assert page(client, "after=3") == ([], 3)
    assert page(client, f"decision=reject&lot={writer.lot}") == ([2], 2)
    assert page(client, "lot=other") == ([], 0)
    assert page(client, "decision=&lot=") == ([1, 2, 3], 3)


def test_a_verdict_is_the_same_record_alone_and_in_a_page(client, writer):
    store(writer, rejected(time=NOON))
    shown = client.get("/v1/verdicts/1").json()
    assert tuple(shown) == FIELDS
    assert shown == rejected(id=1, lot=LOT).as_json() | {"time": "2026-03-01T12:00:00.000Z"}
    assert client.get("/v1/verdicts").json()["items"] == [shown]


def test_events_are_paged_like_verdicts(client, writer):
    writer.note(Event(kind="mode"))
    writer.note(
        Event(kind="unseen", time=NOON, stream="s", first_line=3, last_line=8, blown_off=True)
    )
    writer.commit()
    event = {"id": 2, "time": "2026-03-01T12:00:00.000Z", "kind": "unseen", "lot": LOT}
    event |= {"stream": "s", "first_line": 3, "last_line": 8, "blown_off": True}
    event |= dict.fromkeys(("detail", "since", "person", "old", "new"))
    assert client.get("/v1/events?after=1").json() == {"items": [event], "next": 2}


def test_a_bad_request_gets_a_problem_that_names_the_cause(client, writer):
    for path, status, cause in [
        ("/v1/verdicts?after=abc", 422, "after"),
        ("/v1/verdicts?after=-1", 422, "after"),
        (f"/v1/events?after={2**63}", 422, "after"),
        ("/v1/verdicts?limit=1001", 422, "limit"),
        ("/v1/verdicts?limit=0", 422, "limit"),
        ("/v1/verdicts?decision=maybe", 422, "decision"),
        (f"/v1/verdicts/{2**63}", 422, "id"),
        (f"/v1/verdicts/{2**63 - 1}", 404, "No verdict"),
        ("/v1/verdicts/stream?after=x", 422, "after"),
        ("/v1/nothing", 404, "Not Found"),
        ("/docs/files/nothing.js", 404, "Not Found"),
        ("/v1/mode", 405, "Not Allowed"),
    ]:
        assert cause in problem(client.get(path), status), path


def test_unreadable_records_are_a_503_and_health_still_answers(client, database):
    database.execute("DROP TABLE names")
    assert "records.db: no such table" in problem(client.get("/v1/verdicts"), 503)
    assert client.get("/healthz").status_code == 200
