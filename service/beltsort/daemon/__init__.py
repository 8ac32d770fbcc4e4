"""The line's processes and their supervision."""
