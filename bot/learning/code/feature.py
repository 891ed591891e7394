"""/code lists the notebooks, gives one, or takes one back."""

from typing import Annotated

from bot.learning.code.jobs import HandInJob, NotebookJob
from bot.service.channels import channel_link
from bot.service.context import Context, Feature, service_command
from bot.storage.coursework import HandIn
from bot.storage.database import Transaction
from bot.storage.hand_ins import load_hand_ins, save_hand_in
from lessons.kit.commands.declaration import Options, option
from lessons.kit.commands.values import Choice, File, Upload
from lessons.kit.cost import MEGABYTE, Cost
from lessons.kit.reply import Button, Refusal, Reply
from lessons.notebooks.reading import MEGABYTES, fetch_button
from lessons.notebooks.topics import NOTEBOOKS

HAND_IN = Button.asking("Hand it in", "/code", "file")
KEPT = "-# I keep your score, your mistakes and the text of your functions."
SEEN = "Teachers here can read them."
IN_DIRECT = "This counts for no homework. For that, hand it in on your class's server."


def _reading_cost(name: str, size: int) -> Cost:
    return Cost(0.1 * size / MEGABYTE, 30 * size / MEGABYTE)


class CodeOptions(Options):
    name: Annotated[str | None, Choice(*NOTEBOOKS)] = option("The notebook to get", None)
    file: Annotated[Upload | None, File(MEGABYTES, cost=_reading_cost)] = option(
        "Your saved notebook, to hand in", None, label="Your saved notebook"
    )


@service_command("code", "Write the code yourself, in a notebook")
async def code(context: Context, options: CodeOptions) -> Reply:
    if options.file:
        return await _hand_in(context, options.file, options.name)
    return await (_give(context, options.name) if options.name else _listing(context))


def _kept(context: Context) -> str:
    return f"{KEPT} {IN_DIRECT if context.caller.is_direct else SEEN}"


async def _listing(context: Context) -> Reply:
    handed_in = await context.read(lambda tx: load_hand_ins(tx, *context.caller.learner))
    best = {each.notebook: f"{each.passed} of {each.total} checks" for each in handed_in}
    lines = [
        f"- **{each.text.title}** ({channel_link(each.lab)}): {best.get(name, 'not handed in')}"
        for name, each in NOTEBOOKS.items()
    ]
    return Reply(
        text="## Write the code\nEach notebook has you write one piece of a network in Python, and "
        "train with it. You need Jupyter, VS Code or Colab, which is easiest on a computer.\n"
        + "\n".join(lines),
        results={"notebooks": list(NOTEBOOKS)},
        buttons=(*map(fetch_button, NOTEBOOKS), HAND_IN),
    )


async def _give(context: Context, name: str) -> Reply:
    file = await context.work(NotebookJob(name=name, learner=context.caller.user))
    return Reply(
        text=f"## Write the code: {NOTEBOOKS[name].text.title}\n"
        "1. Download this notebook. Its inputs are made for you.\n"
        "2. Open it in Jupyter or VS Code, or upload it at <https://colab.research.google.com>.\n"
        "3. Fill in the functions, and run all the cells.\n"
        "4. Save it, and tap **Hand it in**. You can do that as often as you like.\n"
        + _kept(context),
        results={"name": name},
        files=(file,),
        buttons=(HAND_IN,),
    )


async def _hand_in(context: Context, file: Upload, name: str | None) -> Reply:
    judged = await context.work(HandInJob(file=file, learner=context.caller.user))
    if name not in (None, judged.notebook):
        raise Refusal(f"That file is the notebook `{judged.notebook}`, and not `{name}`.", HAND_IN)
    now, mistakes = context.arrived.timestamp(), " ".join(judged.mistakes)
    handed_in = HandIn(
        **judged.model_dump(include={"notebook", "passed", "total"}),
        learner=context.caller.user,
        first_at=now,
        last_at=now,
        mistakes=mistakes,
        mistakes_ever=mistakes,
    )

    def save(transaction: Transaction) -> int:
        return save_hand_in(transaction, context.caller.server, handed_in, judged.source)

    best, text = await context.save(save), judged.reply.text
    if best > judged.passed:
        text += f"\n\nYour best is still {best} of {judged.total}."
    again = HAND_IN.model_copy(update={"label": "Hand it in again"})
    return judged.reply.changed(
        text=f"{text}\n{_kept(context)}",
        buttons=(
            again if judged.passed < judged.total else Button(label="More notebooks", line="/code"),
        ),
    )


FEATURE = Feature((code,))
