"""Changes what the line runs with: whole or not at all, and never without its record."""

import hashlib
import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection

from beltsort.api.access.people import CONFIG_FILE, Person, Role
from beltsort.api.line import Line
from beltsort.config import Config
from beltsort.model.shelf import Shelf
from beltsort.recipe import Recipe, Setup
from beltsort.records import notes, overruled
from beltsort.records.setup import NOTE, stored_setup
from beltsort.records.store import Store


class Changeover:
    def __init__(self, line: Line, store: Store, config: Config) -> None:
        self.lock = threading.Lock()
        """Hold it from reading `setup` until the change is made."""
        self.setup = stored_setup(config)
        self.shelf = Shelf(config.line.state_dir)
        self.store, self._line, self._config = store, line, config
        if config.model.path:
            self.shelf.add(config.model.path)
        with store.writing() as connection:
            _note_edits(connection, Person(CONFIG_FILE, Role.QUALITY, store), config)
            if stored := notes.get(connection, NOTE):
                old = Recipe(**stored["recipe"])
                overruled.mark(connection, old, self.setup.recipe, CONFIG_FILE)
            self._store(connection, self.setup, Person(CONFIG_FILE, Role.QUALITY, store))

    @property
    def config(self) -> Config:
        """With the recipe in it."""
        return self.setup.recipe.applied_to(self._config)

    def run(self, who: Person, **settings: object) -> Setup:
        """Changes some of the recipe's settings. Hold `lock`."""
        old, new = self.setup.recipe, self.setup.recipe.model_copy(update=settings)
        with self.to(self.setup.running(new), who) as connection:
            overruled.mark(connection, old, new, who.name)
        return self.setup

    @contextmanager
    def to(self, setup: Setup, who: Person) -> Iterator[Connection]:
        """Gives the transaction that stores the setup, for whatever must be stored with it.

        The line first shows that it can run the setup, and takes it only once it is stored. A
        process that starts reads the stored one, so a crash at any point leaves the old or the new.
        """
        setup = setup.but(revision=self.setup.revision + 1)
        setup.recipe.applied_to(self._config)
        self._line.prepare(setup)
        with self.store.writing() as connection:
            yield connection
            self._store(connection, setup, who)
        self.setup = setup
        self._line.take(setup)

    def _store(self, connection: Connection, setup: Setup, who: Person) -> None:
        if stored := notes.get(connection, NOTE):
            for name, new in setup.recipe:
                if (old := stored["recipe"].get(name)) != new:
                    who.does(connection, name, old=old, new=new)
        notes.put(connection, NOTE, setup.model_dump())


def _note_edits(connection: Connection, file: Person, config: Config) -> None:
    now = {
        f"{section}.{key}": _concealed(value)
        for section, settings in config.model_dump(mode="json").items()
        for key, value in (settings or {}).items()
    }
    before = notes.get(connection, "config") or now
    for key in before | now:
        if before.get(key) != now.get(key):
            file.does(connection, "config", detail=key, old=before.get(key), new=now.get(key))
    notes.put(connection, "config", now)


def _concealed(value: Any) -> Any:
    """A table of options is another program's, and may hold its password."""
    if value and isinstance(value, dict):
        return f"sha256:{hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]}"
    return value
