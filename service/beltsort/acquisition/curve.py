"""CURVE keys: a folder with the certificates `daemon` and `sender`, and any other senders'."""

from pathlib import Path

import zmq
from zmq.auth.certs import create_certificates, load_certificate

from beltsort.errors import ConfigError


def make_keys(folder: Path) -> None:
    """A folder for each machine, with its own secret and the other's public key."""
    try:
        folder.mkdir(0o700, parents=True)
        for name in ("daemon", "sender"):
            (folder / name).mkdir(0o700)
            _, secret = create_certificates(folder / name, name)
            Path(secret).chmod(0o600)
        (folder / "daemon/daemon.key").rename(folder / "sender/daemon.key")
        (folder / "sender/sender.key").rename(folder / "daemon/sender.key")
    except OSError as error:
        raise ConfigError(
            f"{folder} cannot be made ({error.strerror}); name a new folder, "
            "as keys are never overwritten"
        ) from None


def guard(socket: zmq.Socket[bytes], keys: Path) -> None:
    """Admits only senders whose public key is in the folder."""
    from zmq.auth.thread import ThreadAuthenticator  # Brings asyncio, which few lines need.

    socket.curve_publickey, socket.curve_secretkey = daemon_keys(keys)
    socket.curve_server = True
    authenticator = ThreadAuthenticator(socket.context)
    authenticator.start()
    authenticator.configure_curve(location=keys)


def daemon_keys(keys: Path) -> tuple[bytes, bytes]:
    return _pair(keys / "daemon.key_secret")


def present(socket: zmq.Socket[bytes], keys: Path) -> None:
    socket.curve_publickey, socket.curve_secretkey = _pair(keys / "sender.key_secret")
    socket.curve_serverkey = _load(keys / "daemon.key")[0]


def _pair(path: Path) -> tuple[bytes, bytes]:
    public, secret = _load(path)
    if secret is None:
        raise ConfigError(f"{path} holds no secret key; copy the original certificate there")
    return public, secret


def _load(path: Path) -> tuple[bytes, bytes | None]:
    try:
        return load_certificate(path)
    except (OSError, ValueError) as error:
        raise ConfigError(
            f"{path} is no CURVE certificate ({error}); `beltsort keys` makes a set"
        ) from None
