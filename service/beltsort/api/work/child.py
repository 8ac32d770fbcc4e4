"""Runs a module as a child of the daemon: it takes only idle time, and ends with its parent."""

import runpy
import sys

from beltsort.api.work.job import serve_the_daemon

if __name__ == "__main__":
    serve_the_daemon()
    runpy.run_module(sys.argv.pop(1), run_name="__main__")
