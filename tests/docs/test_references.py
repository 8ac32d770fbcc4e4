"""Each reference lists what the code has, once, and nothing else."""

import ast
import json
import re
from dataclasses import fields, is_dataclass
from datetime import UTC, datetime
from itertools import product
from typing import get_args, get_type_hints

import pytest
from pydantic import BaseModel

from beltsort import verdict, wire
from beltsort.api.live.metrics import LineCollector
from beltsort.api.live.state import Status
from beltsort.cli import COMMANDS
from beltsort.config import Config
from beltsort.ejection.alarms import Alarms, Mishap
from beltsort.model.card import Card
from beltsort.records.drift import Profile, Spread, drifts
from beltsort.status import (
    ForwardStatus,
    InspectorStatus,
    LineStatus,
    Mode,
    ModelStatus,
    ReferenceStatus,
)
from tests.api.served import StillLine, serve
from tests.docs.manual import ROOT, listed, page, rows, spans

SOURCES = [path.read_text() for path in (ROOT / "service").rglob("*.py")]


def models(annotation):
    """Those that a field of this type may hold."""
    options = get_args(annotation) or [annotation]
    return [one for one in options if isinstance(one, type) and issubclass(one, BaseModel)]


def leaves(model, prefix=""):
    for name, field in model.model_fields.items():
        if inner := models(field.annotation):
            yield from leaves(inner[0], f"{prefix}{name}.")
        else:
            yield prefix + name, field


def test_commands():
    assert listed(page("quickstart"), "command") == sorted(COMMANDS)


def test_config_sections():
    sections = {headings[0] for headings, _ in rows(page("configuration"), "key")}
    assert sections == set(Config.model_fields)


@pytest.mark.parametrize(
    ("section", "model"),
    [
        (name, one)
        for name, field in Config.model_fields.items()
        for one in models(field.annotation)
    ],
)
def test_config_keys_and_their_defaults(section, model):
    keys = dict(leaves(model))
    kind = keys.pop("kind").default if "kind" in keys else None
    documented = [
        cells
        for headings, cells in rows(page("configuration"), "key")
        if headings == [section, kind] or (headings == [section] and kind != "none")
    ]
    assert sorted(key for cells in documented for key in spans(cells[0])) == sorted(keys)
    for names, default, _ in documented:
        field = keys[spans(names)[0]]
        assert default or field.is_required(), names
        if re.fullmatch(r"[\d.]+|`[^`]+`", default):
            assert default.strip('`"') == json.dumps(field.default).strip('"'), names


def documented_routes():
    """Each is written `METHOD, METHOD /path/{one,other}?query=&query=`."""
    for text in listed(page("api"), "route"):
        methods, path, query = re.fullmatch(r"([A-Z, ]+) (/[^?]*)\??(.*)", text).groups()
        parts = [part.split(",") for part in re.split(r"\{([^}]*,[^}]*)}", path)]
        for method, *pieces in product(methods.split(", "), *parts):
            yield method, "".join(pieces), sorted(re.findall(r"\w+", query))


def test_routes_and_their_queries(tmp_path):
    with serve(StillLine(), tmp_path) as client:
        paths = client.get("/openapi.json").json()["paths"]
    served = [
        (method.upper(), path, operation.get("parameters", ()))
        for path, operations in paths.items()
        for method, operation in operations.items()
    ]
    assert sorted(documented_routes()) == sorted(
        (method, path, sorted(one["name"] for one in parameters if one["in"] == "query"))
        for method, path, parameters in served
    )


def fields_under(heading):
    return [cells for headings, cells in rows(page("api"), "field") if headings == [heading]]


def test_verdict_fields():
    names = [name for cells in fields_under("Verdicts") for name in spans(cells[0])]
    assert sorted(names) == sorted(verdict.FIELDS)


def test_status_fields():
    documented = {
        name: spans(cells[1]) for cells in fields_under("Status") for name in spans(cells[0])
    }
    assert set(documented) == {field.name for field in fields(Status)}
    for name, hint in get_type_hints(Status).items():
        for part in filter(is_dataclass, get_args(hint) or [hint]):
            assert {field.name for field in fields(part)} - set(documented[name]) == set(), name


def test_wire_messages():
    documented = {
        kind: cells[1] for _, cells in rows(page("wire"), "`type`") for kind in spans(cells[0])
    }
    sent = {
        kind: set(header.model_fields) - {"v", "type", "stream"}
        for header in (wire.Hello, wire.Reference, wire.Exposures, wire.End)
        for kind in get_args(header.model_fields["type"].annotation)
    }
    assert {kind: set(spans(cell)) for kind, cell in documented.items()} == sent


def test_card_fields():
    assert listed(page("models"), "key") == sorted(dict(leaves(Card)))


def test_metrics_and_their_labels():
    now, line = datetime.now(UTC), StillLine()
    inspector = InspectorStatus(
        model=ModelStatus(id="a", method="auto", simulated=True, provider="cpu"),
        references=(ReferenceStatus(kind="dark", time=now, expires=now, exposure_ms=1),),
        light=1,
    )
    alarms = Alarms()
    alarms.count(Mishap.MISSED, 0)
    line.now = LineStatus(
        name="a",
        ready=True,
        reasons=(),
        mode=Mode.SORT,
        alarms=tuple(alarms.standing(0)),
        inspector=inspector,
        forward=ForwardStatus(),
    )
    names = []
    for family in LineCollector(line).collect():
        sample = family.samples[-1]
        name = family.name if family.type == "histogram" else sample.name
        labels = f"{{{','.join(sample.labels)}}}" if sample.labels else ""
        names.append(name.removeprefix("beltsort_") + labels)
    assert listed(page("monitoring"), "metric") == sorted(names)


def test_alarms():
    def run(mean, kernels, rejects):
        traits = dict.fromkeys(("score", "novelty", "size"), Spread(mean, 1))
        return Profile(kernels=kernels, rejects=rejects, accepted=traits)

    usual = run(0, {0: 5000, 1: 5000}, {0: 200, 1: 200})
    drifted = run(9, {0: 9900, 1: 100}, {0: 4000, 1: 10})
    codes = [mishap.name.lower() for mishap in Mishap] + [a.code for a in drifts(drifted, usual)]
    codes += re.findall(r'Alarm\(\s*code="(\w+)"', "".join(SOURCES))
    assert listed(page("alarms"), "alarm") == sorted(codes)


def test_reasons_are_quoted_in_the_daemons_words():
    nodes = (node for source in SOURCES for node in ast.walk(ast.parse(source)))
    words = "\n".join(str(node.value) for node in nodes if isinstance(node, ast.Constant))
    quoted = [
        part.strip()
        for _, cells in rows(page("alarms"), "reason")
        for part in re.split("…| / ", cells[0])
    ]
    assert len(quoted) > 30
    assert [part for part in quoted if part not in words] == []
