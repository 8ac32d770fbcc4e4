import math
import tempfile
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, echo

if TYPE_CHECKING:
    from beltsort.config import Config
    from beltsort.status import LineStatus

_SHOW_EVERY_S = 2
_WHOLE = "Starting a line with a simulated camera, almonds, model and valves."
_UNBOXED = "Starting a simulated line that has yet to be set up. In its console, press Set-up."


def demo(
    camera: Annotated[str, Option(help="fx17 or n17e.")] = "fx17",
    model: Annotated[str, Option(help="auto, or on fx17 inception-resnet.")] = "auto",
    port: Annotated[int, Option(min=0, max=65535, help="For REST and metrics.")] = 8000,
    seconds: Annotated[
        float | None, Option(min=0, show_default="until Ctrl-C", help="End after this long.")
    ] = None,
    unboxed: Annotated[
        bool, Option("--unboxed", help="No references and no model: try the guided set-up.")
    ] = False,
) -> None:
    """Run a whole line on the simulator, with no set-up."""
    from beltsort.daemon.demo import demo_model, simulated_line, unboxed_line
    from beltsort.daemon.logs import log_to_stderr
    from beltsort.daemon.signals import StopRequest
    from beltsort.daemon.supervisor import Daemon

    camera, stop = camera.lower(), StopRequest()
    log_to_stderr(f"simulated-{camera}", "supervisor")
    echo(_UNBOXED if unboxed else _WHOLE, err=True)

    def line_in(state_dir: Path) -> Config:
        if unboxed:
            return unboxed_line(state_dir, camera, port)
        return simulated_line(state_dir, camera, demo_model(camera, model), port)

    with (
        tempfile.TemporaryDirectory(prefix="beltsort-demo-") as state_dir,
        Daemon(line_in(Path(state_dir))) as daemon,
    ):
        echo(_invitation(daemon.url, Path(state_dir)), err=True)
        end_s = time.monotonic() + (math.inf if seconds is None else seconds)
        show_s = time.monotonic() + _SHOW_EVERY_S
        while not stop and time.monotonic() < end_s:
            daemon.watch(0.1)
            if time.monotonic() >= show_s:
                show_s += _SHOW_EVERY_S
                status = daemon.line.status()
                echo(f"{'; '.join(status.reasons) or 'sorting'}: {_tally(status)}", err=True)
        daemon.stop()
        print(f"Simulated: {_tally(daemon.line.status())}")


def _invitation(url: str, state_dir: Path) -> str:
    """A browser keeps what follows `#` to itself, and the token ends with the demo."""
    token = state_dir / "token"
    return (
        f"\nOpen the console, signed in:\n\n  {url}/#token={token.read_text().strip()}\n\n"
        f"Or ask the API:\n\n  curl '{url}/v1/verdicts?limit=3'\n  curl {url}/metrics\n\n"
        f"The routes are at {url}/docs, and the token for changes is in {token}.\n"
        "Ctrl-C stops.\n"
    )


def _tally(status: LineStatus) -> str:
    seen, score = status.inspector, status.acquisition.score
    rejected = sum(seen.rejected.values())
    tally = f"{seen.lines_inspected:,} lines, {seen.accepted:,} accepted, {rejected:,} rejected"
    if not score:
        return tally
    return (
        f"{tally}; blew off {score.bad_ejected:,} of {score.bad:,} bad "
        f"and {score.good_ejected:,} of {score.good:,} good"
    )
