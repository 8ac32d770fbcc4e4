import numpy as np
import pytest

from beltsort.acquisition import references
from beltsort.acquisition.source import Exposed
from beltsort.daemon.inspection.taking import Taking
from beltsort.errors import CaptureError
from beltsort.simulator.camera import SimulatedCamera
from beltsort.simulator.scene import Scene
from tests.daemon.inspection.desk import lit, product
from tests.pipeline.scenes import Painting

HOUR_S = 3600
DARK, WHITE = Painting().dark, Painting().white


def shaded(samples, light):
    white = WHITE.copy()
    white[:, samples] = 200 + 3000 * light
    return white


BAD_WHITES = {
    "saturated": np.full_like(WHITE, 4095),
    "too dim": shaded(np.s_[:], 0.3),
    "partly blocked, between samples 40 and 49": shaded(np.s_[40:50], 0.6),
    "partly blocked, between samples 0 and 59": shaded(np.s_[:60], 0.6),
    "no brighter": DARK,
}


@pytest.mark.parametrize("cause", BAD_WHITES)
def test_a_bad_white_is_refused_and_the_old_one_kept(desk, cause):
    line = desk().start()
    before = line.status.calibration
    line.send("white", BAD_WHITES[cause], lines=1)
    assert cause in line.status.last_bad_message
    with pytest.raises(CaptureError, match=cause):
        line.inspection.watch.take_reference("white", BAD_WHITES[cause])
    assert line.status.calibration == before == desk().start(references=False).status.calibration


def test_a_refused_white_does_not_spoil_the_next_dark(desk):
    line = desk().start()
    line.send("white", BAD_WHITES["saturated"], lines=1)
    line.send("dark", DARK + 2, lines=1)
    pair = line.inspection.watch.references.pair
    assert (pair["dark"].mean.max(), pair["white"].mean.max()) == (202, 3200)


def test_a_dark_that_suits_only_the_next_white_waits_for_it(desk):
    line = desk().start(full_scale=65535)
    line.send("dark", DARK + 4000, lines=1)
    line.send("white", WHITE + 4000, lines=1)
    assert line.inspection.watch.references.calibration.dark.max() == 4200


def test_a_dead_column_and_a_clean_tile_after_a_smudged_one_are_no_shadows(desk):
    line = desk().start(references=False)
    line.send("dark", DARK, lines=1)
    for white in shaded(np.s_[30:70], 0.8), shaded(50, 0):
        line.inspection.watch.take_reference("white", white)
    assert line.inspection.watch.references.calibration.live.sum() == 95


def test_a_dark_with_light_in_it_is_refused(desk):
    watch = desk().start().inspection.watch
    with pytest.raises(CaptureError, match="still sees light"):
        watch.take_reference("dark", DARK + 3000 * 0.03)


@pytest.mark.parametrize("name", ["fx17", "n17e"])
def test_the_first_references_are_confirmed_from_their_pixels_alone(desk, name):
    camera = SimulatedCamera(Scene(camera=name))
    profile = camera.profile
    hello = {"wavelengths_nm": profile.wavelengths_nm, "full_scale": profile.full_scale}
    line = desk().start(samples=profile.samples, references=False, **hello)

    def take(kind, lines):
        line.inspection.watch.take_reference(kind, lines.mean(axis=0, dtype=np.float32))

    for kind, lines, cause in [
        ("dark", camera.lines(0, 4), "still sees light"),
        ("white", camera.white(4), "no dark reference"),
    ]:
        with pytest.raises(CaptureError, match=cause):
            take(kind, lines)
    take("dark", camera.dark(4))
    with pytest.raises(CaptureError, match="too dim"):
        take("white", camera.lines(0, 4))
    assert line.status.calibration is None
    take("white", camera.white(4))
    assert line.status.calibration


def test_product_passing_over_the_tile_spoils_the_taking(desk):
    scene = Painting(64, belt=1)
    scene.oval(45, 40, (5, 5))
    taking = Taking(desk().start().inspection.watch.stream.camera, start_ns=5)
    assert taking.add(Exposed(0, 4, scene.raw())) is None
    with pytest.raises(CaptureError, match="view changed"):
        taking.add(Exposed(64, 5, scene.raw()))


def test_references_warn_an_hour_ahead_and_expire_though_they_are_repeated(desk):
    line = desk().start()
    for hours, alarms in [(6.9, []), (0.2, ["references_expiring"])]:
        line.pause(hours * HOUR_S)
        line.start().next_line = round(hours * 1000)
        assert line.alarms == alarms
    line.pause(HOUR_S)
    line.start().lines(product(200).raw())
    assert "expired" in line.faults[0]
    assert (line.verdicts, line.account.lines_lost) == ([], 200)
    for kind, mean in ("dark", DARK), ("white", WHITE):
        line.inspection.watch.take_reference(kind, mean)
    line.lines(product(200).raw())
    assert (line.faults, line.alarms, len(line.verdicts)) == ((), [], 6)


def test_stored_references_age_while_the_daemon_is_off(desk, monkeypatch):
    desk().start()
    later_s = references._wall_s() + 9 * HOUR_S
    monkeypatch.setattr(references, "_wall_s", lambda: later_s)
    assert "expired" in desk().start("second").faults[0]


@pytest.mark.parametrize(
    "change", [{"exposure_ms": 2}, {"camera": "other"}, {"samples": 48}, {"simulated": True}]
)
def test_stored_references_serve_only_the_camera_that_they_fit(desk, change):
    desk().start()
    assert desk().start(references=False, line_rate_hz=50).status.calibration
    assert "no dark or white" in desk().start(references=False, **change).faults[0]


def test_the_senders_repeats_do_not_undo_a_white_that_was_taken(desk):
    line = desk().start()
    line.inspection.watch.take_reference("white", WHITE - 300)
    taken = line.status.calibration
    assert line.start().status.calibration == desk().start("second").status.calibration == taken


def test_only_a_new_white_clears_the_fault_of_a_tired_lamp(desk):
    line, scene = desk().start(), product(600)
    line.lines(scene.raw())
    for kind, mean, faulty in ("dark", DARK + 1, True), ("white", shaded(np.s_[:], 0.6), False):
        line.inspection.watch.take_reference(kind, mean)
        line.lines(lit(scene, 0.6))
        assert bool(line.faults) == faulty


def test_damaged_stored_references_are_as_good_as_none(desk, tmp_path):
    desk().start()
    stored = tmp_path / "references.npz"
    stored.write_bytes(stored.read_bytes()[:500])
    assert "no dark or white" in desk().start(references=False).faults[0]
