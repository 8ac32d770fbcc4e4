import pytest

from beltsort.api.access.first_token import load_token
from tests.api.served import StillLine, serve
from tests.model.graphs import write_model
from tests.records.conftest import database, reader, writer  # noqa: F401


@pytest.fixture
def line():
    return StillLine()


@pytest.fixture
def client(line, tmp_path):
    with serve(line, tmp_path) as client:
        yield client


@pytest.fixture
def bearer(tmp_path):
    return {"Authorization": f"Bearer {load_token(tmp_path)}"}


@pytest.fixture
def quality(line, tmp_path, bearer):
    """A client with the first token, on a line that has a model."""
    with serve(line, tmp_path, write_model(tmp_path / "model")) as client:
        client.headers.update(bearer)
        yield client
