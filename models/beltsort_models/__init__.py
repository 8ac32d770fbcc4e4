"""Demo models. They know only simulated kernels."""

from pathlib import Path


def bundled(camera: str) -> Path:
    """The folder of the demo model for a camera profile, `fx17` or `n17e`."""
    return Path(__file__).parent / camera
