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
