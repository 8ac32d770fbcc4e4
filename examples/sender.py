"""Feeds an `external` source, as docs/wire.md describes: python sender.py tcp://127.0.0.1:5555

`stream` needs only pyzmq and NumPy. Put your own camera in `main`, where the simulator stands in.
"""

import contextlib
import itertools
import json
import sys
import time
import uuid

import zmq


def stream(endpoint, camera, dark, white, grab):
    """`camera` holds the fields of `hello`, and `dark` and `white` are (lines, bands, samples).

    `grab` yields each exposure's number, its monotonic time, and its (bands, samples) counts.
    """
    common = {"v": 1, "stream": uuid.uuid4().hex}
    with zmq.Context() as context, context.socket(zmq.PUSH) as socket:
        socket.immediate, socket.linger = True, 1000
        socket.connect(endpoint)
        socket.poll(flags=zmq.POLLOUT)  # Wait for the daemon.

        def send(kind, pixels=None, **fields):
            header = json.dumps(common | {"type": kind} | fields).encode()
            payload = b"" if pixels is None else pixels.astype("<u2").tobytes()
            with contextlib.suppress(zmq.Again):  # Never wait: skipped lines are counted as lost.
                socket.send_multipart([header, payload], zmq.NOBLOCK)

        send("hello", t_ns=time.monotonic_ns(), **camera)
        send("dark", dark, lines=len(dark))
        send("white", white, lines=len(white))
        greeted_s, number = time.monotonic(), -1
        with contextlib.suppress(KeyboardInterrupt):
            for number, t_ns, line in grab():
                send("lines", line, first_line=number, lines=1, t_ns=t_ns)
                if time.monotonic() > greeted_s + 1:
                    send("hello", t_ns=time.monotonic_ns(), **camera)
                    greeted_s = time.monotonic()
        send("end", lines=number + 1)


def main(endpoint, line_rate_hz=100):
    from beltsort.simulator.camera import SimulatedCamera
    from beltsort.simulator.scene import Scene

    simulated = SimulatedCamera(Scene(camera="n17e", defect_rate=0.2))
    camera = {
        "camera": "example",
        "samples": simulated.profile.samples,
        "wavelengths_nm": simulated.profile.wavelengths_nm,
        "full_scale": simulated.profile.full_scale,
        "line_rate_hz": line_rate_hz,
        "exposure_ms": simulated.profile.exposure_ms,
        "simulated": True,  # A real camera leaves this out.
    }

    def grab():
        start_ns = time.monotonic_ns()
        for number in itertools.count():
            t_ns = start_ns + number * 10**9 // line_rate_hz
            time.sleep(max(t_ns - time.monotonic_ns(), 0) / 1e9)
            yield number, t_ns, simulated.lines(number, 1)[0]

    stream(endpoint, camera, simulated.dark(16), simulated.white(16), grab)


if __name__ == "__main__":
    main(sys.argv[1])
