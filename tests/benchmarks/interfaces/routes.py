"""Every route in the OpenAPI schema. A new one that reads is timed as it is; one that writes is
listed as not timed until `_changes` knows how to call it."""

import contextlib
import re
from statistics import mean, median

import numpy as np
import psutil

from beltsort.model.folder import read_card
from tests.api.uploads import npy
from tests.benchmarks import stock
from tests.benchmarks.interfaces.line import LABELLED, VERDICTS, finished
from tests.benchmarks.interfaces.timing import Row, timed

UPLOADED_LINES = {"small": 200, "large": 1500}
PAGE_ITEMS = {"small": 10, "large": 1000}
STREAMED = {"small": 100, "large": 20_000}
READ_S, WRITE_S, JOB_S = 0.1, 0.25, 2


class Caller:
    def __init__(self, line, size):
        self.line, self.size, self.rows, self.called = line, size, [], set()
        self.values = {
            "/v1/verdicts": line.kernels[0],
            "/v1/kernels": line.kernels[0],
            "/v1/lots": line.lot,
            "/v1/models": line.model,
        }
        """What goes between the braces, by the collection that a route begins with."""
        self._api = line.child("api")

    def __call__(self, route, expected_s=WRITE_S, value=None, note="", times=1, **request):
        """`route` is as in the schema, such as `GET /v1/lots/{id}`. Gives the reply."""
        method, path = route.split()
        value = value or self.values.get("/".join(path.split("/")[:3]), "none")
        url = re.sub("{.*}", str(value), path)

        def send():
            return self.line.http.request(method, url, timeout=600, **request)

        return self.time(route, send, expected_s, note, times)

    def time(self, route, work, expected_s, note="", times=1):
        """Its first time counts. That of the repeats, if any, goes in the note."""
        reply, seconds, cpu_s = timed(work, self._cpu_s)
        if times > 1 and seconds < 10 * expected_s:
            _, walls_s, cpus_s = zip(*(timed(work, self._cpu_s) for _ in range(times)), strict=True)
            again = f"then {1000 * median(walls_s):.0f} ms, {1000 * mean(cpus_s):.0f} of CPU"
            note = "; ".join(filter(None, (note, again)))
        if isinstance(reply, dict) and reply["state"] != "done":
            seconds, note = None, f"FAILED: {reply['failure']}"
        if getattr(reply, "is_error", False):
            seconds, note = None, f"REFUSED: {reply.status_code} {reply.text[-110:]}"
        self.rows.append(Row(route, self.size, seconds, expected_s, cpu_s, note))
        self.called.add(route)
        return reply

    def job(self, route, progress, expected_s, **request):
        self(route, **request)
        name = f"{route}, until done"
        return self.time(name, lambda: finished(self.line.http, progress), expected_s)

    def taken(self):
        rows, self.rows = self.rows, []
        return rows

    def _cpu_s(self):
        """The API's own, and its children's, whether they live or have ended."""
        total_s = 0
        for process in (self._api, *self._api.children(recursive=True)):
            with contextlib.suppress(psutil.NoSuchProcess):
                total_s += sum(process.cpu_times()[:4])
        return total_s


def routes(line, size):
    call, paths = Caller(line, size), line.http.get("/openapi.json").json()["paths"]
    schema = {f"{way.upper()} {path}": one for path in paths for way, one in paths[path].items()}
    call("GET /readyz", READ_S, times=3)  # Later steps take `ready` down for a while.
    with contextlib.ExitStack() as tidying:
        for step in (_streams, _uploads, _changes, _set_up):
            step(call, tidying)
            yield from call.taken()
        for route, operation in schema.items():
            if route.startswith("GET") and route not in call.called:
                _read(call, route, operation)
                yield from call.taken()
    yield from call.taken()
    yield from (Row(route, size, None, note="not timed") for route in schema.keys() - call.called)


def _read(call, route, operation):
    known = {"limit": PAGE_ITEMS[call.size], "threshold": 0.4}
    names = {parameter["name"] for parameter in operation.get("parameters", [])}
    expected_s = READ_S
    if re.search(r"verdicts\.(csv|jsonl)|\.zip", route):
        expected_s = 0.5 + VERDICTS[call.size] / 100_000
    elif route == "GET /v1/kernels/{id}/picture.png":
        expected_s = JOB_S  # The first starts a worker.
    params = {name: known[name] for name in names & known.keys()}
    call(route, expected_s, times=3 if expected_s < 5 else 1, params=params)


def _streams(call, _):
    def events(path, count):
        with call.line.http.stream("GET", path) as reply:
            for row in reply.iter_lines():
                if row.startswith("data:") and not (count := count - 1):
                    return

    count = STREAMED[call.size]
    expected_s, note = READ_S + count / 10_000, f"catching up on {count:,}"
    call.time(
        "GET /v1/verdicts/stream",
        lambda: events("/v1/verdicts/stream?after=0", count),
        expected_s,
        note,
    )
    call.time("GET /v1/belt", lambda: events("/v1/belt", 1), 0.5, "its first event")


def _uploads(call, _):
    line, wavelengths_nm = call.line, read_card(stock.model()).wavelengths_nm
    cube = npy(np.full((40, 30, len(wavelengths_nm)), 0.5, np.float32))
    form = {"wavelengths_nm": ",".join(map(str, wavelengths_nm))}
    sent = {"files": {"file": ("k.npy", cube)}, "data": form}
    call("POST /v1/inspect", JOB_S, note="a cube", times=10, **sent)
    lines = UPLOADED_LINES[call.size]
    with contextlib.ExitStack() as stack:
        paths = (stock.capture(lines) / "capture").iterdir()
        files = [("file", (path.name, stack.enter_context(path.open("rb")))) for path in paths]
        call("POST /v1/inspect", 1 + lines / 1000, note=f"{lines} lines", files=files)
    kernels = LABELLED[call.size]
    call("POST /v1/recheck", JOB_S, note=f"{kernels} kernels", times=2, json={"kernels": kernels})
    call.spare = call("POST /v1/models", JOB_S, content=line.spare_zip.read_bytes()).json()["id"]


def _changes(call, tidying):
    line, why = call.line, {"reason": "to time it"}
    call("POST /v1/models/{id}/activate", 1, call.spare)
    call("POST /v1/models/rollback", 1)
    call("PUT /v1/threshold", json={"threshold": None})
    call("PUT /v1/products/{name}", value="timed", json={"model": line.model})
    call.values["/v1/products"] = "timed"
    tidying.callback(call, "DELETE /v1/products/{name}")
    lot = call("POST /v1/lots", json={"name": "timed"}).json()["id"]
    call("POST /v1/challenge", json={"pieces": "shell", "fed": 1})
    call("POST /v1/challenge/end", 1, json={"recovered": 1})
    call("POST /v1/lots/{id}/hold", value=lot, json=why)
    call("POST /v1/lots/{id}/release", value=lot, json=why)
    call("POST /v1/lots/{id}/close", value=lot)
    call("POST /v1/drift/reset")
    call("POST /v1/tokens", json={"name": "timed", "role": "operator"})
    call("DELETE /v1/tokens/{name}", value="timed")
    call("PUT /v1/kernels/{id}/label", json={"taught": None})
    call("PUT /v1/labels", json={"taught": "good", "ids": line.kernels[:1]})
    call.job("POST /v1/teaching", "/v1/training", 5, json={})


def _set_up(call, tidying):
    http, piece = call.line.http, {"across_mm": 10, "valves": [2]}
    call("PUT /v1/mode", json={"mode": "observe"})
    call("POST /v1/valves/aim", 3)
    call("POST /v1/valves/test", json={})
    call("DELETE /v1/valves/test")
    call("POST /v1/valves/alignment", json={"pieces": [piece] * 3})
    call("PUT /v1/checklist/{step}", value="observe")
    for label in ("good", "stale"):
        call("PUT /v1/simulator", json={"feed": label})
        tray = {"label": label, "accept": label == "good", "kernels": 20}
        call.job("POST /v1/trays", "/v1/recording", 3, json=tray)
    call.values["/v1/trays"] = http.get("/v1/trays").json()["items"][0]["id"]
    tidying.callback(call, "DELETE /v1/trays/{id}")
    # Only a model that was trained here has a report.
    call.values["/v1/models"] = call.job("POST /v1/training", "/v1/training", 15)["model"]
    tidying.callback(call, "DELETE /v1/models/{id}")
    http.post("/v1/training")
    call("DELETE /v1/training")
    http.put("/v1/simulator", json={"feed": "gauge"})
    call.job("POST /v1/scale", "/v1/recording", 5, json={"diameter_mm": 40})
    call("POST /v1/recording/finish")
    call("DELETE /v1/recording")
    http.put("/v1/simulator", json={"feed": "mix"})
    call("POST /v1/calibration/{kind}", JOB_S, "dark")
    call("PUT /v1/camera", 1, json={"exposure_ms": http.get("/v1/camera").json()["exposure_ms"]})
    http.put("/v1/mode", json={"mode": "sort"})
