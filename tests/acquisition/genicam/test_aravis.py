import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests import tools
from tests.acquisition.genicam.rig import PROGRAM

pytestmark = pytest.mark.live

# The PID namespace ends the fake camera with the tests, however they end.
ISOLATED = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]
ON_LOOPBACK = [*ISOLATED, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
IMPORT = "import beltsort.acquisition.genicam.aravis"


def run(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def what_is_missing():
    if absent := [name for name in (PROGRAM, "unshare", "ip") if not shutil.which(name)]:
        return f"{absent[0]} is not installed; see docs/camera.md"
    trial = run(*ON_LOOPBACK, sys.executable, "-c", IMPORT)
    return trial.stdout.splitlines()[-1] if trial.returncode else None


def test_against_the_fake_camera():
    if missing := what_is_missing():
        tools.missing(missing)
    tests = Path(__file__).with_name("on_loopback.py")
    inner = run(*ON_LOOPBACK, sys.executable, "-m", "pytest", "-p", "no:cacheprovider", tests)
    assert inner.returncode == 0, inner.stdout


def test_a_missing_aravis_says_what_to_install():
    said = run(sys.executable, "-c", f"import sys; sys.modules['gi'] = None; {IMPORT}").stdout
    assert "CameraError" in said
    assert "apt-get install gir1.2-aravis-0.8" in said
    assert ".[genicam]" in said
