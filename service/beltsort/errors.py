"""The errors that bad input raises. Each message names the file, the cause and the mend."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fastapi.exceptions import RequestValidationError
    from pydantic import ValidationError


class BeltsortError(Exception):
    """Bad input: a command exits 2 with the message, and the daemon counts it and sorts on."""


class CaptureError(BeltsortError):
    """A scan or its references cannot be used."""


class TableError(BeltsortError):
    """A table cannot be read without guessing."""


class WireError(BeltsortError):
    """A message breaks the wire format."""


class CameraError(BeltsortError):
    """A camera cannot be reached, or will not run as it is asked to."""


class ModelError(BeltsortError):
    """A model is damaged, or does not fit the camera or the machine."""


class ConfigError(BeltsortError):
    """A setting is unknown, missing or out of range."""


class TrainingError(BeltsortError):
    """No model can be learned from the data."""


class StoreError(BeltsortError):
    """The records cannot be written or read."""


class EvictedError(StoreError):
    """A kernel's pixels are no longer stored."""


class WorkerError(BeltsortError):
    """The processes or the cluster that should share some work cannot do it."""


class RefusalError(BeltsortError):
    """What is asked will not be done, as things stand."""


def explain(error: ValidationError | RequestValidationError) -> str:
    """Pydantic's first few complaints in one line, each behind its key."""
    return "; ".join(
        f"{'.'.join(map(str, found['loc']))}: {found['msg']}".removeprefix(": ")
        for found in error.errors()[:5]
    )
