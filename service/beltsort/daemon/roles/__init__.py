"""One module for each process, with a `run` that the supervisor starts."""
