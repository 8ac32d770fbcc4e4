from dataclasses import replace

from prometheus_client.parser import text_string_to_metric_families

from beltsort.errors import BeltsortError
from beltsort.status import EjectorStatus, InspectorStatus, Latencies, ModelStatus
from beltsort.verdict import Reason
from tests.api.served import problem

MODEL = {"id": "m", "method": "lda", "simulated": True, "provider": "cpu"}
INSPECTOR = InspectorStatus(
    stream="s",
    model=ModelStatus(**MODEL),
    calibration="c",
    lines_inspected=900,
    lines_lost=100,
    accepted=7,
    rejected={Reason.MODEL: 2, Reason.INCOMPLETE: 1},
    latencies=Latencies(counts=(1, 0, 0, 8, *[0] * 9, 1), sum_ms=2500),
)


def metrics(client):
    """Each sample's value by its name, without the prefix, and the values of its labels."""
    return {
        (sample.name.removeprefix("beltsort_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(client.get("/metrics").text)
        for sample in family.samples
    }


def test_status_shows_what_is_judged_by_what_beside_each_snapshot(client, line):
    line.now = replace(line.now, ready=False, reasons=("lamp off",), inspector=INSPECTOR)
    shown = client.get("/v1/status").json()
    expected = {"ready": False, "reasons": ["lamp off"], "mode": "sort", "stream": "s"}
    assert shown.items() >= expected.items()
    assert (shown["model"], shown["calibration"]) == (MODEL, "c")
    assert shown["inspector"]["rejected"] == {"model": 2, "incomplete": 1}


def test_readyz_follows_ready_and_healthz_does_not(client, line):
    assert client.get("/readyz").status_code == 200
    line.now = replace(line.now, ready=False)
    assert "not ready" in problem(client.get("/readyz"), 503)
    assert client.get("/healthz").status_code == 200


def test_the_mode_is_set_and_a_wrong_one_changes_nothing(client, line, bearer):
    def put(**body):
        return client.put("/v1/mode", headers=bearer, **body)

    assert put(json={"mode": "observe"}).json()["mode"] == "observe"
    assert "mode" in problem(put(json={"mode": "fast"}), 422)
    assert "force" in problem(put(json={"mode": "sort", "force": True}), 422)
    problem(put(content=b"\xff{"), 422)
    assert "65,536 bytes" in problem(put(json={"mode": "sort" + " " * 70_000}), 413)
    assert line.now.mode == "observe"


def test_a_line_that_does_not_take_the_mode_says_why(client, line, bearer):
    def refuse(mode):
        raise BeltsortError("the ejector is not answering")

    line.set_mode = refuse
    reply = client.put("/v1/mode", json={"mode": "stop"}, headers=bearer)
    assert problem(reply, 503) == "the ejector is not answering"


def test_an_unexpected_fault_is_a_problem_that_leaks_nothing(client, line):
    line.status = lambda: {}["secret"]
    assert "secret" not in problem(client.get("/v1/status"), 500)


def test_every_series_is_there_from_zero(client):
    shown = metrics(client)
    series = [("verdicts_total", "reject", reason) for reason in Reason]
    series += [("verdicts_total", "accept", "model"), ("lines_total",), ("lines_lost_total",)]
    series += [("ejections_total", "fired"), ("ejections_total", "missed")]
    series += [("decision_latency_seconds_count",)]
    assert {shown[key] for key in series} == {0}


def test_metrics_carry_the_snapshots_values(client, line):
    ejector = EjectorStatus(fired=2, scheduled=1)
    line.now = replace(line.now, inspector=INSPECTOR, ejector=ejector)
    expected = {
        ("line_ready",): 1,
        ("line_mode", "sort"): 1,
        ("line_mode", "stop"): 0,
        ("lines_total",): 900,
        ("lines_lost_total",): 100,
        ("verdicts_total", "accept", "model"): 7,
        ("verdicts_total", "reject", "model"): 2,
        ("verdicts_total", "reject", "incomplete"): 1,
        ("ejections_total", "fired"): 2,
        ("ejections_scheduled",): 1,
        ("decision_latency_seconds_bucket", "0.003"): 1,
        ("decision_latency_seconds_bucket", "0.005"): 9,
        ("decision_latency_seconds_bucket", "+Inf"): 10,
        ("decision_latency_seconds_count",): 10,
        ("decision_latency_seconds_sum",): 2.5,
        ("model_info", "m", "lda", "cpu", "true"): 1,
    }
    shown = metrics(client)
    assert {key: shown[key] for key in expected} == expected
