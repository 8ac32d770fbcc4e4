import asyncio
import stat

import httpx
import pytest

from beltsort.api.access.first_token import load_token
from beltsort.api.app import create_app
from beltsort.errors import ConfigError
from tests.api.served import configured, problem

STOP = {"mode": "stop"}


def test_the_token_is_made_once_and_kept_private(tmp_path):
    token = load_token(tmp_path)
    (path,) = tmp_path.iterdir()
    assert (path.name, stat.S_IMODE(path.stat().st_mode)) == ("token", 0o600)
    assert load_token(tmp_path) == token == path.read_text().strip()


@pytest.mark.parametrize(
    ("text", "mode", "cause"), [("", 0o600, "16 to 512"), ("x" * 32, 0o644, "chmod 600")]
)
def test_an_empty_or_exposed_token_is_refused(tmp_path, text, mode, cause):
    (tmp_path / "token").write_text(text)
    (tmp_path / "token").chmod(mode)
    with pytest.raises(ConfigError, match=cause):
        load_token(tmp_path)


def test_nothing_changes_without_the_right_token(client, line, bearer):
    right = bearer["Authorization"].encode()
    for offered in (
        b"",
        b"Bearer",
        right[:-1],
        right + b"\xe9",
        right.replace(b"Bearer", b"Basic"),
    ):
        reply = client.put("/v1/mode", json=STOP, headers={"Authorization": offered})
        assert "state_dir/token" in problem(reply, 401)
        assert reply.headers["www-authenticate"] == "Bearer"
    assert line.now.mode == "sort"


def test_on_loopback_a_page_that_rebinds_its_name_reads_nothing(client, bearer):
    for host in ("other.example:8000", "127.0.0.1.other.example", "localhost.other.example", "["):
        for path in ("/v1/status", "/metrics"):
            problem(client.get(path, headers={"Host": host}), 403)
    for host in ("localhost:8000", "LOCALHOST", "127.0.0.1", "[::1]:8000"):
        assert client.get("/v1/status", headers={"Host": host}).status_code == 200
    proxied = client.get("/v1/status", headers=bearer | {"Host": "line.example"})
    assert proxied.status_code == 200


def test_a_page_of_another_site_is_refused_but_its_link_is_followed(client):
    for origin in ("http://other.example", "null", "http://127.0.0.1:1"):
        problem(client.post("/v1/inspect", headers={"Origin": origin}), 403)
    embedded = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}
    problem(client.get("/v1/status", headers=embedded), 403)
    for allowed in (embedded | {"Sec-Fetch-Dest": "document"}, {"Origin": str(client.base_url)}):
        reply = client.get("/v1/status", headers=allowed)
        assert reply.status_code == 200
        assert "access-control-allow-origin" not in reply.headers


def test_beyond_loopback_only_health_metrics_and_the_manual_are_open(
    line, tmp_path, writer, reader, bearer
):
    app = create_app(line, configured(tmp_path), writer.store, reader, loopback=False)

    def status(method, path, **headers):
        request = httpx.Request(method, f"http://line.example{path}", headers=headers)
        return asyncio.run(httpx.ASGITransport(app).handle_async_request(request)).status_code

    routes = [(verb, path) for path, verbs in app.openapi()["paths"].items() for verb in verbs]
    assert len(routes) >= 10
    open_paths = {path for verb, path in routes if status(verb, path) != 401}
    assert open_paths == {"/healthz", "/readyz", "/metrics"}
    assert status("GET", "/docs") == status("GET", "/docs/files/swagger-ui.css") == 200
    assert status("GET", "/v1/verdicts", **bearer) == 200
