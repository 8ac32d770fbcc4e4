import json
from itertools import islice

from beltsort.api import limits
from beltsort.api.server import Server
from beltsort.verdict import Ejection
from tests.api.served import configured, connect, eventually, problem, serve
from tests.records.made_up import accepted, scheduled, store

STREAM = "/v1/verdicts/stream"
BACKLOG = [accepted(label="long" * 20_000)] * 200
"""More than the sockets' buffers hold."""


def events(reply):
    fields = {}
    for text in reply.iter_lines():
        name, _, fields[name] = text.partition(": ")
        if not text and "data" in fields:
            verdict = json.loads(fields.pop("data"))
            assert int(fields["id"]) == verdict["id"]
            yield verdict


def first_ids(client, count, query="", **headers):
    with client.stream("GET", STREAM + query, headers=headers) as reply:
        return [verdict["id"] for verdict in islice(events(reply), count)]


def has_a_seat(client):
    with client.stream("GET", STREAM) as reply:
        return reply.status_code == 200


def test_a_new_client_gets_new_verdicts_in_order_with_their_final_ejection(client, writer):
    store(writer, accepted())
    with client.stream("GET", STREAM) as reply:
        assert reply.headers["content-type"].startswith("text/event-stream")
        stream = events(reply)
        writer.add(accepted())
        writer.add(scheduled(), "ticket")
        store(writer, accepted())
        assert next(stream) == client.get("/v1/verdicts/2").json()
        writer.settle("ticket", Ejection.FIRED)
        writer.commit()
        assert [(v["id"], v["ejection"]) for v in islice(stream, 2)] == [(3, "fired"), (4, "none")]


def test_a_client_resumes_behind_its_last_event(client, writer):
    store(writer, *[accepted()] * 500)
    assert first_ids(client, 2, "?after=0") == [1, 2]
    assert first_ids(client, 493, "?after=0", **{"Last-Event-ID": "7"}) == list(range(8, 501))
    assert "last-event-id" in problem(client.get(STREAM, headers={"Last-Event-ID": "x"}), 422)


def test_one_client_too_many_is_refused_until_another_leaves(line, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "STREAM_CLIENTS", 1)
    with serve(line, tmp_path) as client:
        with client.stream("GET", STREAM):
            assert "at once" in problem(client.get(STREAM), 429)
        eventually(lambda: has_a_seat(client))


def test_a_stalled_client_loses_its_seat(line, tmp_path, writer, monkeypatch):
    monkeypatch.setattr(limits, "STREAM_CLIENTS", 1)
    monkeypatch.setattr(limits, "STALL_S", 1)
    store(writer, *BACKLOG)
    with serve(line, tmp_path) as client, client.stream("GET", f"{STREAM}?after=0"):
        assert not has_a_seat(client)
        eventually(lambda: has_a_seat(client))


def test_a_stalled_client_holds_up_neither_others_nor_the_shutdown(line, tmp_path, writer, caplog):
    store(writer, *BACKLOG)
    server = Server(line, configured(tmp_path))
    with connect(server) as client:
        with server:
            stalled = client.send(client.build_request("GET", f"{STREAM}?after=0"), stream=True)
            assert first_ids(client, 200, "?after=0")[-1] == 200
            waiting = client.send(client.build_request("GET", STREAM), stream=True)
        assert list(events(waiting)) == []  # it was ended properly, not cut off
        stalled.close()
    assert caplog.text == ""
