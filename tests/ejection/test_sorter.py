"""The sorter on a made-up clock: a line and a millimetre each millisecond, nozzles 100 mm on."""

from unittest.mock import Mock

from hypothesis import example, given
from hypothesis import strategies as st

from beltsort.config import Config
from beltsort.ejection.odometer import SteadyBelt
from beltsort.ejection.report import Report, Sighting, Span, Stamp
from beltsort.ejection.sorter import Sorter
from beltsort.status import Mode
from beltsort.verdict import Decision, Reason, Verdict

MS, DISTANCE, BLOCK, ALL = 10**6, 100, 20, 0b1111
CONFIG = Config(
    line={
        "name": "test",
        "state_dir": "unused",
        "belt_speed_mm_s": 1000,
        "field_of_view_mm": 40,
        "max_unseen_s": 0.2,
    },
    source={"kind": "external"},
    actuator={"kind": "modbus", "host": "127.0.0.1", "valves": 4, "distance_mm": DISTANCE},
)


def stamp(line):
    return Stamp(line, line * MS)


def reject(first):
    """Ten lines long, under valve 1."""
    verdict = Verdict(
        first_line=first,
        last_line=first + 10,
        first_sample=12,
        last_sample=18,
        centroid_line=first + 5,
        centroid_sample=15,
        area_px=60,
        decision=Decision.REJECT,
        reason=Reason.MODEL,
        label="bad",
        score=1,
        model="m",
        calibration="c",
    )
    return Sighting(verdict, stamp(first), stamp(first + 10))


def run(blocks, mode=Mode.SORT):
    """The outputs as each line passes the nozzles, given the fate of each block of lines."""
    sorter, outputs = Sorter(CONFIG, mode, SteadyBelt(1000), Mock()), []
    for now in range(len(blocks) * BLOCK + DISTANCE):
        now_ns, number = now * MS + MS // 2, now // BLOCK - 1
        if now % BLOCK == 0 and 0 <= number < len(blocks) and blocks[number] != "unreported":
            first, fate = number * BLOCK, blocks[number]
            report = Report(
                number=number,
                t_ns=now_ns,
                stream="a",
                samples=40,
                sightings=(reject(first + 5),) if fate == "reject" else (),
                spans=(Span(stamp(first), stamp(first + BLOCK), fate != "lost"),),
                reported_to=stamp(first),
            )
            sorter.take(report, now_ns)
        outputs.append(sorter.outputs(now_ns, []))
        sorter.confirm(now_ns)
    return outputs[DISTANCE:]


@example(["clear", "reject", "lost", "unreported", "clear"])
@given(st.lists(st.sampled_from(["clear", "reject", "lost", "unreported"]), max_size=30))
def test_no_unjudged_belt_passes_closed_valves_while_ready(blocks):
    for line, outputs in enumerate(run(blocks)):
        fate = blocks[line // BLOCK]
        if fate in ("lost", "unreported"):
            assert outputs.valves == (ALL if outputs.ready else 0)
        else:
            assert outputs.ready
            assert outputs.valves == (0b10 if fate == "reject" and 5 <= line % BLOCK < 15 else 0)


def test_unseen_belt_is_blown_off_for_a_while_and_then_ready_drops():
    outputs = run(["clear"] + ["lost"] * 15 + ["clear"])
    assert [one.valves for one in outputs] == [0] * 20 + [ALL] * 200 + [0] * 120
    assert [one.ready for one in outputs] == [True] * 220 + [False] * 100 + [True] * 20


def test_outside_sort_there_is_no_air_and_no_ready():
    outputs = run(["clear", "reject", "lost"], Mode.OBSERVE)
    assert {(one.valves, one.ready) for one in outputs} == {(0, False)}
