"""A worker's process. An order is a line of JSON. A reply is a line of three numbers, then itself.

They are its HTTP status, whether this process is fit for another order, and its size.
"""

import logging
import os
import resource
import sys
import threading
from collections.abc import Callable
from functools import cache
from http import HTTPStatus
from importlib import import_module
from pkgutil import resolve_name
from queue import SimpleQueue
from typing import Any

from pydantic import BaseModel, validate_call

from beltsort.errors import BeltsortError, EvictedError
from beltsort.priority import give_way_to_the_line

BODY, MODEL = "upload", "model"
"""In an upload's folder."""
_MOST_GROWTH = 3
"""A process keeps memory that it once needed. Past this many times its first size, it must go."""


class Order(BaseModel):
    task: str
    """A `module:function` in `tasks`, which returns text or bytes."""
    arguments: dict[str, Any]


def main(modules: list[str]) -> None:
    orders = serve_the_daemon()
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as replies:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Nothing printed passes for a reply.
        for module in modules:  # Only now: at low priority, and never in the API's own process.
            import_module(f"{__package__}.tasks.{module}")
        most_memory = _MOST_GROWTH * _peak_memory()
        while True:
            status, reply = _outcome(Order.model_validate_json(orders.get()))
            fit = status != HTTPStatus.INTERNAL_SERVER_ERROR and _peak_memory() <= most_memory
            content = reply.encode(errors="replace") if isinstance(reply, str) else reply
            replies.write(b"%d %d %d\n%b" % (status, fit, len(content), content))
            replies.flush()


def serve_the_daemon() -> SimpleQueue[bytes]:
    """What a child of the API does first. Gives the lines that the daemon will send it."""
    give_way_to_the_line()
    lines: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_end_with_the_daemon, args=(lines,), daemon=True).start()
    return lines


def _end_with_the_daemon(lines: SimpleQueue[bytes]) -> None:
    # Not `sys.stdin`: Python aborts if it is shut down while a thread waits on that.
    with open(sys.stdin.fileno(), "rb", closefd=False) as pipe:
        for line in pipe:  # until the daemon's end closes
            lines.put(line)
    os._exit(1)


def _outcome(order: Order) -> tuple[HTTPStatus, str | bytes]:
    try:
        return HTTPStatus.OK, _task(order.task)(**order.arguments)
    except EvictedError as error:
        return HTTPStatus.NOT_FOUND, str(error)
    except BeltsortError as error:
        return HTTPStatus.UNPROCESSABLE_ENTITY, str(error)
    except Exception:
        logging.getLogger(__name__).exception("`%s` failed", order.task)
        return HTTPStatus.INTERNAL_SERVER_ERROR, "The job failed. The daemon's log has the cause."


@cache
def _task(name: str) -> Callable[..., str | bytes]:
    task: Callable[..., str | bytes] = resolve_name(f"{__package__}.tasks.{name}")
    return validate_call(task)


def _peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


if __name__ == "__main__":
    main(sys.argv[1:])
