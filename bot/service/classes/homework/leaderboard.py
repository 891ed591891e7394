"""A challenge's leaderboard. The teacher has to offer it, and each learner has to join it."""

from typing import Annotated

from bot.service.classes.homework.finding import BY_TITLE, WhichHomework, find_homework, heading
from bot.service.context import Context, service_command
from bot.storage.classes import load_names
from bot.storage.database import Transaction
from bot.storage.homework import change_entry, load_entries, load_submissions
from bot.storage.records import load_ungraded
from lessons.kit.declaration import option
from lessons.kit.reply import Button, Refusal, Reply
from lessons.kit.text import percent, plain
from lessons.kit.values import YesNo

PLACES = 20


class BoardOptions(WhichHomework):
    join: Annotated[bool | None, YesNo()] = option("Show your name and result to the class", None)


@service_command("homework leaderboard", "See, join or leave a leaderboard", suggest=BY_TITLE)
async def leaderboard(context: Context, options: BoardOptions) -> Reply:
    server, user = context.caller.server, context.caller.user

    def board(transaction: Transaction) -> Reply:
        homework = find_homework(transaction, context, options.number)
        if not homework.leaderboard:
            raise Refusal("This homework has no leaderboard.")
        if options.join is not None:
            change_entry(transaction, homework, user, on_leaderboard=options.join)
        entries = load_entries(transaction, server, homework.number)
        joined = {each.learner for each in entries if each.on_leaderboard}
        handed_in = load_submissions(transaction, server, homework.number)
        ranked = joined - load_ungraded(transaction, server)
        best: dict[str, float] = {}
        for each in sorted(handed_in, key=lambda each: (-each.gain, each.at)):
            if each.learner in ranked:
                best.setdefault(each.learner, each.gain)
        names = load_names(transaction, server)
        lines = [
            f"**{place}.** {plain(names[learner], 40)}: {percent(gain)}"
            for place, (learner, gain) in enumerate(best.items(), 1)
            if place <= PLACES or learner == user
        ]
        label, join = ("Leave", "no") if user in joined else ("Join", "yes")
        return Reply(
            text=f"## {heading(homework)}\n100% is as good as the standard fix on your own points. "
            "Joining shows the class your name and your best result. Teachers aren't ranked.\n\n"
            + ("\n".join(lines) or "Nobody who has joined has a result yet."),
            results={"listed": len(best), "joined": user in joined},
            buttons=(Button(label=label, line=f"/homework leaderboard {homework.number} {join}"),),
        )

    return await (context.read(board) if options.join is None else context.save(board))
