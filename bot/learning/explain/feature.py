"""Explain: a step in simpler words, a reply's main number, and its charts' keys."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import JsonValue

from bot.learning.steps.activity import Steps
from bot.service.context import Context, Feature, service_command
from bot.service.lab_path import look_at
from bot.service.screens import find_screen, latest_screens
from bot.storage.database import Transaction
from bot.storage.learners import load_progress
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.values import Text, Whole
from lessons.kit.explained import Chart, Figure, Mark, Origin, Screen
from lessons.kit.reply import LABEL_LIMIT, Attachment, Button, Menu, Refusal, Reply
from lessons.kit.script.guide import HINT
from lessons.kit.text import capitalized, plain, shorten

ASK = Button.asking("Ask a question", "/ask", "question")
SENTENCES = 600  # characters


def figure_text(figure: Figure) -> str:
    return f"**{plain(figure.name)}: {plain(figure.shown)}.** {plain(figure.how, SENTENCES)}"


def mark_text(mark: Mark) -> str:
    return f"**{plain(capitalized(mark.look))}:** {plain(mark.meaning, SENTENCES)}"


def key_text(chart: Chart) -> str:
    """Lists the marks, and says where one is if another could be taken for it."""

    def is_like(mark: Mark, other: Mark) -> bool:
        is_tinted = not {*mark.colours}.isdisjoint(other.colours) or mark.colours == other.colours
        return mark.place != other.place and is_tinted and mark.shapes[0] in other.shapes

    lines = (
        mark._replace(look=f"{mark.look}, {mark.place}")
        if mark.place and any(is_like(mark, other) for other in chart.key)
        else mark
        for mark in chart.key
    )
    return "\n".join(f"- {mark_text(mark)}" for mark in lines)


def key_results(marks: Iterable[Mark]) -> JsonValue:
    return [{"look": each.look, "place": each.place, "meaning": each.meaning} for each in marks]


def step_help(
    transaction: Transaction, context: Context, screens: Iterable[Screen]
) -> tuple[str, tuple[Button, ...]]:
    """Puts the learner's step more simply, with its run if it has one, and gives the ways on."""
    if context.channel.lesson is None or context.channel.needs_role:
        return "", ()
    progress = load_progress(transaction, context.lesson_key)
    if progress.activity:
        return "", (HINT,)
    guide = Steps(context).guide(transaction, progress)
    origin = next((each.origin for each in screens), Origin())
    ways = [guide.way_back, None if guide.is_done(guide.step) or not progress.started else HINT]
    words = origin.simply if origin.step == guide.step.id else guide.simply()
    return words, tuple(filter(None, ways))


def _explanation(key: str | None, screen: Screen, words: str, subject: str = "The chart") -> Reply:
    parts = [words, "\n".join([f"### {subject}", *map(figure_text, screen.figures[:1])])]
    for number, chart in enumerate(screen.charts, 1):
        heading = f"**Chart {number}**\n" if len(screen.charts) > 1 else ""
        parts.append(heading + key_text(chart))
    others = tuple(
        Button(
            label=shorten(f"{each.name}: {each.shown}", LABEL_LIMIT),
            line=f"/explain-chart {key} number:{number}",
        )
        for number, each in enumerate(screen.figures[:26], 1)
        if key and number > 1
    )
    return Reply(
        text="\n\n".join(filter(None, parts)),
        results={
            "key": key_results(mark for chart in screen.charts for mark in chart.key),
            "numbers": [each._asdict() for each in screen.figures],
        },
        buttons=(ASK,),
        menus=(Menu(prompt="Its other numbers", choices=others),) if others else (),
        separate=True,
    )


@service_command(
    "explain", "Explain your last chart and your step, in simpler words", open_to_watchers=True
)
async def explain(context: Context, options: Options) -> Reply:
    if context.channel.needs_role:
        raise Refusal("While you watch, I don't keep your place. Tap **Explain** under the chart.")
    screens = await context.read(lambda transaction: latest_screens(transaction, context))
    key = next((key for key, each in screens.items() if each.charts), None)
    files: tuple[Attachment, ...] = ()
    if key:
        screen = screens[key]
    else:  # they have no chart to look at, so this brings one
        shown = await look_at(context, await context.enter_activity(), "/opening")
        charts = tuple(Chart(file.alt, file.key) for file in shown.files if file.key)
        screen, files = Screen(charts, shown.figures, Origin()), shown.files
    words, _ = await context.read(lambda tx: step_help(tx, context, screens.values()))
    keyless = [file.model_copy(update={"key": ()}) for file in files]
    return _explanation(key, screen, words, "The last chart that I drew").changed(files=keyless)


class WhichChart(Options):
    screen: Annotated[str, Text(40)] = option("Which reply")
    number: Annotated[int | None, Whole(1, 99)] = option("Which of its numbers", None)


async def kept_screen(context: Context, key: str) -> Screen:
    if screen := await context.read(lambda transaction: find_screen(transaction, context, key)):
        return screen
    raise Refusal(
        "That chart is too old to explain. `/show` draws a new one.", Button.typing("/show")
    )


@service_command(
    "explain-chart",
    "Explain a chart",
    buttons_only=True,
    ordered=False,
    open_to_watchers=True,
    for_anyone=True,
)
async def explain_chart(context: Context, options: WhichChart) -> Reply:
    screen = await kept_screen(context, options.screen)
    if options.number and (figures := screen.figures[options.number - 1 : options.number]):
        return Reply(text=figure_text(figures[0]), buttons=(ASK,), separate=True)
    return _explanation(options.screen, screen, screen.origin.simply)


FEATURE = Feature((explain, explain_chart))
