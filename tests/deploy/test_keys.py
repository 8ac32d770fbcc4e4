"""TLS certificates and CURVE keys, without a daemon."""

from datetime import UTC, datetime

import pytest

from beltsort.acquisition.curve import make_keys
from beltsort.api import tls
from beltsort.api.server import Server
from beltsort.cli.client import Client
from beltsort.config import load_config
from beltsort.daemon.checkup.devices import check_tls
from beltsort.errors import BeltsortError, ConfigError
from tests.api.served import StillLine
from tests.daemon.rig import write_config
from tests.deploy.rig import certify, tool
from tests.ejection.plc import free_port


def found(folder, **api):
    config = load_config(write_config(folder, api=api))
    return [f"{grade}: {words}" for grade, _, words in check_tls(config)]


def ask(folder, served, trusted):
    """The line's name, from a server with one certificate, by a command that knows another."""
    port = {"port": free_port()}
    config = load_config(write_config(folder, api=served | port))
    config.line.state_dir.mkdir(exist_ok=True)
    with Server(StillLine(), config):
        return Client(write_config(folder, api=trusted | port)).get("/v1/status")["name"]


def test_commands_trust_the_lines_own_certificate_and_no_other_from_its_issuer(tmp_path):
    issuer = certify(tmp_path, "issuer")
    own, sibling = (certify(tmp_path, name, issuer=issuer) for name in ("own", "sibling"))
    with own["certificate"].open("a") as chain:
        chain.write(issuer["certificate"].read_text())
    assert ask(tmp_path, own, own) == "test"
    with pytest.raises(BeltsortError, match="does not show"):
        ask(tmp_path, sibling, own)


def test_an_expired_certificate_is_a_warning_and_locks_no_command_out(tmp_path):
    api = certify(tmp_path)
    old = api | {"certificate": tmp_path / "old.crt"}
    again = ["x509", "-in", api["certificate"], "-key", api["key"], "-days", "-1"]
    tool("openssl", *again, "-out", old["certificate"])
    assert tls.expiry(**old) < datetime.now(UTC)
    assert found(tmp_path, **old)[0].startswith("warning")
    assert ask(tmp_path, old, old) == "test"


def test_check_warns_of_plain_http_only_beyond_loopback(tmp_path):
    assert found(tmp_path) == []
    assert "in the clear" in found(tmp_path, host="0.0.0.0")[0]
    assert found(tmp_path, host="0.0.0.0", **certify(tmp_path))[0].startswith("ok")


def test_a_key_that_is_missing_wrong_locked_or_alone_is_refused_by_name(tmp_path):
    api, locked = certify(tmp_path), tmp_path / "locked.key"
    tool("openssl", "pkey", "-in", api["key"], "-aes256", "-passout", "pass:1234", "-out", locked)
    for key in (tmp_path / "none.key", certify(tmp_path, "other")["key"], locked):
        with pytest.raises(ConfigError, match=f"{key} cannot be used"):
            found(tmp_path, **api | {"key": key})
    with pytest.raises(ConfigError, match="add `certificate`"):
        found(tmp_path, key=api["key"])
    with pytest.raises(ConfigError, match="no PEM certificate"):
        tls.trusting_only(api["key"])


def test_each_machine_gets_only_its_own_secret_and_keys_are_never_overwritten(tmp_path):
    make_keys(keys := tmp_path / "keys")
    made = {str(path.relative_to(keys)): path.read_bytes() for path in keys.glob("*/*")}
    secrets = {name for name, text in made.items() if b"secret-key" in text}
    assert secrets == {"daemon/daemon.key_secret", "sender/sender.key_secret"}
    assert made.keys() - secrets == {"daemon/sender.key", "sender/daemon.key"}
    assert {(keys / name).stat().st_mode & 0o777 for name in secrets} == {0o600}
    with pytest.raises(ConfigError, match="never overwritten"):
        make_keys(keys)
    assert all((keys / name).read_bytes() == text for name, text in made.items())
