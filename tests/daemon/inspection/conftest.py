import pytest

from beltsort.model.session import Model
from tests.daemon.inspection.desk import Desk
from tests.model.graphs import write_model


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    return Model(write_model(tmp_path_factory.mktemp("model")), "cpu")


@pytest.fixture
def desk(tmp_path, model):
    """Makes an inspector. A second one is the first after a restart."""
    return lambda model=model, **line: Desk(tmp_path, model, **line)
