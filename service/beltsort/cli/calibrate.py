from typing import Annotated, Literal

from typer import Argument

from beltsort.cli.options import USUAL_CONFIG, ConfigFile, connect


def calibrate(
    kind: Annotated[
        Literal["dark", "white"] | None, Argument(help="Left out, the references are only shown.")
    ] = None,
    config: ConfigFile = USUAL_CONFIG,
) -> None:
    """Take a reference on the running line: the dark, or with the tile laid, the white."""
    line = connect(config)
    shown = line.call("POST", f"/v1/calibration/{kind}") if kind else line.get("/v1/calibration")
    references = {each["kind"]: each for each in shown["items"]}
    for name in ("dark", "white"):
        if each := references.get(name):
            taken, expires = _minute(each["time"]), _minute(each["expires"])
            print(f"{name:<5}  taken {taken} at {each['exposure_ms']:g} ms, expires {expires}")
        else:
            print(f"{name:<5}  none")


def _minute(rfc3339: str) -> str:
    return f"{rfc3339[:16].replace('T', ' ')} UTC"
