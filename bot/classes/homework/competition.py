"""A competition on the class's table: its rules, its card, and what comes next while on it."""

from typing import Any

from bot.classes.homework.challenge import card_button
from bot.classes.homework.doing import card, require_may_do
from bot.classes.homework.finding import WhichHomework, work_of
from bot.classes.homework.grades import BASELINE_SHARE, EXPLANATION_SHARE, Work
from bot.classes.homework.protection import open_homework
from bot.classes.homework.scoring import BaselinesJob
from bot.service.context import Context, service_command
from bot.service.detours import begin_detour
from bot.service.lab_path import current_state, run_lab_commands
from bot.storage.class_tables import load_held, load_tables, table_of
from bot.storage.coursework import Homework, Rules
from bot.storage.database import Transaction
from lessons.kit.array_store import references_in
from lessons.kit.class_table import ClassTables
from lessons.kit.commands.answers import answer
from lessons.kit.competition import METRICS, size_note, within_luck
from lessons.kit.lab import LabState, Suggestion
from lessons.kit.reply import Button, Refusal, Reply
from lessons.kit.script.tracker import Note
from lessons.kit.text import listed, percent

ENTRIES_A_DAY = 5
BASELINES_SECONDS = 2
GRADING = (
    f"**Rank earns no points.** Your explanation earns {percent(EXPLANATION_SHARE)}, unless your "
    "teacher refuses it. Your best "
    f"entry on the board is scored on the deciding rows after the deadline. Beating the blind "
    f"guess there earns {percent(BASELINE_SHARE)}. Matching the linear model too, to within luck, "
    "earns the rest."
)


def table_button(homework: Homework) -> Button:
    return Button(label="Load the table", line=f"/homework-table {homework.number}", primary=True)


def enter_button(homework: Homework, *, primary: bool = False) -> Button:
    line = f"/homework submit {homework.number}"
    return Button.asking("Enter my last run", line, "explanation", primary=primary)


def board_button(homework: Homework) -> Button:
    return Button(label="Leaderboard", line=f"/homework leaderboard {homework.number}")


async def draw_up(context: Context, metric: str | None) -> Rules:
    """Makes the rules of a competition on this channel's table, with the baselines' scores."""
    server, channel = context.caller.server, context.caller.channel
    table = await context.read(lambda tx: table_of(tx, server, channel))
    if table is None or not table.held_rows:
        raise Refusal(
            "A competition needs rows that were held back before any learner saw the table. Give "
            "this channel a table with `/class dataset` and its option `hold_back`.",
            Button.asking("Give it a table", "/class dataset hold_back:30%", "file", "hold_back"),
        )
    suiting = [name for name, each in METRICS.items() if each.suits(table.classes)]
    if (metric := metric or suiting[0]) not in suiting:
        raise Refusal(
            f"That metric doesn't suit this table's target. Use {listed(suiting, 'or')}.",
            *(answer(name, metric=name) for name in suiting),
        )

    def gather(transaction: Transaction) -> BaselinesJob:
        return BaselinesJob(
            lab=context.lesson.lab.name,
            rules=Rules(table=table.number, label=table.label, metric=metric, held=table.held_rows),
            blobs=load_tables(transaction, server, references_in(table.label)),
            held=load_held(transaction, server, table.number),
        )

    job = await context.read(gather)
    return Rules.model_validate((await context.work(job, BASELINES_SECONDS)).results)


def advice_on(rules: Rules) -> str:
    """Tells the teacher what the competition can and can't show."""
    metric, (blind, linear) = METRICS[rules.metric], rules.baselines
    text = (
        f"On the board, a blind guess scores {metric.written(blind.board)} and a linear model "
        f"{metric.written(linear.board)}. Read the explanations with `/homework review`: each "
        f"earns {percent(EXPLANATION_SHARE)} unless you refuse it there."
    )
    ahead = metric.sign * (linear.final.value - blind.final.value) > 0
    if not ahead or within_luck(linear.final, blind.final):
        text += (
            "\n⚠️ The linear model doesn't clearly beat the blind guess here. If networks can't "
            "either, grades will be luck: try one yourself, or choose another `metric`."
        )
    return text


def competition_card(context: Context, work: Work) -> Reply:
    homework, rules = work.homework, work.homework.rules
    assert rules
    details = (
        "Load the table, `/train`, then enter that run and say what you did and why. "
        f"{METRICS[rules.metric].explained}\n{size_note(rules.held, rules.board_rows)}\n{GRADING}"
    )
    buttons = table_button(homework), enter_button(homework), board_button(homework)
    return card(context, work, details, *buttons)


def competing(context: Context, work: Work) -> tuple[Rules, ClassTables[Any]]:
    require_may_do(context, work)
    rules, tables = work.homework.rules, context.lesson.lab.tables
    if rules is None or tables is None:
        raise Refusal("That homework isn't a competition.", card_button(work.homework))
    return rules, tables


def is_competition_data(transaction: Transaction, context: Context, key: str) -> bool:
    tables = context.lesson.lab.tables
    return tables is not None and any(
        each.rules and tables.data_key(each.rules.label) == key
        for each in open_homework(transaction, context)
    )


def _coach(
    transaction: Transaction,
    context: Context,
    options: WhichHomework,
    before: LabState,
    suggested: Suggestion | None,
) -> Note | None:
    try:
        work = work_of(transaction, context, options.number, context.caller.user)
        rules, tables = competing(context, work)
    except Refusal:  # it has been withdrawn
        return None
    state, key = current_state(transaction, context), tables.data_key(rules.label)
    if work.submissions and context.now.timestamp() > work.due:
        return None
    if state.data_key != key:
        text = f"⚠️ You have left the table. Runs here don't count for homework {options.number}."
        return Note(text, table_button(work.homework)) if before.data_key == key else None
    lead, run = f"**Homework {options.number}:**", tables.last_run(state, rules.label)
    if run and run.counts and run.is_current and run.saved:
        text = f"{lead} Enter this run, or change a setting and train again."
        return Note(text, enter_button(work.homework, primary=True))
    return Note(
        f"{lead} Train a network to enter.", Button.typing("/train epochs:60", primary=True)
    )


@service_command("homework-table", "Load a competition's table", buttons_only=True, coach=_coach)
async def load_table(context: Context, options: WhichHomework) -> Reply:
    def take_up(transaction: Transaction) -> str:
        work = work_of(transaction, context, options.number, context.caller.user)
        rules, tables = competing(context, work)
        if context.channel.table != rules.label:
            raise Refusal("This channel doesn't have that competition's table.")
        begin_detour(transaction, context, table_button(work.homework).line)
        return tables.line

    line = await context.write(take_up)
    command = context.lesson.read(line).command
    reply = await run_lab_commands(context, [(command, dict(command.bind(line)))])
    return reply.changed(separate=True)
