"""Enters a learner's last run in a competition. Only a scored entry counts to the limit."""

from datetime import datetime
from zoneinfo import ZoneInfo

from bot.classes.homework.competition import board_button, competing, enter_button, table_button
from bot.classes.homework.doing import standing
from bot.classes.homework.finding import work_of
from bot.classes.homework.grades import Work
from bot.classes.homework.scoring import EntryJob, Scored
from bot.classes.homework.zones import zone_name, zone_of
from bot.service.context import Context
from bot.service.detours import begin_detour
from bot.service.lab_path import current_state
from bot.storage.class_tables import load_held
from bot.storage.coursework import Submission
from bot.storage.database import Transaction
from bot.storage.experiments import load_arrays
from bot.storage.homework import save_submission
from lessons.kit.competition import METRICS
from lessons.kit.reply import Refusal, Reply

SCORING_SECONDS = 0.3
NOT_COUNTED = "No entry was used."


async def enter(context: Context, work: Work, explanation: str | None) -> Reply:
    homework, user, at = work.homework, context.caller.user, context.arrived.timestamp()
    rules, tables = competing(context, work)
    run = tables.last_run(await context.read(lambda tx: current_state(tx, context)), rules.label)
    if run is None or not run.counts:
        raise Refusal(
            f"Your last run wasn't on the class's table. Load it, then `/train`. {NOT_COUNTED}",
            table_button(homework),
        )
    if (saved := run.saved) is None:
        raise Refusal(f"Your last run left no network to score. Train again. {NOT_COUNTED}")
    if not explanation:
        raise Refusal(
            f"Say in a sentence or two what you did and why. {NOT_COUNTED}", enter_button(homework)
        )
    zone = await zone_of(context)

    def check_limit(current: Work) -> Submission | None:
        """Returns the earlier entry of this very run, if there is one."""
        same = next((each for each in current.submissions if each.run == run.key), None)
        if same is None and _left_today(current, at, zone) <= 0:
            raise Refusal(
                f"You have used today's entries. You get {homework.attempts} more at midnight in "
                f"`{zone_name(zone.key)}`. Meanwhile, judge your runs by their validation scores."
            )
        return same

    def load(transaction: Transaction) -> dict[str, object]:
        return {
            "blobs": load_arrays(transaction, context.lesson_key, saved),
            "held": load_held(transaction, homework.server, rules.table),
        }

    check_limit(work)
    job = EntryJob(lab=context.lesson.lab.name, rules=rules, trained=saved)
    scored = Scored.model_validate((await context.work(job, SCORING_SECONDS, load)).results)

    def record(transaction: Transaction) -> tuple[Work, bool]:
        same = check_limit(work_of(transaction, context, homework.number, user))
        entry = Submission(
            learner=user,
            homework=homework.number,
            run=run.key,
            at=same.at if same else at,
            gain=scored.gain,
            explanation=explanation,
            board=scored.board,
            final=scored.final.value,
        )
        save_submission(transaction, homework.server, entry, scored.final.pulls)
        begin_detour(transaction, context, table_button(homework).line)
        return work_of(transaction, context, homework.number, user), same is not None

    work, repeated = await context.save(record)
    metric, (blind, linear) = METRICS[rules.metric], rules.baselines
    grade, left = work.grade(context.now.timestamp()), max(0, _left_today(work, at, zone))
    best = work.scoring_entry
    assert best and best.board is not None
    counts = "Your best so far, {score}, is the one that counts."
    if best.at > work.due:
        counts = "Your late entry of {score} counts, with the credit for late work."
    elif at > work.due:
        counts = "Your best entry in time, {score}, still counts: no late one earns more."
    lines = [
        f"**Run {run.number} is entered.** On the board's {rules.board_rows:,} hidden rows, "
        f"its {metric.title} is **{metric.written(scored.board)}**. A blind guess gets "
        f"{metric.written(blind.board)}, and a linear model {metric.written(linear.board)}.",
        f"{counts.format(score=metric.written(best.board))} Entries left today: {left}.",
        f"**You: {standing(homework, grade)}.**",
    ]
    if repeated:
        lines.insert(1, "You had entered this run already, so only its explanation is new.")
    if work.entry.explanation_refused:
        lines.append("Your earlier explanation was refused, so ask your teacher to read this one.")
    if at > work.due:
        lines.append("The deadline has passed, so new entries aren't ranked.")
    return Reply(
        text="\n".join(lines),
        results={"score": scored.board, "entries_left": left, "points": grade.points},
        buttons=(board_button(homework),),
    )


def _left_today(work: Work, now: float, zone: ZoneInfo) -> int:
    days = [datetime.fromtimestamp(each.at, zone).date() for each in work.submissions]
    return work.homework.attempts - days.count(datetime.fromtimestamp(now, zone).date())
