import numpy as np
import pytest

from beltsort import wire
from beltsort.acquisition.clock import SenderClock
from beltsort.acquisition.streams import Dropped, Streams
from beltsort.errors import WireError
from tests.acquisition.messages import counts, hello, lines, parts, reference

MS, S = 10**6, 10**9


def admit(streams, message, now_ns=0):
    return [one.header.type for one in streams.admit(wire.decode(message), now_ns)]


def greeted(**fields):
    streams = Streams(local=True)
    admit(streams, hello(**fields))
    return streams


def new_lines(streams, message):
    message = wire.decode(message)
    return streams.live.new_lines(message.header, message.payload, 0)


def dropped_as(action, *arguments):
    with pytest.raises(Dropped) as caught:
        action(*arguments)
    return caught.value.kind


def test_lines_before_any_hello_are_dropped():
    assert dropped_as(admit, Streams(local=True), lines(0, 1)) == "foreign"


def test_a_stream_takes_over_a_silent_one_with_the_references_that_it_sent_early():
    streams = greeted()
    for early in (hello(stream="b"), reference("dark", stream="b"), lines(0, 1, stream="b")):
        assert dropped_as(admit, streams, early, 1 * S) == "foreign"
    assert admit(streams, lines(1, 1, stream="b"), 2 * S) == ["hello", "dark", "lines"]
    assert dropped_as(admit, streams, lines(0, 1), 2 * S) == "foreign"


def test_an_ended_stream_stays_ended_and_gives_way_at_once():
    streams = greeted()
    streams.live.end(wire.decode(parts("end", lines=0)).header, 0)
    assert dropped_as(admit, streams, hello()) == "late"
    assert admit(streams, hello(stream="b")) == ["hello"]


def test_only_the_new_part_of_a_block_is_used():
    streams = greeted()
    new_lines(streams, lines(10, 4))
    assert dropped_as(new_lines, streams, lines(10, 4)) == "late"
    exposed = new_lines(streams, lines(12, 4))
    assert (exposed.first_line, exposed.t_ns) == (14, 14 * MS)
    assert np.array_equal(exposed.lines, counts(4)[2:])


def test_a_wild_line_number_does_not_make_the_true_ones_late():
    streams = greeted()
    new_lines(streams, lines(0, 1))
    with pytest.raises(WireError, match="cannot follow"):
        new_lines(streams, lines(10**12, 1, t_ns=MS))
    assert new_lines(streams, lines(1, 1)).first_line == 1


def test_bands_are_put_in_ascending_order():
    streams = greeted(wavelengths_nm=[1400, 1000, 1200])
    assert streams.live.camera.wavelengths_nm == (1000, 1200, 1400)
    assert np.array_equal(new_lines(streams, lines(0, 1)).lines, counts(1)[:, [1, 2, 0]])


def test_a_hello_cannot_change_the_exposure_of_its_stream():
    with pytest.raises(WireError, match="exposure_ms"):
        greeted().live.greet(wire.decode(hello(exposure_ms=0.9)).header, 0)


def test_a_remote_clock_settles_only_after_its_backlog_has_cleared():
    clock = SenderClock(local=False)
    for second, delay_ms in enumerate([900, 600, 300, 1, 5]):
        clock.observe(second * S, (70 + second) * S + delay_ms * MS)
        assert not clock.settled
    clock.observe(5 * S, 75 * S + 9 * MS)
    assert clock.settled
    assert clock.offset_ns == pytest.approx(70 * S + MS, abs=MS)


def test_a_long_backlog_does_not_pass_for_a_new_offset():
    clock = SenderClock(local=False)
    for second in range(60):
        clock.observe(second * S, second * S + (second > 3) * S)
    assert clock.offset_ns < 15 * MS
