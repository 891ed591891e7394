"""The host's part of the `chalknet` command."""

import asyncio
import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from bot.settings import DELETIONS_FILE
from bot.terminal import configured, fail

hosting = typer.Typer()

ExistingFile = typer.Argument(exists=True, dir_okay=False)


@hosting.command()
def init() -> None:
    """Create the Discord application, and save its token."""
    from bot.hosting.first_setup import first_setup

    with configured() as settings:
        if not first_setup(settings):
            fail("Nothing was saved.")


@hosting.command()
def doctor() -> None:
    """Check the token, the gateway, the servers, the database, the workers and the models."""
    from bot.hosting.doctor import examine

    async def count_problems() -> int:
        problems = 0
        async for verdict, text in examine(settings):
            print(f"{verdict:5}{text}", flush=True)
            if verdict == "FIX":
                problems += 1
        return problems

    with configured() as settings:
        if problems := asyncio.run(count_problems()):
            fail(f"{problems} to fix.")


@hosting.command()
def models() -> None:
    """Download all that the lessons use, such as the word vectors and the face models."""
    from lessons.catalog import built_in
    from lessons.kit.lab import DownloadFailed, fetch_missing

    failures = []
    with configured() as settings:
        for download in built_in().downloads:
            try:
                fetch_missing([download], settings.host)
                print(f"Got {download.title}.")
            except DownloadFailed as error:  # which doesn't stop the others
                failures.append(str(error))
    if failures:
        fail("\n".join(failures))


@hosting.command()
def backup(file: Annotated[Path | None, typer.Argument(help="A new file.")] = None) -> None:
    """Copy the database to a file. The bot can keep running."""
    from bot.hosting.backups import back_up
    from bot.storage.survey import location, survey

    file = file or Path(f"chalknet-{datetime.now():%Y-%m-%d-%H%M%S}.db")
    with configured() as settings:
        back_up(settings.database, file, settings.deletion_list)
        print(f"Saved {file.absolute()}, from {location(settings.database)}.")
        print(survey(file).summary)
        print(f"Keep the newest {DELETIONS_FILE} with your backups: a restore elsewhere needs it.")


@hosting.command()
def restore(
    file: Annotated[Path, ExistingFile],
    without_deletions: Annotated[
        bool,
        typer.Option(
            "--without-deletions",
            help="Go on with no list of its deletions. Whoever is on no list comes back.",
        ),
    ] = False,
) -> None:
    """Replace the database with a backup. Stop the bot first."""
    from bot.hosting import backups
    from bot.storage.survey import location, survey

    if sys.stdin.isatty():
        typer.confirm("All that was saved after this backup will be lost. Go on?", abort=True)
    with configured() as settings:
        restoring = backups.restore(
            file, settings.database, settings.deletion_list, without_deletions=without_deletions
        )
        try:
            left_out, known_until, warnings = asyncio.run(restoring)
        except backups.DeletionsUnknown:
            fail(
                "Nothing was restored, as it could bring back people who have deleted their data. "
                f"Put that bot's newest {DELETIONS_FILE} beside the backup. If there is none, add "
                "--without-deletions, and tell your classes that later deletions must be repeated."
            )
        print(f"Restored to {location(settings.database)}.")
        print(survey(settings.database).summary)
    print(f"Learners and servers that were deleted since, and stay so: {left_out}.")
    if known_until:
        moment = datetime.fromtimestamp(known_until).astimezone()
        print(f"That covers the deletions since this backup, up to {moment:%Y-%m-%d %H:%M %Z}.")
    for warning in warnings:
        print(f"The restore is done, but: {warning}", file=sys.stderr)


@hosting.command()
def copy_database(file: Annotated[Path | None, ExistingFile] = None) -> None:
    """Copy the SQLite database into the empty one in CHALKNET_DATABASE_URL."""
    from bot.hosting import backups

    with configured() as settings:
        if settings.database_url is None:
            fail("Set CHALKNET_DATABASE_URL to the database to copy into.")
        if not (file := file or settings.sqlite_file).is_file():
            fail(f"There is no database at {file}.")
        asyncio.run(backups.copy_database(file, settings.database))
    print(f"Copied {file}. Delete it once the bot runs well: /mydata delete no longer reaches it.")
