"""Measures what line rate this machine holds, with a whole daemon on the reference load."""
