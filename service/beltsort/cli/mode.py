from typing import Annotated, Literal

from typer import Argument

from beltsort.cli.options import USUAL_CONFIG, ConfigFile, connect


def mode(
    mode: Annotated[
        Literal["sort", "observe", "stop"] | None, Argument(help="Left out, it is only shown.")
    ] = None,
    config: ConfigFile = USUAL_CONFIG,
) -> None:
    """Set the running line's mode, and show whether it is ready and its alarms."""
    line = connect(config)
    status = line.call("PUT", "/v1/mode", {"mode": mode}) if mode else line.get("/v1/status")
    reasons = "; ".join(status["reasons"])
    print(f"{status['mode']}, {'ready' if status['ready'] else f'not ready: {reasons}'}")
    for alarm in status["alarms"]:
        print(f"alarm {alarm['code']}: {alarm['words']}. {alarm['advice']}")
