"""What the recorder does between commits: evidence, retention, drift and the disk's forecast."""

from datetime import UTC, datetime
from pathlib import Path

from beltsort.config import Config
from beltsort.errors import StoreError
from beltsort.records.evidence import Evidence
from beltsort.records.forecast import Forecast
from beltsort.records.forward.marks import read_marks
from beltsort.records.retention import Retention
from beltsort.records.store import Store
from beltsort.records.tables import MAX_ID
from beltsort.records.usual import DriftWatch
from beltsort.status import Alarm

_STEP_S, _FORECAST_S = 0.5, 60
_MB = 1_000_000


class Upkeep:
    """None of it is needed for sorting, so a failure here is an alarm and not a fault."""

    def __init__(self, store: Store, config: Config, intake_dir: Path) -> None:
        settings, state_dir = config.records, config.line.state_dir
        self.disk_days_left: float | None = None
        self._store, self._config = store, config
        self.evidence = Evidence(store, state_dir, intake_dir, round(settings.evidence_mb * _MB))
        keep_days = settings.keep_accepted_days
        self._retention = Retention(store, keep_days) if keep_days else None
        self._drift, self._forecast = DriftWatch(store), Forecast(state_dir)
        self._step_due_s = self._forecast_due_s = 0.0
        self._failure: str | None = None

    @property
    def alarms(self) -> tuple[Alarm, ...]:
        alarms, alarm_days = list(self._drift.alarms), self._config.records.disk_alarm_days
        if self.disk_days_left is not None and self.disk_days_left < alarm_days:
            words = f"the disk has room for about {self.disk_days_left} more days of verdicts"
            advice = "Free some space, or set `records.keep_accepted_days`."
            advice += " No verdict is deleted before it is forwarded." * bool(self._config.forward)
            alarms.append(Alarm(code="disk", words=words, advice=advice))
        if self._failure:
            words = f"evidence, retention or the drift watch has stopped: {self._failure}"
            alarms.append(Alarm(code="upkeep", words=words, advice="Check `state_dir`."))
        return tuple(alarms)

    def step(self, now_s: float, at_once: bool = False) -> None:
        if at_once or now_s >= self._step_due_s:
            self._step_due_s = now_s + _STEP_S
            try:
                self._work(now_s)
                self._failure = None
            except (StoreError, OSError) as error:
                self._failure = str(error)

    def _last_dispensable(self) -> int:
        config = self._config
        return read_marks(config.line.state_dir)["verdicts"] if config.forward else MAX_ID

    def _work(self, now_s: float) -> None:
        if self._retention:
            self._retention.step(datetime.now(UTC), self._last_dispensable())
        self._drift.step()
        if now_s >= self._forecast_due_s:
            self._forecast_due_s = now_s + _FORECAST_S
            with self._store.reading() as connection:
                self.disk_days_left = self._forecast.days_left(connection, now_s)
        self.evidence.collect()
