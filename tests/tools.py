"""Programs that tests need beside Python. Where `REQUIRE_TOOLS` is set, none may be missing."""

import os
import shutil

import pytest


def missing(what):
    """Skips the test, or fails it where everything should have been installed."""
    (pytest.fail if os.environ.get("REQUIRE_TOOLS") else pytest.skip)(what)


def program(name, *folders):
    """Its full path, from PATH or else from `folders`."""
    path = os.pathsep.join([os.environ["PATH"], *map(str, folders)])
    return shutil.which(name, path=path) or missing(f"{name} is not installed")
