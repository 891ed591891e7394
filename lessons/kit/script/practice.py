"""Deals an exercise to a learner, and judges their commands by the lab's results."""

import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from pydantic import ValidationError

from lessons.kit.lab import Call, Download, Host
from lessons.kit.reply import Button, Refusal, Reply, Results
from lessons.kit.script.conditions import PLACEHOLDER, Requirement, fill_exactly, fill_line
from lessons.kit.script.exercises import Exercise, Numbers
from lessons.kit.script.format import Step
from lessons.kit.script.goals import Goal
from lessons.kit.script.lesson import Lesson, ScriptError
from lessons.kit.script.perform import results_of
from lessons.kit.script.progress import RUN_FOR_FULL_CREDIT, Practised, Progress
from lessons.kit.script.stakes import Stakes
from lessons.kit.script.walk import Budget, Walker
from lessons.kit.text import listed, shorten

DRAWS = 12  # to find numbers for which the solution works, and doing nothing doesn't
DRAWS_FOR_NEW = 200  # to find numbers whose solution the learner hasn't met
STAKES_TOLD = 2  # of the homework that counts one exercise, so that its card fits a message
ALWAYS_ALLOWED = ("show", "undo")
START_OVER = Button(label="Start over", line="/exercise-restart")
LEAVE = Button(label="Back to the lesson", line="/start")


@dataclass(frozen=True)
class Variant:
    """An exercise with one learner's numbers."""

    base: Lesson
    exercise: Exercise
    seed: str

    @cached_property
    def numbers(self) -> Numbers:
        return self.exercise.draw(self.seed)

    @property
    def fingerprint(self) -> int:
        """A checksum of its solution, and of all its numbers if the solution reads a result."""
        solution = fill_line("\n".join(self.exercise.solution), self.numbers)
        rest = self.numbers | {"seed": 0} if PLACEHOLDER.search(solution) else ""
        return zlib.crc32(f"{solution}{rest}".encode())

    @cached_property
    def lesson(self) -> Lesson:
        """The lesson as this exercise sets it. A teacher's locks are for the lesson's own steps."""
        script, exercise = self.base.script, self.exercise
        own = self._filled({"seed": "{seed}"} | exercise.defaults)
        changes = {"defaults": script.defaults | own, "locked": exercise.locked}
        unused: dict[str, object] = {"buttons": [], "questions": [], "exercises": [], "faq": {}}
        changed = script.model_copy(update=changes | {"limits": exercise.limits} | unused)
        return Lesson(changed, self.base.lab)

    def _filled(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._filled(each) for name, each in value.items()}
        if isinstance(value, list):
            return [self._filled(each) for each in value]
        if isinstance(value, str) and (whole := PLACEHOLDER.fullmatch(value)):
            return self.numbers.get(whole[1], value)
        return fill_line(value, self.numbers) if isinstance(value, str) else value

    def offers(self, command: str, *options: str) -> bool:
        allowed = self.exercise.allowed
        is_offered = command in allowed and {*options} <= {*(allowed[command] or options)}
        return is_offered or command in ALWAYS_ALLOWED

    def check(self, call: Call) -> None:
        """Refuses a command or an option that the exercise doesn't offer."""
        if self.offers(call.command.name, *call.options.given()):
            return
        allowed = self.exercise.allowed.items()
        offered = [f"`/{' '.join([each, *(f'{o}:' for o in some)])}`" for each, some in allowed]
        raise Refusal(
            f"That doesn't work in the exercise, which is done with {listed(offered)}.",
            Button(label="See the exercise", line="/exercise", primary=True),
            LEAVE,
        )

    def judges(self, call: Call) -> bool:
        last = self.exercise.solution[-1].split()[0].removeprefix("/")
        return call.command.name in (last, *self.exercise.judged_by)

    def missed(self, results: Results, known: Mapping[str, object]) -> list[str]:
        """Gives a sentence for each rule and each part of the goal that these results miss."""
        exercise = self.exercise
        sentences = self._unmet(exercise.goal | exercise.rules, results, known)
        if not all(
            _alike(results.get(name), known[f"solution.{name}"]) for name in exercise.matches
        ):
            sentences.append("Your result isn't the one that is asked for.")
        return sentences

    def broken(self, results: Results, known: Mapping[str, object]) -> list[str]:
        return self._unmet(self.exercise.rules, results, known)

    def _unmet(
        self, wanted: Mapping[str, Requirement], results: Results, known: Mapping[str, object]
    ) -> list[str]:
        exercise, known = self.exercise, {**results, **self.numbers, **known}
        # A variant's number must never stand in for a result that is missing.
        known |= {name: results.get(name) for name in wanted}
        parts: dict[str, Requirement] = {
            name: part.model_copy(
                update=self._filled(part.model_dump(include={"equals", "contains"}))
            )
            for name, part in wanted.items()
        }
        step = Step(id=exercise.id, title=exercise.title, text=exercise.text)
        sentences = Goal(step, {}, {}, self.base.script.names).missed(parts, known)
        return [each.replace("this step", "the goal") for each in sentences]


def _alike(mine: Any, wanted: Any) -> bool:
    with suppress(TypeError, ValueError):
        one, other = np.array(mine, float), np.array(wanted, float)
        return one.shape == other.shape and np.allclose(one, other, rtol=1e-3, atol=1e-6)
    return bool(mine == wanted)


class Dealing(NamedTuple):
    variant: Variant
    start: Walker  # as the learner finds the lab
    solved: Walker
    known: Results  # start.NAME and solution.NAME

    @property
    def solution(self) -> list[str]:
        numbers = {**self.variant.numbers, **self.known}
        return [fill_line(line, numbers) for line in self.variant.exercise.solution]


def work_through(variant: Variant, host: Host, budget: Budget | None = None) -> Dealing:
    """Runs the set-up, and then the solution on a copy. Raises a Refusal."""
    start = Walker(variant.lesson, host, budget)
    for line in variant.exercise.setup or ["/show"]:
        start.run(fill_line(line, variant.numbers))
    known = {f"start.{name}": value for name, value in results_of(start.outcome).items()}
    solved = Walker(variant.lesson, host, budget)
    solved.state, solved.arrays = start.state, start.arrays
    dealing = Dealing(variant, start, solved, known)
    for line in dealing.solution:
        variant.check(variant.lesson.read(line))
        solved.run(line)
    known |= {f"solution.{name}": value for name, value in results_of(solved.outcome).items()}
    return dealing


def _drawn(lesson: Lesson, exercise: Exercise, seed: str, count: int) -> Iterator[Variant]:
    return (Variant(lesson, exercise, f"{seed}/{attempt}") for attempt in range(count))


def _candidates(
    lesson: Lesson, exercise: Exercise, seed: str, seen: Sequence[int]
) -> Iterator[Variant]:
    """Yields variants to try: unseen ones first, then seen ones, in case none is left."""
    many = _drawn(lesson, exercise, seed, DRAWS_FOR_NEW)
    yield from islice((each for each in many if each.fingerprint not in seen), DRAWS)
    old = [each for each in _drawn(lesson, exercise, seed, DRAWS) if each.fingerprint in seen]
    yield from sorted(old, key=lambda each: each.fingerprint == seen[-1])  # not the same again


def count_new(lesson: Lesson, exercise: Exercise, seed: str, seen: Collection[int]) -> int:
    """Counts the solutions that the learner hasn't seen, up to RUN_FOR_FULL_CREDIT + 1."""
    new: set[int] = set()
    for variant in _drawn(lesson, exercise, seed, DRAWS_FOR_NEW):
        new |= {variant.fingerprint}.difference(seen)
        if len(new) > RUN_FOR_FULL_CREDIT:
            break
    return len(new)


def deal(
    lesson: Lesson,
    exercise: Exercise,
    seed: str,
    host: Host,
    budget: Budget | None = None,
    seen: Sequence[int] = (),
) -> Dealing:
    """Draws numbers until the solution meets the goal and the start doesn't. Raises ScriptError."""
    cause = ""
    for variant in _candidates(lesson, exercise, seed, seen):
        try:
            dealing = work_through(variant, host, budget)
        except (Refusal, ValidationError) as error:
            cause = str(error)
            continue
        if unknown := exercise.references - dealing.known.keys():
            raise ScriptError(f"exercise {exercise.id}: there is no result {min(unknown)}")
        if missed := variant.missed(results_of(dealing.solved.outcome), dealing.known):
            cause = f"its solution misses the goal. {missed[0]}"
        elif not variant.missed(results_of(dealing.start.outcome), dealing.known):
            cause = "it is solved from the start"
        else:
            return dealing
    raise ScriptError(f"exercise {exercise.id}: {cause}")


def worked_solution(dealing: Dealing) -> str:
    lines = listed([f"`{line}`" for line in dealing.solution], "then")
    explained = fill_exactly(
        dealing.variant.exercise.explain, dealing.variant.numbers | dealing.known
    )
    return f"**One solution:** {lines}.\n{explained}"


class Practice:
    """A learner's open exercise. It changes the progress that it is given."""

    def __init__(
        self, lesson: Lesson, progress: Progress, exercise: Exercise, stakes: Stakes
    ) -> None:
        self.exercises, self.progress, self.exercise = lesson.script.exercises, progress, exercise
        self.record = progress.exercises.setdefault(exercise.id, Practised())
        self.record.version = exercise.version
        self.variant = Variant(lesson, exercise, self.record.seed)
        counting = stakes.get(exercise.id, ())
        self.stakes = [each for each in counting if not each.is_settled(self.record)][-STAKES_TOLD:]
        if self.record.tried_for < self.newest_homework:  # the tries so far were practice
            self.record.tries = 0

    @classmethod
    def open_in(cls, lesson: Lesson, progress: Progress, stakes: Stakes) -> "Practice | None":
        """Gives the exercise whose lab is set up, unless it was edited or solved since."""
        for exercise in lesson.script.exercises:
            record = progress.exercises.get(exercise.id)
            if exercise.id == progress.exercise and record and exercise.has_version(record.version):
                return cls(lesson, progress, exercise, stakes)
        return None

    @property
    def newest_homework(self) -> int:
        """The number of the last homework in which giving up can cost something, or 0."""
        return self.stakes[-1].number if self.stakes else 0

    def _with_stakes(self, text: str) -> str:
        """Adds what giving up would cost in homework."""
        return "\n".join([text, *(each.outlook(self.record) for each in self.stakes)])

    @property
    def results(self) -> Results:
        solved = sum(self.progress.has_solved(each.id) for each in self.exercises)
        number = self.exercises.index(self.exercise) + 1
        return {"exercise": number, "exercises": len(self.exercises), "solved": solved}

    @property
    def tries_left(self) -> int | None:
        return self.exercise.tries and max(0, self.exercise.tries - self.record.tries)

    def _worded(self, text: str) -> str:
        return fill_exactly(text, self.variant.numbers | self.record.known)

    def card(self) -> Reply:
        results, exercise = self.results, self.exercise
        tick = " ✅" if self.progress.has_solved(exercise.id) else ""
        lines = [
            f"**Exercise {results['exercise']} of {len(self.exercises)}: {exercise.title}**{tick}",
            self._worded(exercise.text),
            *(f"💡 {self._worded(hint)}" for hint in exercise.hints[: self.record.hints]),
        ]
        if self.tries_left is not None:
            lines.append(f"Tries left with these numbers: {self.tries_left}.")
        text = self._with_stakes("\n".join(lines)) + "\n-# Your own experiment is kept as it was."
        return Reply(text=text, results=results, buttons=self.buttons)

    @property
    def buttons(self) -> tuple[Button, ...]:
        """A button or an empty form for each command, then Hint, Give up and the way out."""
        lesson, buttons = self.variant.lesson, []
        for name, options in self.exercise.allowed.items() if self.tries_left != 0 else ():
            if lesson.commands[name].options:
                buttons.append(Button.asking(f"/{name}…", f"/{name}", *options, primary=True))
            else:
                buttons.append(Button.typing(f"/{name}"))
        if self.record.hints < len(self.exercise.hints):
            buttons.append(Button(label="Hint", line=f"/exercise-hint {self.record.hints}"))
        give_up = f"/exercise-solution {self.newest_homework}"
        return (*buttons, Button(label="Give up", line=give_up), LEAVE)

    @property
    def mark(self) -> str:
        """Names this exercise with these numbers, for its buttons."""
        return f"{self.exercise.id}.{self.record.variant}"

    def hint(self, seen: int | None = None) -> Reply:
        """Shows the next hint. `seen` is the button's count, so a double tap gives only one."""
        if seen in (None, self.record.hints):
            self.record.hints = min(self.record.hints + 1, len(self.exercise.hints))
        return self.card()

    def give_up(self, now: datetime) -> None:
        self._note_begun(now)
        self.record.give_up(self.variant.fingerprint, self.newest_homework)

    def _note_begun(self, now: datetime) -> None:
        for each in self.stakes:
            self.record.begun.setdefault(each.number, now.timestamp())

    def check(self, call: Call) -> None:
        self.variant.check(call)
        if self.tries_left == 0 and self.variant.judges(call):
            text = "These numbers have no tries left. Give up to get new ones."
            raise Refusal(self._with_stakes(text), *self.buttons)

    def judge(self, ran: Sequence[tuple[Call, Reply]], reply: Reply, now: datetime) -> Reply:
        """Adds the verdict to the lab's reply, in place of the lab's own buttons and advice."""
        judged = [each.results for call, each in ran if self.variant.judges(call)]
        if judged and (broken := self.variant.broken(judged[-1], self.record.known)):
            text = f"{' '.join(broken)} That used no try."
            raise Refusal(self._with_stakes(text), START_OVER, *self.buttons)
        if judged:
            self.record.tries += 1
            self.record.tried_for = self.newest_homework
            self._note_begun(now)
        missed = self.variant.missed(judged[-1], self.record.known) if judged else None
        if missed == []:
            note, buttons = self._finish(now)
        else:
            note = f"-# In the exercise “{self.exercise.title}”."
            if missed:
                note = f"**Not there yet.** {shorten(' '.join(missed), 600)}"
            if missed and self.tries_left is not None:
                note += f" Tries left: {self.tries_left}."
            note, buttons = self._with_stakes(note), self.buttons
            if missed and self.tries_left != 0:
                buttons = (*buttons[:-2], START_OVER, *buttons[-2:])
        results = reply.results | self.results | {"reached": missed == []}
        return reply.changed(
            text=f"{reply.text}\n\n{note}", results=results, buttons=buttons, menus=()
        )

    def _finish(self, now: datetime) -> tuple[str, tuple[Button, ...]]:
        """Marks it solved. Gives what it earned, and the ways on."""
        self.record.solve(self.variant.fingerprint, now)
        self.progress.exercise = None
        self.progress.leave_exercise()
        lines = ["✅ **Exercise solved.** You are back in your own experiment."]
        lines += [each.earned(self.record) for each in self.stakes]
        buttons = []
        if any(not self.progress.has_solved(each.id) for each in self.exercises):
            buttons.append(Button(label="Next exercise", line="/exercise", primary=True))
        if self.record.can_win_back() and any(
            not each.is_settled(self.record) for each in self.stakes
        ):
            again = f"/exercise number:{self.results['exercise']}"
            buttons.append(Button(label="New numbers", line=again))
        return "\n".join(lines), (*buttons, LEAVE)


def exercise_downloads(lesson: Lesson, exercises: Sequence[Exercise]) -> list[Download]:
    """Lists what must be there before these exercises can be dealt."""
    names = (line.split()[0][1:] for each in exercises for line in (*each.setup, *each.solution))
    return lesson.lab.downloads_for(
        lesson.commands[name] for name in names if name in lesson.commands
    )


def check_exercises(lesson: Lesson, host: Host, variants: int, seconds: float = np.inf) -> None:
    """Deals each exercise, within so many seconds each time. Raises ScriptError."""
    for exercise in lesson.script.exercises:
        if unknown := exercise.allowed.keys() - lesson.commands.keys():
            raise ScriptError(f"exercise {exercise.id}: this lab has no command {min(unknown)}")
        if advising := [name for name in exercise.allowed if lesson.commands[name].advises]:
            raise ScriptError(f"exercise {exercise.id}: /{advising[0]} is off in exercises")
        if unknown := set(exercise.locked) - set(lesson.settings):
            raise ScriptError(f"exercise {exercise.id}: this lab has no setting {min(unknown)}")
        for number in range(variants):
            deal(lesson, exercise, f"check/{number}", host, Budget(seconds))
