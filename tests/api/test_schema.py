"""Schemathesis, against a real line on loopback. BELTSORT_EXAMPLES makes it search for longer."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from beltsort_models import bundled
from tests.daemon.rig import Served, until, write_config

pytestmark = pytest.mark.live

CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
)
LEFT_OUT = {
    "/v1/verdicts/stream",  # It never ends.
    "/v1/belt",  # Nor does this.
    "/readyz",  # It answers 503 by design, once the mode has been changed.
}
START_A_PROCESS = {
    *("/v1/inspect", "/v1/models", "/v1/recheck", "/v1/trays", "/v1/scale", "/v1/teaching"),
}


def test_no_request_gets_a_5xx_or_a_reply_outside_the_schema(tmp_path):
    examples = os.environ.get("BELTSORT_EXAMPLES")
    config = write_config(
        tmp_path,
        line={"belt_speed_mm_s": 100, "field_of_view_mm": 300},
        source={"kind": "simulator", "camera": "n17e", "line_rate_hz": 107, "load": 30},
        model={"path": bundled("n17e")},
        records={"evidence_accepted": 1},
    )
    with Served(config) as line:
        until(lambda: line.http.get("/v1/kernels").json()["items"])
        model = line.status()["model"]["id"]
        line.http.put("/v1/products/0", json={"model": model}).raise_for_status()
        line.http.post("/v1/lots", json={"name": "A", "product": "0"}).raise_for_status()
        left_out = LEFT_OUT if examples else LEFT_OUT | START_A_PROCESS
        command = [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{line.url}/openapi.json"),
            *("--header", f"Authorization: {line.http.headers['Authorization']}"),
            *("--checks", ",".join(CHECKS), "--max-examples", examples or "5"),
            *(() if examples else ("--phases", "fuzzing", "--generation-deterministic")),
            *(f"--exclude-path={path}" for path in left_out),
            *("--suppress-health-check", "all", "--request-timeout", "120", "--no-color"),
        ]
        environment = os.environ | {"NO_PROXY": "127.0.0.1"}
        result = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stdout + result.stderr
        print(result.stdout)
    assert "Traceback" not in line.log.read_text()
