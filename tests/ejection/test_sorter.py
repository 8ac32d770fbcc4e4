from itertools import takewhile

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from beltsort.ejection.actuator import Inputs
from beltsort.ejection.alarms import STANDS_NS
from beltsort.ejection.sweep import Sweep
from beltsort.errors import RefusalError
from beltsort.status import Mode
from tests.ejection.table import ALL, BLOCK, BLOW_AHEAD, DISTANCE, MS, Table

BLOCKS = st.lists(st.sampled_from(["clear", "reject", "lost", "unreported"]), max_size=30)
ENCODER = {"mm_per_count": 1}


def alarms(table, later_ns=0):
    return [alarm.code for alarm in table.account.alarms.standing(table.now_ms * MS + later_ns)]


@example(["clear", "reject", "lost", "unreported", "clear"], None)
@settings(max_examples=60)
@given(BLOCKS, st.sampled_from([None, ENCODER]))
def test_unjudged_belt_is_blown_off_while_ready_and_judged_belt_is_sorted(blocks, line):
    for at, outputs in enumerate(Table(blocks, line=line).run()):
        fates = {[*blocks, "clear"][(at + ahead) // BLOCK] for ahead in (0, BLOW_AHEAD)}
        if blocks[at // BLOCK] in ("lost", "unreported"):
            assert outputs.valves == (ALL if outputs.ready else 0)
        elif not fates & {"lost", "unreported"}:
            wanted = blocks[at // BLOCK] == "reject" and 5 <= at % BLOCK < 15
            assert (outputs.ready, outputs.valves) == (True, 0b10 * wanted)


STEPS = st.tuples(
    st.sampled_from(["run", "run", "air_ok", "permit", "stop", "no answer", "observe"]),
    st.integers(1, 150),
)


@settings(max_examples=100)
@given(BLOCKS, st.lists(STEPS, max_size=10), st.sampled_from([None, ENCODER]))
def test_whatever_happens_the_sums_add_up_and_nothing_escapes_unalarmed(blocks, steps, line):
    table = Table(blocks, line=line)
    table.run(1)
    for step, length in [*steps, ("run", DISTANCE + BLOCK * len(blocks) + 60)]:
        low = "belt_running" if step == "stop" else step
        table.inputs = Inputs(*(name != low for name in Inputs._fields))
        table.sorter.set_mode(Mode.OBSERVE if step == "observe" else Mode.SORT)
        if step == "stop":
            table.wait(length + 200)
        else:
            table.run(length, acknowledged=step != "no answer")
        states = [s if isinstance(s, str) else "scheduled" for s in table.ejections.values()]
        assert +table.account.ejections == {state: states.count(state) for state in states}
        assert table.account.rejected.total() == len(states)
    assert "scheduled" not in states
    assert ("missed" in alarms(table)) == ("missed" in states)
    account = table.account
    counted = len(list(takewhile("unreported".__eq__, blocks))) * BLOCK
    assert account.lines_inspected + account.lines_lost == account.mark.line - counted
    assert account.lines_lost == sum(f in ("lost", "unreported") for f in blocks) * BLOCK - counted
    for number, fate in enumerate(blocks):
        centre = table.at_line[number * BLOCK + 10]
        if fate != "clear" and centre.ready and not centre.valves & 0b10:
            assert table.ejections.get(number * BLOCK + 5) == "missed"


def test_unseen_belt_is_blown_off_for_a_while_and_then_ready_drops():
    outputs = Table(["clear"] + ["lost"] * 15 + ["clear"]).run()
    assert [one.valves for one in outputs] == [0] * 15 + [ALL] * 200 + [0] * 125
    assert [one.ready for one in outputs] == [True] * 215 + [False] * 105 + [True] * 20


def test_each_unseen_stretch_is_one_event_that_says_whether_it_was_blown_off():
    table = Table(["clear", "lost", "unreported", "clear", *["lost"] * 15, "clear"])
    table.run()
    assert table.unseen == [(range(20, 60), True), (range(80, 380), False)]
    assert not alarms(table)


def test_a_silence_that_outlasts_the_daemon_is_an_event_too():
    table = Table(["clear", *["unreported"] * 40])
    table.run(500)
    table.sorter.close()
    assert table.unseen == [(range(20, 20), False)]


def test_what_passes_a_stalled_ejector_is_alarmed_for_a_minute():
    table = Table(["clear", "reject", "lost", "clear"])
    table.run(DISTANCE + 10)
    table.run(40, frozen=True)
    table.run()
    assert table.ejections == {25: "missed"}
    assert table.unseen == [(range(40, 60), False)]
    assert alarms(table) == ["missed", "unseen_passed"]
    assert alarms(table, STANDS_NS) == []


def test_outside_sort_there_is_no_air_and_no_ready():
    outputs = Table(["clear", "reject", "lost"], Mode.OBSERVE).run()
    assert {(one.valves, one.ready) for one in outputs} == {(0, False)}


def test_only_rejects_that_pass_while_the_air_is_away_are_missed():
    table = Table(["reject", "reject", "reject"])
    table.run(DISTANCE + 20)
    table.inputs = Inputs(air_ok=False)
    table.run(27)
    table.inputs = Inputs()
    table.run()
    assert table.ejections == {5: "fired", 25: "missed", 45: "fired"}


@pytest.mark.parametrize("late", ["air", "report"])
def test_ready_does_not_rise_over_a_missed_reject_that_is_still_under_the_nozzles(late):
    table = Table(["reject", "clear"])
    if late == "air":
        table.inputs = Inputs(air_ok=False)
        table.run(DISTANCE + 12)
        table.inputs = Inputs()
    else:  # As from a new inspector that works off the old one's lines.
        table.run(DISTANCE + 12, reporting=False)
    outputs = table.run()
    assert table.ejections == {5: "missed"}
    assert [one.ready for one in outputs[:20]] == [False] * 15 + [True] * 5


def test_margins_and_the_valves_delay_move_the_pulse():
    outputs = Table(["clear", "reject"], margin_ms=2, valve_delay_ms=4).run()
    assert [at for at, one in enumerate(outputs) if one.valves] == list(range(19, 33))


@pytest.mark.parametrize("stop_at", [60, 120, 130])
def test_an_encoder_keeps_rejects_in_flight_through_a_slow_stretch_and_a_sudden_stop(stop_at):
    table = Table(["clear", "reject", "clear", "reject"], line=ENCODER)
    table.run(stop_at)
    stopped = table.wait(3000)
    assert (stopped.valves, stopped.ready) == (0, False)
    table.run(20, ms_per_line=3)
    outputs = table.run()
    assert table.ejections == {25: "fired", 65: "fired"}
    assert outputs[70].valves == 0b10
    assert outputs[30].valves == 0b10 or stop_at == 130
    assert (table.unseen, outputs[-1].ready) == ([], True)


def test_a_controller_that_times_itself_is_sent_each_pulse_once_and_ahead():
    outputs = Table(["clear"] * 3 + ["reject"], line=ENCODER, kind="udp", port=1, lead_ms=30).run()
    ((at, shot),) = [(at, shot) for at, one in enumerate(outputs) for shot in one.shots]
    assert (at, shot.valves, shot.counts) == (35, 0b10, (165, 175))
    assert shot.times_ns == pytest.approx((165 * MS, 175 * MS))
    assert not any(one.valves for one in outputs)


def test_the_heartbeat_toggles_every_100_ms_while_the_inspector_reports():
    table = Table(["clear"] * 10)
    beats = [one.heartbeat for one in table.run()]
    assert beats == [True] * 100 + [False] * 100
    later_ns = [(table.now_ms + 1000 + ms) * MS for ms in range(0, 500, 50)]
    assert len({table.sorter.outputs(t_ns, []).heartbeat for t_ns in later_ns}) == 1


def test_a_sweep_runs_only_outside_sort_and_ends_when_permit_drops():
    table = Table(["clear"] * 5)
    sweep = Sweep(valves=(3, 0, 1), start_ns=DISTANCE * MS, pulse_ns=4 * MS, every_ns=10 * MS)
    with pytest.raises(RefusalError, match="while sorting"):
        table.sorter.sweep(sweep)
    table.sorter.set_mode(Mode.STOP)
    table.sorter.sweep(sweep)
    table.run(DISTANCE + 12)
    table.inputs = Inputs(permit=False)
    table.run(1)
    table.inputs = Inputs()
    assert [one.valves for one in table.run()] == [8] * 4 + [0] * 6 + [1] * 2 + [0] * 88
