"""How long the disk has room for the records."""

import math
import shutil
from collections import deque
from pathlib import Path

from sqlalchemy import Connection

_DAY_S = 86_400


class Forecast:
    """From how the records have grown over the last day. Give it a reading each minute."""

    def __init__(self, state_dir: Path) -> None:
        self._state_dir = state_dir
        self._readings: deque[tuple[float, int]] = deque(maxlen=24 * 60)

    def days_left(self, connection: Connection, now_s: float) -> float | None:
        """None while they do not grow."""
        size, pages, spare = (
            connection.exec_driver_sql(f"PRAGMA {name}").scalar_one()
            for name in ("page_size", "page_count", "freelist_count")
        )
        self._readings.append((now_s, (pages - spare) * size))
        (first_s, first_bytes), (_, last_bytes) = self._readings[0], self._readings[-1]
        if last_bytes <= first_bytes:
            return None
        room = shutil.disk_usage(self._state_dir).free + spare * size
        days: float = room / (last_bytes - first_bytes) * (now_s - first_s) / _DAY_S
        return math.floor(10 * days) / 10
