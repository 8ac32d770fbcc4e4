"""The state folder in one file and back again, and the backup that comes before an upgrade."""
