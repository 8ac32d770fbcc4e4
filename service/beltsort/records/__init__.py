"""Verdicts, events, lots and evidence, stored in SQLite."""

FILE_NAME = "records.db"
LAST_IDS = "last-ids"
