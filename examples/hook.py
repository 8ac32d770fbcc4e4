"""A `python` actuator for a valve board that takes a line of text; docs/valves.md has its config.

The board needs its own watchdog on `heartbeat`: this code cannot close a valve once it is dead.
"""

from pathlib import Path


class Actuator:
    def __init__(self, device: str, air_switch: str) -> None:
        """Connects. The arguments are the config's `options`."""
        self._board = Path(device).open("wb", buffering=0)  # noqa: SIM115
        self._air_switch = Path(air_switch)

    def write(self, valves: list[bool], ready: bool, heartbeat: bool) -> None:
        """Returns once the outputs are set, and no later: the next valve waits for it."""
        bits = "".join("01"[is_open] for is_open in valves)
        self._board.write(f"{bits} {ready:d} {heartbeat:d}\n".encode())

    def read(self) -> dict[str, bool]:
        """Optional. It gives any of `belt_running`, `air_ok` and `permit`."""
        return {"air_ok": self._air_switch.read_text().strip() == "1"}

    def close(self) -> None:
        self._board.close()
