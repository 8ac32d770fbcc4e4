import csv
import json
from html.parser import HTMLParser

import pytest

from beltsort.records.runs import note_start
from beltsort.verdict import FIELDS, Ejection, Reason
from tests.api.served import problem
from tests.api.test_lots import opened
from tests.records.made_up import accepted, rejected, scheduled, store


def cells(reply):
    return list(csv.reader(reply.text.splitlines()))


def test_a_report_counts_the_stored_verdicts_of_its_lot(quality, writer):
    with writer.store.writing() as connection:
        note_start(connection)
    lot = opened(quality, "A")
    cut = rejected(lot="A", reason=Reason.INCOMPLETE, label=None, model="other", calibration="new")
    writer.add(scheduled(lot="A"), 1)
    store(writer, accepted(lot="A"), accepted(lot="A"), cut, accepted(), rejected())
    writer.settle(1, Ejection.FIRED)
    writer.commit()
    report = quality.get(f"{lot}/report").json()
    expected = {
        "simulated": True,
        "rejected_by_reason": {"model": 1, "incomplete": 1},
        "accepted_by_class": {"good": 2},
        "rejected_by_class": {"stale": 1, "(none)": 1},
        "ejections": {"none": 1, "scheduled": 0, "fired": 1, "missed": 0},
        "models": {accepted().model: 3, "other": 1},
        "references": {accepted().calibration: 3, "new": 1},
    }
    assert {key: report[key] for key in expected} == expected
    assert [report["lot"][key] for key in ("kernels", "accepted", "rejected")] == [4, 2, 2]
    assert [name.split()[0] for name in report["software"]] == ["beltsort"]
    sheet = dict(cells(quality.get(f"{lot}/report.csv")))
    assert (sheet["lot.kernels"], sheet["rejected_by_reason.incomplete"]) == ("4", "1")
    assert "SIMULATED" in quality.get(f"{lot}/report.html").text


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("name", ["<script>alert(1)</script>", "=1+1", "../x", '@"ü";=2'])
def test_any_name_stays_text(quality, writer, name):
    lot = opened(quality, name)
    quality.post(f"{lot}/hold", json={"reason": name})
    store(writer, accepted(lot=name, label=name))
    page = Page(quality.get(f"{lot}/report.html").text)
    assert "script" not in page.tags
    assert f"Lot {name}" in page.text
    for file in ("report.csv", "verdicts.csv"):
        reply = quality.get(f"{lot}/{file}")
        values = [cell for row in cells(reply) for cell in row]
        assert name in [value.removeprefix("'") for value in values]
        assert not any(value.startswith(("=", "@")) for value in values)
        saved_as = reply.headers["content-disposition"].removeprefix("attachment; filename=")
        assert saved_as.strip('"').removesuffix(".csv").replace("-", "").isalnum()


def test_an_export_has_every_verdict_of_its_lot_with_its_final_ejection(quality, writer):
    lot = opened(quality, "A")
    store(writer, *[accepted(lot="A"), rejected()] * 600)
    writer.add(scheduled(lot="A"), 1)
    writer.commit()
    with quality.stream("GET", f"{lot}/verdicts.jsonl") as export:
        rows = export.iter_lines()
        exported = [json.loads(next(rows)) for _ in range(600)]
        writer.settle(1, Ejection.FIRED)
        store(writer, accepted(lot="A"))  # after the export began
        exported += map(json.loads, rows)
    assert exported == quality.get("/v1/verdicts?lot=A&limit=601").json()["items"]
    heading, *rows = cells(quality.get(f"{lot}/verdicts.csv"))
    assert (tuple(heading), len(rows), rows[600][heading.index("ejection")]) == (
        FIELDS,
        602,
        "fired",
    )


def test_an_unknown_lot_is_named(quality):
    for route in ("", "/report", "/report.html", "/report.csv", "/verdicts.csv"):
        assert "id 99" in problem(quality.get(f"/v1/lots/99{route}"), 404)
