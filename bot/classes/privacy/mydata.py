"""/mydata. In a server it covers that server. In a direct message it covers every one."""

import asyncio
from typing import Annotated

from bot.classes.privacy.erasing import Confirmation, check_confirmation, confirming, scrub_files
from bot.classes.privacy.export import as_json, read_part, split_into_parts, zipped
from bot.service.context import Context, service_command
from bot.service.request import Caller
from bot.storage.database import Transaction
from bot.storage.erasure import erase
from bot.storage.homework import sealed
from bot.storage.personal import personal_rows, servers_of
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.values import Whole
from lessons.kit.reply import Attachment, Button, Refusal, Reply
from lessons.kit.text import counted


def _servers(transaction: Transaction, caller: Caller) -> set[str]:
    return {caller.server, *(servers_of(transaction, caller.user) if caller.is_direct else ())}


def _scope(caller: Caller) -> str:
    return "in direct messages and in every server" if caller.is_direct else "in this server"


class ExportOptions(Options):
    part: Annotated[int, Whole(1, 10_000)] = option("For an export too large for one message", 1)


@service_command("mydata export", "Download all that I keep about you", open_to_watchers=True)
async def export(context: Context, options: ExportOptions) -> Reply:
    caller, part = context.caller, options.part
    await context.defer()

    def gather(transaction: Transaction) -> tuple[bytes, int, int, dict[str, bytes]]:
        tables = personal_rows(transaction, _servers(transaction, caller), caller.user)
        handed_in = tables["submissions"]
        tables["submissions"] = [sealed(transaction, row, context.now) for row in handed_in]
        parts = split_into_parts(tables)
        if part > len(parts):
            raise Refusal(f"Your export has {counted(len(parts), 'part')}.")
        rows = sum(map(len, tables.values()))
        return as_json(tables), rows, len(parts), read_part(transaction, parts[part - 1])

    listing, rows, parts, pieces = await context.read(gather)
    files = [Attachment(name="my-data.json", data=listing, alt="Your records")] if part == 1 else []
    text = f"**All that I keep about you {_scope(caller)}:** {counted(rows, 'record')}."
    if pieces:
        data = await asyncio.to_thread(zipped, pieces)
        files.append(Attachment(name=f"my-files-{part}.zip", data=data, alt="Your files"))
        text += " The zip holds your weights, tables and unshared replies."
    if parts > 1:
        text += f" This is part {part} of {parts}."
    onward = Button(label="Next part", line=f"/mydata export {part + 1}", primary=True)
    return Reply(
        text=text,
        results={"records": rows, "parts": parts},
        files=tuple(files),
        buttons=(onward,) if part < parts else (),
        separate=True,
    )


@service_command("mydata delete", "Delete all that I keep about you", open_to_watchers=True)
async def delete(context: Context, options: Options) -> Reply:
    text = (
        f"**Delete everything about you {_scope(context.caller)}?** That is your experiments, "
        "progress, votes, homework and scores. Teachers lose those scores too, and it can't be "
        "undone. If you come back to the same class, its teachers will see that you deleted your "
        "data, and when, and started again."
    )
    if not context.caller.is_direct:
        text += "\nTo delete it in every server at once, send me this command in a direct message."
    keep = Button(label="Export first", line="/mydata export")
    return Reply(text=text, buttons=(confirming(context, "Delete", "mydata-erase"), keep))


@service_command(
    "mydata-erase", "Delete your data", buttons_only=True, is_tweak=True, open_to_watchers=True
)
async def confirm(context: Context, options: Confirmation) -> Reply:
    caller = context.caller
    await context.defer()

    def work(transaction: Transaction) -> None:
        check_confirmation(transaction, context, options, caller.user)
        for server in _servers(transaction, caller):
            erase(transaction, server, caller.user, context.now)

    await context.save(work)
    later = await scrub_files(context.resources.database)
    return Reply(
        text=f"**Deleted.** I keep nothing about you {_scope(caller)}, but for a nameless note "
        f"of this deletion.{later} What you shared in a channel is a message there, which a "
        "moderator can remove.",
        results={"deleted": True},
    )
