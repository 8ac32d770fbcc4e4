"""What the inspector is asked to do beside sorting: take a reference, or feed a recording."""

import time
from typing import Protocol

import zmq

from beltsort.acquisition.shutter import KeepShut
from beltsort.acquisition.source import Exposed
from beltsort.daemon.inspection.inspection import Inspection
from beltsort.daemon.inspection.taking import Taking
from beltsort.daemon.inspection.watch import Watch
from beltsort.daemon.process import Process
from beltsort.daemon.questions import Question
from beltsort.daemon.recording import Recordable
from beltsort.daemon.requests import Glimpse, TakeReference, Tap, WhichCamera
from beltsort.daemon.rundir import Role
from beltsort.errors import CaptureError, RefusalError
from beltsort.status import ReferenceKind
from beltsort.wire import Camera, Counts

MAX_ERRANDS = 4
SHUTTER_NS = 700_000_000
"""From asking the shutter to move to its having done so, with time to spare."""
REFERENCE_NS = 10_000_000_000
TAP_BYTES, TAP_BLOCKED_NS = 128 << 20, 5_000_000_000


class _Errand(Protocol):
    watch: Watch
    done: bool

    def hear(self, exposed: Exposed) -> None: ...

    def step(self) -> None:
        """Ten times a second."""

    def end(self, cause: str) -> None: ...


class Errands:
    def __init__(self, process: Process, inspection: Inspection) -> None:
        self._process, self._inspection = process, inspection
        self._running: list[_Errand] = []
        self._reference: _Reference | None = None
        """The latest, which may be done."""
        self._newest: tuple[Watch | None, Exposed] | None = None
        inspection.overhear = self._hear

    def begin(self, question: Question) -> None:
        watch, request = self._inspection.watch, question.request
        if isinstance(request, WhichCamera):
            question.answer(watch.stream.camera if watch else None)
            return
        try:
            if not watch or watch.stream.ended or watch.stream.silent(time.monotonic_ns()):
                raise RefusalError("no camera is sending; start it, and try again")
            if isinstance(request, Glimpse):
                question.answer(self._glimpse(watch))
                return
            if len(self._running) >= MAX_ERRANDS:
                raise RefusalError("too many recordings are under way; wait for one to end")
            if isinstance(request, Tap):
                self._running.append(_Recording(self._process, watch, question, request))
            elif isinstance(request, TakeReference):
                self._running.append(self._take_reference(watch, question, request.kind))
        except RefusalError as error:
            question.answer(error)

    def _take_reference(self, watch: Watch, question: Question, kind: ReferenceKind) -> _Errand:
        last = self._reference
        if last and not last.done:
            raise RefusalError("another reference is being taken; wait for it")
        # A dark is answered while its shutter is still closed, and a white must not see that.
        earliest_ns = last.shut_until_ns + SHUTTER_NS if last and last.shut_until_ns else 0
        self._reference = _Reference(self._process, watch, question, kind, earliest_ns)
        return self._reference

    def _glimpse(self, watch: Watch) -> tuple[Camera, int, Counts]:
        if not self._newest or self._newest[0] is not watch:
            raise RefusalError("the camera has sent no line; if the belt triggers it, run the belt")
        first_line, _, lines = self._newest[1]
        return watch.stream.camera, first_line + len(lines) - 1, lines[-1]

    def _hear(self, exposed: Exposed) -> None:
        self._newest = self._inspection.watch, exposed
        for errand in self._running:
            if not errand.done and errand.watch is self._inspection.watch:
                errand.hear(exposed)

    def step(self) -> None:
        for errand in [each for each in self._running if not each.done]:
            if errand.watch is not self._inspection.watch or errand.watch.stream.ended:
                errand.end("the camera's stream ended")
            else:
                errand.step()
        self._running = [errand for errand in self._running if not errand.done]


class _Reference:
    def __init__(
        self,
        process: Process,
        watch: Watch,
        question: Question,
        kind: ReferenceKind,
        earliest_ns: int,
    ) -> None:
        self.watch, self.done, self.shut_until_ns = watch, False, 0
        self._process, self._question, self._kind = process, question, kind
        self._shuts = kind == "dark" and process.config.source.kind in ("genicam", "simulator")
        start_ns = max(time.monotonic_ns() + self._shuts * SHUTTER_NS, earliest_ns)
        self._taking = Taking(watch.stream.camera, start_ns)
        self._until_ns = start_ns + REFERENCE_NS
        if self._shuts:
            watch.paused = "the dark reference is being taken"

    def hear(self, exposed: Exposed) -> None:
        try:
            if (mean := self._taking.add(exposed)) is not None:
                self.watch.take_reference(self._kind, mean)
                self._answer(None)
        except CaptureError as error:
            self.end(str(error))

    def step(self) -> None:
        if time.monotonic_ns() > self._until_ns:
            self.end("the camera sent too few lines; if the belt triggers it, run the belt")
        elif self._shuts:
            self.shut_until_ns = time.monotonic_ns() + SHUTTER_NS
            self._process.post.send(Role.ACQUISITION, KeepShut(self.shut_until_ns))

    def end(self, cause: str) -> None:
        self._answer(RefusalError(f"the {self._kind} reference was not taken: {cause}"))

    def _answer(self, refusal: RefusalError | None) -> None:
        self.done, self.watch.paused = True, None
        calibration = self.watch.references.calibration
        self._question.answer(
            refusal or (calibration.id if calibration else None, self.watch.references.status())
        )


class _Recording:
    """Copies lines to `record`. It never waits: what finds no room is a gap in the recording."""

    def __init__(self, process: Process, watch: Watch, question: Question, tap: Tap) -> None:
        references, camera = watch.references, watch.stream.camera
        if fault := references.fault(time.monotonic_ns()):
            raise RefusalError(f"a capture needs its references, and {fault}")
        self.watch, self.done, self._calibration = watch, False, references.calibration
        self._socket = process.post.context.socket(zmq.PUSH)
        self._socket.sndhwm = min(TAP_BYTES // camera.line_bytes, 20_000)
        self._socket.immediate = True
        self._socket.connect(tap.endpoint)
        self._room_ns = time.monotonic_ns()
        question.answer(Recordable(camera, *(one.mean for one in references.pair.values())))

    def hear(self, exposed: Exposed) -> None:
        if self.watch.references.calibration is not self._calibration:
            self.end("the references changed")
            return
        first_line, t_ns, lines = exposed
        period_ns = self.watch.stream.camera.period_ns
        for index in range(len(lines)):
            one = Exposed(first_line + index, t_ns + round(index * period_ns), lines[index, None])
            if not self._send(one):
                return

    def step(self) -> None:
        if self._socket.poll(0, zmq.POLLOUT):
            self._room_ns = time.monotonic_ns()
        elif time.monotonic_ns() - self._room_ns > TAP_BLOCKED_NS:
            self.end("nobody took the lines")

    def end(self, cause: str) -> None:
        self._send(cause)
        self._socket.close(linger=TAP_BLOCKED_NS // 1_000_000)
        self.done = True

    def _send(self, message: object) -> bool:
        if room := bool(self._socket.poll(0, zmq.POLLOUT)):
            self._socket.send_pyobj(message, zmq.NOBLOCK, protocol=5)
        return room
