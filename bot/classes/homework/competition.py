"""A competition on the class's table: its rules, its card, and entering a run."""

from datetime import datetime
from zoneinfo import ZoneInfo

from bot.classes.homework.challenge import board_button, card_button
from bot.classes.homework.doing import card, standing
from bot.classes.homework.finding import WhichHomework, work_of
from bot.classes.homework.grades import BASELINE_SHARE, EXPLANATION_SHARE, Work
from bot.classes.homework.protection import open_homework
from bot.classes.homework.scored_run import Score, ScoredRun
from bot.classes.homework.scoring import BaselinesJob, EntryJob
from bot.classes.homework.zones import zone_in, zone_name
from bot.service.activity import Run
from bot.service.context import Context, service_command
from bot.service.lab_path import run_lab_commands
from bot.storage.class_tables import load_held, load_tables, table_of
from bot.storage.coursework import Homework, Rules
from bot.storage.database import Transaction
from bot.storage.experiments import load_arrays
from lessons.kit.array_store import references_in
from lessons.kit.challenge import ChallengeRun
from lessons.kit.commands.answers import answer
from lessons.kit.competition import METRICS, size_note, within_luck
from lessons.kit.lab import LabState, Suggestion
from lessons.kit.reply import Button, Refusal, Reply
from lessons.kit.script.notes import Note
from lessons.kit.text import listed, percent

ENTRIES_A_DAY = 5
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

    return await context.work(await context.read(gather))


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


def is_competition_data(transaction: Transaction, context: Context, key: str) -> bool:
    tables = context.lesson.lab.tables
    return tables is not None and any(
        each.rules and tables.data_key(each.rules.label) == key
        for each in open_homework(transaction, context)
    )


class InCompetition(ScoredRun):
    kind, card = "competition", staticmethod(competition_card)
    off_the_data = "Your last run wasn't on the class's table. Load it, then `/train`."
    unspent = "No entry was used."

    def __init__(self, context: Context, work: Work) -> None:
        super().__init__(context, work)
        rules, tables = self.homework.rules, self.lesson.lab.tables
        if rules is None or tables is None:
            raise Refusal("That homework isn't a competition.", card_button(self.homework))
        self.rules, self.tables, self.data_key = rules, tables, tables.data_key(rules.label)
        self.load_button = table_button(self.homework)

    def next_move(self, run: Run, suggested: Suggestion | None) -> Note | None:
        number, key = self.homework.number, self.data_key
        if self.work.submissions and self.context.now.timestamp() > self.work.due:
            return None
        if run.after.data_key != key:
            text = f"⚠️ You have left the table. Runs here don't count for homework {number}."
            return Note(text, self.load_button) if run.before.data_key == key else None
        lead, last = f"**Homework {number}:**", self.last_run(run.after)
        if last and last.counts and last.is_current and last.saved:
            text = f"{lead} Enter this run, or change a setting and train again."
            return Note(text, enter_button(self.homework, primary=True))
        return Note(
            f"{lead} Train a network to enter.", Button.typing("/train epochs:60", primary=True)
        )

    def last_run(self, state: LabState) -> ChallengeRun | None:
        return self.tables.last_run(state, self.rules.label)

    def lacking_explanation(self) -> Refusal:
        text = f"Say in a sentence or two what you did and why. {self.unspent}"
        return Refusal(text, enter_button(self.homework))

    def check_limit(self, transaction: Transaction) -> None:
        if self._left_today(zone := zone_in(transaction, self.context)) <= 0:
            raise Refusal(
                f"You have used today's entries. You get {self.homework.attempts} more at midnight "
                f"in `{zone_name(zone.key)}`. Meanwhile, judge your runs by their validation "
                "scores."
            )

    def _left_today(self, zone: ZoneInfo) -> int:
        days = [datetime.fromtimestamp(each.at, zone).date() for each in self.work.submissions]
        return self.homework.attempts - days.count(self.context.arrived.astimezone(zone).date())

    async def score(self, saved: str) -> Score:
        def load(transaction: Transaction) -> dict[str, object]:
            held = load_held(transaction, self.homework.server, self.rules.table)
            return {"blobs": load_arrays(transaction, self.key, saved), "held": held}

        job = EntryJob(lab=self.lesson.lab.name, rules=self.rules, trained=saved)
        scored = await self.context.work(job, load)
        return Score(scored.gain, scored.board, *scored.final)

    def receipt(
        self, transaction: Transaction, run: ChallengeRun, score: Score, *, is_repeat: bool
    ) -> Reply:
        if self.state(transaction).data_key == self.tables.data_key(self.rules.label):
            self.take_up(transaction)
        homework, work, rules = self.homework, self.work, self.rules
        metric, (blind, linear) = METRICS[rules.metric], rules.baselines
        at, grade = self.context.arrived.timestamp(), work.grade(self.context.now.timestamp())
        left = max(0, self._left_today(zone_in(transaction, self.context)))
        best = work.scoring_entry
        assert best and best.board is not None and score.board is not None
        counts = "Your best so far, {score}, is the one that counts."
        if best.at > work.due:
            counts = "Your late entry of {score} counts, with the credit for late work."
        elif at > work.due:
            counts = "Your best entry in time, {score}, still counts: no late one earns more."
        lines = [
            f"**Run {run.number} is entered.** On the board's {rules.board_rows:,} hidden rows, "
            f"its {metric.title} is **{metric.written(score.board)}**. A blind guess gets "
            f"{metric.written(blind.board)}, and a linear model {metric.written(linear.board)}.",
            f"{counts.format(score=metric.written(best.board))} Entries left today: {left}.",
            f"**You: {standing(homework, grade)}.**",
        ]
        if is_repeat:
            lines.insert(1, "You had entered this run already, so only its explanation is new.")
        if work.entry.explanation_refused:
            lines.append(
                "Your earlier explanation was refused, so ask your teacher to read this one."
            )
        if at > work.due:
            lines.append("The deadline has passed, so new entries aren't ranked.")
        return Reply(
            text="\n".join(lines),
            results={"score": score.board, "entries_left": left, "points": grade.points},
            buttons=(board_button(homework),),
        )


@service_command("homework-table", "Load a competition's table", buttons_only=True)
async def load_table(context: Context, options: WhichHomework) -> Reply:
    def take_up(transaction: Transaction) -> InCompetition:
        work = work_of(transaction, context, options.number, context.caller.user)
        activity = InCompetition(context, work)
        if context.channel.table != activity.rules.label:
            raise Refusal("This channel doesn't have that competition's table.")
        activity.take_up(transaction)
        return activity

    activity = await context.write(take_up)
    command = context.lesson.read(activity.tables.line).command
    reply = await run_lab_commands(
        context, [(command, command.bind(activity.tables.line))], activity
    )
    return reply.changed(separate=True)
