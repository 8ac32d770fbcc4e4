"""The dashboard and the alerts, against a real Prometheus that scrapes the demo."""

import json
import math
import re
import subprocess

import httpx
import pytest
import yaml

from tests.daemon.rig import BELTSORT, until
from tests.deploy.rig import DEPLOY, ROOT, prometheus, query, tool
from tests.ejection.plc import free_port

pytestmark = pytest.mark.live

DASHBOARD = json.loads((DEPLOY / "grafana/beltsort.json").read_text())
ALERTS = (DEPLOY / "prometheus/alerts.yml").read_text()


@pytest.fixture(scope="module")
def demo():
    port = free_port()
    with subprocess.Popen([*BELTSORT, "demo", "--camera", "n17e", "--port", str(port)]) as process:
        try:
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def scraper(demo, tmp_path_factory):
    with prometheus(tmp_path_factory.mktemp("prometheus"), demo) as client:
        until(lambda: query(client, "rate(beltsort_verdicts_total[1m]) > 0"), 120)
        yield client


@pytest.fixture(scope="module")
def exposed(demo, scraper):
    return httpx.get(f"{demo}/metrics", trust_env=False).text


def test_every_query_of_the_dashboard_gives_numbers(scraper):
    (chooser,) = (each for each in DASHBOARD["templating"]["list"] if each["name"] == "line")
    selector, label = re.fullmatch(r"label_values\((.*), (\w+)\)", chooser["query"]).groups()
    (line,) = (series["metric"][label] for series in query(scraper, selector))

    def draws(target):
        expression = re.sub(r"\$__(rate_interval|range)", "1m", target["expr"])
        found = query(scraper, expression.replace("$line", line))
        named = set(re.findall(r"{{(\w+)}}", target["legendFormat"]))
        return found and all(
            math.isfinite(float(series["value"][1])) and named <= series["metric"].keys()
            for series in found
        )

    for panel in DASHBOARD["panels"]:
        for target in panel["targets"]:
            until(lambda target=target: draws(target))


def test_promtool_finds_no_fault_in_the_metrics(exposed):
    assert tool("promtool", "check", "metrics", input=exposed) == ""


def test_the_alerts_load_and_use_only_metrics_that_exist(scraper, exposed):
    names = set(re.findall(r"# TYPE (\w+)", exposed))
    assert set(re.findall(r"beltsort_\w+", ALERTS)) <= names
    (group,) = scraper.get("/rules").json()["data"]["groups"]
    assert {rule["health"] for rule in group["rules"]} == {"ok"}


def test_every_metric_and_alert_is_in_the_manual(exposed):
    manual = (ROOT / "docs/monitoring.md").read_text()
    (group,) = yaml.safe_load(ALERTS)["groups"]
    names = re.findall(r"# TYPE beltsort_(\w+)", exposed) + [r["alert"] for r in group["rules"]]
    assert [name for name in names if not re.search(rf"`{name}[`{{]", manual)] == []
