"""The daemon's log: one JSON object a line, or plain words on a terminal."""

import json
import logging
import os
import sys
from datetime import UTC, datetime

from beltsort.verdict import rfc3339

_SYSLOG_PRIORITY = {logging.INFO: 6, logging.WARNING: 4, logging.ERROR: 3}
_CRITICAL = 2


def log_to_stderr(line: str, process: str) -> None:
    """An entry's own fields are given as `extra={"fields": {...}}`."""
    handler = logging.StreamHandler()
    words = logging.Formatter(f"%(asctime)s %(levelname)s {process}: %(message)s")
    handler.setFormatter(words if sys.stderr.isatty() else _Structured(line, process))
    logging.basicConfig(handlers=[handler])
    logging.getLogger("beltsort").setLevel(logging.INFO)
    logging.captureWarnings(True)
    sys.excepthook = lambda *error: logging.critical("the process has crashed", exc_info=error)


class _Structured(logging.Formatter):
    def __init__(self, line: str, process: str) -> None:
        super().__init__()
        self._origin, self._to_journal = {"line": line, "process": process}, _is_journal()

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": rfc3339(datetime.fromtimestamp(record.created, UTC)),
            "level": record.levelname.lower(),
            **self._origin,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        # The journal takes this prefix off, and `journalctl --priority` goes by it.
        prefix = f"<{_SYSLOG_PRIORITY.get(record.levelno, _CRITICAL)}>" if self._to_journal else ""
        return prefix + json.dumps(entry)


def _is_journal() -> bool:
    """The variable alone proves nothing: a desktop's every program inherits it."""
    stderr = os.fstat(2)
    return os.environ.get("JOURNAL_STREAM") == f"{stderr.st_dev}:{stderr.st_ino}"
