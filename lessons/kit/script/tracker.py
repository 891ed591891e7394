"""Notices when a command finishes a step, and says what the run showed."""

from datetime import datetime
from typing import NamedTuple

from lessons.kit.reply import Button, Results
from lessons.kit.script.conditions import fill
from lessons.kit.script.format import Step
from lessons.kit.script.lesson import Call, Lesson
from lessons.kit.script.parts import Answer
from lessons.kit.script.progress import DoneStep, Progress
from lessons.kit.text import listed, quoted, shorten

NEXT = Button(label="Next", line="/next", primary=True)
EXPLANATION_LIMIT = 1500  # once its placeholders are filled
DATASET = "dataset"  # the result that names a step's data, in the labs that have several


class Note(NamedTuple):
    """What the lesson adds under a command's own reply."""

    text: str
    button: Button


class Tracker:
    """Changes the progress that it is given."""

    def __init__(self, lesson: Lesson, progress: Progress, *, in_public: bool = False) -> None:
        self.lesson, self.progress, self.in_public = lesson, progress, in_public
        self.steps = lesson.script.steps
        # After an edit of the lesson, the count may be of another step's lines.
        removed = progress.step not in (None, self.step.id)
        if removed or (progress.followed >= len(self.step.do) and not self.is_done(self.step)):
            progress.followed = 0

    @property
    def position(self) -> int:
        ids = [step.id for step in self.steps]
        return ids.index(self.progress.step) if self.progress.step in ids else 0

    @property
    def step(self) -> Step:
        return self.steps[self.position]

    @property
    def next_line(self) -> str:
        lines = self.step.do
        return self.lesson.typeable(lines[min(self.progress.followed, len(lines) - 1)])

    def is_done(self, step: Step) -> bool:
        return step.id in self.progress.done

    def guess_of(self, step: Step) -> Answer | None:
        """The learner's guess, unless the lesson no longer offers that answer."""
        guess = self.progress.guesses.get(step.id)
        answers = enumerate(step.predict.answers if step.predict else ())
        return next((each for place, each in answers if guess in (each.text, place)), None)

    def go_to(self, position: int) -> None:
        self.progress.step, self.progress.followed = self.steps[position].id, 0

    def known(self, results: Results) -> Results:
        """These results, and those of finished steps as `step-id.name`."""
        return results | {
            f"{step}.{name}": value
            for step, done in self.progress.done.items()
            for name, value in done.results.items()
        }

    def observe(self, call: Call, results: Results, now: datetime) -> Note | None:
        """Returns None where the command has nothing to do with the learner's step."""
        name = call.command.name
        self.progress.uses[name] = self.progress.uses.get(name, 0) + 1
        if call.command.confidential(call.options):
            return None  # finishing a step would save some of its results
        position, following = self.position, self.position + 1
        # Someone who types their way on without /next has still done the next step.
        moves_on = self.is_done(self.step) and self.progress.followed >= len(self.step.do)
        if moves_on and following < len(self.steps) and self._begins(following, call, results):
            self.go_to(following)
        elif moves_on:
            return self._catch_up(position, call, results, now)
        return self._follow(call, results, now) or self._catch_up(position, call, results, now)

    def _begins(self, position: int, call: Call, results: Results) -> bool:
        step = self.steps[position]
        return call == self.lesson.read(step.do[0]) or self._reaches_goal(step, call, results)

    def _follow(self, call: Call, results: Results, now: datetime) -> Note | None:
        step, progress = self.step, self.progress
        as_written = call == self.lesson.read(self.next_line)
        if as_written:
            progress.step, progress.followed = step.id, progress.followed + 1
        all_lines = progress.followed >= len(step.do)
        if self._reaches_goal(step, call, results) or (all_lines and not step.done_when):
            progress.step, progress.followed = step.id, len(step.do)
            return self._finish(step, results, now)
        if all_lines or (step.done_when and not as_written and self._ends(step, call)):
            progress.followed = 0
            return self._start_afresh() if all_lines else self._not_yet(step)
        if not as_written:
            return None
        return Note(f"Now try `{self.next_line}`.", Button.typing(self.next_line, primary=True))

    def _catch_up(self, before: int, call: Call, results: Results, now: datetime) -> Note | None:
        """A step that was skipped still counts when it is done later."""
        for step in self.steps[:before]:
            alone = not step.done_when and [call] == list(map(self.lesson.read, step.do))
            if not self.is_done(step) and (alone or self._reaches_goal(step, call, results)):
                return self._finish(step, results, now)
        return None

    def _ends(self, step: Step, call: Call) -> bool:
        last = [self.lesson.read(way[-1]).command.name for way in (step.do, *step.or_do)]
        return call.command.name in (*last, *step.done_by)

    def _unmet(self, step: Step, results: Results) -> list[str]:
        known = self.known(results)
        return [
            name for name, goal in step.done_when.items() if not goal.holds(known.get(name), known)
        ]

    def _reaches_goal(self, step: Step, call: Call, results: Results) -> bool:
        return bool(step.done_when) and self._ends(step, call) and not self._unmet(step, results)

    def _not_yet(self, step: Step) -> Note:
        lines = listed([f"`{self.lesson.typeable(line)}`" for line in step.do], "then")
        text = f"Step {self.position + 1} isn't done yet. One way to do it: {lines}."
        return Note(text, Button.typing(self.next_line, primary=True))

    def _start_afresh(self) -> Note:
        """Offering the same lines again would lead round in a circle."""
        text = (
            f"Step {self.position + 1} isn't done yet, because it expects other settings than "
            "yours. Read its `/hint`, or `/reset` and try it again."
        )
        return Note(text, Button.typing("/reset", primary=True))

    def _finish(self, step: Step, results: Results, now: datetime) -> Note:
        known = self.known(results)
        wanted = {name for each in self.steps for name in each.references}
        kept = {name: value for name, value in results.items() if f"{step.id}.{name}" in wanted}
        if kept and DATASET in results:
            kept[DATASET] = results[DATASET]
        earlier = self.progress.done.get(step.id)
        self.progress.done[step.id] = DoneStep(at=earlier.at if earlier else now, results=kept)
        heading = f"✅ **Step {self.steps.index(step) + 1} done.**"
        return Note(f"{heading} {self._finding(step, known)}", NEXT)

    def _finding(self, step: Step, known: Results) -> str:
        """The step's explanation, but only where the learner's own run bears it out."""
        skipped = {
            name.partition(".")[0] for name in step.references if "." in name and name not in known
        }
        if skipped:
            numbers = [str(i + 1) for i, each in enumerate(self.steps) if each.id in skipped]
            return (
                f"Its lesson comes from comparing with step {listed(numbers)}, which you skipped."
            )
        compared = {name.partition(".")[0] for name in step.references if "." in name}
        for number, each in enumerate(self.steps, 1):
            before, now = known.get(f"{each.id}.{DATASET}"), known.get(DATASET)
            if each.id in compared and before and now and before != now:
                return (
                    f"Its lesson comes from comparing with step {number}, which you did on "
                    f"{quoted(before)}. A fair comparison needs the same data in both."
                )
        if failed := [claim for claim in step.claims if not claim.is_true(known)]:
            return (
                f"Your run went against the usual result, which is: *{failed[0].says}* "
                "Luck or other settings can do that. `/reset` brings back the lesson's settings, "
                f"and {quoted(f'/start step:{self.steps.index(step) + 1}')} repeats this step."
            )
        text = shorten(fill(step.explain, known), EXPLANATION_LIMIT)
        if step.predict and self.in_public:  # where a wrong guess is nobody else's business
            right = next(answer for answer in step.predict.answers if answer.right)
            text += f"\n**The answer:** “{right.text}” {right.why}"
        elif answer := self.guess_of(step):
            verdict = "You predicted it" if answer.right else "Your guess was different"
            text += f"\n**{verdict}:** “{answer.text}” {answer.why}"
        return text
