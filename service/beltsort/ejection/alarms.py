"""Things that should not happen on a sound line. Each is an alarm until a minute after the last."""

from enum import Enum

from beltsort.status import Alarm

STANDS_NS = 60_000_000_000


class Mishap(Enum):
    MISSED = (
        "rejects that got no air",
        "Hold what was accepted meanwhile. The events just before say why; if there are none, "
        "check the actuator's reply time, `ejector.realtime` and the manifold's width.",
    )
    UNSEEN_PASSED = (
        "times that unseen belt passed closed valves while `ready` was up",
        "Hold what was accepted meanwhile. Check the actuator's reply time and `ejector.realtime`.",
    )
    OVERLOAD = (
        "kernels rejected for lack of time",
        "Feed less, or free the processor; `beltsort bench` shows what this machine holds.",
    )
    OVERSIZE = (
        "pieces of an endless object rejected, with any product on it",
        "If the light is brighter than when the white was taken, take a new white. Otherwise "
        "clear the belt and the window, and spread the feed.",
    )
    MODEL_ERROR = (
        "kernels rejected because the model raised an error or gave no number",
        "Run `beltsort check`, and retrain or replace the model.",
    )


class Alarms:
    def __init__(self) -> None:
        self._recent: dict[Mishap, tuple[int, int]] = {}

    def count(self, mishap: Mishap, now_ns: int, times: int = 1) -> None:
        before, until_ns = self._recent.get(mishap, (0, now_ns))
        self._recent[mishap] = times + (before if now_ns < until_ns else 0), now_ns + STANDS_NS

    def standing(self, now_ns: int) -> list[Alarm]:
        return [
            Alarm(
                code=mishap.name.lower(),
                words=f"{mishap.value[0]}: {times}",
                advice=mishap.value[1],
            )
            for mishap, (times, until_ns) in self._recent.items()
            if now_ns < until_ns
        ]
