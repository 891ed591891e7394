"""Turns whatever went wrong into a reply. A user's mistake is told apart from our bug here."""

import logging
import secrets

from bot.service.guild import NotDone
from bot.storage.errors import Conflict, DiskFull, Erased, OverQuota, Repeated, Unavailable
from bot.storage.experiments import QUOTA_BYTES
from lessons.kit.reply import Button, Refusal, Reply

log = logging.getLogger(__name__)


def reply_to_failure(error: Exception, command: str) -> Reply:
    match error:
        case Refusal():
            return error.reply()
        case Repeated():
            return Refusal("That command has been done already.", Button.typing("/show")).reply()
        case NotDone():
            text = f"I couldn't do that in this server. {error}"
        case Conflict():
            text = (
                "Your experiment changed while I worked, so I didn't save this. Please try again."
            )
        case OverQuota():
            text = (
                f"Your tables and networks would take more than {QUOTA_BYTES // 2**20} MB, so "
                "nothing changed. Try something smaller."
            )
        case DiskFull():
            log.warning(
                "A server has filled its share of CHALKNET_STORAGE_MB. Raise it if there is room."
            )
            text = (
                "The space that I may use for tables and networks here is full, so nothing "
                "changed. Please tell your teacher, or whoever runs this bot."
            )
        case Erased():
            text = "Your data here was erased while that command waited, so I saved nothing of it."
        case Unavailable():
            log.warning("The database is unavailable: %s", error)
            text = "I can't use my database just now, so nothing changed. Please try again soon."
        case _:
            reference = secrets.token_hex(4)
            log.error("Bug %s in /%s", reference, command, exc_info=error)
            text = (
                "Something went wrong on my side, and it isn't your fault. "
                f"Whoever runs this bot can find it in the log under `{reference}`."
            )
    return Refusal(text).reply()
