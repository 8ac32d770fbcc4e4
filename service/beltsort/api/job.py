"""The child process that does one job. It and the API exchange files in one folder."""

import os
import sys
import threading
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pydantic import BaseModel, validate_call

from beltsort.errors import BeltsortError
from beltsort.priority import give_way_to_the_line

ORDER, BODY, REPLY, REFUSAL = "order.json", "upload", "reply.json", "refusal.txt"
MODEL = "model"


class Order(BaseModel):
    task: str
    """A `module:function` that takes the body's file and the arguments, and returns text.
    For the viewer, the name of one of its functions."""
    arguments: dict[str, Any]


def main(folder: Path) -> None:
    serve_the_daemon()
    order = Order.model_validate_json((folder / ORDER).read_bytes())
    # Imported only now: at low priority, and never in the API's own process.
    task = validate_call(resolve_name(order.task))
    try:
        name, text = REPLY, task(folder / BODY, **order.arguments)
    except BeltsortError as error:
        name, text = REFUSAL, str(error).replace(f"{folder}{os.sep}", "")
    draft = folder / "draft"
    draft.write_text(text, "utf-8", "replace")
    draft.rename(folder / name)


def serve_the_daemon() -> None:
    """What a child of the API does first."""
    give_way_to_the_line()
    threading.Thread(target=_end_with_the_daemon, daemon=True).start()


def _end_with_the_daemon() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the daemon's end of the pipe closes
    os._exit(1)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
