"""The ways to learn a model. Each module here defines one `METHOD`."""

from importlib import import_module

from beltsort.errors import TrainingError
from beltsort_training.methods.method import Method

NAMES = ("lda", "patch-lda", "proto-ds")


def method_named(name: str) -> Method:
    """Imports only that method, so that torch loads only for those that use it."""
    if name not in NAMES:
        raise TrainingError(f"there is no method {name!r}: choose one of {', '.join(NAMES)}")
    method: Method = import_module(f"{__name__}.{name.replace('-', '_')}").METHOD
    return method
