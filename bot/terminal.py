"""What every part of the `chalknet` command needs: the settings, and plain words for failures."""

import io
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

import typer
from pydantic import ValidationError

from bot.logs import start_logging
from bot.settings import Settings, export_libraries_settings
from bot.storage.errors import InUse, Unavailable


def use_utf8() -> None:
    """Makes pipes and files UTF-8. Windows gives them a code page that lacks most characters."""
    for stream, encoding in (sys.stdin, "utf-8-sig"), (sys.stdout, "utf-8"), (sys.stderr, "utf-8"):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else encoding, errors="replace")


def fail(message: str) -> NoReturn:
    print(message, file=sys.stderr)
    raise typer.Exit(1)


@contextmanager
def configured(log_level: int = logging.WARNING) -> Iterator[Settings]:
    """Gives the settings, and turns a host's mistakes into plain messages."""
    try:
        settings = Settings()
        export_libraries_settings()
    except ValidationError as error:
        problems = (
            f"CHALKNET_{str(each['loc'][0]).upper()}: {each['msg'].removeprefix('Value error, ')}"
            for each in error.errors()
        )
        fail("\n".join(problems))
    except UnicodeDecodeError:
        fail(".env isn't UTF-8 text. Save it again with the encoding UTF-8.")
    start_logging(settings, log_level)
    try:
        yield settings
    except Unavailable as error:
        fail(f"Can't use the database: {error}")
    except InUse:
        fail("A Chalknet bot is already running on this data. Stop it first.")
    except ModuleNotFoundError as error:
        if error.name not in ("celery", "kombu", "redis"):
            raise
        fail("CHALKNET_BROKER_URL needs the extra: pip install '.[cluster]'")
    except OSError as error:
        fail(str(error))


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        fail(f"{path} isn't UTF-8 text. Save it again with the encoding UTF-8.")
