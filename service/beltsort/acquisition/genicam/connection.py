"""One spell of control over a camera, which is one stream of lines."""

import threading
import time
from collections.abc import Iterator
from contextlib import suppress

from beltsort.acquisition.genicam import setup
from beltsort.acquisition.genicam.aravis import Aravis, GLib
from beltsort.acquisition.genicam.layout import Layout
from beltsort.acquisition.genicam.numbering import LineClock, LineCounter
from beltsort.acquisition.source import PATIENCE_S, Exposed
from beltsort.config import GenicamSource
from beltsort.errors import CameraError

SILENT_NS = 1_000_000_000
MAX_BROKEN_FRAMES = 100
"""In a row. A triggered camera whose frames all break must not pass for a stopped belt."""
SHUTTER_PULSE_MS = 200

_CLOSE, _OPEN = "MotorShutter_PulseFwd", "MotorShutter_PulseRev"
_CONTROL_REGISTER, _CONTROLLED = 0x0A00, 0b11
_GIGABIT_NS_PER_BYTE = 8


class Connection:
    """A `Source` whose lines end, with a `fault`, when the camera is lost."""

    live = True

    def __init__(self, settings: GenicamSource, layout: Layout) -> None:
        self.fault: str | None = None
        self.settings = settings
        self.triggered = settings.trigger is not None
        self._layout = layout
        self._gige = setup.open_camera(str(settings.address))
        with setup.failing_as("could not be set up", "check its cable, or switch it off and on"):
            self.camera = setup.configure(self._gige, settings, layout)
            self.has_shutter: bool = self._gige.is_feature_available(_OPEN)
            if self.has_shutter:  # It stays as the last program left it.
                self.open_shutter()
                time.sleep(SHUTTER_PULSE_MS / 1000)
            self._stream = setup.start_stream(self._gige, settings.packet_bytes)
        self._answered_ns = time.monotonic_ns()
        self._closing = threading.Event()
        self._keeper = threading.Thread(target=self._keep, name="camera keeper", daemon=True)
        self._keeper.start()

    def references(self) -> None:
        """A camera has none of its own."""

    def exposures(self) -> Iterator[Exposed | None]:
        counter = LineCounter()
        transfer_ns = self._layout.frame_bytes * _GIGABIT_NS_PER_BYTE
        clock = LineClock(round(self.camera.exposure_ms / 2 * 1e6) + transfer_ns)
        try:
            for frame in self._frames():
                if self.fault:
                    return
                if frame is None:
                    yield None
                    continue
                frame_id, stamp_ns, data = frame
                t_ns = clock.t_ns(stamp_ns, time.monotonic_ns())
                yield Exposed(counter.line(frame_id), t_ns, self._layout.unpack(data))
        except CameraError as error:
            self.fault = str(error)

    def close_shutter(self) -> None:
        """Starts it moving. It can stick and cannot be read, so confirm it from the pixels."""
        self._pulse(_CLOSE)

    def open_shutter(self) -> None:
        self._pulse(_OPEN)

    def close(self) -> None:
        """Frees the camera for the next program, without waiting for one that is gone."""
        self._closing.set()
        self._keeper.join(PATIENCE_S * 3)

    def _pulse(self, feature: str) -> None:
        with setup.failing_as("the shutter cannot be moved", "cap or uncap the lens by hand"):
            self._gige.set_integer(feature, SHUTTER_PULSE_MS)

    def _frames(self) -> Iterator[tuple[int, int, bytes] | None]:
        """The id, timestamp and bytes of each whole frame, and None while there is none."""
        for _ in range(self._stream.get_n_buffers()[1]):  # These waited while nobody was reading.
            self._stream.push_buffer(self._stream.pop_buffer())
        broken, whole_ns = 0, time.monotonic_ns()
        while True:
            frame = None
            if buffer := self._stream.timeout_pop_buffer(round(PATIENCE_S * 1e6)):
                frame = self._hand_back(buffer)
                broken = 0 if frame else broken + 1
            if frame:
                whole_ns = time.monotonic_ns()
            else:
                self._require_alive(broken, whole_ns)
            yield frame

    def _hand_back(self, buffer: Aravis.Buffer) -> tuple[int, int, bytes] | None:
        """Copies a whole frame out first. Nothing in a broken one is trusted, not even its id."""
        try:
            data = buffer.get_data()  # As long as what came: a short frame also counts as success.
            if buffer.get_status() != Aravis.BufferStatus.SUCCESS:
                return None
            if len(data) != self._layout.frame_bytes:
                return None
            return buffer.get_frame_id(), buffer.get_timestamp(), data
        finally:
            self._stream.push_buffer(buffer)

    def _require_alive(self, broken: int, whole_ns: int) -> None:
        now_ns = time.monotonic_ns()
        overdue = not self.triggered and now_ns - whole_ns > SILENT_NS + self.camera.period_ns
        if now_ns - self._answered_ns > SILENT_NS:
            raise CameraError("has stopped answering, or has restarted; check its power and cable")
        if broken >= MAX_BROKEN_FRAMES or (overdue and broken > 1):
            raise CameraError(
                "sends only incomplete frames; check its cable, and that the network port's MTU "
                "is at least `source.packet_bytes`"
            )
        if overdue and self._answered_ns - whole_ns > SILENT_NS // 2:
            raise CameraError("answers but sends no frames; let its UDP through the firewall")

    def _keep(self) -> None:
        """Tells a silent camera from a dead one. Aravis's own heartbeat takes over 5 s to."""
        while not self._closing.wait(PATIENCE_S):
            with suppress(GLib.Error):
                if self._gige.get_device().read_register(_CONTROL_REGISTER) & _CONTROLLED:
                    self._answered_ns = time.monotonic_ns()
        with suppress(GLib.Error):
            self._gige.stop_acquisition()
        # Freeing these gives up control, and takes 12 s if the camera is gone: hence, here.
        del self._stream, self._gige
