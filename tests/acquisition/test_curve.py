import shutil

import pytest
import zmq
from zmq.auth.certs import create_certificates
from zmq.auth.thread import ThreadAuthenticator

from beltsort.acquisition import curve
from beltsort.errors import ConfigError

pytestmark = pytest.mark.live


@pytest.fixture
def daemon(tmp_path, monkeypatch):
    """A guarded socket. Its authenticator lasts as long as a process, so it is stopped here."""
    started, start = [], ThreadAuthenticator.start
    monkeypatch.setattr(ThreadAuthenticator, "start", lambda one: (started.append(one), start(one)))
    for name in ("daemon", "sender"):
        create_certificates(tmp_path, name)
    with zmq.Context() as context, context.socket(zmq.PULL) as socket:
        curve.guard(socket, tmp_path)
        socket.bind("tcp://127.0.0.1:*")
        yield socket
        started[0].stop()


def gets_through(daemon, keys, timeout_ms):
    with daemon.context.socket(zmq.PUSH) as sender:
        sender.linger = 0
        if keys:
            curve.present(sender, keys)
        sender.connect(daemon.last_endpoint)
        if sender.poll(0, zmq.POLLOUT):
            sender.send(b"line", zmq.NOBLOCK)
        return bool(daemon.poll(timeout_ms))


def test_only_a_sender_whose_key_the_daemon_holds_gets_through(daemon, tmp_path):
    stranger = tmp_path / "stranger"
    stranger.mkdir()
    create_certificates(stranger, "sender")
    shutil.copy(tmp_path / "daemon.key", stranger)
    assert not gets_through(daemon, None, 500)
    assert not gets_through(daemon, stranger, 500)
    assert gets_through(daemon, tmp_path, 10_000)


def test_a_public_certificate_cannot_stand_for_a_secret_one(daemon, tmp_path):
    (tmp_path / "sender.key").replace(tmp_path / "sender.key_secret")
    with pytest.raises(ConfigError, match="no secret key"):
        gets_through(daemon, tmp_path, 0)
