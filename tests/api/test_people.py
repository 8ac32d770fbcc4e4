from tests.api.served import problem, serve
from tests.model.graphs import write_model


def admit(client, bearer, name, role):
    reply = client.post("/v1/tokens", json={"name": name, "role": role}, headers=bearer)
    return {"Authorization": f"Bearer {reply.json()['token']}"}


def changes(client, kind):
    events = client.get("/v1/events", params={"kind": kind}).json()["items"]
    return [(each["person"], each["detail"], each["old"], each["new"]) for each in events]


def test_the_first_token_is_of_quality(client, bearer):
    assert client.get("/v1/me", headers=bearer).json() == {"name": "admin", "role": "quality"}
    problem(client.get("/v1/me"), 401)
    problem(client.get("/v1/tokens"), 401)


def test_an_operator_changes_no_model_threshold_hold_or_token(client, bearer):
    ola = admit(client, bearer, "Ola", "operator")
    for route in [
        "POST /v1/models",
        "POST /v1/models/any/activate",
        "POST /v1/models/rollback",
        "PUT /v1/threshold",
        "PUT /v1/products/any",
        "DELETE /v1/products/any",
        "POST /v1/lots/1/hold",
        "POST /v1/lots/1/release",
        "POST /v1/drift/reset",
        "POST /v1/tokens",
        "DELETE /v1/tokens/any",
    ]:
        reply = client.request(*route.split(), json={}, headers=ola)
        assert "Ola is `operator`" in problem(reply, 403), route


def test_a_change_is_recorded_under_the_name_of_its_token(client, bearer):
    client.put("/v1/mode", json={"mode": "stop"}, headers=admit(client, bearer, "Ola", "operator"))
    assert changes(client, "mode") == [("Ola", "stop", "sort", "stop")]
    assert changes(client, "token") == [("admin", "Ola", None, "operator")]


def test_a_token_outlives_a_restart_but_not_its_revocation_and_is_never_stored(
    line, tmp_path, bearer
):
    with serve(line, tmp_path) as client:
        ola = admit(client, bearer, "Ola", "quality")
        for taken in ("Ola", "admin"):
            again = client.post("/v1/tokens", json={"name": taken, "role": "quality"}, headers=ola)
            assert "already" in problem(again, 409)
    secret = ola["Authorization"].split()[1].encode()
    assert not any(secret in path.read_bytes() for path in tmp_path.iterdir())
    with serve(line, tmp_path) as client:
        assert client.get("/v1/me", headers=ola).json()["name"] == "Ola"
        problem(client.delete("/v1/tokens/admin", headers=ola), 409)
        assert client.delete("/v1/tokens/Ola", headers=bearer).status_code == 204
        problem(client.get("/v1/me", headers=ola), 401)
        problem(client.delete("/v1/tokens/Ola", headers=bearer), 404)


def test_edits_of_the_config_file_are_recorded_without_its_secrets(line, tmp_path):
    hook = {"kind": "python", "path": "hook.py", "valves": 8, "distance_mm": 100}
    first, second = (write_model(tmp_path / name, method=name) for name in ("first", "second"))
    with serve(line, tmp_path, first, actuator=hook) as client:
        assert client.get("/v1/events").json()["items"] == []
    edited = hook | {"valves": 16, "options": {"password": "sesame"}}
    with serve(line, tmp_path, second, actuator=edited) as client:
        edits = {key: (who, old, new) for who, key, old, new in changes(client, "config")}
        assert edits.keys() == {"model.path", "actuator.valves", "actuator.options"}
        assert edits["actuator.valves"] == ("config file", 8, 16)
        ((_, _, old, new),) = changes(client, "model")
        assert (old[:5], new[:6]) == ("first", "second")
        assert "sesame" not in client.get("/v1/events").text


def test_no_person_can_pass_for_the_config_file(quality):
    reply = quality.post("/v1/tokens", json={"name": "config file", "role": "quality"})
    assert "another name" in problem(reply, 409)
