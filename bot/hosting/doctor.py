"""`chalknet doctor`: checks each part that the bot needs, and says how to mend it.

It creates and changes nothing, so it is safe beside a running bot of any version.
"""

import asyncio
import os
from collections.abc import AsyncIterator, Iterator
from typing import Literal, NamedTuple

from bot.discord_app.connection import PORTAL, PUBLIC_BOT, BadToken, CannotConnect
from bot.discord_app.inspection import Application, Inspector, Server, inspect_token
from bot.discord_app.permissions import invite_link
from bot.service.channels import lesson_named_by
from bot.settings import Settings
from bot.startup import open_queue
from bot.storage.deletion_list import list_in, read_list
from bot.storage.engines import sqlite_file
from bot.storage.errors import Damaged, Unavailable
from bot.storage.survey import (
    Absent,
    Survey,
    check_undamaged,
    location,
    reading,
    survey,
    try_disk,
    try_write,
)
from bot.work.jobs import LabJob
from lessons.catalog import COURSE, built_in
from lessons.kit.charts.lettering import scripts_lacking
from lessons.kit.reply import Refusal
from lessons.kit.text import listed, one_line

WORKER_SECONDS = 60
CHANNEL_LINKS = "https://discord.com/channels"


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "FIX"]  # a note is about something optional
    text: str


async def examine(settings: Settings) -> AsyncIterator[Finding]:
    finding, data = _database(settings)
    yield finding
    if data:
        yield _deletions(settings)
    yield await _workers(settings)
    yield _fonts()
    for finding in _models(settings):
        yield finding
    async for finding in _discord(settings, data.lessons if data else {}):
        yield finding


def _database(settings: Settings) -> tuple[Finding, Survey | None]:
    try:
        if file := sqlite_file(settings.database):
            nearest = next(each for each in (file, *file.absolute().parents) if each.exists())
            if not os.access(nearest, os.W_OK) or not (nearest == file or nearest.is_dir()):
                raise Unavailable(f"this account can't save to {file}")
            try_disk(file.parent if nearest == file else nearest)
        check_undamaged(settings.database)
        data = survey(settings.database)
        with reading(settings.database) as transaction:  # which never commits
            try_write(transaction)
    except Absent as absent:
        return Finding("note", f"Database: {absent}. Otherwise its first start makes one."), None
    except Damaged as error:
        return Finding("FIX", f"Database: {error}."), None
    except (Unavailable, OSError) as error:
        where = "CHALKNET_DATABASE_URL" if settings.database_url else "CHALKNET_DATA_DIR"
        mend = f"Check {where}, its permissions, the free space, and that nothing has it locked."
        return Finding("FIX", f"Database: {one_line(str(error))}. {mend}"), None
    found = f"Database: {location(settings.database)}. {data.summary}"
    if data.up_to_date:
        return Finding("ok", found), data
    return Finding("note", f"{found} The next start upgrades it, so take a backup first."), data


def _deletions(settings: Settings) -> Finding:
    file = settings.deletion_list
    try:
        try_disk(next(each for each in file.parents if each.exists()))
        listed = read_list(file).erasures
        with reading(settings.database) as transaction:
            applied = list_in(transaction).erasures
    except (Unavailable, OSError) as error:
        return Finding("FIX", f"List of deletions: {one_line(str(error)).rstrip('.')}.")
    if unapplied := [key for key, each in listed.items() if applied.get(key, (-1,)) < each]:
        text = (
            f"List of deletions: {file} has {len(unapplied)} that this database hasn't seen, so it "
            "may hold data that people deleted. Make a backup, and restore it: that applies them."
        )
        return Finding("note", text)
    if behind := applied.keys() - listed.keys():
        text = f"List of deletions: {file} lacks {len(behind)}. The bot adds them within an hour."
        return Finding("note", text)
    found = "is up to date" if file.exists() else "will be made at the first deletion"
    return Finding("ok", f"List of deletions: {file} {found}.")


async def _workers(settings: Settings) -> Finding:
    job = LabJob(script=built_in().lessons["dropout"].script_json, command="show")
    workers = open_queue(settings, 1).workers
    try:
        await asyncio.wait_for(workers.run(job, lambda share_done: None), WORKER_SECONDS)
    except (Refusal, TimeoutError):
        mend = "Check that the machine has about 600 MB of memory free."
        if settings.broker_url:
            mend = "Check CHALKNET_BROKER_URL, and that Redis and a `chalknet worker` are running."
        return Finding("FIX", f"Workers: none drew a test chart. {mend}")
    finally:
        await workers.close()
    return Finding("ok", "Workers: one drew a test chart.")


def _fonts() -> Finding:
    if lacking := scripts_lacking():
        return Finding(
            "note",
            f"Fonts: charts can't draw {listed(lacking, 'or')}, and show numbers for such names. "
            "Install the Noto fonts wherever workers run, and restart. On Debian or Ubuntu: "
            "apt install fonts-noto-core fonts-noto-cjk",
        )
    return Finding("ok", "Fonts: charts can draw other scripts, such as Chinese and Hindi.")


def _models(settings: Settings) -> Iterator[Finding]:
    for download, name in built_in().downloads.items():
        user = name if name.startswith("/") else f"#{name}"
        if download.is_damaged(settings.host):
            mend = "The bot fetches it again by itself, or `chalknet models` does it now."
            yield Finding("FIX", f"Models: a file of {download.title} is damaged. {mend}")
        elif problem := download.problem(settings.host):
            yield Finding("note", f"Models: {user} lacks {download.title}. {problem}")
        elif download.is_ready(settings.host):
            yield Finding("ok", f"Models: {user} has {download.title}.")
        else:
            mend = "The bot fetches what it needs by itself, or `chalknet models` does it now."
            yield Finding("note", f"Models: {user} lacks {download.title}. {mend}")


async def _discord(
    settings: Settings, lessons: dict[str, dict[str, str]]
) -> AsyncIterator[Finding]:
    if settings.token is None:
        yield Finding("FIX", "Token: none is set. Run `chalknet init`.")
        return
    try:
        async with inspect_token(settings, settings.token.get_secret_value()) as inspector:
            application = inspector.application
            yield Finding("ok", f"Token: it belongs to {one_line(application.name)}.")
            yield _public_bot(application)
            yield await _gateway(inspector)
            yield _interactions_address(application)
            if not (servers := [server async for server in inspector.servers()]):
                link = invite_link(application.id)
                yield Finding("FIX", f"Servers: the bot is in none. Add it: {link}")
            for server in servers:
                async for finding in _server(inspector, server, lessons.get(server.id, {})):
                    yield finding
    except BadToken as error:
        yield Finding("FIX", f"Token: {error}")
    except CannotConnect as error:
        yield Finding("FIX", f"Discord: {error}")


def _public_bot(application: Application) -> Finding:
    if application.is_public:
        return Finding("note", "Invites: " + PUBLIC_BOT.format(page=f"{PORTAL}/{application.id}"))
    return Finding("ok", "Invites: Public Bot is off, so only you can add the bot to a server.")


async def _gateway(inspector: Inspector) -> Finding:
    try:
        await inspector.try_gateway()
    except CannotConnect as error:
        return Finding("FIX", f"Gateway: {error}")
    return Finding("ok", "Gateway: it answers.")


def _interactions_address(application: Application) -> Finding:
    if not application.interactions_url:
        return Finding("ok", "Commands: Discord sends them to the bot's gateway connection.")
    return Finding(
        "FIX",
        "Commands: the application has an Interactions Endpoint URL, so Discord sends them there "
        f"and the bot gets none. Clear it at {PORTAL}/{application.id}/information",
    )


async def _server(
    inspector: Inspector, server: Server, chosen: dict[str, str]
) -> AsyncIterator[Finding]:
    """Checks a server's channels. `chosen` has the lesson of each that a teacher has set up."""
    name, taught = one_line(server.name), set()
    unlisted = chosen.keys() - {channel.id for channel in server.channels}
    for hidden in await inspector.hidden(sorted(each for each in unlisted if chosen[each])):
        taught.add(chosen[hidden])
        yield Finding(
            "FIX",
            f"{name}: the bot can't view the channel that teaches #{chosen[hidden]}. Allow it View "
            f"Channel under Edit Channel > Permissions: {CHANNEL_LINKS}/{server.id}/{hidden}",
        )
    for channel in server.channels:
        if lesson := chosen.get(channel.id, lesson_named_by(channel.name, COURSE)):
            taught.add(lesson)
            if channel.lacks:
                lacks = f"in #{one_line(channel.name)} the bot lacks {listed(channel.lacks)}"
                yield Finding("FIX", f"{name}: {lacks}. Allow it under Edit Channel > Permissions.")
    if missing := [f"#{lesson}" for lesson in COURSE if lesson not in taught]:
        mend = (
            "If such a channel exists, it is hidden from the bot: allow it View Channel there. "
            "Otherwise create channels of those names, or run /class setup."
        )
        if server.lacks_for_setup:
            link = invite_link(inspector.application.id, with_setup=True)
            mend += f" That needs {listed(server.lacks_for_setup)}: {link}"
        unseen = f"the bot sees no {listed(missing, 'or')}"
        yield Finding("note" if taught else "FIX", f"{name}: {unseen}. {mend}")
    else:
        yield Finding("ok", f"{name}: every lesson has a channel.")
