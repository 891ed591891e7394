"""Words the answers that the learner's screens hold."""

from collections.abc import Sequence

from bot.learning.ask.change import change_reply
from bot.learning.explain.feature import figure_text, key_results, key_text, mark_text, step_help
from bot.service.context import Context
from bot.storage.learners import load_progress
from lessons.kit.ask.english import ENGLISH
from lessons.kit.ask.seen import Seen, figures_of, key_of
from lessons.kit.explained import Mark, Origin, Screen
from lessons.kit.reply import Button, Reply
from lessons.kit.text import listed, plain

EXPLAIN = Button(label="Explain the whole chart", line="/explain")


def title_of(seen: Seen, screens: Sequence[Screen]) -> str:
    if seen.kind == "number":
        figures = [figures_of(screens)[row][1] for row in seen.rows[:2]]
        return listed([f"{each.name}: {each.shown}" for each in figures])
    if seen.kind in ("mark", "absent") and seen.rows:
        looks = dict.fromkeys(key_of(screens)[row].look for row in seen.rows)
        return f"In your chart: {', '.join(list(looks)[:2])}"
    return ENGLISH.screen.asked.get(seen.kind, ENGLISH.screen.asked["key"])[0]


def _marks_text(marks: Sequence[Mark]) -> str:
    return "\n".join(
        mark_text(each._replace(look=f"{each.look}, {each.place}") if each.place else each)
        for each in sorted(marks, key=lambda each: each.look.startswith("faint"))
    )


def _about_chart(seen: Seen, screens: Sequence[Screen]) -> Reply:
    if not (key := key_of(screens)):
        text = "I have no chart of yours in this lesson yet. **Explain** brings one, with its key."
        return Reply(text=text, results={"key": []}, buttons=(Button.typing("/explain"),))
    marks = [key[row] for row in seen.rows if row < len(key)]
    lead = "" if seen.kind != "absent" else "I couldn't match your words to a mark for sure. "
    if marks:
        text = f"{lead}These come nearest in your last chart.\n" if lead else ""
        results = {"key": key_results(marks)}
        return Reply(text=text + _marks_text(marks), results=results, buttons=(EXPLAIN,))
    charts = next(each.charts for each in screens if each.charts)
    keys = "\n\n".join(f"{'' if lead else plain(e.alt, 1024)}\n{key_text(e)}" for e in charts)
    text = f"{lead}This is the whole key of your last chart.{keys}" if lead else keys.strip()
    return Reply(text=text, results={"key": key_results(key)})


def _whence(age: int, screens: Sequence[Screen]) -> str:
    if screens[age].origin.is_example:
        return "From an example, and not from your own experiment: "
    return "In an earlier reply: " if age else ""


def _about_numbers(rows: Sequence[int], screens: Sequence[Screen]) -> Reply:
    found = [each for row, each in enumerate(figures_of(screens)) if row in rows]
    lines = [_whence(age, screens) + figure_text(each) for age, each in found]
    return Reply(
        text="\n".join(lines) or "I have no number of yours in this lesson yet.",
        results={"numbers": [each._asdict() for _, each in found]},
    )


def _key_rows(rows: Sequence[int], screens: Sequence[Screen]) -> str:
    return _marks_text([each for row, each in enumerate(key_of(screens)) if row in rows])


def _with_parts(reply: Reply, *parts: str) -> Reply:
    return reply.changed(text="\n\n".join(filter(None, parts)), separate=True)


def _about_change(seen: Seen, screens: Sequence[Screen], simply: str, *, is_done: bool) -> Reply:
    """A finished step's own words lead, since they know which comparison matters."""
    if (changed := change_reply(screens)) is None:
        reply = _about_numbers([0], screens[:1])
        return _with_parts(reply, "I have no earlier reply to compare with.", simply, reply.text)
    marks = _key_rows(seen.rows, screens)
    if not is_done:
        return _with_parts(changed, marks, changed.text, simply)
    label = "What follows compares with your previous result, and the step may compare otherwise."
    return _with_parts(changed, simply, marks, f"-# {label}\n{changed.text}")


async def screen_reply(context: Context, seen: Seen, screens: Sequence[Screen]) -> Reply:
    if context.channel.needs_role:
        text = "While you watch, I don't keep your place. Tap **Explain** under the chart."
        return Reply(text=text, separate=True)
    if seen.kind == "step":
        words, ways = await context.read(lambda tx: step_help(tx, context, screens))
        text = words or "You aren't on a step just now. `/hint` helps with what you are doing."
        if ways:
            text += f"\n-# To go on, tap **{plain(ways[0].label)}**."
        return Reply(text=text, buttons=ways, separate=True)
    origin = screens[0].origin if screens else Origin()
    if seen.kind == "change" and origin.is_example:
        text = "That reply was an example. It changed nothing in your own experiment."
        return _with_parts(Reply(text=text), text, origin.simply)
    if seen.kind == "change":
        is_done = bool(origin.lines and origin.simply) and await context.read(
            lambda tx: origin.step in load_progress(tx, context.lesson_key).done
        )
        return _about_change(seen, screens, origin.simply, is_done=is_done)
    is_number = seen.kind == "number"
    reply = _about_numbers(seen.rows, screens) if is_number else _about_chart(seen, screens)
    more = origin.simply if seen.says_more else ""
    return _with_parts(reply, reply.text, _key_rows(seen.marks, screens), more)
