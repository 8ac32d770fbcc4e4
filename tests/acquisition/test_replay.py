import numpy as np

from beltsort.acquisition.replay import Replay
from beltsort.config import ReplaySource

HEADER = """ENVI
samples = 4
lines = 37
bands = 3
data type = 4
interleave = bil
byte order = 0
reflectance scale factor = 1
wavelength = {1000, 1200, 1400}
"""


def test_a_reflectance_scan_is_played_once_as_counts_at_670_lines_a_second(tmp_path):
    reflectance = np.random.default_rng(0).uniform(-0.05, 1.2, (37, 3, 4)).astype("<f4")
    reflectance.tofile(tmp_path / "scan.raw")
    (tmp_path / "scan.hdr").write_text(HEADER)
    replay = Replay(ReplaySource(path=tmp_path / "scan.hdr"))
    dark, white = (lines.astype(float) for lines in replay.references())
    played = [exposed for exposed in replay.exposures() if exposed]
    counts = np.concatenate([exposed.lines for exposed in played])
    assert counts.dtype == np.uint16
    np.testing.assert_allclose((counts - dark) / (white - dark), reflectance, atol=3e-5)
    for exposed in played:
        assert exposed.t_ns - played[0].t_ns == round(exposed.first_line * 1e9 / 670)
