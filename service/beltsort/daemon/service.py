"""A line as a service: it runs until told to stop, and keeps the log and systemd informed."""

import contextlib
import os
import socket
from importlib.metadata import version

from beltsort.config import Config
from beltsort.daemon.changes import ChangeLog, log_change, readiness
from beltsort.daemon.signals import StopRequest
from beltsort.daemon.supervisor import Daemon

LOOK_S = 0.2


def run_line(config: Config) -> None:
    stop, changes = StopRequest(), ChangeLog()
    with Daemon(config) as daemon:
        address = f"Line {config.line.name} is at {daemon.url}/"
        log_change("start", address, url=daemon.url, version=version("beltsort"))
        # Every process is up. Whether the line may be fed is not systemd's to wait for.
        notify_systemd("READY=1")
        while not stop:
            status = daemon.line.status()
            changes.see(status)
            notify_systemd("WATCHDOG=1", f"STATUS={' '.join(readiness(status).split())}")
            daemon.watch(LOOK_S)
        notify_systemd("STOPPING=1", "STATUS=finishing what is on the belt")
    log_change("stop", f"Line {config.line.name} has stopped")


def notify_systemd(*assignments: str) -> None:
    """As sd_notify does, but it never waits: a busy systemd must not hold up a restart."""
    if not (address := os.environ.get("NOTIFY_SOCKET")):
        return
    abstract = "\0" + address[1:] if address.startswith("@") else None
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link, contextlib.suppress(OSError):
        link.sendto("\n".join(assignments).encode(), socket.MSG_DONTWAIT, abstract or address)
