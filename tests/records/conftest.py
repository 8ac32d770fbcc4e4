import sqlite3
from contextlib import closing

import pytest

from beltsort.records.reader import Reader
from beltsort.records.writer import Writer


@pytest.fixture
def writer(tmp_path):
    with Writer(tmp_path) as writer:
        yield writer


@pytest.fixture
def reader(tmp_path):
    with Reader(tmp_path) as reader:
        yield reader


@pytest.fixture
def database(tmp_path, writer):
    """Another program's connection to the file."""
    with closing(sqlite3.connect(tmp_path / "records.db", isolation_level=None)) as connection:
        yield connection
