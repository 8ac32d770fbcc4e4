from typing import TYPE_CHECKING

import typer

from beltsort.cli.options import USUAL_CONFIG, ConfigFile, connect
from beltsort.errors import ConfigError

if TYPE_CHECKING:
    from beltsort.cli.client import Client
    from beltsort.ejection.alignment import Trial

_WAIT_S = 60
_PLACES = ("near the left edge", "at the centre", "near the right edge")


def commission(config: ConfigFile = USUAL_CONFIG) -> None:
    """Confirm the manifold's settings with pieces at left, centre and right. Exits 1 if wrong."""
    from beltsort.ejection.alignment import advice

    line = connect(config)
    if not (manifold := line.config.valves):
        raise ConfigError(f"{config} has no valves to commission; set `actuator.kind`")
    typer.echo("Stop the feeder, clear the belt and let it run. Valves will fire.", err=True)
    trials = [_try_piece(line, place) for place in _PLACES]
    mends = advice(trials, manifold.valves, line.config.line.field_of_view_mm)
    print("\n".join(mends) or "Confirmed: all three pieces were blown off.")
    raise typer.Exit(1 if mends else 0)


def _try_piece(line: Client, place: str) -> Trial:
    from beltsort.ejection.alignment import Trial

    typer.echo(f"\nLay one piece {place} of the belt, upstream of the camera.", err=True)
    try:
        piece = line.call("POST", "/v1/valves/aim", {"wait_s": _WAIT_S}, timeout_s=2 * _WAIT_S)
    except KeyboardInterrupt:
        line.call("DELETE", "/v1/valves/test")
        raise
    across_mm, valves = piece["across_mm"], tuple(piece["valves"])
    firing = f"firing valves {valves[0]} to {valves[-1]}" if valves else "no valve lies there"
    typer.echo(f"Seen {across_mm} mm across the view; {firing}.", err=True)
    if valves and typer.confirm("Was it blown off?", default=None, err=True):
        return Trial(across_mm, valves, passed_under=None)
    under = typer.prompt("Under which valve did it pass, counting from 0?", type=int, err=True)
    return Trial(across_mm, valves, under)
