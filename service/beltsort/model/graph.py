"""Refuses an ONNX graph that is more than arithmetic on its own weights.

ONNX Runtime follows a tensor's `external_data` to another file, and its own operators can load
compiled code. The service has no `onnx` package, so this walks the protobuf encoding itself.
"""

from collections.abc import Iterator

_STANDARD_DOMAINS = (b"", b"ai.onnx", b"ai.onnx.ml")
_VARINT, _LENGTH_PREFIXED = 0, 2
_FIXED_BYTES = {1: 8, 5: 4}

# Keyed by message and field number, as in onnx.proto.
_DOMAIN = ("node", 7)
_NESTED = {
    ("model", 7): "graph",
    ("graph", 1): "node",
    ("graph", 5): "tensor",
    ("node", 5): "attribute",
    ("attribute", 5): "tensor",
    ("attribute", 10): "tensor",
}
_REFUSED = {
    ("tensor", 13): "weights in another file",
    ("model", 25): "functions of its own",
    ("attribute", 6): "a loop or a branch",
    ("attribute", 11): "a loop or a branch",
    ("graph", 15): "sparse tensors",
    ("attribute", 22): "sparse tensors",
    ("attribute", 23): "sparse tensors",
}


def check_self_contained(encoded: memoryview, message: str = "model") -> None:
    """Raise ValueError, with the cause, unless the graph is safe to hand to the runtime."""
    for number, payload in _fields(encoded):
        field = (message, number)
        if field in _REFUSED:
            raise ValueError(f"it has {_REFUSED[field]}")
        if field == _DOMAIN and payload not in _STANDARD_DOMAINS:
            raise ValueError(f"it has an operator from outside ONNX, {bytes(payload[:60])!r}")
        if field in _NESTED:
            check_self_contained(payload, _NESTED[field])


def _fields(encoded: memoryview) -> Iterator[tuple[int, memoryview]]:
    """The number and payload of each of a message's strings and nested messages."""
    at = 0
    while at < len(encoded):
        key, at = _varint(encoded, at)
        number, wire_type = divmod(key, 8)
        if wire_type == _VARINT:
            _, at = _varint(encoded, at)
        elif wire_type in _FIXED_BYTES:
            at += _FIXED_BYTES[wire_type]
        # Protobuf drops a key's bits past the 32nd, which could disguise a refused field.
        elif wire_type == _LENGTH_PREFIXED and key < 2**32:
            size, at = _varint(encoded, at)
            yield number, encoded[at : at + size]
            at += size
        else:
            raise ValueError("it is not ONNX")
    if at > len(encoded):
        raise ValueError("it is cut short")


def _varint(encoded: memoryview, at: int) -> tuple[int, int]:
    """The integer that starts at a byte, and the byte after it."""
    value = 0
    for place, byte in enumerate(encoded[at : at + 10]):
        value |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return value, at + place + 1
    raise ValueError("it is cut short")
