"""How to connect to each kind of database, and notice that SQLite's file was replaced."""

import sqlite3
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from bot.storage.errors import Unavailable

LOCK_WAIT_SECONDS = 5
SQLITE_PRAGMAS = (
    f"busy_timeout = {LOCK_WAIT_SECONDS * 1000}",
    "journal_mode = WAL",
    "synchronous = FULL",  # what a learner was told is saved survives a power cut
    "secure_delete = ON",  # deleted rows are overwritten, not just unlinked
)
# With these, a server that has gone away is noticed in seconds and not in minutes.
POSTGRES_OPTIONS = {"connect_timeout": 2, "tcp_user_timeout": 5000, "keepalives_idle": 5}
# The application id in a live database's header. A backup has none.
LIVE = 0x43484B00


class FileWatch:
    def __init__(self, file: Path) -> None:
        """Remembers which file this is. The database must be open."""
        self._file, self._was_live = file.resolve(), False
        self._identity = self._identify()
        self.check()

    def check(self, *event: object) -> None:
        """Raises Unavailable if the file or its log was deleted, replaced or copied over."""
        try:
            if self._identify() == self._identity and not self._is_copied_over():
                return
        except FileNotFoundError:
            pass
        except (OSError, sqlite3.Error) as error:
            raise Unavailable(f"{self._file} can't be read: {error}") from error
        raise Unavailable(
            f"{self._file} was deleted or replaced while the bot ran, so nothing can be saved. "
            "Put its folder back, or stop the bot and use `chalknet restore`"
        )

    def _identify(self) -> list[tuple[int, int]]:
        files = (self._file.stat(), Path(f"{self._file}-wal").stat())
        return [(each.st_dev, each.st_ino) for each in files]

    def _is_copied_over(self) -> bool:
        # This reads the file and not its log. Closing a plain open() would drop SQLite's locks.
        with closing(sqlite3.connect(f"{self._file.as_uri()}?immutable=1", uri=True)) as raw:
            raw.execute("PRAGMA writable_schema = ON")  # accepts a file in mid-checkpoint
            is_live = raw.execute("PRAGMA application_id").fetchone()[0] == LIVE
        self._was_live = self._was_live or is_live
        return self._was_live and not is_live


def open_engine(where: str | Path) -> Engine:
    url = url_of(where)
    if url.get_backend_name() == "sqlite":
        return _sqlite(Path(url.database or ""))
    if find_spec("psycopg") is None:
        raise Unavailable("PostgreSQL needs the extra: pip install '.[postgres]'")
    return create_engine(
        url.set(drivername="postgresql+psycopg"),
        hide_parameters=True,
        pool_pre_ping=True,
        connect_args=POSTGRES_OPTIONS,
    )


def url_of(where: str | Path) -> URL:
    try:
        url = (
            URL.create("sqlite", database=str(where))
            if isinstance(where, Path)
            else make_url(where)
        )
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    kind = url.get_backend_name()
    if kind in ("postgresql", "postgres") or (kind == "sqlite" and url.database):
        return url
    raise Unavailable("its address must look like postgresql://user@host/name or sqlite:///file")


def sqlite_file(where: str | Path) -> Path | None:
    url = url_of(where)
    return Path(url.database or "") if url.get_backend_name() == "sqlite" else None


def _sqlite(file: Path) -> Engine:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not file.exists():
        file.touch(mode=0o600)  # SQLite gives its other files the same permissions
    engine = create_engine(URL.create("sqlite", database=str(file)), hide_parameters=True)
    event.listen(engine, "connect", _prepare_sqlite)
    return engine


def _prepare_sqlite(connection: Any, record: object) -> None:
    connection.isolation_level = None  # Database.transact says when a transaction begins
    for pragma in SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
