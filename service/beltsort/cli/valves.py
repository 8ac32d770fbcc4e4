import time
from typing import Annotated

from typer import Argument, Option

from beltsort.cli.options import USUAL_CONFIG, ConfigFile, connect


def valves(
    numbers: Annotated[
        list[int] | None, Argument(min=0, metavar="[VALVE]...", help="From 0. Left out: all.")
    ] = None,
    pulse_ms: Annotated[float, Option(help="How long each stays open.")] = 50,
    every_ms: Annotated[float, Option(help="From one to the next.")] = 250,
    config: ConfigFile = USUAL_CONFIG,
) -> None:
    """Open the running line's valves one after another. It must not be sorting."""
    line = connect(config)
    test = {"valves": numbers or [], "pulse_ms": pulse_ms, "every_ms": every_ms}
    seconds = line.call("POST", "/v1/valves/test", test)["seconds"]
    try:
        for valve in numbers or range(round(seconds * 1000 / every_ms)):
            print(f"valve {valve}", flush=True)
            time.sleep(every_ms / 1000)
    except KeyboardInterrupt:
        line.call("DELETE", "/v1/valves/test")
        raise
