import gc
import subprocess
import sys
from pathlib import Path

from numba.core.registry import CPUDispatcher

from beltsort.model.session import Model
from beltsort.pipeline.warm_up import warm_up
from tests.daemon.inspection.desk import Desk, product
from tests.model.graphs import write_model


def test_no_live_line_waits_for_the_compiler(tmp_path):
    """In a new process, since other tests have compiled whatever they needed."""
    command = [sys.executable, "-m", "tests.daemon.inspection.test_warm_up", tmp_path]
    subprocess.run(command, check=True, cwd=Path(__file__).parents[3])


def compiled():
    loops = (each for each in gc.get_objects() if type(each) is CPUDispatcher)
    return {(loop.__name__, signature) for loop in loops for signature in loop.signatures}


def awkward_lines():
    scene = product(900)
    scene.oval(162, 24)  # It touches another.
    scene.oval(270, 24, radii=(2, 2), spectrum=2)  # A glint.
    scene.oval(300, 0)
    scene.reflectance[400:700, 44:47] = 0.5  # Oversize, and thin.
    scene.reflectance[780:784] = 0
    return scene.raw()


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    model, raw = Model(write_model(folder / "model"), "cpu"), awkward_lines()
    warm_up()
    before = compiled()
    for block in (1, 50):  # The second inspector has the first one's stored references.
        desk = Desk(folder, model).start(references=block == 1)
        desk.lines(raw[:330], block)
        desk.skip(3)
        desk.lines(raw[333:], block)
        desk.end()
        assert {"model", "incomplete", "oversize"} <= {each.reason for each in desk.verdicts}
    assert not compiled() - before
