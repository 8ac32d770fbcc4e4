import numpy as np
import pytest

from beltsort.acquisition.genicam.numbering import LineClock, LineCounter
from beltsort.errors import CameraError

PERIOD_NS, LAG_NS = 2_000_000, 2_500_000


@pytest.mark.parametrize(
    ("frame_ids", "lines"),
    [
        ([7, 8, 11], [0, 1, 4]),
        ([65534, 65535, 1, 2], [0, 1, 2, 3]),
        ([65534, 2], [0, 3]),
        ([65535, 65536, 65538], [0, 1, 3]),
        ([500, 500], [0, None]),
        ([500, 1], [0, None]),
    ],
)
def test_frame_ids_count_exposures(frame_ids, lines):
    counter = LineCounter()
    for frame_id, line in zip(frame_ids, lines, strict=True):
        if line is None:
            with pytest.raises(CameraError, match="count is lost"):
                counter.line(frame_id)
        else:
            assert counter.line(frame_id) == line


def errors_ms(exposed_ns, stamps_ns, delays_ns):
    clock = LineClock(LAG_NS)
    arrived_ns = np.maximum.accumulate(exposed_ns + LAG_NS + delays_ns)
    t_ns = np.array(
        [clock.t_ns(int(s), int(a)) for s, a in zip(stamps_ns, arrived_ns, strict=True)]
    )
    assert (np.diff(t_ns) > 0).all()
    return np.abs(t_ns - exposed_ns) / 1e6


@pytest.fixture
def exposed_ns():
    return 10**12 + np.arange(30_000) * PERIOD_NS


@pytest.fixture
def delays_ns(exposed_ns):
    return np.random.default_rng(0).exponential(1e6, len(exposed_ns))


@pytest.mark.parametrize("drift", [-100e-6, 0, 100e-6])
def test_times_are_of_exposure_despite_jitter_a_stall_and_drift(exposed_ns, delays_ns, drift):
    delays_ns[9000] = 200e6
    assert errors_ms(exposed_ns, exposed_ns * (1 + drift), delays_ns)[200:].max() < 0.2


@pytest.mark.parametrize("step_s", [-3600, -0.05, 0.05, 3600])
def test_times_do_not_follow_a_step_of_the_cameras_clock(exposed_ns, delays_ns, step_s):
    stamps_ns = exposed_ns + 10**14
    stamps_ns[9000:] += round(step_s * 1e9)
    errors = errors_ms(exposed_ns, stamps_ns, delays_ns)
    assert errors[200:].max() < 5
    assert errors[9200:].max() < 0.2
