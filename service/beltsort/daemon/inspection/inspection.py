"""Hands each message to the live stream's watch, and sums up for the ejector and the status."""

import itertools
import logging
from collections.abc import Callable

from beltsort import wire
from beltsort.acquisition.receiver import Arrival
from beltsort.acquisition.source import Exposed
from beltsort.acquisition.streams import Dropped, Streams
from beltsort.daemon.inspection.film import Film
from beltsort.daemon.inspection.keeper import Keeper
from beltsort.daemon.inspection.ledger import Ledger
from beltsort.daemon.inspection.loaded import Loaded
from beltsort.daemon.inspection.watch import Watch
from beltsort.ejection.report import Report, Stamp
from beltsort.errors import WireError
from beltsort.model.session import Model
from beltsort.pipeline.strip import Strip
from beltsort.status import Alarm, InspectorStatus, ModelStatus

log = logging.getLogger(__name__)


class Inspection:
    def __init__(self, loaded: Loaded, keeper: Keeper, now_ns: Callable[[], int]) -> None:
        self.loaded, self._keeper, self._now_ns = loaded, keeper, now_ns
        self._streams, self._ledger = Streams(loaded.config.source.local), Ledger()
        self.watch: Watch | None = None
        self.overhear: Callable[[Exposed], None] = lambda _: None
        """Is given the live stream's lines, after they have been inspected."""
        self._numbers = itertools.count()
        self._reported_to: Stamp | None = None
        self._reports: list[Report] = []
        self._bad = self._dropped = 0
        self._last_bad: str | None = None
        self._last_dropped: str | None = None

    def take(self, arrival: Arrival) -> None:
        try:
            for message in self._streams.admit(wire.decode(arrival.parts), arrival.t_ns):
                self._act(message, arrival.t_ns)
        except WireError as error:
            self._bad, self._last_bad = self._bad + 1, str(error)
            if self._bad.bit_count() == 1:  # Ever more rarely, or garbage would flood the log.
                log.warning("bad message %d: %r", self._bad, self._last_bad)
        except Dropped as dropped:
            self._dropped, self._last_dropped = self._dropped + 1, str(dropped)

    def change(self, loaded: Loaded) -> None:
        self.loaded = loaded
        if self.watch:
            self.watch.change(loaded)

    def wait(self) -> None:
        """For when no message has come."""
        if self.watch:
            self.watch.wait()

    def finish(self) -> None:
        if self.watch:
            self.watch.finish()

    def reports(self) -> list[Report]:
        """All that is new: one report, and one more for each change of stream."""
        reports, self._reports = [*self._reports, self._report()], []
        return reports

    def strip(self, wanted: bool) -> Strip | None:
        """The belt since the last call, if it was wanted then too."""
        if not (watch := self.watch):
            return None
        film = watch.film
        watch.film = (film or Film(watch.stream)) if wanted else None
        return film.cut(self.loaded.config.line, watch.references.calibration) if film else None

    def alarms(self) -> tuple[Alarm, ...]:
        return self.watch.alarms() if self.watch else ()

    def status(self) -> InspectorStatus:
        watch, model = self.watch, self.loaded.model
        calibration = watch.references.calibration if watch else None
        return InspectorStatus(
            stream=watch.stream.id if watch else None,
            camera=watch.stream.camera.camera if watch else None,
            simulated=watch.stream.camera.simulated if watch else False,
            model=_describe(model) if model else None,
            calibration=calibration.id if calibration else None,
            references=watch.references.status() if watch else (),
            light=watch.lookout.light if watch and watch.lookout else None,
            revision=self.loaded.setup.revision,
            evidence_skipped=self._keeper.skipped,
            bad_messages=self._bad,
            last_bad_message=self._last_bad,
            dropped_messages=self._dropped,
            last_dropped_message=self._last_dropped,
        )

    def _act(self, message: wire.Message, arrived_ns: int) -> None:
        header, watch = message.header, self._live_watch()
        match header:
            case wire.Exposures():
                exposed = watch.stream.new_lines(header, message.payload, arrived_ns)
                watch.take_lines(exposed)
                self.overhear(exposed)
                if watch.film:
                    watch.film.add_lines(exposed)
            case wire.Hello():
                watch.stream.greet(header, arrived_ns)
            case wire.Reference():
                watch.offer_reference(header.type, watch.stream.pixels(header, message.payload))
            case wire.End():
                watch.stream.end(header, arrived_ns)
                watch.finish(header.lines)

    def _live_watch(self) -> Watch:
        stream = self._streams.live
        assert stream
        if self.watch and self.watch.stream is not stream:
            self.watch.finish()
            self._reports.append(self._report())
            self.watch = None
        if not self.watch:
            self.watch = Watch(stream, self.loaded, self._ledger, self._keeper, self._now_ns)
        return self.watch

    def _report(self) -> Report:
        faults = [] if self.loaded.model else ["there is no model; set `model.path`"]
        number, now_ns = next(self._numbers), self._now_ns()
        if not (watch := self.watch):
            return Report(number=number, t_ns=now_ns, faults=(*faults, "no camera has said hello"))
        sightings, spans = self._ledger.drain()
        if watch.film:
            watch.film.add_spans(spans)
        reported_to, self._reported_to = self._reported_to, watch.mark or self._reported_to
        return Report(
            number=number,
            t_ns=now_ns,
            faults=(*faults, *watch.faults()),
            stream=watch.stream.id,
            ended=watch.stream.ended,
            samples=watch.stream.camera.samples,
            sightings=sightings,
            spans=spans,
            reported_to=reported_to,
            reading=watch.reading,
        )


def _describe(model: Model) -> ModelStatus:
    card = model.card
    return ModelStatus(
        id=model.id, method=card.method, simulated=card.simulated, provider=model.provider
    )
