"""One daemon to a state folder."""

import contextlib
import fcntl
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from beltsort.errors import ConfigError

ORPHANS_S = 15
"""The processes of a daemon that was killed end by themselves, well within this time."""


@contextlib.contextmanager
def claim(state_dir: Path) -> Iterator[int]:
    """Gives a descriptor for each child to hold, so that the next daemon waits for them too."""
    with contextlib.ExitStack() as stack:
        try:
            state_dir.mkdir(0o700, parents=True, exist_ok=True)
            own, shared = (
                stack.enter_context((state_dir / name).open("ab"))
                for name in ("daemon.lock", "processes.lock")
            )
        except OSError as error:
            raise ConfigError(
                f"{state_dir} cannot be written ({error.strerror}); change `line.state_dir`"
            ) from None
        if not (_lock(own, 0) and _lock(shared, ORPHANS_S)):
            raise ConfigError(
                f"another daemon is using {state_dir}; stop it, or change `line.state_dir`"
            )
        yield shared.fileno()


def in_use(state_dir: Path) -> bool:
    """Whether any of a daemon's processes is alive. Asking keeps no daemon from starting."""
    try:
        with (state_dir / "processes.lock").open("rb") as file:
            return not _lock(file, 0)
    except FileNotFoundError:
        return False
    except OSError as error:
        raise ConfigError(
            f"{state_dir} cannot be read ({error.strerror}); run this as the line's user"
        ) from None


@contextlib.contextmanager
def only_copier(state_dir: Path) -> Iterator[None]:
    """One backup or restore at a time. It is the folder that is locked, so no daemon waits."""
    descriptor = os.open(state_dir, os.O_RDONLY)
    try:
        if not _lock(descriptor, 0):
            raise ConfigError(f"a backup or restore of {state_dir} is under way; let it end")
        yield
    finally:
        os.close(descriptor)


def _lock(file: BinaryIO | int, patience_s: float) -> bool:
    until_s = time.monotonic() + patience_s
    while True:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= until_s:
                return False
            time.sleep(0.05)
        else:
            return True
