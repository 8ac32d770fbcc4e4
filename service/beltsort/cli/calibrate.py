from typing import Annotated, Literal

from typer import Argument

from beltsort.cli.options import USUAL_CONFIG, ConfigFile


def calibrate(
    kind: Annotated[
        Literal["dark", "white"] | None, Argument(help="Left out, the references are only shown.")
    ] = None,
    config: ConfigFile = USUAL_CONFIG,
) -> None:
    """Take a reference on the running line: the dark, or with the tile laid, the white."""
    from beltsort.cli.client import Client

    line = Client(config)
    shown = line.call("POST", f"/v1/calibration/{kind}") if kind else line.get("/v1/calibration")
    references = {each["kind"]: each for each in shown["items"]}
    for name in ("dark", "white"):
        if each := references.get(name):
            taken, expires = (f"{each[key][:16].replace('T', ' ')} UTC" for key in _TIMES)
            print(f"{name:<5}  taken {taken} at {each['exposure_ms']:g} ms, expires {expires}")
        else:
            print(f"{name:<5}  none")


_TIMES = ("time", "expires")
