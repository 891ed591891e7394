"""Judges each command against the learner's step, and says what it showed or what is missing."""

from datetime import datetime
from typing import NamedTuple

from lessons.kit.commands.shared import KEEPING, SETUP
from lessons.kit.lab import Call, LabState
from lessons.kit.reply import Button, Results
from lessons.kit.script.conditions import fill
from lessons.kit.script.format import Step
from lessons.kit.script.goals import DATASET, Goal
from lessons.kit.script.lesson import Lesson
from lessons.kit.script.parts import Answer
from lessons.kit.script.progress import DoneStep, Effort, Progress
from lessons.kit.script.setup import setup_line, skip_line
from lessons.kit.text import listed, quoted, shorten

EXPLANATION_LIMIT = 1500  # once its placeholders are filled
MOST_MISSED = 4
SAMPLE = "sample"  # the setting that says which draw of a dataset is in use


class Note(NamedTuple):
    """What the lesson adds under a command's own reply."""

    text: str
    button: Button | None  # None leaves the main button to the lab
    others: tuple[Button, ...] = ()

    @property
    def buttons(self) -> tuple[Button, ...]:
        return (self.button, *self.others) if self.button else self.others

    def after(self, lead: str) -> "Note":
        return self._replace(text=f"{lead}\n{self.text}")


def onward(step: Step, label: str = "Next", *, primary: bool = True) -> Button:
    """A button that leaves this step, and no other."""
    return Button(label=label, line=skip_line(step), primary=primary)


def bullets(sentences: list[str]) -> str:
    return "\n".join(f"- {each}" for each in sentences[:MOST_MISSED])


class Tracker:
    """Follows a learner's steps, and changes their progress. `state` is their experiment now."""

    def __init__(
        self,
        lesson: Lesson,
        progress: Progress,
        state: LabState | None = None,
        *,
        in_public: bool = False,
    ) -> None:
        self.lesson, self.progress, self.in_public = lesson, progress, in_public
        self.steps, self.state = lesson.script.steps, state or lesson.fresh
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
    def goal(self) -> Goal:
        return self.lesson.goals[self.step.id]

    @property
    def next_line(self) -> str:
        lines = self.step.do
        return self.lesson.typeable(lines[min(self.progress.followed, len(lines) - 1)])

    def is_done(self, step: Step) -> bool:
        return step.id in self.progress.done

    def guess_of(self, step: Step) -> Answer | None:
        """The learner's guess, unless the lesson no longer offers that answer."""
        guess = self.progress.guesses.get(step.id)
        return guess.among(step.predict.answers) if guess and step.predict else None

    def go_to(self, position: int) -> None:
        step, progress = self.steps[position], self.progress
        progress.step, progress.followed = step.id, 0
        progress.effort = Effort(revising=self.is_done(step))

    def mark_read(self, now: datetime) -> None:
        if not self.step.do:
            self.progress.done.setdefault(self.step.id, DoneStep(at=now))

    def known(self, call: Call, results: Results) -> Results:
        """All that a step can read: facts, options, results, and those of finished steps."""
        options: Results = {
            f"option_{name}": value
            for name, value in call.options
            if isinstance(value, int | float | str | None)
        }
        return self.state.facts() | options | results | self._earlier()

    def _earlier(self) -> Results:
        return {
            f"{step}.{name}": value
            for step, done in self.progress.done.items()
            for name, value in done.results.items()
        }

    def offer(self, wording: str = "Now try `{line}`.") -> Note:
        """Offers the step's next move: setting it up, the learner's own try, or its next line."""
        step = self.step
        if unmet := self.goal.unmet_needs(self.state.facts()):
            text = f"This step needs other settings than yours.\n{bullets(unmet)}\n"
            return Note(f"{text}One tap sets it up, and keeps your runs.", self.way_out())
        command, line = self.lesson.read(self.next_line).command, self.next_line
        if (asked := self._own_options(line)) and not self.progress.effort.shown:
            rest = {name: value for name, value in command.bind(line).items() if name not in asked}
            is_main = command.options[asked[0]].required  # which is typed without its name
            options = "value" if is_main else listed([f"`{name}`" for name in asked])
            return Note(
                f"**Your turn:** run {quoted(command.write(rest))} with your own {options}.",
                Button(label="Show me", line=f"/show-step {step.id}"),
                (Button.asking("Try my own", command.write(rest), *asked),),
            )
        return Note(wording.format(line=line), Button.typing(line, primary=True))

    def way_out(self) -> Button:
        """Makes the button for a stuck step: an ever more thorough set-up, and at last Skip."""
        kept = self.progress.effort.kept or KEEPING[0]
        if self.goal.unmet_needs(self.state.facts()):
            keeping = KEEPING[0]
        elif kept == KEEPING[-1]:
            return onward(self.step, "Skip")
        else:
            keeping = KEEPING[KEEPING.index(kept) + 1]
        return Button(label="Set it up", line=setup_line(self.step, keeping), primary=True)

    def observe(self, call: Call, results: Results, now: datetime) -> Note | None:
        """Records a command, and returns a note on it, or None if it is unrelated to the step."""
        name, progress = call.command.name, self.progress
        progress.uses[name] = progress.uses.get(name, 0) + 1
        if call.command.confidential(call.options):
            return None  # finishing a step would save some of its results
        if name == SETUP:
            return self._set_up(**dict(call.options))
        known, following = self.known(call, results), self.position + 1
        finished = progress.followed >= len(self.step.do)
        # Someone who types their way on without /next has still done the next step.
        if finished and following < len(self.steps) and self._begins(following, call, known):
            self.mark_read(now)
            self.go_to(following)
            finished = False
        said, progress.effort.last, progress.effort.missed = progress.effort.missed, name, []
        if finished:
            return self._catch_up(call, known, now)
        return self._follow(call, known, now, said)

    def _set_up(self, step_id: str, keeping: str) -> Note | None:
        shown = self.progress.effort.shown and step_id == self.step.id
        self.go_to([step.id for step in self.steps].index(step_id))
        self.progress.effort.kept, self.progress.effort.shown = keeping, shown
        self.progress.started, self.progress.activity = True, None
        return self.offer() if self.step.do else None

    def _begins(self, position: int, call: Call, known: Results) -> bool:
        step = self.steps[position]
        if not step.do or self.lesson.goals[step.id].unmet_needs(self.state.facts()):
            return False
        return call == self.lesson.read(step.do[0]) or self._finishes(step, call, known)

    def _follow(self, call: Call, known: Results, now: datetime, said: list[str]) -> Note | None:
        step, progress, effort = self.step, self.progress, self.progress.effort
        facts = self.state.facts()
        off_topic = self.goal.off_topic(facts)
        as_written = call == self.lesson.read(self.next_line) and not self.goal.unmet_needs(facts)
        follows = as_written or (not off_topic and self._is_own_try(call))
        effort.strayed = not as_written or (effort.strayed and progress.followed > 0)
        if follows:
            progress.step, progress.followed = step.id, progress.followed + 1
        elif call.command.undoes:
            progress.followed = 0
        at_end = progress.followed >= len(step.do)
        is_try = at_end or self._is_try(step, call, known)
        if is_try:
            effort.missed = off_topic or self._missed(known)
        if is_try and not effort.missed and (step.done_when or at_end):
            progress.step, progress.followed = step.id, len(step.do)
            return self._finish(step, known | (effort.met_goal or {}), now)
        if at_end:
            return self._after_all_lines(off_topic)
        if off_topic and self.state.way_to_own:
            return None
        if follows:
            offer = self.offer()
            explains = effort.missed and not off_topic and self._own_options(self.next_line)
            return offer.after(self._not_yet()) if explains and effort.strayed else offer
        if caught_up := self._catch_up(call, known, now):
            return caught_up
        if not effort.missed or self.is_done(step) or not progress.started or self.state.way_to_own:
            return None
        if not off_topic:
            return self.offer().after(self._not_yet())
        progress.followed = 0
        aside = f"-# That doesn't count for step {self.position + 1}. {off_topic[0]}"
        return None if said else Note(aside, None)

    def _after_all_lines(self, off_topic: list[str]) -> Note | None:
        step, progress, effort = self.step, self.progress, self.progress.effort
        strayed, effort.strayed = effort.strayed, False
        own_tries = (place for place, line in enumerate(step.do) if self._own_options(line))
        progress.followed = 0 if off_topic else next(own_tries, 0)
        if off_topic and self.state.way_to_own and strayed:
            return None
        if self.is_done(step):
            number = self.position + 1
            return Note(f"That run differs from step {number}, which stays done.", onward(step))
        if strayed:
            return self.offer().after(self._not_yet())
        # The same lines again would lead round in a circle.
        text = "It expects other settings than yours. One tap sets them up, and keeps your runs."
        if effort.kept == KEEPING[-1]:
            text = "Its commands can't finish it in this channel. Tell your teacher, and go on."
        return Note(text, self.way_out()).after(self._not_yet())

    def _not_yet(self) -> str:
        if self.is_done(self.step):
            return bullets(self.progress.effort.missed)
        return f"Step {self.position + 1} isn't done yet.\n{bullets(self.progress.effort.missed)}"

    def _missed(self, known: Results) -> list[str]:
        """Judges a run by the step's goal. Of a goal in two runs, it remembers each half."""
        step, effort = self.step, self.progress.effort
        main, also = (self.goal.missed(parts, known) for parts in (step.done_when, step.also_when))
        if not step.also_when:
            return main
        if not also:
            effort.met_also = True
        if not main:
            effort.met_goal = {name: known[name] for name in step.references if name in known}
        return [*(main if effort.met_goal is None else ()), *(() if effort.met_also else also)]

    def _own_options(self, line: str) -> list[str]:
        """The options in a line of the step that are the learner's to choose."""
        given = self.lesson.read(line).options.given()
        return [name for name in self.step.try_first if name in given]

    def _is_own_try(self, call: Call) -> bool:
        """Whether this is the step's next line with the learner's own numbers."""
        command, options = self.lesson.read(self.next_line)
        if not self.step.try_first or call.command is not command:
            return False
        own = self._own_options(self.next_line)
        fixed = options.given().keys() - own if own else ()
        return all(getattr(call.options, name) == getattr(options, name) for name in fixed)

    def _is_try(self, step: Step, call: Call, known: Results) -> bool:
        """Whether this is the kind of command that ends the step, whatever came of it."""
        if not step.done_when:
            return [call] == list(map(self.lesson.read, step.do))
        last = [self.lesson.read(way[-1]).command.name for way in (step.do, *step.or_do)]
        return call.command.name in (*last, *step.done_by) and step.done_when.keys() <= known.keys()

    def _finishes(self, step: Step, call: Call, known: Results) -> bool:
        """Whether this one command does the whole of a step that the learner isn't on."""
        goal = self.lesson.goals[step.id]
        return (
            self._is_try(step, call, known)
            and not step.also_when
            and not goal.off_topic(self.state.facts())
            and not goal.missed(step.done_when, known)
        )

    def _catch_up(self, call: Call, known: Results, now: datetime) -> Note | None:
        """Finishes an earlier, skipped step, if this command does all of it."""
        for step in self.steps[: self.position]:
            if not self.is_done(step) and self._finishes(step, call, known):
                return self._finish(step, known, now)
        return None

    def _finish(self, step: Step, known: Results, now: datetime) -> Note:
        wanted = {name for each in self.steps for name in each.references}
        kept = {name: value for name, value in known.items() if f"{step.id}.{name}" in wanted}
        kept |= {name: known[name] for name in (DATASET, SAMPLE) if kept and name in known}
        earlier = self.progress.done.get(step.id)
        self.progress.done[step.id] = DoneStep(at=earlier.at if earlier else now, results=kept)
        return self._explanation(step, known)

    def _explanation(self, step: Step, known: Results) -> Note:
        """Explains a finished step, or says why the learner's run doesn't bear that out."""
        heading = f"✅ **Step {self.steps.index(step) + 1} done.**"
        for number, each in enumerate(self.steps, 1):
            compared = [name for name in step.references if name.startswith(f"{each.id}.")]
            before, now = known.get(f"{each.id}.{DATASET}"), known.get(DATASET)
            sample = known.get(f"{each.id}.{SAMPLE}", known.get(SAMPLE))
            if any(name not in known for name in compared):
                text = f"Its lesson comes from comparing with step {number}, which you skipped."
            elif compared and before and now and (before != now or sample != known.get(SAMPLE)):
                text = (
                    f"Its lesson comes from comparing with step {number}, which you did on "
                    f"{quoted(before) if before != now else 'other examples'}. A fair comparison "
                    "needs the same data in both."
                )
            else:
                continue
            back = Button(label=f"Go to step {number}", line=f"/start {number}")
            return Note(f"{heading} {text}", onward(step), (back,))
        failed = [claim for claim in step.claims if not claim.is_true(known)]
        if failed and not step.otherwise:
            text = (
                f"Your run went against the usual result, which is: *{failed[0].says}* "
                "Luck or other settings can do that."
            )
            usual = Button(label="See the usual run", line=setup_line(step, KEEPING[-1]))
            return Note(f"{heading} {text}", onward(step), (usual,))
        wording = step.otherwise if failed and step.otherwise else step.explain
        text = shorten(fill(wording, known), EXPLANATION_LIMIT)
        return Note(f"{heading} {text}{'' if failed else self._verdict(step)}", onward(step))

    def _verdict(self, step: Step) -> str:
        if step.predict and self.in_public:  # where a wrong guess is nobody else's business
            right = next(answer for answer in step.predict.answers if answer.right)
            return f"\n**The answer:** “{right.text}” {right.why}"
        if answer := self.guess_of(step):
            verdict = "You predicted it" if answer.right else "Your guess was different"
            return f"\n**{verdict}:** “{answer.text}” {answer.why}"
        return ""
