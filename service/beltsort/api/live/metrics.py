"""The line's snapshots as Prometheus metrics. Every counter is there from zero."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from importlib.metadata import version
from itertools import accumulate

from prometheus_client import Metric
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    InfoMetricFamily,
)
from prometheus_client.registry import Collector

from beltsort.api.line import Line
from beltsort.status import (
    LATENCY_BUCKETS_MS,
    EjectorStatus,
    ForwardStatus,
    InspectorStatus,
    Latencies,
    LineStatus,
    Mode,
    RecorderStatus,
)
from beltsort.verdict import Decision, Ejection, Reason

_VERSION = version("beltsort")
_DAY_S = 86_400


@dataclass(eq=False)
class LineCollector(Collector):
    line: Line

    def collect(self) -> Iterator[Metric]:
        status = self.line.status()
        yield from _line(status)
        yield from _inspection(status.inspector)
        yield from _light(status.inspector)
        yield from _ejection(status.ejector)
        yield from _recording(status.recorder)
        if status.forward:
            yield from _forwarding(status.forward)


def _line(status: LineStatus) -> Iterator[Metric]:
    simulated = str(status.inspector.simulated).lower()
    labels = {"name": status.name, "version": _VERSION, "simulated": simulated}
    yield InfoMetricFamily("beltsort_line", "The line, and whether its stream is real.", labels)
    yield _gauge("line_ready", "1 while `ready` is up.", status.ready)
    modes = GaugeMetricFamily("beltsort_line_mode", "1 for the present mode.", labels=["mode"])
    for mode in Mode:
        modes.add_metric([mode], mode == status.mode)
    yield modes
    yield _gauge("alarms", "Alarms that stand.", len(status.alarms))
    alarms = GaugeMetricFamily("beltsort_alarm", "1 for each alarm that stands.", labels=["code"])
    for code in sorted({alarm.code for alarm in status.alarms}):
        alarms.add_metric([code], 1)
    yield alarms
    yield _counter("restarts", "Processes that died or hung, and were replaced.", status.restarts)


def _inspection(status: InspectorStatus) -> Iterator[Metric]:
    yield _counter("lines", "Lines inspected.", status.lines_inspected)
    yield _counter("lines_lost", "Lines exposed but not inspected.", status.lines_lost)
    yield _counter("bad_messages", "Messages that could not be used.", status.bad_messages)
    yield _counter("dropped_messages", "Stray, repeated or late messages.", status.dropped_messages)
    verdicts = CounterMetricFamily("beltsort_verdicts", "Kernels.", labels=["decision", "reason"])
    verdicts.add_metric([Decision.ACCEPT, Reason.MODEL], status.accepted)
    for reason in Reason:
        verdicts.add_metric([Decision.REJECT, reason], status.rejected.get(reason, 0))
    yield verdicts
    yield _latency(status.latencies)
    if status.model:
        labels = asdict(status.model) | {"simulated": str(status.model.simulated).lower()}
        yield InfoMetricFamily("beltsort_model", "The model in use.", labels)


def _latency(latencies: Latencies) -> Metric:
    bounds_s = [*(str(ms / 1000) for ms in LATENCY_BUCKETS_MS), "+Inf"]
    return HistogramMetricFamily(
        "beltsort_decision_latency_seconds",
        "From the exposure of a kernel's last line to its decision.",
        buckets=list(zip(bounds_s, accumulate(latencies.counts), strict=True)),
        sum_value=latencies.sum_ms / 1000,
    )


def _light(status: InspectorStatus) -> Iterator[Metric]:
    """Left out while they are not known."""
    if status.light is not None:
        yield _gauge("light_ratio", "The belt's brightness over that at the white.", status.light)
    if status.references:
        first_s = min(reference.expires for reference in status.references).timestamp()
        yield _gauge("references_expiry_timestamp_seconds", "When the first runs out.", first_s)


def _ejection(status: EjectorStatus) -> Iterator[Metric]:
    outcomes = CounterMetricFamily("beltsort_ejections", "Rejects settled.", labels=["outcome"])
    outcomes.add_metric([Ejection.FIRED], status.fired)
    outcomes.add_metric([Ejection.MISSED], status.missed)
    yield outcomes
    yield _gauge("ejections_scheduled", "Rejects on their way to the nozzles.", status.scheduled)
    yield _gauge("actuator_reply_seconds", "Its usual time for a write.", status.reply_ms / 1000)
    yield _gauge("ejector_realtime", "1 if it was granted real-time priority.", status.realtime)


def _recording(status: RecorderStatus) -> Iterator[Metric]:
    yield _counter("verdicts_stored", "Verdicts committed.", status.stored)
    yield _gauge("verdicts_waiting", "Verdicts not yet committed.", status.waiting)
    yield _gauge("evidence_bytes", "Kernels' pixels on disk.", status.evidence_bytes)
    days = math.inf if status.disk_days_left is None else status.disk_days_left
    yield _gauge("disk_left_seconds", "Until verdicts fill the disk.", days * _DAY_S)


def _forwarding(status: ForwardStatus) -> Iterator[Metric]:
    yield _gauge("forward_up", "1 while the plant's database takes the records.", status.up)
    yield _gauge("forward_backlog_rows", "Verdicts and events not yet forwarded.", status.backlog)
    yield _gauge("forward_lag_seconds", "The age of the oldest not yet forwarded.", status.lag_s)
    yield _counter("forwarded_rows", "Verdicts and events forwarded.", status.forwarded)


def _counter(name: str, meaning: str, value: int) -> Metric:
    return CounterMetricFamily(f"beltsort_{name}", meaning, value)


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"beltsort_{name}", meaning, value)
