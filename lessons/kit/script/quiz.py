"""Quiz questions. Each learner gets their own numbers and order, the same on every retry."""

import random
import zlib
from collections.abc import Sequence
from datetime import datetime

from lessons.kit.reply import Button, Refusal, Reply, Results
from lessons.kit.script.conditions import fill
from lessons.kit.script.format import Question, Script
from lessons.kit.script.progress import Attempt, Progress
from lessons.kit.text import listed

LETTERS = "ABCDE"
CHANGED = "**This question has changed since you saw it,** so that answer didn't count."


def card_id(id: str, text: str, answers: Sequence[str]) -> str:
    """Names a question as it was shown, so that a letter is never read against another version."""
    return f"{id}~{zlib.crc32(repr([text, *answers]).encode()):08x}"


def lettered(asking: str, answers: Sequence[str]) -> tuple[str, tuple[Button, ...]]:
    """Answers as lines of text, since a phone cuts long labels short, and a button for each."""
    pairs = list(zip(LETTERS, answers, strict=False))
    lines = "\n".join(f"**{letter}**  {answer}" for letter, answer in pairs)
    buttons = (Button(label=letter, line=f"/answer {letter} {asking}") for letter, _ in pairs)
    return lines, tuple(buttons)


def position_of(letter: str, answers: Sequence[object]) -> int:
    letters = LETTERS[: len(answers)]
    if letter.upper() not in letters:
        raise Refusal(f"Choose {listed(letters, 'or')}.")
    return letters.index(letter.upper())


class Quiz:
    """Changes the progress that it is given."""

    def __init__(self, script: Script, progress: Progress, learner: str) -> None:
        self.questions, self.progress, self.learner = script.questions, progress, learner

    def deal(self, question: Question) -> tuple[dict[str, float | str], list[int]]:
        """This learner's numbers, and the order of the answers."""
        rng = random.Random(f"{self.learner}/{question.id}")
        count = len(question.answers)
        return rng.choice(question.variants), rng.sample(range(count), count)

    def card_id(self, question: Question) -> str:
        return card_id(question.id, *self._as_shown(question))

    def ask_again(self, question: Question) -> Reply:
        card = self._card(question)
        return card.changed(text=f"{CHANGED}\n\n{card.text}")

    def ask(self, number: int | None = None) -> Reply:
        if not self.questions:
            raise Refusal("This lesson has no quiz.")
        if number is not None and number > len(self.questions):
            raise Refusal(f"Choose a question from 1 to {len(self.questions)}.")
        unsolved = (each for each in self.questions if not self.progress.solved(each.id))
        question = self.questions[number - 1] if number else next(unsolved, None)
        if question is not None:
            return self._card(question)
        score = self._score()
        text = (
            f"**Quiz complete.** You got {score['right_first_time']} of {len(self.questions)} "
            "right at the first try. `/quiz number:1` shows a question again."
        )
        return Reply(
            text=text, results=score, buttons=(Button(label="Progress", line="/progress"),)
        )

    def answer(self, question: Question, letter: str, now: datetime) -> Reply:
        numbers, order = self.deal(question)
        answer = question.answers[order[position_of(letter, order)]]
        attempts = self.progress.attempts.setdefault(question.id, [])
        is_new = all((each.answer, each.right) != (answer.text, answer.right) for each in attempts)
        if is_new and not self.progress.solved(question.id):
            attempts.append(Attempt(at=now, answer=answer.text, right=answer.right))
        why = fill(answer.why, numbers)
        results = self._score() | {"right": answer.right}
        if not answer.right:
            card = self._card(question)
            text = f"❌ **Not {letter.upper()}.** {why}\n\n{card.text}"
            return card.changed(text=text, results=card.results | results)
        self.progress.asking = None
        text = f"{fill(question.text, numbers)}\n✅ **{fill(answer.text, numbers)}**\n{why}"
        onward = Button(label="Next question", line="/quiz", primary=True)
        return Reply(text=text, results=results, buttons=(onward,))

    def _as_shown(self, question: Question) -> tuple[str, list[str]]:
        numbers, order = self.deal(question)
        answers = [fill(question.answers[index].text, numbers) for index in order]
        return fill(question.text, numbers), answers

    def _card(self, question: Question) -> Reply:
        self.progress.asking = self.card_id(question)
        asked, answers = self._as_shown(question)
        lines, buttons = lettered(self.progress.asking, answers)
        number = self.questions.index(question) + 1
        heading = f"**Question {number} of {len(self.questions)}**"
        text = f"{heading}\n{asked}\n\n{lines}"
        return Reply(text=text, results=self._score() | {"question": number}, buttons=buttons)

    def _score(self) -> Results:
        ids = [question.id for question in self.questions]
        return {
            "questions": len(ids),
            "solved": sum(map(self.progress.solved, ids)),
            "right_first_time": sum(map(self.progress.right_first_time, ids)),
        }
