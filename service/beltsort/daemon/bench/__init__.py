"""Measures what line rate this machine holds with a whole daemon, and where the time goes."""
