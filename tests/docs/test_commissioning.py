"""The commissioning page's own commands, pasted into one shell."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs.manual import EXAMPLES, blocks, page
from tests.ejection.plc import free_port
from tests.tools import program

pytestmark = pytest.mark.live


def rehearse(clone):
    """Only the ports and the folder are changed. Gives the shell's output."""
    ports = {usual: str(free_port()) for usual in ("5020", "8000", "9091")}

    def moved(text):
        return re.sub(rf"\b({'|'.join(ports)})\b", lambda found: ports[found[0]], text)

    for path in shutil.copytree(EXAMPLES, clone / "examples").glob("*.*ml"):
        path.write_text(moved(path.read_text()))
    script = moved("".join(blocks(page("commissioning"), "sh")))
    assert set(re.findall(r"127\.0\.0\.1:(\d+)", script)) <= set(ports.values())
    folders = [Path(sys.executable), *map(program, ("curl", "prometheus"))]
    path = os.pathsep.join([*(str(Path(one).parent) for one in folders), os.environ["PATH"]])
    command = ["bash", "-exc", script.replace("~/rehearsal", "rehearsal")]
    environment = os.environ | {"PATH": path, "no_proxy": "*"}
    with (
        (clone / "shell.log").open("w") as log,
        subprocess.Popen(
            command, cwd=clone, env=environment, stdout=log, stderr=log, start_new_session=True
        ) as shell,
    ):
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                shell.wait(240)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
    output = (clone / "shell.log").read_text()
    assert shell.returncode == 0, output[-4000:]
    return output


def test_the_page_leads_from_nothing_to_a_lot_sorted_over_modbus(tmp_path):
    output, line = rehearse(tmp_path), tmp_path / "rehearsal"
    model = re.search(r"^Sorting with (simulated-auto-\w+)", output, re.MULTILINE)[1]
    assert model in (line / "first.html").read_text()
    assert re.search(r'^beltsort_ejections_total{outcome="fired"} [1-9]', output, re.MULTILINE)
    assert '"__name__":"beltsort_line_ready"' in output

    terminals = (line / "plc.log").read_text()
    for valve in (0, 15, 31):
        assert f"{'#':.>{valve + 1}}{'.' * (31 - valve)} diverting\n" in terminals
    assert re.search(r"\.#+\..* feeding", terminals)
