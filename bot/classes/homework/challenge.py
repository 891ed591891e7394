"""The challenge: its card, loading a learner's own points, and handing in its two parts."""

from typing import Any, cast

from bot.classes.homework.doing import card, replace_state, standing, variant_number
from bot.classes.homework.finding import WhichHomework, work_of
from bot.classes.homework.grades import OVERFIT_SHARE, Work
from bot.classes.homework.review import EXPLANATION_LIMIT
from bot.classes.homework.scored_run import Score, ScoredRun, leave_exercise
from bot.classes.homework.scoring import ScoringJob
from bot.learning.steps.activity import Steps
from bot.service.activity import Run
from bot.service.context import Context, service_command
from bot.service.lab_path import look_at
from bot.storage.coursework import Homework
from bot.storage.database import Transaction
from bot.storage.experiments import load_arrays, load_experiment
from bot.storage.homework import challenge_takers, change_entry, secret_of
from lessons.kit.challenge import OVERFIT_GAP, OVERFIT_RISE, Challenge, ChallengeRun
from lessons.kit.commands.line import write_line
from lessons.kit.lab import LabState, Suggestion
from lessons.kit.reply import Button, Refusal, Reply
from lessons.kit.script.notes import Note
from lessons.kit.text import counted, number, percent, plain

LONG_RUN = Button.typing("/train epochs:200", primary=True)
OVERFIT_RULE = (
    f"Its validation loss must end at {number(OVERFIT_RISE)} times its own best or more, and at "
    f"{number(OVERFIT_GAP)} times the training loss or more."
)


def load_button(homework: Homework) -> Button:
    return Button(label="Load my points", line=f"/homework-points {homework.number}", primary=True)


def check_button(homework: Homework) -> Button:
    return Button(label="Check part 1", line=f"/homework submit {homework.number}")


def hand_in_button(homework: Homework, run: int | None = None) -> Button:
    line = write_line("homework submit", homework.number, **({"run": run} if run else {}))
    return Button.asking("Hand in", line, "explanation")


def card_button(homework: Homework) -> Button:
    return Button(label="See the homework", line=f"/homework open {homework.number}")


def board_button(homework: Homework) -> Button:
    return Button(label="Leaderboard", line=f"/homework leaderboard {homework.number}")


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
        buttons.append(board_button(homework))
    return card(context, work, details, *buttons)


def is_challenge_data(transaction: Transaction, context: Context, key: str) -> bool:
    """Tells whether these are a classmate's points, or the caller's own from any server."""
    challenge = context.lesson.lab.challenge
    return challenge is not None and any(
        challenge(variant_number(homework, learner)).data_key == key
        for homework, learner in challenge_takers(transaction, context.caller.learner)
    )


class InChallenge(ScoredRun):
    kind, card = "challenge", staticmethod(challenge_card)
    off_the_data = "Your last run wasn't on your own points. Load them, then `/train`."
    unspent = "No attempt was used."

    def __init__(self, context: Context, work: Work) -> None:
        if work.homework.kind != "challenge":
            raise Refusal(
                "There is nothing to hand in: I score this homework as you go.",
                Button(label="See my score", line=f"/homework open {work.homework.number}"),
            )
        super().__init__(context, work)
        assert self.lesson.lab.challenge  # a lesson's name keeps its lab
        self.challenge = self.lesson.lab.challenge(
            variant_number(self.homework, context.caller.user)
        )
        self.data_key, self.load_button = self.challenge.data_key, load_button(self.homework)

    def next_move(self, run: Run, suggested: Suggestion | None) -> Note | None:
        """Says what to do next in the challenge. The reply may be public, so it has no score."""
        challenge, number = self.challenge, self.homework.number
        if len(self.work.submissions) >= self.homework.attempts:
            return None
        if challenge.is_loaded(run.after):
            call = self.lesson.read(suggested.line) if suggested else None
            stays = call and challenge.keeps_points(call.command.name, call.options.given())
            stays = stays and call and not call.command.advises
            current = next((each for each in challenge.runs(run.after) if each.is_current), None)
            return _next_move(self.work, current, suggested if stays else None)
        if challenge.is_loaded(run.before):
            text = f"⚠️ You have left your own points. Runs here don't count for homework {number}."
            return Note(text, self.load_button)
        return None

    def last_run(self, state: LabState) -> ChallengeRun | None:
        return next(reversed(self.challenge.runs(state)), None)

    async def hand_in(self, state: LabState, explanation: str | None) -> Reply:
        """Hands in part 1, with the latest run that overfits, if that is open. Then part 2."""
        if self.work.entry.overfit_at is not None:
            return await super().hand_in(state, explanation)
        last, runs = self.counting_run(state), reversed(self.challenge.runs(state))
        overfitting = next((each for each in runs if each.counts and each.overfits), None)
        if overfitting is None:
            raise Refusal(_not_overfit(last), check_button(self.homework))
        done = f"✅ **Part 1 is done.** Run {overfitting.number} overfits, so I took it for part 1."
        if explanation and overfitting != last:
            reply = await super().hand_in(state, explanation)
            return reply.changed(text=f"{done}\n\n{reply.text}")

        def record(transaction: Transaction) -> str:
            self._note_part_one(transaction)
            left = leave_exercise(transaction, self.context, self.work)
            self.take_up(transaction)
            return left

        left = await self.context.save(record)
        unscored = "**Part 2 isn't handed in yet,** and no attempt was used."
        if explanation:
            unscored += (
                " I haven't kept your explanation. If this run is your fix, send the same command "
                f"again to have it scored. You wrote: “{plain(explanation, EXPLANATION_LIMIT)}”"
            )
        return Reply(
            text=f"{done}\n{unscored}\n\n**Now fix it.** {how_to_fix(self.work)}{left}",
            results={"overfitted": True, "attempts_used": len(self.work.submissions)},
            buttons=(hand_in_button(self.homework),),
        )

    def _note_part_one(self, transaction: Transaction) -> None:
        self.reload(transaction)
        user, at = self.context.caller.user, self.context.arrived.timestamp()
        change_entry(transaction, self.homework, user, overfit_at=at)
        self.reload(transaction)

    def lacking_explanation(self) -> Refusal:
        return Refusal(f"Part 1 is done. {how_to_fix(self.work)}", hand_in_button(self.homework))

    def check_limit(self, transaction: Transaction) -> None:
        if len(self.work.submissions) >= self.homework.attempts:
            raise Refusal(f"You have used your {counted(self.homework.attempts, 'attempt')}.")

    async def score(self, saved: str) -> Score:
        job = ScoringJob(
            lab=self.lesson.lab.name,
            trained=saved,
            variant=self.challenge.variant,
            secret=await self.context.read(lambda tx: secret_of(tx, self.homework)),
        )
        verdict = await self.context.work(
            job, lambda tx: {"blobs": load_arrays(tx, self.key, saved)}
        )
        return Score(cast(float, verdict.results["gain"]), verdict=verdict)

    def receipt(
        self, transaction: Transaction, run: ChallengeRun, score: Score, *, is_repeat: bool
    ) -> Reply:
        assert score.verdict
        if self.work.entry.overfit_at is None:
            self._note_part_one(transaction)
        homework, used = self.homework, len(self.work.submissions)
        grade = self.work.grade(self.context.now.timestamp())
        again = "You had handed in this run already, so only its explanation is new. "
        return Reply(
            text=f"**Part 2: run {run.number}.** {score.verdict.text}\n\n"
            f"**You have {standing(homework, grade)}.** Your best attempt counts. "
            f"{again if is_repeat else ''}{counted(homework.attempts - used, 'attempt')} left.",
            results=score.verdict.results | {"points": grade.points, "attempts_used": used},
            buttons=(card_button(homework),),
        )


def _not_overfit(run: ChallengeRun) -> str:
    measured = "Your last run diverged."
    if run.losses:
        train, validation, best = map(number, run.losses)
        measured = f"Yours is {validation}, its best was {best}, and the training loss is {train}."
    return (
        f"**That doesn't overfit enough yet.** {OVERFIT_RULE} {measured} Try more neurons or more "
        "epochs. No attempt was used."
    )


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
        return Note(text, _as_main(hand_in_button(homework, run.number)))
    if suggested is None:
        return Note(text, _as_main(card_button(homework)))
    return Note(f"{text}\n{suggested.text}", suggested.button)


def _as_main(button: Button) -> Button:
    return button.model_copy(update={"primary": True})


@service_command("homework-points", "Load your own points", buttons_only=True)
async def load_points(context: Context, options: WhichHomework) -> Reply:
    def load(transaction: Transaction) -> tuple[Work, str, str]:
        work = work_of(transaction, context, options.number, context.caller.user)
        activity = InChallenge(context, work)
        state, challenge = activity.state(transaction), activity.challenge
        loaded = kept = challenge.load(state, afresh=False)
        if not _has_begun(transaction, context, work, challenge):
            first = challenge.load(state, afresh=True).model_dump_json()
            loaded = context.lesson.restore(first)  # with any locked setting
        if loaded != state:
            replace_state(transaction, context, loaded)
        activity.take_up(transaction)
        return work, challenge.points, challenge.describe_changes(kept, loaded)

    work, points, changed = await context.save(load)
    shown = await look_at(context, Steps(context), "/show")
    overfitted = work.entry.overfit_at is not None
    settings = "Your other settings haven't changed."
    if changed:
        settings = f"To start you off, I changed {changed}. `/undo` takes all this back."
    advice = "To memorize them it takes enough neurons, from `/layers`, and a long `/train`."
    if overfitted:
        advice = how_to_fix(work)
    return Reply(
        text=f"**Your own {points} are loaded.** Leave `/dataset` and "
        f"`/reset` alone: only runs on these count. {settings}\n\n{advice}",
        results=shown.results,
        files=shown.files,
        buttons=((hand_in_button if overfitted else check_button)(work.homework),),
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
