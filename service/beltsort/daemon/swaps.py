"""Loads a setup in a thread while the inspector sorts on, and puts it in between two messages."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from beltsort.daemon.inspection.inspection import Inspection
from beltsort.daemon.inspection.loaded import Loaded
from beltsort.daemon.process import Process
from beltsort.daemon.questions import Question
from beltsort.daemon.rundir import Role
from beltsort.errors import ModelError, RefusalError
from beltsort.recipe import Setup


class Swaps:
    def __init__(self, process: Process, inspection: Inspection) -> None:
        self._process, self._config, self._inspection = process, process.config, inspection
        self._loader = ThreadPoolExecutor(1)
        self._latest: tuple[Setup, Future[Loaded]] | None = None
        self._waiting: deque[tuple[Future[Loaded], Callable[[], None]]] = deque()
        self._pass_on()  # The inspector before this one may have died before it could.

    def prepare(self, setup: Setup, question: Question) -> None:
        """Answers whether the line could run with it."""
        self._latest = None
        loading = self._load(setup)
        self._waiting.append((loading, partial(question.answer_by, partial(self._vet, loading))))

    def take(self, setup: Setup) -> None:
        if setup.revision > self._inspection.loaded.setup.revision:
            loading = self._load(setup)
            self._waiting.append((loading, partial(self._change, loading)))

    def step(self) -> None:
        while self._waiting and self._waiting[0][0].done():
            self._waiting.popleft()[1]()

    def _change(self, loading: Future[Loaded]) -> None:
        self._inspection.change(loading.result())
        self._pass_on()
        self._process.beat(self._inspection.status, at_once=True)

    def _pass_on(self) -> None:
        """From here, so that the ejector has it before the first kernel that it applies to."""
        self._process.post.send(Role.EJECTOR, self._inspection.loaded.setup)
        if self._config.source.kind == "genicam":
            self._process.post.send(Role.ACQUISITION, self._inspection.loaded.setup)

    def _load(self, setup: Setup) -> Future[Loaded]:
        if not self._latest or self._latest[0] != setup:
            running = self._inspection.loaded
            self._latest = setup, self._loader.submit(Loaded.of, setup, self._config, running)
        return self._latest[1]

    def _vet(self, loading: Future[Loaded]) -> None:
        try:
            refusal = self._objection(loading.result())
        except ModelError as error:
            refusal = str(error)
        if refusal:
            raise RefusalError(f"{refusal}. Nothing has changed.")

    def _objection(self, new: Loaded) -> str | None:
        """Only to what changes: a lot can be closed on a line that is not ready."""
        old, watch = self._inspection.loaded.setup, self._inspection.watch
        recipe, camera = new.setup.recipe, watch and watch.stream.camera
        opens = new.setup.product and new.setup.lot != old.lot
        if self._config.source.kind == "simulator" and new.config.line != self._config.line:
            return "the simulated belt has one speed, which is `line.belt_speed_mm_s`"
        if opens and recipe.exposure_ms and self._config.source.kind != "genicam":
            if not camera:
                return "no camera has said hello, so its exposure is not known to be the product's"
            if wrong := new.wrong_exposure(camera):
                return wrong
        if camera and (opens or recipe != old.recipe):
            return new.misfit(camera) or new.too_slow(camera)
        return None
