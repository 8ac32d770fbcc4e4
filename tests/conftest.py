import os
from pathlib import Path

import pytest
from hypothesis import settings

import beltsort  # noqa: F401  (turns ONNX Runtime's telemetry off before any test imports it)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def samples():
    """The folder of real, public samples, which is not part of the repository."""
    default = Path(__file__).parents[2] / "shared" / "samples"
    folder = Path(os.environ.get("BELTSORT_SAMPLES", default)).resolve()
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("REQUIRE_SAMPLES") else pytest.skip
        stop(f"no real samples at {folder}; BELTSORT_SAMPLES names their folder")
    return folder
