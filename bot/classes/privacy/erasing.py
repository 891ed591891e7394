"""Erasing: its confirmation, clearing the files, and servers that removed the bot 30 days ago."""

import logging
from collections.abc import Collection, Hashable
from datetime import timedelta
from functools import partial
from typing import Annotated

from bot.service.context import Chore, Context, Resources
from bot.service.guild import Servers
from bot.storage.bookkeeping import (
    claim_removal,
    known_servers,
    note_removal,
    note_return,
    removed_before,
)
from bot.storage.database import Database, Transaction
from bot.storage.deletion_list import update_list
from bot.storage.erasure import claim_scrub, erase, last_erasure, scrub, scrub_is_due
from bot.storage.errors import Unavailable
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.values import Whole
from lessons.kit.reply import Button, Refusal

log = logging.getLogger(__name__)

CONFIRM_WITHIN = timedelta(minutes=15)
GRACE = timedelta(days=30)


class Confirmation(Options):
    asked: Annotated[int, Whole(0, 2**50)] = option("When I asked, in milliseconds")
    after: Annotated[int, Whole(0, 2**50)] = option("The latest erasure by then")


def confirming(context: Context, label: str, command: str) -> Button:
    asked = int(context.now.timestamp() * 1000)
    return Button(label=label, line=f"/{command} {asked} {context.latest_erasure}")


def check_confirmation(
    transaction: Transaction, context: Context, options: Confirmation, learner: str | None
) -> None:
    """Refuses a button that is old or was used, so that a stray tap can't erase later work."""
    asked, last = options.asked / 1000, last_erasure(transaction, context.caller.server, learner)
    if last and last.number > options.after:
        raise Refusal("That has been erased already.")
    if abs(context.now.timestamp() - asked) > CONFIRM_WITHIN.total_seconds():
        again = Button.typing("/mydata delete" if learner else "/class end")
        raise Refusal("That button is too old, so nothing was erased.", again)


async def scrub_files(database: Database) -> str:
    """Lists the deletion and clears the files. Returns a sentence for the reply.

    What fails now is tried again within about an hour.
    """
    await update_list(database)
    try:
        if await database.write(scrub):
            return ""
    except Unavailable as error:
        log.warning("Could not rewrite the database's files yet: %s", error)
    return " The last traces in my database's files are overwritten in about an hour."


async def note_membership(resources: Resources, servers: Servers, joined: Collection[str]) -> None:
    """Records which servers the bot has left or rejoined, also while it was down.

    `joined` is every server that the bot is in, with those that an outage has cut off.
    """

    def work(transaction: Transaction) -> None:
        for server in filter(servers.owns, known_servers(transaction)):
            if server in joined:
                note_return(transaction, server)
            else:
                note_removal(transaction, server, resources.clock())

    await resources.database.write(work)


async def erase_removed(resources: Resources, server: str) -> None:
    now = resources.clock()

    def work(transaction: Transaction) -> bool:
        if claimed := claim_removal(transaction, server, now - GRACE):
            erase(transaction, server, None, now)
        return claimed

    if await resources.database.write(work):
        log.info("Erased a server that removed the bot %d days ago.", GRACE.days)
        await scrub_files(resources.database)


async def erasures_to_finish(resources: Resources, servers: Servers) -> dict[Hashable, Chore]:
    now = resources.clock()
    removed, scrubbing = await resources.database.read(
        lambda tx: (removed_before(tx, now - GRACE), scrub_is_due(tx, now))
    )
    due: dict[Hashable, Chore] = {"scrub": partial(_scrub, resources)} if scrubbing else {}
    for server in removed:
        if servers.owns(server) and servers.guild(server) is None:
            due["erasure", server] = partial(erase_removed, resources, server)
    return due


async def _scrub(resources: Resources) -> None:
    if await resources.database.write(lambda tx: claim_scrub(tx, resources.clock())):
        await resources.database.write(lambda tx: scrub(tx, however_large=True))
