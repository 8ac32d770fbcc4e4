"""The running line from outside: its processes' snapshots put together, and all its controls."""

import threading
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from beltsort.config import Config
from beltsort.daemon.mode import store_mode, stored_mode
from beltsort.daemon.post import Post
from beltsort.daemon.questions import Question
from beltsort.daemon.requests import (
    AimAtPiece,
    EndTest,
    Glimpse,
    KeepFilming,
    Stage,
    SweepValves,
    TakeReference,
)
from beltsort.daemon.rundir import Role, RunDir
from beltsort.errors import BeltsortError
from beltsort.recipe import Setup
from beltsort.status import (
    AcquisitionStatus,
    AimedPiece,
    ForwardStatus,
    InspectorStatus,
    LineStatus,
    Mode,
    RecorderStatus,
    ReferenceKind,
    ReferenceStatus,
    Staging,
)

if TYPE_CHECKING:  # These bring NumPy, which would double the memory of the supervisor.
    from beltsort.pipeline.strip import Strip
    from beltsort.wire import Camera, Counts

EJECTOR_SILENT_S = 0.75
CONFIRM_S = 2
LOAD_S = 25
REFERENCE_S = 15
FILM_NS = 2_000_000_000
"""How long the inspector goes on filming after the last look at the belt."""

_KEPT_BY_EJECTOR = ("lines_inspected", "lines_lost", "accepted", "rejected", "latencies")


class LineView:
    """The API's `Line`."""

    pass_recorder = "beltsort.daemon.passes"

    def __init__(self, config: Config, run_dir: RunDir, post: Post) -> None:
        self._config, self._run_dir, self._post = config, run_dir, post
        self._switching, self._posting = threading.Lock(), threading.Lock()
        self._strips: deque[Strip] = deque(maxlen=20)
        self._filming_until_ns = 0

    def status(self) -> LineStatus:
        line, acquisition = self._ejectors_view(), self._latest(Role.ACQUISITION, AcquisitionStatus)
        if acquisition.fault and not line.ready:
            line = replace(line, reasons=(acquisition.fault, *line.reasons))
        return replace(
            line,
            alarms=self._run_dir.alarms(),
            restarts=self._run_dir.restarts(),
            acquisition=acquisition,
            inspector=replace(
                self._latest(Role.INSPECTOR, InspectorStatus),
                **{name: getattr(line.inspector, name) for name in _KEPT_BY_EJECTOR},
            ),
            recorder=self._latest(Role.RECORDER, RecorderStatus),
            forward=self._latest(Role.FORWARDER, ForwardStatus) if self._config.forward else None,
        )

    def add_strip(self, strip: Strip) -> None:
        self._strips.append(strip)

    def strips(self) -> list[Strip]:
        if (now_ns := time.monotonic_ns()) > self._filming_until_ns - FILM_NS // 2:
            self._filming_until_ns = now_ns + FILM_NS
            self._send(Role.INSPECTOR, KeepFilming(self._filming_until_ns))
        return [self._strips.popleft() for _ in range(len(self._strips))]

    def set_mode(self, mode: Mode) -> None:
        """The ejector hears first, so that a slow or full disk cannot hold up a stop."""
        with self._switching:
            self._send(Role.EJECTOR, mode)
            store_mode(self._config, mode)
            until_s = time.monotonic() + CONFIRM_S
            while self._ejectors_view().ejector.chosen_mode is not mode:
                if time.monotonic() > until_s:
                    raise BeltsortError("the ejector does not answer; it will restart in that mode")
                time.sleep(0.005)

    def take_reference(self, kind: ReferenceKind) -> tuple[str | None, tuple[ReferenceStatus, ...]]:
        calibration, references = self.ask(Role.INSPECTOR, TakeReference(kind), REFERENCE_S)
        return calibration, references

    def glimpse(self) -> tuple[Camera, int, Counts]:
        camera, number, line = self.ask(Role.INSPECTOR, Glimpse())
        return camera, number, line

    def stage(self, changes: dict[str, Any]) -> Staging:
        staging: Staging = self.ask(Role.ACQUISITION, Stage(changes))
        return staging

    def test_valves(self, valves: Sequence[int], pulse_ms: float, every_ms: float) -> float:
        seconds: float = self.ask(Role.EJECTOR, SweepValves(tuple(valves), pulse_ms, every_ms))
        return seconds

    def aim_at_piece(self, patience_s: float) -> AimedPiece:
        piece: AimedPiece = self.ask(Role.EJECTOR, AimAtPiece(patience_s), patience_s + CONFIRM_S)
        return piece

    def prepare(self, setup: Setup) -> None:
        self.ask(Role.INSPECTOR, setup, LOAD_S)

    def take(self, setup: Setup) -> None:
        self._send(Role.INSPECTOR, setup)
        until_s = time.monotonic() + LOAD_S
        while self._latest(Role.INSPECTOR, InspectorStatus).revision < setup.revision:
            if time.monotonic() > until_s:
                raise BeltsortError("the change is stored, but the inspector has yet to take it")
            time.sleep(0.005)

    def end_valve_test(self) -> None:
        self.ask(Role.EJECTOR, EndTest())

    def ask(self, role: Role, request: object, patience_s: float = CONFIRM_S) -> Any:
        """The process's answer. Raises its refusal. Any thread may ask, and waits meanwhile."""
        question = Question.about(request, self._run_dir.path, patience_s)
        self._send(role, question)
        try:
            return question.wait()
        except TimeoutError:
            raise BeltsortError(f"the {role} process does not answer; try again") from None

    def _send(self, role: Role, message: object) -> None:
        with self._posting:
            self._post.send(role, message)

    def _ejectors_view(self) -> LineStatus:
        """It owns `ready` and the mode."""
        snapshot = self._run_dir.snapshot(Role.EJECTOR)
        down = ("the ejector is not running",)
        if not snapshot or not isinstance(snapshot.status, LineStatus):
            mode = stored_mode(self._config)
            return LineStatus(name=self._config.line.name, ready=False, reasons=down, mode=mode)
        if snapshot.age_s > EJECTOR_SILENT_S:
            return replace(snapshot.status, ready=False, reasons=down)
        return snapshot.status

    def _latest[Status](self, role: Role, kind: type[Status]) -> Status:
        snapshot = self._run_dir.snapshot(role)
        return snapshot.status if snapshot and isinstance(snapshot.status, kind) else kind()
