"""The log goes to standard error, with secrets taken out."""

import logging
import re

from bot.settings import Settings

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
