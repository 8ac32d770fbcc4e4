"""The viewer's process. An order is a line of JSON; a reply is its status and size, then itself."""

import sys
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from pydantic import validate_call

from beltsort.api.job import Order
from beltsort.errors import BeltsortError
from beltsort.priority import give_way_to_the_line


def main() -> None:
    """Ends when the daemon's end of the pipe closes."""
    give_way_to_the_line()
    # Imported only now, at low priority; and all at once, so that a preview never waits for it.
    from beltsort.api.explaining import explain, picture
    from beltsort.api.recheck import judge_again

    tasks: list[Callable[..., str | bytes]] = [picture, explain, judge_again]
    by_name = {task.__name__: validate_call(task) for task in tasks}
    for line in sys.stdin.buffer:
        order = Order.model_validate_json(line)
        status, reply = _outcome(by_name[order.task], order.arguments)
        content = reply.encode(errors="replace") if isinstance(reply, str) else reply
        sys.stdout.buffer.write(b"%d %d\n%b" % (status, len(content), content))
        sys.stdout.buffer.flush()


def _outcome(
    task: Callable[..., str | bytes], arguments: dict[str, Any]
) -> tuple[HTTPStatus, str | bytes]:
    from beltsort.pipeline.exhibit import UNREADABLE

    try:
        return HTTPStatus.OK, task(**arguments)
    except FileNotFoundError:
        return HTTPStatus.NOT_FOUND, "The kernel's pixels have been evicted."
    except (*UNREADABLE, BeltsortError) as error:
        return HTTPStatus.UNPROCESSABLE_ENTITY, f"What is stored cannot be used: {error}"


if __name__ == "__main__":
    main()
