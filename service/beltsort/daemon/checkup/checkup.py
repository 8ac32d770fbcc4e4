"""Runs every check, whatever the others find. A running line is asked, and its devices let be."""

import contextlib
from collections.abc import Iterable, Iterator

from beltsort.config import Config
from beltsort.daemon.checkup.devices import (
    check_actuator,
    check_port,
    check_state_dir,
    check_tls,
    find_camera,
)
from beltsort.daemon.checkup.fit import check_model
from beltsort.daemon.checkup.records import check_forward, check_records
from beltsort.daemon.checkup.result import Grade, Result
from beltsort.daemon.checkup.timing import check_reach, check_timing
from beltsort.daemon.inspection.loaded import Loaded
from beltsort.daemon.post import Post
from beltsort.daemon.requests import WhichCamera
from beltsort.daemon.rundir import Role, RunDir
from beltsort.daemon.view import LineView
from beltsort.errors import BeltsortError
from beltsort.records.setup import stored_setup
from beltsort.wire import Camera

ALIVE_S = 10


class Checkup:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._camera: Camera | None = None
        self._loaded: Loaded | None = None

    def results(self) -> Iterator[Result]:
        yield from _caught("model", self._take_up_product())
        config, run_dir = self._config, RunDir.found(self._config)
        snapshots = [run_dir.snapshot(role) for role in Role] if run_dir else []
        if run_dir and any(each and each.age_s < ALIVE_S for each in snapshots):
            yield from _caught("line", self._running(run_dir))
        else:
            yield from _caught("state", check_state_dir(config))
            yield from _caught("api", check_port(config))
            yield from _caught("actuator", check_actuator(config))
            yield from _caught("camera", self._idle_camera())
        yield from _caught("tls", check_tls(config))
        yield from _caught("records", check_records(config))
        yield from check_forward(config)
        yield from check_reach(config)
        yield from check_timing(config, self._camera)
        if self._loaded and self._loaded.model:
            yield from _caught("model", check_model(self._loaded, self._camera))

    def _running(self, run_dir: RunDir) -> Iterator[Result]:
        with contextlib.closing(Post(run_dir)) as post:
            line = LineView(self._config, run_dir, post)
            if reasons := line.status().reasons:
                yield Result(Grade.WARNING, "line", f"running, not ready: {'; '.join(reasons)}")
            else:
                yield Result(Grade.OK, "line", "running and ready")
            self._camera = line.ask(Role.INSPECTOR, WhichCamera(), ALIVE_S)
        yield self._described_camera()

    def _idle_camera(self) -> Iterator[Result]:
        self._camera = find_camera(self._config)
        yield self._described_camera()

    def _described_camera(self) -> Result:
        if not (camera := self._camera):
            words = "unknown until it has said hello; check again while the line runs"
            return Result(Grade.WARNING, "camera", words)
        shape = f"{camera.samples} samples x {len(camera.wavelengths_nm)} bands"
        words = f"{camera.camera}, {shape}, {camera.line_rate_hz:g} lines/s"
        return Result(Grade.OK, "camera", words + ", simulated" * camera.simulated)

    def _take_up_product(self) -> Iterator[Result]:
        """The stored product's model and settings count, as they do for the daemon."""
        setup = stored_setup(self._config)
        self._config = setup.recipe.applied_to(self._config)
        self._loaded = Loaded.of(setup, self._config)
        if not self._loaded.model:
            words = "none, so the line can only take references and record; set `model.path`"
            yield Result(Grade.WARNING, "model", words)


def _caught(subject: str, results: Iterable[Result]) -> Iterator[Result]:
    try:
        yield from results
    except BeltsortError as error:
        yield Result(Grade.FAILED, subject, str(error))
