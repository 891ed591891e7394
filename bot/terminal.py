"""What each part of `chalknet` needs: the settings, a log with no secrets, and plain failures."""

import io
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

import typer
from pydantic import ValidationError

from bot.settings import Settings, export_libraries_settings
from bot.storage.errors import InUse, Unavailable

PASSWORD_IN_ADDRESS = re.compile(r"(://[^\s:/]*:)\S+(?=@)|([?&]password=)[^\s&]+")
INTERACTION_TOKEN = re.compile(r"(/(?:webhooks|interactions)/\d+/)[\w.-]+")


class Redacting(logging.Formatter):
    """Takes secrets out of the finished text, so tracebacks and libraries are covered too."""

    def __init__(self, token: str | None) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self.token = token

    def format(self, record: logging.LogRecord) -> str:
        text = PASSWORD_IN_ADDRESS.sub(r"\1\2***", super().format(record))
        text = INTERACTION_TOKEN.sub(r"\1***", text)
        return text.replace(self.token, "***") if self.token else text


def start_logging(settings: Settings, level: int = logging.INFO) -> None:
    handler = logging.StreamHandler()
    token = settings.token.get_secret_value() if settings.token else None
    handler.setFormatter(Redacting(token))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for name in ("bot", "lessons", "discord"):
        logging.getLogger(name).setLevel(level)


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
