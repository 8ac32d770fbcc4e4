import subprocess
import sys


def test_the_supervisor_and_the_commands_that_ask_it_load_no_heavy_library():
    script = "import sys, beltsort.cli.client, beltsort.daemon.service; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"numpy", "sqlalchemy", "fastapi"}.isdisjoint(loaded)
