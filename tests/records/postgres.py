"""A PostgreSQL cluster of the tests' own, in a temporary folder and on a free loopback port."""

import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

import psutil
import psycopg
from psycopg.rows import dict_row

from beltsort.records import lots
from beltsort.records.database import reading_engine, transaction
from beltsort.records.reader import Reader
from tests.daemon.rig import until
from tests.tools import program

PASSWORD = "s3cret 'of' the=plant"
_USER = {"user": "nobody", "extra_groups": []} if os.geteuid() == 0 else {}


class Postgres:
    def __init__(self, durable=False):
        self._programs = Path(program("initdb", *Path("/usr/lib/postgresql").glob("*/bin"))).parent
        self._durable = durable

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="beltsort-postgres-"))
        self.password_file = self.folder / "password"
        self.password_file.write_text(f"{PASSWORD}\n")
        if _USER:
            shutil.chown(self.folder, _USER["user"])
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        access = ("--username=admin", "--pwfile=password", "--auth=scram-sha-256")
        assert not self._run("initdb", "data", *access, "-EUTF8", "--no-locale", "-N").wait()
        self.start()
        self.ask(f"CREATE USER beltsort PASSWORD $${PASSWORD}$$", "postgres")
        self.ask("CREATE DATABASE plant OWNER beltsort", "postgres")
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.folder)

    def _run(self, name, *arguments):
        with (self.folder / "log").open("a") as log:
            command = [self._programs / name, *arguments]
            output = {"stdout": log, "stderr": subprocess.STDOUT}
            return psutil.Popen(command, cwd=self.folder, **output, **_USER)

    def start(self):
        place = ("-Ddata", "-h127.0.0.1", f"-p{self.port}", "--unix_socket_directories=")
        self._process = self._run("postgres", *place, f"--fsync={self._durable}")
        until(self._answers, 60)

    def _answers(self):
        assert self._process.poll() is None, (self.folder / "log").read_text()
        with suppress(psycopg.OperationalError):
            return self.ask("SELECT 1", "postgres")

    def crash(self):
        """With no checkpoint and no goodbye."""
        if self._process.poll() is None:
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait(60)

    @contextmanager
    def frozen(self):
        """It keeps its connections open, and answers nothing."""
        self._process.suspend()
        processes = [self._process, *self._process.children()]
        _signal(processes, signal.SIGSTOP)
        try:
            yield
        finally:
            _signal(processes, signal.SIGCONT)

    def new_plant(self):
        """Empties the database, and gives the keys of `[forward]` for it."""
        self.ask("DROP SCHEMA IF EXISTS beltsort CASCADE")
        place = {"host": "127.0.0.1", "port": self.port, "database": "plant"}
        return place | {"user": "beltsort", "password_file": self.password_file}

    def connect(self, database):
        place = {"host": "127.0.0.1", "port": self.port, "dbname": database}
        options = {"autocommit": True, "row_factory": dict_row}
        return psycopg.connect(user="admin", password=PASSWORD, **place, **options)

    def ask(self, statement, database="plant"):
        with self.connect(database) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def rows(self, table, line):
        its = f"line_id = (SELECT id FROM beltsort.lines WHERE name = '{line}')"
        return self.ask(f"SELECT * FROM beltsort.{table} WHERE {its} ORDER BY id")

    def assert_has_just(self, line, state_dir):
        """Every field of every verdict, event and lot."""
        with closing(sqlite3.connect(state_dir / "records.db")) as database:
            lot_ids = dict(database.execute("SELECT name, id FROM lots"))
        for table, stored in _stored(state_dir).items():
            forwarded = self.rows(table, line)
            assert len(forwarded) == len(stored) > 0
            for there, here in zip(forwarded, stored, strict=True):
                assert {name: there[name] for name in here} == here
                assert table == "lots" or there["lot_id"] == lot_ids[here["lot"]]


def _stored(state_dir):
    engine = reading_engine(state_dir / "records.db")
    with Reader(state_dir) as reader, transaction(engine) as connection:
        shown = lots.page(connection, 0, 10**9, None, False)
        stored = {
            "verdicts": list(map(asdict, reader.verdicts(limit=10**9))),
            "events": list(map(asdict, reader.events(limit=10**9))),
            "lots": [asdict(lot) | {"recipe": lot.recipe and dict(lot.recipe)} for lot in shown],
        }
    engine.dispose()
    return stored


def _signal(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)
