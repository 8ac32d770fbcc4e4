"""TLS for the API: the daemon's side, and the side of the commands that talk to it."""

import contextlib
import re
import ssl
from datetime import UTC, datetime
from pathlib import Path

from beltsort.errors import ConfigError

_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")
_NO_CHECK_TIME = 0x200000
"""OpenSSL's flag, which Python has no name for."""


def serving(certificate: Path, key: Path | None) -> ssl.SSLContext:
    """Without a `key`, it is in the certificate's file."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key, password="")  # or it would ask the terminal
    except OSError as error:
        raise ConfigError(
            f"{certificate} and {key or 'the key in it'} cannot be used ({error.strerror}); "
            "`api.certificate` and `api.key` must be a PEM pair with no passphrase, "
            "which the daemon's user can read"
        ) from None
    return context


def trusting_only(certificate: Path) -> ssl.SSLContext:
    """Knows the daemon by its own certificate, whatever the issuer, names and dates in it.
    So a line can be reached at 127.0.0.1, and still be stopped once the certificate has expired."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN | _NO_CHECK_TIME
    try:
        own = _CERTIFICATE.search(certificate.read_bytes())  # Its issuers' come after it.
        context.load_verify_locations(cadata=own[0].decode() if own else "none")
    except (OSError, ValueError) as error:
        raise ConfigError(
            f"{certificate} is no PEM certificate that this user can read ({error}); "
            "check `api.certificate`"
        ) from None
    return context


def expiry(certificate: Path, key: Path | None) -> datetime:
    """Shakes hands with itself in memory, which also shows that the two sides suit each other."""
    there, back = ssl.MemoryBIO(), ssl.MemoryBIO()
    daemon = serving(certificate, key).wrap_bio(there, back, server_side=True)
    command = trusting_only(certificate).wrap_bio(back, there)
    try:
        for side in (command, daemon) * 3:
            with contextlib.suppress(ssl.SSLWantReadError):
                side.do_handshake()
    except ssl.SSLError as error:
        raise ConfigError(
            f"{certificate} cannot serve ({error.strerror}); have one issued for a TLS server"
        ) from None
    not_after = str((command.getpeercert() or {})["notAfter"])
    return datetime.fromtimestamp(ssl.cert_time_to_seconds(not_after), UTC)
