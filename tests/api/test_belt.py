import asyncio
import re
from types import SimpleNamespace

from beltsort.api.live.belt import Reel
from beltsort.pipeline.strip import Strip

BARE = {"samples": 8, "sample_mm": 1, "line_mm": 1, "calibrated": False}
BARE |= dict.fromkeys(("thinning", "dark", "gain")) | dict.fromkeys(
    ("runs", "kernels", "unseen"), ()
)


class Filmed:
    """A line that has one more strip at each look, whose stream is its number."""

    looks = 0

    def strips(self):
        self.looks += 1
        return [Strip(stream=str(self.looks), **BARE)]


async def numbers(client):
    return [int(number) for number in re.findall(rb'"stream":"(\d+)"', await anext(client))]


def test_a_slow_watcher_skips_to_the_last_second_and_a_quick_one_misses_nothing():
    async def watch():
        reel, app_state = Reel(Filmed()), SimpleNamespace(closing=False)
        slow, quick = reel.play(app_state), reel.play(app_state)
        assert await numbers(slow) == [2]
        seen = [number for _ in range(11) for number in await numbers(quick)]
        assert seen == list(range(4, 15))
        assert await numbers(slow) == list(range(6, 16))
        app_state.closing = True
        assert [chunk async for chunk in quick] == []
        await slow.aclose()

    asyncio.run(watch())
