import subprocess
import sys
import uuid
from subprocess import PIPE, STDOUT

import pytest
import zmq

from beltsort.acquisition import receiver
from beltsort.acquisition.receiver import Receiver
from beltsort.errors import ConfigError
from beltsort.wire import MAX_PART_BYTES
from tests.daemon.rig import until

pytestmark = pytest.mark.live


@pytest.fixture
def context():
    context = zmq.Context()
    yield context
    context.destroy(linger=0)


def test_the_queue_is_bounded_in_bytes_and_loses_nothing(context, monkeypatch):
    monkeypatch.setattr(receiver, "MAX_QUEUED_BYTES", 10_000)
    inbox = Receiver(context, "inproc://lines", None)
    with context.socket(zmq.PUSH) as sender:
        sender.sndhwm = 1
        sender.connect("inproc://lines")
        sent, received = 0, []
        for _ in range(50):
            while sender.poll(0, zmq.POLLOUT):
                sender.send_multipart([b"%d" % sent, bytes(5000)])
                sent += 1
            received.append(int(inbox.receive(1000).parts[0]))
            assert sent - len(received) < 10
    assert received == list(range(50))
    context.destroy(linger=0)


def test_an_endpoint_in_use_is_named(context):
    with context.socket(zmq.PULL) as other:
        port = other.bind_to_random_port("tcp://127.0.0.1")
        with pytest.raises(ConfigError, match=rf"{port}.*in use") as refusal:
            Receiver(context, f"tcp://127.0.0.1:{port}", None)
        context.destroy(linger=0)
    assert "source.endpoint" in str(refusal.value)


CAPPED = """
import resource, sys, zmq
from beltsort.acquisition import receiver

receiver.MAX_GROWTH_BYTES = 250 << 20
inbox = receiver.Receiver(zmq.Context(), sys.argv[1], None)
resource.setrlimit(resource.RLIMIT_DATA, (receiver._resident_bytes() + (900 << 20),) * 2)
print("listening", flush=True)
while not (arrival := inbox.receive(10)) or bytes(arrival.parts[0]) != b"sound":
    if arrival:
        print(len(arrival.parts), "parts of", arrival.size_bytes, flush=True)
"""


@pytest.mark.parametrize(
    ("parts", "part_bytes", "told"),
    [
        (2, MAX_PART_BYTES, f"2 parts of {2 * MAX_PART_BYTES}"),
        (2, MAX_PART_BYTES + 1, ""),
        (50_000, 1, "3 parts of 0"),
        (2000, 1 << 20, "hanging up"),
    ],
)
def test_outsize_messages_are_refused_under_a_memory_cap(context, parts, part_bytes, told):
    endpoint = f"ipc://@beltsort-test-{uuid.uuid4().hex}"
    command = [sys.executable, "-c", CAPPED, endpoint]
    with (
        subprocess.Popen(command, stdout=PIPE, stderr=STDOUT, text=True) as daemon,
        context.socket(zmq.PUSH) as sender,
    ):
        try:
            assert daemon.stdout.readline() == "listening\n"
            sender.linger = 0
            sender.connect(endpoint)
            sender.send_multipart([bytes(part_bytes)] * parts, copy=False)
            until(lambda: sender.send_multipart([b"sound", b""]) or daemon.poll() is not None)
        finally:
            daemon.kill()
        said = daemon.stdout.read()
    assert daemon.returncode == 0, said
    assert told in said
    assert ("parts of" in said) == ("parts of" in told)
