import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from beltsort.errors import StoreError
from beltsort.records import tables
from beltsort.records.database import writing_engine
from beltsort.records.writer import Writer
from beltsort.verdict import Decision, Ejection, Reason


def schema(connection):
    """What Alembic does not compare: AUTOINCREMENT, and the condition of a partial index."""
    rows = connection.exec_driver_sql("SELECT name, sql FROM sqlite_master WHERE sql NOT NULL")
    return {
        name: ("AUTOINCREMENT" in sql, sql.partition("WHERE")[2])
        for name, sql in rows
        if name != "alembic_version" and "TRIGGER" not in sql
    }


def test_the_migrations_make_the_tables_that_the_code_uses(tmp_path, writer):
    migrated, declared = writing_engine(tmp_path / "records.db", 1), create_engine("sqlite://")
    tables.metadata.create_all(declared)
    with migrated.connect() as connection, declared.connect() as expected:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []
        assert schema(connection) == schema(expected)
    migrated.dispose()
    declared.dispose()


def test_stored_codes_keep_their_meaning():
    assert list(Decision)[:2] == ["accept", "reject"]
    assert list(Ejection)[:4] == ["none", "scheduled", "fired", "missed"]
    assert " ".join(list(Reason)[:8]) == (
        "model foreign incomplete saturated oversize uncalibrated overload error"
    )


def test_records_of_a_newer_version_are_refused(tmp_path, database):
    database.execute("UPDATE alembic_version SET version_num = 'future'")
    with pytest.raises(StoreError, match="newer beltsort"):
        Writer(tmp_path)
