"""How many objects of a simulated belt get exactly one verdict, from a covered start.

python -m tests.benchmarks.finding
"""

from beltsort.simulator.scene import Scene
from tests.pipeline.test_simulated_belts import scored

RUNS = [
    *(({"seed": 100 + block}, 40_000, block) for block in (1, 2, 8, 33, 200)),
    ({"belt": "bright"}, 20_000, 32),
    ({"camera": "n17e"}, 20_000, 32),
    ({"load": 320}, 20_000, 32),
    ({"touching_rate": 0.8}, 20_000, 32),
    ({"product": "coffee", "load": 1500}, 4000, 32),
    ({"product": "herbs"}, 20_000, 32),
]

if __name__ == "__main__":
    for changes, lines, block in RUNS:
        result = scored(Scene(**{"seed": 99, "empty_lines": 0} | changes), lines, block)
        print(
            f"{changes}, blocks of {block}: {result.objects:,} objects, "
            f"{len(result.once) / result.objects:.2%} once, {len(result.several)} several times, "
            f"{len(result.missed)} never; {len(result.spurious)} verdicts on bare belt"
        )
