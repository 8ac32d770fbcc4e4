"""The running line: its state, metrics, belt, references, valves and simulator."""
