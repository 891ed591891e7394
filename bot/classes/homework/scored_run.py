"""Homework for which a run is handed in and scored on hidden data: a challenge or a competition."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

from bot.classes.homework.doing import require_may_do
from bot.classes.homework.finding import work_of
from bot.classes.homework.grades import Work
from bot.learning.steps.activity import Steps
from bot.service.activity import Run
from bot.service.context import Context
from bot.storage.coursework import Kind, Submission
from bot.storage.database import Transaction
from bot.storage.homework import save_submission
from bot.storage.learners import changing_progress, load_progress
from lessons.kit.challenge import ChallengeRun
from lessons.kit.lab import LabState
from lessons.kit.reply import Button, Refusal, Reply
from lessons.kit.script.progress import EXERCISE, Progress


class Score(NamedTuple):
    gain: float
    board: float | None = None
    final: float | None = None
    influences: Sequence[float] = ()  # each deciding row's, for comparisons within luck
    verdict: Reply | None = None


def leave_exercise(transaction: Transaction, context: Context, work: Work) -> str:
    """Sends typed commands to the experiment that has the homework. Returns a line on that."""
    key = context.lesson_key._replace(lesson=work.homework.lesson)
    if load_progress(transaction, key).activity != EXERCISE:
        return ""
    with changing_progress(transaction, key, context.now) as progress:
        progress.leave_exercise()
    return "\nYou have left the exercise. `/exercise` goes back."


class ScoredRun(Steps):
    """Homework as an activity: it says what comes next, in place of the lesson's steps."""

    kind: Kind
    card: Callable[[Context, Work], Reply]
    data_key: str | None
    load_button: Button  # loads its data. Its line is also the activity's stored name
    off_the_data: str  # the refusal of a run on other data
    unspent: str  # says that a refusal cost nothing

    def __init__(self, context: Context, work: Work) -> None:
        require_may_do(context, work)
        super().__init__(context)
        self.work, self.homework = work, work.homework

    @abstractmethod
    def last_run(self, state: LabState) -> ChallengeRun | None: ...

    @abstractmethod
    def lacking_explanation(self) -> Refusal: ...

    @abstractmethod
    def check_limit(self, transaction: Transaction) -> None:
        """Refuses a new run if the learner has no attempt left."""

    @abstractmethod
    async def score(self, saved: str) -> Score: ...

    @abstractmethod
    def receipt(
        self, transaction: Transaction, run: ChallengeRun, score: Score, *, is_repeat: bool
    ) -> Reply:
        """Gives the reply, once `work` has the submission. It may record more."""

    def follow(self, transaction: Transaction, progress: Progress, run: Run) -> Reply:
        """Hands over to other homework if the run went back to its data, as /undo can."""
        context, key = self.context, run.after.data_key
        for scored in ScoredRun.__subclasses__() if key != self.data_key else ():
            for homework in context.own_homework(transaction, scored.kind):
                try:
                    work = work_of(transaction, context, homework.number, context.caller.user)
                    other = scored(context, work)
                except Refusal:
                    continue
                if other.data_key == key:
                    progress.activity = other.load_button.line
                    return other.follow(transaction, progress, run)
        return super().follow(transaction, progress, run)

    def hint(self, transaction: Transaction, progress: Progress) -> Reply:
        is_on_it = self.state(transaction).data_key == self.data_key
        return (
            self.card(self.context, self.work) if is_on_it else super().hint(transaction, progress)
        )

    def take_up(self, transaction: Transaction) -> None:
        with changing_progress(transaction, self.key, self.context.now) as progress:
            progress.activity = self.load_button.line

    def reload(self, transaction: Transaction) -> None:
        user = self.context.caller.user
        self.work = work_of(transaction, self.context, self.homework.number, user)

    async def hand_in(self, state: LabState, explanation: str | None) -> Reply:
        """Scores the last run and saves it. Only a new, scored run counts to the limit."""
        context, run = self.context, self.counting_run(state)
        if run.saved is None:
            raise Refusal(f"Your last run left no network to score. Train again. {self.unspent}")
        if not explanation:
            raise self.lacking_explanation()

        def earlier(transaction: Transaction) -> Submission | None:
            self.reload(transaction)
            same = next((each for each in self.work.submissions if each.run == run.key), None)
            if same is None:
                self.check_limit(transaction)
            return same

        await context.read(earlier)
        score = await self.score(run.saved)

        def record(transaction: Transaction) -> Reply:
            same = earlier(transaction)
            submission = Submission(
                learner=context.caller.user,
                homework=self.homework.number,
                run=run.key,
                at=same.at if same else context.arrived.timestamp(),
                explanation=explanation,
                gain=score.gain,
                board=score.board,
                final=score.final,
            )
            save_submission(transaction, self.homework.server, submission, score.influences)
            self.reload(transaction)
            left = leave_exercise(transaction, context, self.work)
            receipt = self.receipt(transaction, run, score, is_repeat=same is not None)
            return receipt.changed(text=receipt.text + left)

        return await context.save(record)

    def counting_run(self, state: LabState) -> ChallengeRun:
        if (run := self.last_run(state)) is None:
            raise Refusal(
                f"You have no run yet, so `/train` first. {self.unspent}", self.load_button
            )
        if not run.counts:
            raise Refusal(f"{self.off_the_data} {self.unspent}", self.load_button)
        return run
