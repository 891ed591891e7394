"""The record of deletions as a small file, which can outlive the database."""

import asyncio
import logging
import os
import time
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ValidationError
from sqlalchemy import inspect, select, text

from bot.storage.database import ORIGIN, Database, Transaction
from bot.storage.erasure import Erasure
from bot.storage.errors import Unavailable
from bot.storage.tables import deletions, memos

log = logging.getLogger(__name__)


class DeletionList(BaseModel):
    known_until: dict[str, float] = {}  # for each database that it covers, by its origin
    erasures: dict[str, Erasure] = {}  # by the hash of the ids

    def __or__(self, other: "DeletionList") -> "DeletionList":
        known_until, erasures = dict(self.known_until), dict(self.erasures)
        for origin, moment in other.known_until.items():
            known_until[origin] = max(moment, known_until.get(origin, moment))
        for digest, erasure in other.erasures.items():
            erasures[digest] = max(erasure, erasures.get(digest, erasure))
        return DeletionList(known_until=known_until, erasures=erasures)


def origin_of(transaction: Transaction) -> str:
    """Returns the id that a database shares with its backups. Up to 0.2.0, they had none."""
    return transaction.scalar(select(memos.c.value).where(memos.c.name == ORIGIN)) or ""


def list_in(transaction: Transaction) -> DeletionList:
    """Lists the deletions in a database of any release."""
    origin = origin_of(transaction)
    found = DeletionList(known_until={origin: time.time()})
    if inspect(transaction).has_table(deletions.name):
        for row in transaction.execute(select(text("*")).select_from(deletions)).mappings():
            found.erasures[row["digest"]] = Erasure(row.get("number", 0), row["at"])
    return found


def read_list(file: Path) -> DeletionList:
    """Reads the list. A missing file lists nothing, and a damaged one raises OSError."""
    try:
        return DeletionList.model_validate_json(file.read_bytes(), extra="forbid")
    except FileNotFoundError:
        return DeletionList()
    except ValidationError:
        raise OSError(f"{file} is damaged, or isn't a list of deletions. Move it away.") from None


async def update_list(database: Database) -> None:
    """Brings the database's file up to date. A failure is logged, and the next call mends it."""
    if file := database.deletions_file:
        try:
            await asyncio.to_thread(add_to_file, file, await database.read(list_in))
        except (OSError, Unavailable) as error:
            log.warning("Could not update the list of deletions: %s", error)


def add_to_file(file: Path, more: DeletionList) -> None:
    """Adds to the list in the file, which may also cover a database that is lost."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(f"{file}.lock", mode=0o600):
        whole, partial = read_list(file) | more, Path(f"{file}.partial")
        partial.touch(mode=0o600)
        with partial.open("w", encoding="utf-8") as written:
            written.write(whole.model_dump_json())
            written.flush()
            os.fsync(written.fileno())
        partial.replace(file)
