"""Asks and marks quiz questions. Each learner gets their own numbers and order."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from lessons.kit.commands.typed import BadValue, reading_of, tidy
from lessons.kit.reply import Button, Refusal, Reply, Results
from lessons.kit.script.format import Script
from lessons.kit.script.progress import Assigned, Attempt, Chosen, Progress, Round
from lessons.kit.script.questions import Dealt, Question
from lessons.kit.text import figure, listed, percent, quoted

LETTERS = "ABCDE"
CHANGED = "**This question has changed since you saw it,** so that answer didn't count."
OTHER_NUMBER = Chosen(answer="another number")
ALLOWED = "a number such as 0.5, 1/2 or 50%"
NO_TRY = "That didn't count as a try."
RETAKE = "You missed this before it was set as homework, which doesn't count. This try does."
ATTEMPTS_KEPT = 50
ROUNDS, ROUNDS_SEARCHED, ROUNDS_AVOIDED = 1000, 30, 10


def lettered(asking: str, answers: Sequence[str]) -> tuple[str, tuple[Button, ...]]:
    """Returns the answers as lettered lines, and a button for each. Phones cut long labels."""
    pairs = list(zip(LETTERS, answers, strict=False))
    lines = "\n".join(f"**{letter}**  {answer}" for letter, answer in pairs)
    buttons = (Button(label=letter, line=f"/answer {letter} {asking}") for letter, _ in pairs)
    return lines, tuple(buttons)


def position_of(letter: str, answers: Sequence[object]) -> int:
    letters = list(LETTERS[: len(answers)])
    if (chosen := tidy(letter).upper()) not in letters:
        raise Refusal(f"Choose {listed(letters, 'or')}.")
    return letters.index(chosen)


def read_answer(dealt: Dealt, typed: str) -> float:
    """Gives the number to mark. Where the way it is written leaves doubt, it asks again."""
    try:
        value, last_place, is_percent, as_thousands = reading_of(typed, ALLOWED)
    except BadValue as error:
        raise Refusal(f"{error} {NO_TRY}") from None
    if dealt.is_right(value):
        return value
    if is_percent and dealt.is_right(100 * value):  # the question asks how many percent
        return 100 * value
    if as_thousands is not None and dealt.is_right(as_thousands):
        return as_thousands
    if dealt.begins_with(value, last_place):
        raise Refusal(
            f"{quoted(typed)} is too rough to judge. Work it out, and type more digits. {NO_TRY}"
        )
    return value


class Marked(NamedTuple):
    right: bool
    chosen: Chosen
    verdict: str  # for the learner
    solution: str  # the question with its answer


def mark(dealt: Dealt, typed: str) -> Marked:
    """Marks a typed answer. Raises a Refusal if it can't be read as one."""
    if dealt.answers:
        answer = dealt.answers[position := position_of(typed, dealt.answers)]
        best = next(each for each in dealt.answers if each.right)
        solution = dealt.filled(f"**{best.text}**\n{best.why}")
        verdict = f"❌ **Not {LETTERS[position]}.** {dealt.filled(answer.why)}"
        return Marked(
            answer.right, Chosen(choice=answer.key, answer=answer.text), verdict, solution
        )
    value = read_answer(dealt, typed)
    mistake = dealt.mistake_behind(value)
    return Marked(
        dealt.is_right(value),
        Chosen(choice=mistake.key, answer=mistake.why) if mistake else OTHER_NUMBER,
        f"❌ **Not {figure(value, 6)}.** {dealt.filled(mistake.why) if mistake else ''}".strip(),
        dealt.filled(f"**{{answer}}**\n{dealt.question.why}"),
    )


def question_card(dealt: Dealt, card: str, heading: str) -> Reply:
    if dealt.answers:
        lines, buttons = lettered(card, dealt.choices)
    else:
        tolerance = dealt.question.tolerance
        within = f"Within {percent(tolerance)} counts." if tolerance else "It must be exact."
        lines = f"Tap **Answer**, or type `/answer` and your number. {within}"
        line = f"/answer-number question:{card}"
        buttons = (Button.asking("Answer", line, "number", primary=True),)
    return Reply(
        text=f"**{heading}**\n{dealt.text}\n\n{lines}",
        results={"choices": list(dealt.choices)},
        buttons=buttons,
    )


class Quiz:
    """One lesson's quiz for one learner. It changes the progress that it is given."""

    def __init__(
        self,
        script: Script,
        progress: Progress,
        learner: str,
        homework: Mapping[str, Assigned] = {},
    ) -> None:
        """`homework` has, for each question that is graded, the newest homework that counts it."""
        self.questions, self.progress, self.learner = script.questions, progress, learner
        self.homework = homework
        self.chart: tuple[str, ...] = ()  # the commands whose chart goes with the last card
        for question in filter(self._is_retaken, self.questions):
            if self._round(question).fresh_for != homework[question.id].number:
                self._deal_anew(question)
                progress.rounds[question.id].fresh_for = homework[question.id].number

    def _awaits_graded_try(self, question: Question) -> bool:
        homework = self.homework.get(question.id)
        return homework is not None and self.progress.graded_try(question.id, homework) is None

    def _is_retaken(self, question: Question) -> bool:
        """Tells whether it was missed before it was homework, and still has its graded try."""
        return bool(self.progress.attempts.get(question.id)) and self._awaits_graded_try(question)

    def _is_left(self, question: Question) -> bool:
        return not self.progress.solved(question.id) or self._awaits_graded_try(question)

    def _round(self, question: Question) -> Round:
        if saved := self.progress.rounds.get(question.id):
            return saved
        attempts = self.progress.attempts.get(question.id, []) if question.answer else []
        return Round(number=sum(not each.right for each in attempts))  # as 0.2.0 dealt it

    def deal(self, question: Question) -> Dealt:
        return self._in_round(question, self._round(question).number)

    def _in_round(self, question: Question, number: int) -> Dealt:
        return question.deal(f"{self.learner}/{question.id}" + "/again" * (number % ROUNDS))

    def _deal_anew(self, question: Question) -> bool:
        """Deals numbers whose answer wasn't shown lately. Returns whether they changed."""

        def answer_in(number: int) -> object:
            dealt = self._in_round(question, number)
            return dealt.numbers["answer"] if question.answer else (dealt.text, dealt.chart)

        current = self._round(question)
        now, ahead = current.number, range(current.number + 1, current.number + 1 + ROUNDS_SEARCHED)
        shown = [answer_in(number) for number in range(max(0, now - ROUNDS_AVOIDED), now + 1)]
        others = (
            n for avoided in (shown, shown[-1:]) for n in ahead if answer_in(n) not in avoided
        )
        current.number = next(others, now + 1)
        self.progress.rounds[question.id] = current
        return answer_in(current.number) != shown[-1]

    def card_id(self, question: Question) -> str:
        return self.deal(question).card_id(question.id)

    def ask_again(self, question: Question) -> Reply:
        return self._card(question, CHANGED)

    def ask(self, number: int | None = None) -> Reply:
        if not self.questions:
            raise Refusal("This lesson has no quiz.")
        if number is not None and number > len(self.questions):
            raise Refusal(f"Choose a question from 1 to {len(self.questions)}.")
        if number:
            return self._card(self.questions[number - 1])
        if left := [each for each in self.questions if self._is_left(each)]:
            return self._card(next(filter(self._awaits_graded_try, left), left[0]))
        score = self._score()
        text = (
            f"**Quiz complete.** You got {score['right_first_time']} of {len(self.questions)} "
            "right at the first try. `/quiz number:1` shows a question again, and `/review` "
            "brings them back over the coming weeks."
        )
        if self.homework:
            text += " `/homework list` has your grade, in which misses in practice don't count."
        return Reply(
            text=text, results=score, buttons=(Button(label="Progress", line="/progress"),)
        )

    def answer(self, question: Question, typed: str, now: datetime) -> Reply:
        marked = mark(dealt := self.deal(question), typed)
        self.progress.rounds[question.id] = self._round(question)
        attempts = self.progress.attempts.setdefault(question.id, [])
        attempt = Attempt(at=now, **dict(marked.chosen), right=marked.right, graded_for=0)
        if self._awaits_graded_try(question):
            attempt.graded_for = self.homework[question.id].number
            attempts.append(attempt)
        elif not self.progress.solved(question.id):
            is_new = question.answer or attempt.choice not in (each.choice for each in attempts)
            if marked.right or (is_new and len(attempts) < ATTEMPTS_KEPT):
                attempts.append(attempt)
        if marked.right:
            self.progress.asking = None
            return Reply(
                text=f"{dealt.text}\n✅ {marked.solution}",
                results=self._score() | {"right": True},
                buttons=(self._onward(question),),
            )
        lead = marked.verdict
        if question.answer:
            lead += f"\nThe answer was {marked.solution}"
            if self._deal_anew(question):
                lead += "\nNow try it with other numbers."
        card = self._card(question, lead)
        buttons = card.buttons
        if question.answer:  # which can't be finished by trying every answer
            buttons += (self._onward(question).model_copy(update={"primary": False}),)
        return card.changed(results=card.results | {"right": False}, buttons=buttons)

    def _onward(self, question: Question) -> Button:
        """Makes the button to the next unsolved question, so that a hard one can wait."""
        after = self.questions.index(question) + 1
        later = enumerate(self.questions[after:], after + 1)
        numbers = (number for number, each in later if self._is_left(each))
        line = next((f"/quiz number:{number}" for number in numbers), "/quiz")
        return Button(label="Next question", line=line, primary=True)

    def _card(self, question: Question, lead: str = "") -> Reply:
        dealt, number = self.deal(question), self.questions.index(question) + 1
        self.progress.asking, self.chart = self.card_id(question), dealt.chart
        heading = f"Question {number} of {len(self.questions)}"
        card = question_card(dealt, self.progress.asking, heading)
        if self._is_retaken(question):
            card = card.changed(text=f"{card.text}\n-# {RETAKE}")
        return card.changed(
            text=f"{lead}\n\n{card.text}".strip(),
            results=card.results | self._score() | {"question": number},
        )

    def _score(self) -> Results:
        ids = [question.id for question in self.questions]
        return {
            "questions": len(ids),
            "solved": sum(map(self.progress.solved, ids)),
            "right_first_time": sum(map(self.progress.right_first_time, ids)),
        }
