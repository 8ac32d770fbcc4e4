"""The simulator's belt under a small camera that can be made to fail in many ways."""

import json
import threading
import time
import uuid
from collections import deque

import numpy as np
import zmq

from beltsort.simulator.belt import Belt
from beltsort.simulator.scene import Scene
from tests.ejection.plc import be_prompt
from tests.pipeline.scenes import DARK, FULL_SCALE, KERNEL, SPAN, WAVELENGTHS_NM

SAMPLES, VIEW_MM, RATE_HZ, MM_PER_LINE, DISTANCE_LINES = 320, 300, 200, 0.5, 240
SCENE = Scene(camera="n17e", load=80, defect_rate=0.3, touching_rate=0, foreign_rate=0)
MARKED_BANDS = slice(4, 7)
_NOISE = np.random.default_rng(0).normal(0, 3, (37, len(WAVELENGTHS_NM), SAMPLES))


class Conveyor:
    """Its thread moves the belt and sends the lines. Tests set its attributes meanwhile."""

    def __init__(self, endpoint):
        self.speed = 1
        """Its share of the usual speed. The belt triggers the camera."""
        self.lamp = 1
        self.mark = None
        """A reflectance that new kernels have in the marked bands."""
        self.silent = False
        self.tamper = lambda parts: [parts]
        """Gives the messages to send in place of one with lines."""
        self.scanned_ns = []
        """When each line of the belt was under the camera."""
        self.streams = {}
        """The line of the belt at which each began."""
        self._endpoint, self._belt, self._marks = endpoint, Belt(SCENE), {}
        self._errands, self._running = deque(), True
        self.restart_camera()

    def __enter__(self):
        self._socket = zmq.Context().socket(zmq.PUSH)
        self._socket.connect(self._endpoint)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._running = False
        self._thread.join()
        self._socket.context.destroy(linger=0)

    def restart_camera(self):
        self._errands.append(self._begin_stream)

    def end_stream(self):
        self._errands.append(self._end_stream)

    def passages(self, since_ns=0):
        """Each kernel scanned since then that has reached the nozzles, and when it did."""
        times_ns = self.scanned_ns
        for truth in list(self._marks):
            line = round(truth.centroid_line)
            if line + DISTANCE_LINES < len(times_ns) and times_ns[line] >= since_ns:
                yield truth, times_ns[line + DISTANCE_LINES]

    def _run(self):
        be_prompt()
        t_ns = time.monotonic_ns()
        while self._running:
            while self._errands:
                self._errands.popleft()()
            if time.monotonic_ns() >= self._hello_due_ns:
                self._greet()
            speed = self.speed
            t_ns += round(1e9 / RATE_HZ / (speed or 1))
            time.sleep(max(t_ns - time.monotonic_ns(), 0) / 1e9)
            if speed:
                self._expose(t_ns)

    def _begin_stream(self):
        self.stream, self.silent, self._hello_due_ns = uuid.uuid4().hex, False, 0
        self.streams[self.stream] = len(self.scanned_ns)

    def _end_stream(self):
        self.exposures = len(self.scanned_ns) - self.streams[self.stream]
        self._send(self._message("end", lines=self.exposures))
        self.silent = True

    def _greet(self):
        self._hello_due_ns = time.monotonic_ns() + 10**9
        camera = {"camera": "small", "samples": SAMPLES, "wavelengths_nm": WAVELENGTHS_NM}
        camera |= {"full_scale": FULL_SCALE, "line_rate_hz": RATE_HZ, "exposure_ms": 1}
        self._send(self._message("hello", t_ns=time.monotonic_ns(), **camera))
        for kind, counts in ("dark", DARK), ("white", DARK + SPAN):
            self._send(self._message(kind, np.full_like(_NOISE[0], counts), lines=1))

    def _expose(self, t_ns):
        line = len(self.scanned_ns)
        self.scanned_ns.append(t_ns)
        counts = DARK + SPAN * self.lamp * self._reflectance(line) + _NOISE[line % len(_NOISE)]
        number = line - self.streams[self.stream]
        message = self._message("lines", counts, first_line=number, lines=1, t_ns=t_ns)
        for parts in self.tamper(message):
            self._send(parts)

    def _reflectance(self, line):
        """(bands, samples). Bad kernels have the good ones' spectrum backwards."""
        reflectance = np.full(_NOISE[0].shape, 0.1)
        for piece in self._belt.pieces(line, line):
            truth = piece.truth
            spectrum = KERNEL[:: -1 if truth.bad else 1].copy()
            if mark := self._marks.setdefault(truth, self.mark):
                spectrum[MARKED_BANDS] = mark
            samples = truth.first_sample + np.flatnonzero(piece.mask[line - truth.first_line])
            reflectance[:, samples] = spectrum[:, None]
        return reflectance

    def _message(self, kind, counts=(), **fields):
        header = {"v": 1, "type": kind, "stream": self.stream} | fields
        return [json.dumps(header).encode(), np.array(counts).astype("<u2").tobytes()]

    def _send(self, parts):
        """Like any default PUSH socket, it queues stale lines for a daemon that is away."""
        if not self.silent and self._socket.poll(0, zmq.POLLOUT):
            self._socket.send_multipart(parts)
