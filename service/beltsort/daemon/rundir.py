"""A line's private folder in memory, where its processes keep their sockets and snapshots."""

import hashlib
import os
import pickle
import stat
import time
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple, Self

from beltsort.config import Config
from beltsort.errors import ConfigError
from beltsort.status import Alarm

ACCOUNT = "account"
"""Where the ejector keeps the line's sums for its successor."""
RESTARTS = "restarts.status"
"""Where the supervisor counts the processes that it has replaced."""


class Role(StrEnum):
    """The processes, in the order in which they stop: each drains into the next."""

    ACQUISITION = "acquisition"
    INSPECTOR = "inspector"
    EJECTOR = "ejector"
    RECORDER = "recorder"
    API = "api"
    FORWARDER = "forwarder"
    """Only on a line that forwards its records."""


class Snapshot(NamedTuple):
    """A process's status, and its heartbeat."""

    t_ns: int
    pid: int
    status: Any
    alarms: tuple[Alarm, ...]

    @property
    def age_s(self) -> float:
        return (time.monotonic_ns() - self.t_ns) / 1e9


def _path(config: Config) -> Path:
    name = hashlib.sha256(bytes(config.line.state_dir.resolve())).hexdigest()[:16]
    return Path("/dev/shm") / f"beltsort-{os.getuid()}-{name}"


class RunDir:
    """In shared memory, so that a full disk stops no heartbeat. Only this user can enter it,
    which is what makes it safe to pass pickles through."""

    def __init__(self, config: Config) -> None:
        self.path = _path(config)
        self.path.mkdir(0o700, exist_ok=True)
        found = self.path.lstat()
        if found.st_uid != os.getuid() or found.st_mode != stat.S_IFDIR | 0o700:
            raise ConfigError(f"{self.path} is not this user's private folder; remove it")
        self.lines_endpoint = config.source.endpoint or self.endpoint("lines")

    @classmethod
    def found(cls, config: Config) -> Self | None:
        """For commands, which must leave no folder behind if no daemon is running."""
        return cls(config) if _path(config).exists() else None

    @property
    def intake(self) -> Path:
        """Where evidence waits for the recorder."""
        (folder := self.path / "intake").mkdir(exist_ok=True)
        return folder

    def endpoint(self, name: str) -> str:
        return f"ipc://{self.path}/{name}"

    def publish(self, role: Role, status: object, alarms: tuple[Alarm, ...] = ()) -> None:
        self.keep(f"{role}.status", Snapshot(time.monotonic_ns(), os.getpid(), status, alarms))

    def keep(self, name: str, value: object) -> None:
        """A reader gets the old value or the new, never a part."""
        draft = self.path / f"{name}.draft"
        draft.write_bytes(pickle.dumps(value))
        draft.replace(self.path / name)

    def kept(self, name: str) -> Any:
        """None if there is none, or if another version of beltsort left it."""
        try:
            return pickle.loads((self.path / name).read_bytes())
        except FileNotFoundError, ImportError, AttributeError, TypeError, ValueError:
            return None

    def snapshot(self, role: Role) -> Snapshot | None:
        snapshot: Snapshot | None = self.kept(f"{role}.status")
        return snapshot

    def alarms(self) -> tuple[Alarm, ...]:
        """Those of every process."""
        snapshots = filter(None, map(self.snapshot, Role))
        return tuple(alarm for snapshot in snapshots for alarm in snapshot.alarms)

    def restarts(self) -> int:
        return self.kept(RESTARTS) or 0

    def forget(self, *patterns: str) -> None:
        for pattern in patterns:
            for path in self.path.glob(pattern):
                path.unlink()
