"""The actuator that stands in for a line's own. The ejector loads it as it would a user's file."""


class Actuator:
    def write(self, valves: list[bool], ready: bool, heartbeat: bool) -> None:
        """Acknowledges at once."""

    def close(self) -> None: ...
