import runpy

import numpy as np
import pytest
import zmq

from beltsort import wire
from beltsort.acquisition.sender import Sender
from beltsort.acquisition.source import Exposed
from tests.acquisition.messages import HELLO, counts
from tests.docs.manual import EXAMPLES

pytestmark = pytest.mark.live


class Grabber:
    camera, live = wire.Camera(**HELLO), True

    def __init__(self, numbers):
        self._numbers = numbers

    def references(self):
        return counts(1), counts(2)

    def exposures(self):
        return (Exposed(number, number * 10**6, counts(1)) for number in self._numbers)


@pytest.fixture
def daemon():
    with zmq.Context() as context, context.socket(zmq.PULL) as socket:
        socket.rcvtimeo = 10_000
        socket.bind("tcp://127.0.0.1:*")
        yield socket


def assert_lines_0_and_2_came_in_a_whole_stream(daemon):
    messages = [wire.decode([*map(memoryview, daemon.recv_multipart())]) for _ in range(6)]
    hello, _, _, _, last, end = headers = [message.header for message in messages]
    assert [one.type for one in headers] == ["hello", "dark", "white", "lines", "lines", "end"]
    assert len({one.stream for one in headers}) == 1
    assert (last.first_line, last.t_ns, end.lines) == (2, 2 * 10**6, 3)
    assert np.array_equal(wire.pixels(last, messages[4].payload, hello), counts(1))


def test_a_source_is_sent_as_one_stream_with_its_gaps_counted(daemon):
    sender = Sender(Grabber([0, 2]), daemon.last_endpoint.decode(), None, lambda: True)
    sender.run()
    assert_lines_0_and_2_came_in_a_whole_stream(daemon)
    assert (sender.lines_sent, sender.lines_dropped) == (2, 1)


def test_a_live_source_drops_lines_rather_than_wait_for_the_daemon(daemon):
    source = Grabber([])
    wide = np.zeros((1, 3, 16384), np.uint16)
    source.exposures = lambda: (Exposed(number, 0, wide) for number in range(5000))
    sender = Sender(source, daemon.last_endpoint.decode(), None, lambda: True)
    sender.run()
    assert 0 < sender.lines_dropped == 5000 - sender.lines_sent


def test_the_manuals_sender_speaks_the_format(daemon):
    example = runpy.run_path(str(EXAMPLES / "sender.py"))
    camera = {name: value for name, value in HELLO.items() if name != "t_ns"}
    grabbed = [(number, number * 10**6, counts(1)[0]) for number in (0, 2)]
    example["stream"](daemon.last_endpoint, camera, counts(1), counts(2), lambda: grabbed)
    assert_lines_0_and_2_came_in_a_whole_stream(daemon)
