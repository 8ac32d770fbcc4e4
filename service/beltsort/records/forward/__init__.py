"""Forwards a line's verdicts, events and lots to the plant's PostgreSQL."""
