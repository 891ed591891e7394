"""`chalknet backup`, `restore` and `copy-database`."""

import tempfile
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import ExitStack, asynccontextmanager, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from bot.settings import DELETIONS_FILE
from bot.storage.database import UPGRADED, Database, Transaction
from bot.storage.deletion_list import DeletionList, add_to_file, list_in, origin_of, read_list
from bot.storage.engines import sqlite_file
from bot.storage.erasure import reapply_deletions, scrub
from bot.storage.errors import Unavailable
from bot.storage.lock import exclusive
from bot.storage.survey import check_undamaged, reading
from bot.storage.transfer import is_empty, pour, snapshot


class Restored(NamedTuple):
    left_out: int  # learners and servers that were deleted since
    known_until: float | None  # the time up to which deletions were known
    warnings: Sequence[str] = ()  # what failed once the data was in place


class DeletionsUnknown(Exception):
    """Nothing here says who has deleted their data since the backup."""


def back_up(database: str | Path, file: Path, *lists: Path) -> None:
    """Copies the database to a file, which appears only once it is whole.

    The list of deletions is kept beside it. That takes in `lists`, which know of the databases that
    this one was restored from.
    """
    if file.name == DELETIONS_FILE or file.name.endswith(("-wal", "-shm", "-journal")):
        raise FileExistsError(f"The name {file.name} is kept for another file. Choose another.")
    if file.exists():
        raise FileExistsError(f"{file} exists already. Choose another name.")
    if not file.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {file.parent}.")
    with _copy_in(file.parent, database) as copy:
        with reading(copy) as transaction:
            listed = list_in(transaction)
        for each in lists:
            with suppress(OSError):  # `doctor` reports that, and it mustn't cost a backup
                listed |= read_list(each)
        add_to_file(file.with_name(DELETIONS_FILE), listed)
        copy.replace(file)


async def restore(
    file: Path, database: str | Path, *lists: Path, without_deletions: bool = False
) -> Restored:
    """Restores a backup in one transaction, without those who were deleted since.

    It finds them in the present database, in the list beside the backup, and in `lists`, which
    learn what the others knew.
    """
    listed, warnings = DeletionList(), []
    for each in (file.with_name(DELETIONS_FILE), *lists):
        listed |= read_list(each)
    async with _leaving_none_on_failure(database), exclusive(database):
        check_undamaged(database)
        with _up_to_date_copy(file) as backup, closing(Database(database)) as present:
            with reading(file) as as_it_is:
                stated = origin_of(as_it_is)

            def replace(transaction: Transaction) -> Restored:
                deleted = listed | list_in(transaction)
                known_until = _known_until(deleted, stated, transaction)
                if known_until is None and not without_deletions:
                    raise DeletionsUnknown
                pour(backup, transaction)
                left_out = reapply_deletions(transaction, deleted.erasures)
                return Restored(left_out, known_until)

            restored = await present.write(replace)
            try:
                await present.write(lambda transaction: scrub(transaction, however_large=True))
            except Unavailable as error:
                warnings.append(
                    f"Traces of the replaced data may be left in the database's files ({error}). "
                    "Free some space, and restore again."
                )
    for each in lists:
        try:
            add_to_file(each, listed)
        except OSError as error:
            warnings.append(f"Could not update the list of deletions in {each} ({error}).")
    return restored._replace(warnings=warnings)


@asynccontextmanager
async def _leaving_none_on_failure(database: str | Path) -> AsyncIterator[None]:
    """Removes a SQLite file that failed work has made, since it would pass for the bot's data."""
    made = file if (file := sqlite_file(database)) and not file.exists() else None
    try:
        yield
    except (DeletionsUnknown, Unavailable, OSError):
        if made:
            made.unlink(missing_ok=True)
        raise


def _known_until(deleted: DeletionList, origin: str, present: Transaction) -> float | None:
    """Gives the time up to which the deletions in a backup's database are known, if they are."""
    if origin:
        return deleted.known_until.get(origin)
    # An older release's backup has no id, so it may be of any database that began without one.
    unused = origin_of(present) if is_empty(present) else None
    known = deleted.known_until.items()
    times = (at for each, at in known if each != unused and (not each or each.startswith(UPGRADED)))
    return max(times, default=None)


async def copy_database(file: Path, database: str | Path) -> None:
    """Copies a SQLite file into an empty database. No bot may be using either."""
    async with exclusive(file), exclusive(database):
        with _up_to_date_copy(file) as source, closing(Database(database)) as target:

            def fill(transaction: Transaction) -> None:
                if not is_empty(transaction):
                    raise FileExistsError("That database has data already, so nothing was copied.")
                pour(source, transaction)

            await target.write(fill)


@contextmanager
def _up_to_date_copy(file: Path) -> Iterator[Database]:
    """Opens a copy of the file, since opening migrates it and the original must not change."""
    if file.is_file() and not file.stat().st_size:
        raise Unavailable(f"{file} is damaged, or isn't Chalknet's (it is empty)")
    with _copy_in(Path(tempfile.gettempdir()), file) as copy, closing(Database(copy)) as database:
        yield database


@contextmanager
def _copy_in(folder: Path, database: str | Path) -> Iterator[Path]:
    with ExitStack() as stack:
        try:
            scratch = stack.enter_context(tempfile.TemporaryDirectory(dir=folder))
            snapshot(database, copy := Path(scratch, "copy.db"))
        except OSError as error:
            raise OSError(
                f"Could not write a copy in {folder.absolute()} ({error}). Check the free space "
                "and the permissions there. The original is unharmed."
            ) from error
        yield copy
