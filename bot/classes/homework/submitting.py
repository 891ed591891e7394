"""/homework submit. Only a run that is scored on the hidden points uses an attempt."""

from typing import Annotated

from bot.classes.homework.challenge import (
    OVERFIT_RULE,
    card_button,
    challenge_of,
    check_button,
    hand_in_button,
    how_to_fix,
    load_button,
    take_up,
)
from bot.classes.homework.doing import standing, variant_number
from bot.classes.homework.entering import enter
from bot.classes.homework.finding import BY_TITLE, WhichHomework, work_of
from bot.classes.homework.grades import Work
from bot.classes.homework.review import EXPLANATION_LIMIT
from bot.classes.homework.scoring import ScoringJob
from bot.service.context import Context, service_command
from bot.storage.coursework import Submission
from bot.storage.database import Transaction
from bot.storage.experiments import load_arrays
from bot.storage.homework import change_entry, save_submission, secret_of
from lessons.kit.challenge import ChallengeRun
from lessons.kit.commands.declaration import option
from lessons.kit.commands.values import Text
from lessons.kit.reply import Refusal, Reply
from lessons.kit.text import counted, number, plain

PART_ONE = "✅ **Part 1 is done.** Run {run} overfits, so I took it for part 1."


class SubmitOptions(WhichHomework):
    explanation: Annotated[str | None, Text(EXPLANATION_LIMIT)] = option(
        "What you changed and why it works, for your teacher to read", None
    )


@service_command(
    "homework submit", "Hand in your last run for a challenge or competition", suggest=BY_TITLE
)
async def submit(context: Context, options: SubmitOptions) -> Reply:
    at, user = context.arrived.timestamp(), context.caller.user
    work = await context.read(lambda tx: work_of(tx, context, options.number, user))
    if work.homework.kind == "competition":
        return await enter(context, work, options.explanation)
    work, state, challenge = await context.read(
        lambda tx: challenge_of(tx, context, options.number)
    )
    runs = challenge.runs(state)
    if not runs or not runs[-1].counts:
        raise Refusal(
            "Your last run wasn't on your own points. Load them, then `/train`. "
            "No attempt was used.",
            load_button(work.homework),
        )
    run, part_one = runs[-1], None
    if work.entry.overfit_at is None:
        part_one = next((each for each in reversed(runs) if each.counts and each.overfits), None)
        if part_one is None:
            raise Refusal(_not_overfit(run), check_button(work.homework))
        if part_one is run or not options.explanation:
            return await _part_one(context, work, part_one, options.explanation, at)
    if not options.explanation:
        raise Refusal(f"Part 1 is done. {how_to_fix(work)}", hand_in_button(work.homework))
    if run.saved is None:
        raise Refusal("Your last run left no network to score. Train again. No attempt was used.")
    reply = await _part_two(context, work, run, options.explanation, at)
    if part_one is None:
        return reply
    return reply.changed(text=f"{PART_ONE.format(run=part_one.number)}\n\n{reply.text}")


def _not_overfit(run: ChallengeRun) -> str:
    measured = "Your last run diverged."
    if run.losses:
        train, validation, best = map(number, run.losses)
        measured = f"Yours is {validation}, its best was {best}, and the training loss is {train}."
    return (
        f"**That doesn't overfit enough yet.** {OVERFIT_RULE} {measured} Try more neurons or more "
        "epochs. No attempt was used."
    )


async def _part_one(
    context: Context, work: Work, run: ChallengeRun, explanation: str | None, at: float
) -> Reply:
    def note(transaction: Transaction) -> None:
        current = work_of(transaction, context, work.homework.number, context.caller.user)
        change_entry(transaction, current.homework, context.caller.user, overfit_at=at)
        take_up(transaction, context, current.homework)

    await context.save(note)
    unscored = "**Part 2 isn't handed in yet,** and no attempt was used."
    if explanation:
        unscored += (
            " I haven't kept your explanation. If this run is your fix, send the same command "
            f"again to have it scored. You wrote: “{plain(explanation, EXPLANATION_LIMIT)}”"
        )
    return Reply(
        text=f"{PART_ONE.format(run=run.number)}\n{unscored}\n\n**Now fix it.** {how_to_fix(work)}",
        results={"overfitted": True, "attempts_used": len(work.submissions)},
        buttons=(hand_in_button(work.homework),),
    )


async def _part_two(
    context: Context, work: Work, run: ChallengeRun, explanation: str, at: float
) -> Reply:
    homework, user = work.homework, context.caller.user
    key, saved = run.key, run.saved
    assert saved

    def check_attempts(current: Work) -> Submission | None:
        """Returns the earlier submission of this very run, if there is one."""
        same = next((each for each in current.submissions if each.run == key), None)
        if same is None and len(current.submissions) >= homework.attempts:
            raise Refusal(f"You have used your {counted(homework.attempts, 'attempt')}.")
        return same

    check_attempts(work)
    job = ScoringJob(
        lab=context.lesson.lab.name,
        trained=saved,
        variant=variant_number(homework, user),
        secret=await context.read(lambda tx: secret_of(tx, homework)),
    )
    verdict = await context.work(
        job, 0.3, lambda tx: {"blobs": load_arrays(tx, context.lesson_key, saved)}
    )

    def record(transaction: Transaction) -> tuple[Work, bool]:
        current = work_of(transaction, context, homework.number, user)
        same = check_attempts(current)
        if current.entry.overfit_at is None:
            change_entry(transaction, homework, user, overfit_at=at)
        row = {"learner": user, "homework": homework.number, "run": key, "explanation": explanation}
        scored = {"at": same.at if same else at, "gain": verdict.results["gain"]}
        save_submission(transaction, homework.server, Submission.model_validate(row | scored))
        return work_of(transaction, context, homework.number, user), same is not None

    work, repeated = await context.save(record)
    grade, used = work.grade(context.now.timestamp()), len(work.submissions)
    again = "You had handed in this run already, so only its explanation is new. " * repeated
    return Reply(
        text=f"**Part 2: run {run.number}.** {verdict.text}\n\n"
        f"**You have {standing(homework, grade)}.** Your best attempt "
        f"counts. {again}{counted(homework.attempts - used, 'attempt')} left.",
        results=verdict.results | {"points": grade.points, "attempts_used": used},
        buttons=(card_button(homework),),
    )
