"""Notices that an open SQLite database is no longer the one on disk.

SQLite goes on writing to a file that has been deleted or replaced, and all of that is then lost.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from bot.storage.errors import Unavailable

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
