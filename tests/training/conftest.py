import pytest
from typer.testing import CliRunner

from beltsort.cli import app


@pytest.fixture
def beltsort():
    """Runs a command in this process. Bad input raises, as it does before `main` reports it."""

    def run(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    return run


@pytest.fixture
def brief_proto_ds(monkeypatch):
    """Made-up kernels are learned in a few steps."""
    monkeypatch.setattr("beltsort_training.methods.proto_ds._FEWEST_STEPS", 40)
