"""The bearer token, kept in the state folder."""

import os
import re
import secrets
import tempfile
from pathlib import Path

from beltsort.errors import ConfigError

_TOKEN = re.compile(rb"[!-~]{16,512}")


def load_token(state_dir: Path) -> str:
    """The token in `state_dir/token`, which is made on the first start."""
    path = state_dir / "token"
    try:
        if not path.exists():
            _make(path)
        if path.stat().st_mode & 0o077:
            raise ConfigError(f"{path}: other users have access to it. Run `chmod 600` on it.")
        token = path.read_bytes().strip()
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}. Check `state_dir`.") from error
    if not _TOKEN.fullmatch(token):
        raise ConfigError(
            f"{path}: a token is 16 to 512 ASCII characters with no spaces. "
            "Delete the file to have a new one made."
        )
    return token.decode()


def _make(path: Path) -> None:
    # A temporary file has mode 0600 from the start, and a crash cannot leave half a token.
    with tempfile.NamedTemporaryFile("w", dir=path.parent, prefix=".token") as file:
        print(secrets.token_urlsafe(32), file=file, flush=True)
        os.fsync(file.fileno())
        path.hardlink_to(file.name)
