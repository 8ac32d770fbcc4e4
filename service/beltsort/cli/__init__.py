"""The `beltsort` command.

Each of `COMMANDS` is a module here, which imports what it needs only when it is run. The other
modules are what they share.
"""

import atexit
import gc
import sys
from importlib import import_module
from typing import NoReturn

import typer

from beltsort.errors import BeltsortError

COMMANDS = [
    "demo",
    "init",
    "check",
    "serve",
    "acquire",
    "mode",
    "valves",
    "commission",
    "calibrate",
    "record",
    "lot",
    "product",
    "model",
    "token",
    "backup",
    "restore",
    "keys",
    "bench",
    "inspect",
    "simulate",
    "train",
    "evaluate",
    "compare",
]

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback()
def beltsort() -> None:
    """Sort kernels on a belt by their near-infrared spectra."""


for name in COMMANDS:
    command = getattr(import_module(f"beltsort.cli.{name}"), name)
    if isinstance(command, typer.Typer):
        app.add_typer(command, name=name, no_args_is_help=True)
    else:
        app.command(name)(command)


def main() -> None:
    atexit.register(gc.freeze)  # Or leaving takes 0.25 s, to collect Numba's objects one by one.
    try:
        app(prog_name="beltsort")
    except BeltsortError as error:
        _refuse(str(error))
    except PermissionError as error:
        # A state folder is private, so even asking whether a file is in it raises this.
        if not error.filename:
            raise
        _refuse(f"{error.filename} is closed to this user; run a line's commands as its own user")


def _refuse(words: str) -> NoReturn:
    print(f"beltsort: {words}", file=sys.stderr)
    sys.exit(2)
