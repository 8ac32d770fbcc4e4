"""`beltsort train`, as a child of the daemon: it takes only idle time, and ends with its parent."""

import runpy

from beltsort.api.job import serve_the_daemon

if __name__ == "__main__":
    serve_the_daemon()
    runpy.run_module("beltsort", run_name="__main__")
