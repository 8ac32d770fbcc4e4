import re

from tests.deploy.rig import DEPLOY, ROOT, tool


def test_each_alert_fires_when_it_should_and_only_then():
    cases = ROOT / "tests/deploy/alert_cases.yml"
    tool("promtool", "check", "config", DEPLOY / "prometheus/prometheus.yml")
    tool("promtool", "test", "rules", cases)
    alerts = re.findall(r"alert: (\w+)", (DEPLOY / "prometheus/alerts.yml").read_text())
    assert set(alerts) == set(re.findall(r"Beltsort\w+", cases.read_text()))
