"""A live question and its experiment, fixed when it is asked."""

import hashlib
import random
import re
from collections.abc import Sequence

from pydantic import ConfigDict, JsonValue

from bot.work.walks import DemoJob
from lessons.kit.reply import Message, Refusal, Results
from lessons.kit.script.conditions import Claim, names_in
from lessons.kit.script.lesson import Lesson
from lessons.kit.script.quiz import LETTERS
from lessons.kit.text import listed, one_line, plain, quoted, shorten

MOST_LINES = 8
MOST_CLAIMS = 4
ANSWER_LIMIT = 150
USUAL_MEASURES = ("val_loss", "loss")
WORDS = {"val": "validation", "train": "training", "mae": "error", "lr": "learning rate"}


class Observed(Message):
    """What one learner's run gave."""

    value: JsonValue
    against: JsonValue = None
    held: list[bool] = []  # for each of the plan's claims


class LiveQuestion(Message):
    model_config = ConfigDict(extra="ignore")  # 0.2.0 also stored its seconds

    demo: DemoJob
    experiment: str  # this, the question and the explanation are ready to be shown
    question: str
    explanation: str = ""
    answers: tuple[str, ...]  # as plain text
    right: int | None = None
    measure: str = ""
    claims: tuple[Claim, ...] = ()

    @property
    def is_poll(self) -> bool:
        """Whether it has no experiment, and so ends with its votes."""
        return not (self.demo.steps or self.demo.lines)

    @property
    def claim(self) -> Claim | None:
        return next((each for each in self.claims if each.result == self.measure), None)

    @property
    def against(self) -> str | None:
        """The result that the claim compares the measure with."""
        return (self.claim.times or self.claim.plus) if self.claim else None

    def observe(self, known: Results) -> Observed:
        return Observed(
            value=known.get(self.measure),
            against=known.get(self.against or ""),
            held=[claim.is_true(known) for claim in self.claims],
        )

    def run_for(self, question: str, learner: str) -> DemoJob:
        digest = hashlib.sha256(f"{question}/{learner}".encode()).digest()
        return self.demo.model_copy(update={"seed": int.from_bytes(digest[:4]) >> 1})


def name_of(result: str, lesson: Lesson) -> str:
    step, _, name = result.rpartition(".")
    ids = [each.id for each in lesson.script.steps]
    words = " ".join(WORDS.get(word, word) for word in name.split("_"))
    if own := lesson.script.names.get(name):
        words = own[:1].lower() + own[1:] if own[1:2].islower() else own
    return f"{words} in step {ids.index(step) + 1}" if step in ids else words


def from_step(lesson: Lesson, number: int, channel: str) -> LiveQuestion:
    steps = lesson.script.steps
    step = steps[number - 1]
    assert step.predict is not None
    experiment = f"{step.text}\nThe experiment: {_commands(step.do)}."
    if step.try_first:  # its lines would give the answer away
        experiment = f"{step.text}\nHere, I will run one solution for you."
    if number > 1:
        experiment += " It goes on from where the lesson's earlier steps end."
    for position, each in enumerate(steps, 1):
        if each.id in step.compared_with:
            experiment += f" Step {position}, to compare with, was {_commands(each.do)}."
    answers = step.predict.answers
    answers = random.Random(f"{channel}/{step.id}").sample(answers, len(answers))
    right = next(each for each in step.predict.answers if each.right)
    claims = sorted(step.claims, key=lambda claim: claim.result not in USUAL_MEASURES)
    measures = [*(claim.result for claim in claims), *names_in(step.explain), ""]
    return LiveQuestion(
        demo=DemoJob(script=lesson.script_json, seed=lesson.fresh.seed, steps=number),
        experiment=shorten(experiment, 1400),
        question=step.predict.text,
        explanation=right.why,
        answers=tuple(re.sub(r"\*\*|`", "", each.text) for each in answers),
        right=answers.index(right),
        measure=step.predict.measure or measures[0],
        claims=tuple(claims[:MOST_CLAIMS]),
    )


def from_teacher(lesson: Lesson, experiment: str, question: str, answers: str) -> LiveQuestion:
    lines = [each.strip(" ;,") for each in re.split(r"(?:^|(?<=[\s;,]))(?=/[a-zA-Z])", experiment)]
    lines = [line for line in lines if line]
    if experiment and not 0 < len(lines) <= MOST_LINES:
        raise Refusal(f"Give 1 to {MOST_LINES} commands, such as `/dropout 0.5; /train 60`.")
    if any(lesson.read(line).command.name == "seed" for line in lines):
        raise Refusal("Leave `/seed` out: each learner gets a seed of their own.")
    choices = [one_line(each) for each in re.split(r"[|\r\n]", answers) if one_line(each)]
    if not 2 <= len(choices) <= len(LETTERS) or max(map(len, choices)) > ANSWER_LIMIT:
        raise Refusal(
            f"Give 2 to {len(LETTERS)} answers of up to {ANSWER_LIMIT} characters, one to a "
            "line or with `|` between them: `It falls | It rises`."
        )
    if len({each.casefold() for each in choices}) < len(choices):
        raise Refusal("Two of those answers are the same, which would split their votes.")
    told = f"The experiment, from the lesson's first settings: {_commands(lines)}."
    return LiveQuestion(
        demo=DemoJob(script=lesson.script_json, seed=lesson.fresh.seed, lines=tuple(lines)),
        experiment=told if lines else "There is no experiment: just vote.",
        question=plain(question, 300),
        answers=tuple(choices),
    )


def choose_measure(plan: LiveQuestion, asked: str | None, trial: Results) -> str:
    single = [name for name, value in trial.items() if not isinstance(value, list | dict)]
    wanted = [asked] if asked else [plan.measure, *USUAL_MEASURES]
    if chosen := next((name for name in wanted if name in single), None):
        return chosen
    names = listed([f"`{name}`" for name in single if "." not in name], "or")
    cause = f"That experiment has no result {quoted(asked)}." if asked else "What shall I chart?"
    raise Refusal(f"{cause} Set `measure` to {names}.")


def _commands(lines: Sequence[str]) -> str:
    return listed([quoted(line, 120) for line in lines], "then")
