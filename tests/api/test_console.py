"""How the console's files are served. tests/console has what a browser makes of them."""

from tests.api.served import problem

PROXIED = {"Host": "line.example"}


def test_the_console_may_load_and_run_only_its_own_files(client):
    page, script = client.get("/"), client.get("/console/main.js")
    assert page.headers["content-type"].startswith("text/html")
    assert script.headers["content-type"].startswith("text/javascript")
    policy = page.headers["content-security-policy"]
    assert policy.startswith("default-src 'self';")
    assert "unsafe" not in policy


def test_a_file_is_sent_again_only_if_the_browser_has_another_version(client):
    first, other = client.get("/console/main.js"), client.get("/console/client/api.js")
    assert first.headers["cache-control"] == "no-cache"
    for cached, status, content in [(first, 304, b""), (other, 200, first.content)]:
        again = client.get("/console/main.js", headers={"If-None-Match": cached.headers["etag"]})
        assert (again.status_code, again.content) == (status, content)


def test_nothing_beside_the_consoles_files_is_served(client):
    for name in ("%2e%2e/__init__.py", "%2e%2e/%2e%2e/records/templates/report.html", "pages"):
        problem(client.get(f"/console/{name}"), 404)


def test_the_console_learns_without_a_refusal_whether_it_needs_a_token(client, bearer):
    def access(headers):
        return tuple(client.get("/console/access", headers=headers).json().values())

    assert access({}) == access({"Authorization": "Bearer old"}) == (None, False)
    assert access(PROXIED) == (None, True)
    assert access(PROXIED | bearer) == ({"name": "admin", "role": "quality"}, True)
    assert client.get("/", headers=PROXIED).status_code == 200
    problem(client.get("/v1/status", headers=PROXIED), 403)
