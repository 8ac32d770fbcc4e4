"""Verdicts and events, stored in SQLite."""
