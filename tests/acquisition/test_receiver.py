import pytest
import zmq

from beltsort.acquisition import receiver
from beltsort.acquisition.receiver import Receiver
from beltsort.errors import ConfigError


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
