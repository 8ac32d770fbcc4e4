"""Files that users bring: ENVI scans and tables."""
