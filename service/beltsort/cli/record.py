import math
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from beltsort.cli.options import USUAL_CONFIG, ConfigFile

USUAL_LINES = 2000


def record(
    out: Annotated[Path, Argument(help="The capture's folder.")],
    config: ConfigFile = USUAL_CONFIG,
    lines: Annotated[
        int | None, Option(min=1, show_default=str(USUAL_LINES), help="Stop after so many.")
    ] = None,
    seconds: Annotated[float | None, Option(min=0.001, help="Stop after this long.")] = None,
) -> None:
    """Save the running line's stream as a capture. Ctrl-C ends it early and keeps it."""
    from beltsort.config import load_config
    from beltsort.daemon.recording import Recording
    from beltsort.daemon.signals import StopRequest

    stop = StopRequest()
    most_lines = lines or (math.inf if seconds else USUAL_LINES)
    recording = Recording(load_config(config), most_lines, seconds or math.inf, lambda: not stop)
    header = recording.save(out)
    if recording.cut_short:
        echo(f"The recording ended early: {recording.cut_short}.", err=True)
    if recording.gaps:
        echo(
            f"{recording.lines_lost:,} lines were lost, in {recording.gaps:,} gaps. Each gap is "
            "one line of missing values, and the kernels that it cuts are incomplete.",
            err=True,
        )
    print(f"{recording.lines:,} lines are in {header}")
