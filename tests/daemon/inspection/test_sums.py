"""Every exposure is inspected or lost, and every kernel judged once, whatever the stream does."""

import itertools
import json

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from beltsort.captures.capture import open_capture
from beltsort.captures.writer import write_capture
from beltsort.model.pace import Pace
from beltsort.pipeline.offline import judge_capture
from tests.daemon.inspection.desk import BUDGET_NS, PERIOD_NS, RATE_HZ, Desk, product
from tests.pipeline.scenes import FULL_SCALE, WAVELENGTHS_NM

RAW = product(600).raw()
KERNELS = 18
shared_model = settings(max_examples=40, suppress_health_check=list(HealthCheck))


def sums(line):
    return line.account.lines_inspected, line.account.lines_lost


def reasons(line):
    return [verdict.reason for verdict in line.verdicts]


def as_from_file(verdict):
    record = verdict.as_json()
    return {name: record[name] for name in record.keys() - {"time", "stream", "latency_ms"}}


@pytest.mark.parametrize("samples", [40, 96])
@pytest.mark.parametrize("block", [1, 7, 64, 210])
@pytest.mark.parametrize("jitter_ms", [0, 10])
def test_a_sloppy_sender_gets_the_verdicts_of_inspect(
    desk, model, tmp_path, samples, block, jitter_ms
):
    scene = product(420, samples=samples)
    raw, rng = scene.raw(), np.random.default_rng(0)
    header = write_capture(
        tmp_path / "scan",
        [raw],
        dark=scene.dark[None].astype("u2"),
        white=scene.white[None].astype("u2"),
        wavelengths_nm=WAVELENGTHS_NM,
        line_rate_hz=RATE_HZ,
        exposure_ms=1,
        camera="painted",
        simulated=False,
        full_scale=FULL_SCALE,
    )
    line = desk().start(samples=samples)
    for first in range(0, 420, block):
        line.lines(raw[first : first + block], block, int(rng.uniform(0, jitter_ms * 1e6)))
    line.end()
    expected = [as_from_file(each) for each in judge_capture(open_capture(header), model)]
    assert len(expected) == 12
    assert [as_from_file(verdict) for verdict in line.verdicts] == expected
    assert sums(line) == (420, 0)


def test_a_gap_is_lost_and_the_kernel_that_it_cuts_is_incomplete(desk):
    line = desk().start()
    line.lines(RAW[:208])
    line.skip(5)
    line.lines(RAW[213:])
    line.end()
    assert (sums(line), line.unseen) == ((595, 5), set(range(208, 213)))
    assert reasons(line).count("incomplete") == 2


def test_repeated_and_late_lines_count_once(desk):
    line = desk().start()
    line.lines(RAW[:300])
    for first, count in [(292, 8), (10, 4), (296, 8)]:
        t_ns = line.now_ns - (300 - first) * PERIOD_NS
        line.send("lines", RAW[first : first + count], first_line=first, lines=count, t_ns=t_ns)
    line.skip(4)
    line.lines(RAW[304:])
    line.end()
    assert (sums(line), line.status.dropped_messages) == ((600, 0), 2)
    assert reasons(line) == ["model"] * KERNELS


def test_a_pause_is_unseen_time_and_rejects_the_open_kernel_while_it_can_be_hit(desk):
    line = desk(valves=True).start()
    line.lines(RAW[:208])
    line.pause(1.2)
    assert reasons(line)[-1] == "incomplete"
    line.lines(RAW[208:])
    line.end()
    (pause,) = (span for span in line.spans if not span.judged)
    assert (sums(line), pause.stop.t_ns - pause.start.t_ns) == ((600, 0), 1_200_000_000)


def test_a_backlog_is_not_blamed_on_the_camera(desk):
    line = desk().start()
    line.lines(RAW[:200])
    line.now_ns += BUDGET_NS
    line.collect()
    assert line.faults == ("the inspector is far behind the camera",)
    line.pause(0)
    assert line.faults == ("the camera is sending no lines",)


@pytest.mark.parametrize(("block", "whole"), [(270, True), (390, False)])
def test_an_open_kernel_waits_for_a_long_block_only_while_it_can_be_hit(desk, block, whole):
    line = desk(valves=True).start()
    line.lines(product(900).raw()[: 2 * block], block)
    assert set(reasons(line)) == ({"model"} if whole else {"model", "incomplete"})


def test_lines_at_another_exposure_are_not_judged_by_the_old_references(desk):
    line = desk().start()
    line.lines(RAW[:240])
    line.hello(exposure_ms=1.2)
    line.lines(RAW[240:360])
    assert "changed `exposure_ms`" in line.faults[0]
    line.hello()
    line.lines(RAW[360:])
    assert (line.faults, line.unseen) == ((), set(range(240, 360)))


def test_one_stamp_from_the_future_costs_only_its_own_line(desk):
    line = desk().start()
    line.lines(RAW[:240])
    line.lines(RAW[240:241], age_ns=-15 * BUDGET_NS)
    line.lines(RAW[241:])
    (gap,) = (span for span in line.spans if not span.judged)
    assert (gap.stop.t_ns - gap.start.t_ns, line.status.bad_messages) == (PERIOD_NS, 1)


def test_lines_too_old_to_eject_are_lost_and_give_no_verdict(desk):
    line = desk().start()
    line.lines(RAW[:240], age_ns=BUDGET_NS)
    assert (sums(line), line.verdicts) == ((0, 240), [])
    assert "too late to eject" in line.faults[0]
    line.lines(RAW[240:])
    line.end()
    assert sums(line) == (360, 240)


def test_under_overload_kernels_are_rejected_unasked(desk):
    line = desk().start()
    line.lines(RAW, age_ns=round(0.6 * BUDGET_NS))
    line.end()
    assert (sums(line), reasons(line)) == ((600, 0), ["overload"] * KERNELS)


@pytest.mark.parametrize(("age", "reason"), [(0, "model"), (0.4, "overload")])
def test_a_slow_model_is_asked_only_while_it_can_answer_in_time(desk, monkeypatch, age, reason):
    monkeypatch.setattr(Pace, "of", lambda model: Pace({1: 0.3 * BUDGET_NS / 1e9}))
    line = desk().start()
    line.lines(RAW, age_ns=round(age * BUDGET_NS))
    line.end()
    assert reasons(line) == [reason] * KERNELS


def test_exposures_that_never_came_before_the_end_are_lost(desk):
    line = desk().start()
    line.lines(RAW[:200])
    line.skip(50)
    line.end()
    assert sums(line) == (200, 50)


def test_a_new_stream_takes_over_from_a_silent_one_and_counts_from_its_first_line(desk):
    line = desk().start()
    line.lines(RAW[:208])
    line.start("second").lines(RAW[:16])
    assert (line.status.stream, line.status.dropped_messages) == ("first", 5)
    line.now_ns += 1_600_000_000
    line.start("second").skip(5000)
    line.lines(RAW)
    line.end()
    assert sums(line) == (808, 0)
    assert [v.stream for v in line.verdicts if v.reason == "incomplete"] == ["first"]


def test_with_no_model_every_line_is_lost(desk):
    line = desk(model=None).start()
    line.lines(RAW)
    assert (sums(line), "no model" in line.faults[0]) == ((0, 600), True)


MISHAPS = ["none", "gap", "repeat", "pause", "stale", "slow", "dark", "tile", "white", "takeover"]


@shared_model
@example([("tile", 1), ("dark", 17)])
@given(st.lists(st.tuples(st.sampled_from(MISHAPS), st.integers(1, 150)), max_size=12))
def test_every_line_is_accounted_for_once_in_any_run_of_mishaps(tmp_path_factory, model, mishaps):
    line = Desk(tmp_path_factory.mktemp("state"), model).start()
    line.lines(RAW[:1])
    exposures, blind = 0, set()
    for number, (mishap, count) in enumerate(mishaps):
        first = line.next_line
        raw, age_ns = RAW.take(range(first, first + count), 0, mode="wrap"), 0
        if mishap == "gap":
            line.skip(count)
        elif mishap == "repeat":
            line.send("lines", RAW[:1], first_line=first - 1, lines=1, t_ns=line.now_ns)
        elif mishap == "pause":
            line.pause(count / 100)
        elif mishap in ("stale", "slow"):
            age_ns = BUDGET_NS * (3 if mishap == "stale" else 2) // 3
        elif mishap in ("dark", "tile"):
            raw = np.full_like(raw, 200 if mishap == "dark" else 3200)
        elif mishap == "white":
            line.send("white", np.full_like(RAW[:1], 3201 + number), lines=1)
        elif mishap == "takeover":
            line.end()
            exposures += first
            line.start(f"stream {number}")
        if mishap in ("gap", "dark", "tile"):
            blind |= {exposures + each for each in range(first, first + count)}
        line.lines(raw, 1 + count % 40, age_ns)
    line.end()
    assert sum(sums(line)) == exposures + line.next_line
    judged = [s.judged for s in line.spans for _ in range(s.start.line, s.stop.line)]
    assert not any(judged[each] for each in blind)
    boxes = [(v.stream, v.first_line, v.last_line, v.centroid_sample) for v in line.verdicts]
    assert len(set(boxes)) == len(boxes)
    for before, after in itertools.pairwise(line.spans):
        assert after.start == before.stop or after.start.line == 0


ODD = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-2, 300),
    st.sampled_from([2**31, 2**53 - 1, 2**63 - 1, -(2**63), 2**64, 1e308, 1e-300, 0.01, 1e6]),
    st.floats(),
    st.text(max_size=4),
    st.lists(st.floats(1, 2000), max_size=3),
)
FIELDS = ["v", "stream", "samples", "wavelengths_nm", "full_scale", "line_rate_hz", "exposure_ms"]
FIELDS += ["t_ns", "lines", "first_line", "encoder", "simulated", "camera"]
DAMAGED = st.tuples(
    st.sampled_from(["hello", "dark", "white", "lines", "end"]),
    st.dictionaries(st.sampled_from(FIELDS), ODD, max_size=2),
    st.sampled_from([None, None, None, 0, 1, 200, 3200, 65535]),
)


@settings(shared_model, max_examples=150)
@given(st.lists(DAMAGED | st.lists(st.binary(max_size=20), max_size=3), max_size=10), st.booleans())
def test_garbage_raises_nothing_and_the_next_stream_is_sorted(
    tmp_path_factory, model, messages, started
):
    line = Desk(tmp_path_factory.mktemp("state"), model)
    if started:
        line.start().lines(RAW[:96], 96)
    for message in messages:
        if isinstance(message, list):
            line.deliver(*message)
            continue
        kind, changes, count = message
        header = {"v": 1, "type": kind, "stream": "first", "t_ns": line.now_ns, "lines": 1}
        header |= {"first_line": line.next_line, "camera": "painted", "samples": 96}
        header |= {"wavelengths_nm": WAVELENGTHS_NM, "full_scale": FULL_SCALE}
        header |= {"line_rate_hz": RATE_HZ, "exposure_ms": 1}
        pixels = RAW[:1] if count is None else np.full_like(RAW[:1], count)
        payload = b"" if kind in ("hello", "end") else pixels.tobytes()
        line.deliver(json.dumps(header | changes).encode(), payload)
        line.next_line += kind == "lines"
        line.inspection.status()
    line.pause(200)
    line.verdicts.clear()
    line.start("sound", camera="another").lines(RAW[:200], 100)
    assert [v.decision for v in line.verdicts if v.stream == "sound"] == ["accept", "reject"] * 3
