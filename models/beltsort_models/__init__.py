"""Demo models. They know only simulated kernels."""

from pathlib import Path

METHODS = {"fx17": ("auto", "inception-resnet"), "n17e": ("auto",)}
"""Those that each camera profile has a model of."""


def bundled(camera: str, method: str = "auto") -> Path:
    """The folder of a demo model for a camera profile, `fx17` or `n17e`."""
    return Path(__file__).parent / (camera if method == "auto" else f"{camera}-{method}")


def is_bundled(folder: Path) -> bool:
    return folder.resolve().parent == Path(__file__).resolve().parent
