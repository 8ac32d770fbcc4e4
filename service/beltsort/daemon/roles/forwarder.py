"""Forwards the records to the plant's database. Nothing else on the line waits for it."""

import os
import threading

from beltsort.daemon.process import BEAT_MS, Process
from beltsort.records.forward.progress import Progress

_NICENESS = 19
_PAUSE_S, _RETRY_S = 1, 2
_LAST_RECORDS_S = 3
"""What is not sent by then goes at the next start."""


def run(process: Process) -> None:
    assert process.config.forward
    progress, stopping = Progress(process.config.forward, process.config.line), threading.Event()
    process.alarms = progress.alarms
    process.beat(lambda: progress.status)
    os.nice(_NICENESS)
    # The heartbeat must go on while the server keeps this thread waiting.
    sending = threading.Thread(target=_send, args=(progress, stopping), daemon=True)
    sending.start()
    while process.running and sending.is_alive():
        process.beat(lambda: progress.status)
        list(process.commands(BEAT_MS))
    stopping.set()
    if progress.status.up and not process.orphaned:
        sending.join(_LAST_RECORDS_S)


def _send(progress: Progress, stopping: threading.Event) -> None:
    while not stopping.is_set():
        if not progress.step():
            stopping.wait(_PAUSE_S if progress.status.up else _RETRY_S)
    while progress.status.up and progress.step():
        pass
