"""The connection to PostgreSQL, on which nothing is waited for without end."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from beltsort.config import ForwardSettings
from beltsort.errors import ConfigError, StoreError

try:
    import psycopg
except ImportError:
    raise ConfigError(
        "`[forward]` needs the extra `postgres`: run `pip install '.[postgres]'` in the clone"
    ) from None

Cursor = psycopg.Cursor[psycopg.rows.TupleRow]

# Without these, a line that lost its network would keep its locks until TCP gave up, hours later.
_LIMITS = """
    SELECT set_config('statement_timeout', %(ms)s, true),
        set_config('idle_in_transaction_session_timeout', %(ms)s, true)
"""


class Server:
    """Connects when it is needed, and anew after any failure."""

    def __init__(self, settings: ForwardSettings) -> None:
        self._settings = settings
        self._connection: psycopg.Connection | None = None

    @contextmanager
    def transaction(self, rehearsal: bool = False) -> Iterator[Cursor]:
        """All of it is committed, or none of it. Of a rehearsal, none."""
        timeout_s = self._settings.timeout_s
        try:
            self._connection = connection = self._connection or self._connect()
            with (
                _hung_up_after(timeout_s, connection.fileno()),
                connection.transaction(force_rollback=rehearsal),
                connection.cursor() as cursor,
            ):
                yield cursor.execute(_LIMITS, {"ms": str(round(1000 * timeout_s))})
        except (psycopg.Error, OSError, UnicodeError) as error:  # the last for a misspelt host
            self.close()
            raise StoreError(f"{self._settings.server}: {_cause(error)}") from None

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _connect(self) -> psycopg.Connection:
        settings = self._settings
        connection = psycopg.connect(
            host=settings.host,
            port=settings.port,
            dbname=settings.database,
            user=settings.user,
            password=_password(settings.password_file),
            sslmode=settings.encryption,
            sslrootcert=str(settings.ca_file) if settings.ca_file else None,
            connect_timeout=max(round(settings.timeout_s), 2),
            application_name="beltsort",
            client_encoding="utf8",
            prepare_threshold=None,  # so that it works through a connection pooler too
        )
        # Each statement must see what another line committed while this one waited for a lock.
        connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
        return connection


@contextmanager
def _hung_up_after(timeout_s: float, descriptor: int) -> Iterator[None]:
    """A frozen server enforces no timeout, and its kernel keeps the connection looking well."""
    late = threading.Event()

    def hang_up() -> None:
        late.set()
        with suppress(OSError):
            line.shutdown(socket.SHUT_RDWR)

    with socket.socket(fileno=os.dup(descriptor)) as line:
        timer = threading.Timer(timeout_s, hang_up)
        timer.start()
        try:
            yield
        except psycopg.Error:
            if late.is_set():
                raise TimeoutError(f"no answer within {timeout_s:g} s") from None
            raise
        finally:
            timer.cancel()


def _password(path: Path | None) -> str | None:
    """Read at each connect, so that a new one needs no restart. It is kept nowhere else."""
    try:
        return path.read_text("utf-8-sig").strip("\r\n") if path else None
    except (OSError, UnicodeDecodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        raise ConfigError(f"{path} cannot be read ({cause}); check `password_file`") from None


def _cause(error: Exception) -> str:
    """The first line: those after it repeat it, or quote whole rows."""
    return " ".join(str(error).partition("\n")[0].split())
