import re
import subprocess
import sys

import pytest

from beltsort.api.server import Server
from beltsort.errors import ConfigError
from tests.api.served import configured, serve


def test_a_port_in_use_is_refused_by_name(client, line, tmp_path):
    port = client.base_url.port
    with pytest.raises(ConfigError, match=f"port {port}: Address already in use"):
        Server(line, configured(tmp_path, port=port))


def test_the_docs_need_no_other_host(client):
    page = client.get("/docs")
    assert "://" not in page.text
    files = re.findall(r'(?:src|href)="([^"]+)"', page.text)
    assert [client.get(file).status_code for file in [*files, "/openapi.json"]] == [200] * 4


def test_the_environment_cannot_turn_telemetry_on(line, tmp_path, monkeypatch):
    from fastapi.telemetry import _runtime

    asked = []
    monkeypatch.setenv("FASTAPI_OTEL_AUTO_CONFIGURE", "true")
    monkeypatch.setattr(_runtime, "_configure_from_environment", asked.append)
    with serve(line, tmp_path) as client:
        client.get("/healthz")
    (config,) = asked
    assert not any(config[key] for key in ("auto_configure", "tracing", "metrics", "logs"))


def test_the_api_process_loads_neither_the_compiler_nor_a_models_runtime():
    """NumPy and OpenCV it needs, for the live picture."""
    script = "import sys, beltsort.api.server; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"numba", "onnxruntime"}.isdisjoint(loaded)
