"""The challenge's instructions, loading a learner's own points, and keeping them on those."""

from typing import Any

from bot.classes.homework.doing import (
    card,
    replace_state,
    require_may_do,
    variant_number,
)
from bot.classes.homework.finding import WhichHomework, work_of
from bot.classes.homework.grades import OVERFIT_SHARE, Work
from bot.service.context import Context, service_command
from bot.service.detours import begin_detour
from bot.service.lab_path import compute, current_state
from bot.storage.coursework import Homework
from bot.storage.database import Transaction
from bot.storage.experiments import load_experiment
from bot.storage.homework import challenge_takers
from lessons.kit.challenge import OVERFIT_GAP, OVERFIT_RISE, Challenge, ChallengeRun
from lessons.kit.lab import LabState, Suggestion
from lessons.kit.reply import Button, Refusal, Reply
from lessons.kit.script.tracker import Note
from lessons.kit.text import counted, number, percent

LONG_RUN = Button.typing("/train epochs:200", primary=True)
OVERFIT_RULE = (
    f"Its validation loss must end at {number(OVERFIT_RISE)} times its own best or more, and at "
    f"{number(OVERFIT_GAP)} times the training loss or more."
)


def load_button(homework: Homework) -> Button:
    return Button(label="Load my points", line=f"/homework-points {homework.number}", primary=True)


def check_button(homework: Homework) -> Button:
    return Button(label="Check part 1", line=f"/homework submit {homework.number}")


def hand_in_button(homework: Homework) -> Button:
    return Button.asking("Hand in", f"/homework submit {homework.number}", "explanation")


def card_button(homework: Homework) -> Button:
    return Button(label="See the homework", line=f"/homework open {homework.number}")


def how_to_fix(work: Work) -> str:
    left = work.homework.attempts - len(work.submissions)
    return (
        "Get the validation loss as low as you can, on the same points: try dropout, a penalty, "
        "early stopping or a smaller network. Then tap **Hand in** (or type `/homework submit "
        f"number:{work.homework.number} explanation:`), and say in a sentence or two why it works. "
        f"I score it on new points that nobody can see. {counted(max(left, 0), 'attempt')} left."
    )


def challenge_card(context: Context, work: Work) -> Reply:
    homework, overfitted = work.homework, work.entry.overfit_at is not None
    details = (
        f"{'✅' if overfitted else '⬜'} **Part 1: make it overfit** ({percent(OVERFIT_SHARE)}). "
        f"Load your points, then use `/layers` and `/train`. {OVERFIT_RULE}\n"
        f"{'✅' if work.submissions else '⬜'} **Part 2: fix it** ({percent(1 - OVERFIT_SHARE)}). "
        f"{how_to_fix(work)}"
    )
    buttons = [load_button(homework), (hand_in_button if overfitted else check_button)(homework)]
    if homework.leaderboard:
        buttons.append(Button(label="Leaderboard", line=f"/homework leaderboard {homework.number}"))
    return card(context, work, details, *buttons)


def challenge_of(
    transaction: Transaction, context: Context, number: int
) -> tuple[Work, LabState, Challenge[Any]]:
    """Returns the learner's work so far, their experiment, and their variant of the challenge."""
    work = work_of(transaction, context, number, context.caller.user)
    if work.homework.kind != "challenge":
        raise Refusal(
            "There is nothing to hand in: I score this homework as you go.",
            Button(label="See my score", line=f"/homework open {number}"),
        )
    require_may_do(context, work)
    state = current_state(transaction, context)
    challenge = context.lesson.lab.challenge
    assert challenge  # a lesson's name keeps its lab
    return work, state, challenge(variant_number(work.homework, context.caller.user))


def is_challenge_data(transaction: Transaction, context: Context, key: str) -> bool:
    """Tells whether these are a classmate's points, or the caller's own from any server."""
    challenge = context.lesson.lab.challenge
    return challenge is not None and any(
        challenge(variant_number(homework, learner)).data_key == key
        for homework, learner in challenge_takers(transaction, context.caller.learner)
    )


def take_up(transaction: Transaction, context: Context, homework: Homework) -> None:
    """From now on the challenge says what comes next, instead of the lesson's steps."""
    begin_detour(transaction, context, load_button(homework).line)


def _coach(
    transaction: Transaction,
    context: Context,
    options: WhichHomework,
    before: LabState,
    suggested: Suggestion | None,
) -> Note | None:
    """The reply may be public, so this gives no score."""
    try:
        work, state, challenge = challenge_of(transaction, context, options.number)
    except Refusal:  # it has been withdrawn
        return None
    if len(work.submissions) >= work.homework.attempts:
        return None
    if challenge.is_loaded(state):
        call = context.lesson.read(suggested.line) if suggested else None
        stays = call and challenge.keeps_points(call.command.name, call.options.given())
        stays = stays and call and not call.command.advises
        run = next((each for each in challenge.runs(state) if each.is_current), None)
        return _next_move(work, run, suggested if stays else None)
    if challenge.is_loaded(before):
        text = (
            f"⚠️ You have left your own points. Runs here don't count for homework {options.number}."
        )
        return Note(text, load_button(work.homework))
    return None


def _next_move(work: Work, run: ChallengeRun | None, suggested: Suggestion | None) -> Note:
    homework = work.homework
    lead = f"**Homework {homework.number}:**"
    if work.entry.overfit_at is None:
        if run is None:
            return Note(f"{lead} Train it for long enough to overfit.", LONG_RUN)
        advice = "It doesn't overfit enough yet. Try more neurons with `/layers`, or more epochs."
        advice = "That run overfits. Tap to hand it in." if run.overfits else advice
        return Note(f"{lead} {advice}", _as_main(check_button(homework)))
    text = (
        f"{lead} When a run shows that your fix works, hand it in with "
        f"`/homework submit number:{homework.number} explanation:` and a sentence or two."
    )
    if run is not None:
        return Note(text, _as_main(hand_in_button(homework)))
    if suggested is None:
        return Note(text, _as_main(card_button(homework)))
    return Note(f"{text}\n{suggested.text}", suggested.button)


def _as_main(button: Button) -> Button:
    return button.model_copy(update={"primary": True})


@service_command("homework-points", "Load your own points", buttons_only=True, coach=_coach)
async def load_points(context: Context, options: WhichHomework) -> Reply:
    def load(transaction: Transaction) -> tuple[Work, str, str]:
        work, state, challenge = challenge_of(transaction, context, options.number)
        loaded = kept = challenge.load(state, afresh=False)
        if not _has_begun(transaction, context, work, challenge):
            first = challenge.load(state, afresh=True).model_dump_json()
            loaded = context.lesson.restore(first)  # with any locked setting
        if loaded != state:
            replace_state(transaction, context, loaded)
        take_up(transaction, context, work.homework)
        return work, challenge.points, challenge.describe_changes(kept, loaded)

    work, points, changed = await context.save(load)
    _, shown = await compute(context, context.lesson.read("/show"), {})
    overfitted = work.entry.overfit_at is not None
    settings = "Your other settings are as you left them."
    if changed:
        settings = f"To start you off, I changed {changed}. `/undo` takes all this back."
    advice = "Few neurons can't memorize them. Try more with `/layers`, and a long `/train`."
    if overfitted:
        advice = how_to_fix(work)
    return Reply(
        text=f"**Your own {points} are loaded.** Leave `/dataset` and "
        f"`/reset` alone: only runs on these count. {settings}\n\n{advice}",
        results=shown.reply.results,
        files=shown.reply.files,
        buttons=() if overfitted else (check_button(work.homework),),
        separate=True,
    )


def _has_begun(
    transaction: Transaction, context: Context, work: Work, challenge: Challenge[Any]
) -> bool:
    """Whether they have been on their own points before, so that their settings may be a fix."""
    saved = load_experiment(transaction, context.lesson_key).states
    states = [context.lesson.restore(each) for each in saved]
    return work.entry.overfit_at is not None or any(
        challenge.is_loaded(state) or any(run.counts for run in challenge.runs(state))
        for state in states
    )
