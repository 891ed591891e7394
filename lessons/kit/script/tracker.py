"""Judges each command against the learner's step, and says what it showed or what is missing."""

from datetime import datetime
from typing import NamedTuple

from lessons.kit.commands.shared import KEEPING, SETUP
from lessons.kit.lab import Call, LabState
from lessons.kit.reply import Button, Results
from lessons.kit.script.finding import Finding, finding_of, to_keep, why_not_comparable
from lessons.kit.script.format import Step
from lessons.kit.script.goals import Goal
from lessons.kit.script.lesson import Lesson
from lessons.kit.script.parts import Answer
from lessons.kit.script.progress import DoneStep, Effort, Progress
from lessons.kit.script.setup import setup_line, skip_line
from lessons.kit.text import listed, quoted

MOST_MISSED = 4


class Note(NamedTuple):
    """What the lesson adds under a command's own reply."""

    text: str
    button: Button | None  # None leaves the main button to the lab
    others: tuple[Button, ...] = ()

    @property
    def buttons(self) -> tuple[Button, ...]:
        return (self.button, *self.others) if self.button else self.others

    def after(self, lead: str) -> "Note":
        return self._replace(text=f"{lead}\n\n{self.text}")


def onward(step: Step, label: str = "Next", *, primary: bool = True) -> Button:
    """A button that leaves this step, and no other."""
    return Button(label=label, line=skip_line(step), primary=primary)


def go_to_step(number: int, *, primary: bool = False) -> Button:
    return Button(label=f"Go to step {number}", line=f"/start {number}", primary=primary)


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

    @property
    def is_finished(self) -> bool:
        """Whether their step has nothing more to run. One that they came back to has."""
        return self.progress.followed >= len(self.step.do)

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
        facts, move = self.state.facts(), self._next_move(wording)
        if unmet := self.goal.unmet_needs(facts):
            text = f"This step needs other settings than yours.\n{bullets(unmet)}\n\n"
            return Note(f"{text}One tap sets it up, and `/undo` takes that back.", self.way_out())
        if unusual := self.goal.unusual(facts):
            text = (
                f"With your settings, this step may not show its effect.\n{bullets(unusual)}\n\n"
                "One tap sets up the usual ones. Or keep yours: any run that shows it counts."
            )
            own_way = (each.model_copy(update={"primary": False}) for each in move.buttons)
            return Note(text, self.way_out(), tuple(own_way))
        return move

    def _next_move(self, wording: str) -> Note:
        command, line = self.lesson.read(self.next_line).command, self.next_line
        if (asked := self._own_options(line)) and not self.progress.effort.shown:
            rest = {name: value for name, value in command.bind(line).items() if name not in asked}
            is_main = command.options[asked[0]].required  # which is typed without its name
            options = "value" if is_main else listed([f"`{name}`" for name in asked])
            return Note(
                f"**Your turn:** run {quoted(command.write(rest))} with your own {options}.",
                Button(label="Show me", line=f"/show-step {self.step.id}"),
                (Button.asking("Try my own", command.write(rest), *asked),),
            )
        return Note(wording.format(line=line), Button.typing(line, primary=True))

    def way_out(self) -> Button:
        """Makes the button for a stuck step: an ever more thorough set-up, and at last Skip."""
        kept = self.progress.effort.kept or KEEPING[0]
        if self.goal.to_set_up(self.state.facts()):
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
        if call.command.confidential(call.options):  # finishing a step would save its results
            is_try = not self.is_finished and self.next_line.startswith(f"/{name} ")
            aside = "-# Nothing about your own file is saved, so it doesn't count for a step."
            return Note(aside, None) if is_try and progress.started else None
        if name == SETUP:
            progress.followed, progress.started, progress.activity = 0, True, None
            kept, shown = dict(call.options)["keeping"], progress.effort.shown
            progress.effort = Effort(revising=self.is_done(self.step), kept=kept, shown=shown)
            return self.offer() if self.step.do else None
        known = self.known(call, results)
        # Someone who types their way on without /next has still done the next step.
        if self.is_finished and self._begins(self.position + 1, call, known):
            self.mark_read(now)
            self.go_to(self.position + 1)
        if self.is_finished:
            return self._catch_up(call, known, now)
        return self._follow(call, known, now)

    def _begins(self, position: int, call: Call, known: Results) -> bool:
        step = self.steps[position] if position < len(self.steps) else None
        if not (step and step.do) or self.lesson.goals[step.id].unmet_needs(self.state.facts()):
            return False
        return call == self.lesson.read(step.do[0]) or self._finishes(step, call, known)

    def _follow(self, call: Call, known: Results, now: datetime) -> Note | None:
        step, progress, effort = self.step, self.progress, self.progress.effort
        off_topic, follows = self.goal.off_topic(self.state.facts()), self._counts_as_line(call)
        is_own_way = self.is_finished and self._is_own_way(call)
        was_told, effort.missed = bool(effort.missed), []
        if self.is_finished or self._is_try(step, call, known):
            effort.missed = off_topic or self._missed(known, is_excused=is_own_way)
            if not effort.missed:
                progress.step, progress.followed = step.id, len(step.do)
                return self._finish(step, known | (effort.met_goal or {}), now)
        if follows and not self.is_finished and not self._is_at_own_work:
            tells = effort.missed and not off_topic and self._own_options(self.next_line)
            return self.offer().after(bullets(effort.missed)) if tells else self.offer()
        if effort.missed:
            self._fall_back(None if off_topic else known)
        caught_up = self._catch_up(call, known, now)
        advice = self._advice(is_own_way, bool(off_topic), was_told)
        if caught_up and advice:
            return (advice if advice.button else caught_up._replace(text=advice.text)).after(
                caught_up.text
            )
        return caught_up or advice

    def _counts_as_line(self, call: Call) -> bool:
        """Counts the step's next line. A command that overrides an earlier line takes it back."""
        progress, facts = self.progress, self.state.facts()
        as_written = call == self.lesson.read(self.next_line) and not self.goal.unmet_needs(facts)
        if as_written or (self._is_own_try(call) and not self.goal.off_topic(facts)):
            progress.step, progress.followed = self.step.id, progress.followed + 1
            return True
        for place, line in reversed(list(enumerate(self.step.do[: progress.followed]))):
            earlier = self.lesson.read(line)
            if call.command.undoes or (call.command is earlier.command and call != earlier):
                progress.followed = 0 if call.command.undoes else place
                break
        return False

    def _is_own_way(self, call: Call) -> bool:
        """Whether the lines that have all been run now were the step's own, numbers and all."""
        *first, last = self.step.do
        chose = any(map(self._own_options, first)) and not self.progress.effort.shown
        is_chance = self._is_at_own_work and not self.progress.started
        return call == self.lesson.read(last) and not chose and not is_chance

    @property
    def _is_at_own_work(self) -> bool:
        """Whether a set-up would put their own table, picture or formula away."""
        facts, goal = self.state.facts(), self.goal
        return bool(self.state.way_to_own and (goal.off_topic(facts) or goal.unusual(facts)))

    def _fall_back(self, known: Results | None) -> None:
        """Picks the line to offer after a miss. `known` is None where it was about other things."""
        place = 0 if known is None else self.goal.line_toward(known)
        if place is None and self.is_finished:
            place = next((at for at, line in enumerate(self.step.do) if self._own_options(line)), 0)
        self.progress.followed = self.progress.followed if place is None else place

    def _advice(self, is_own_way: bool, is_off_topic: bool, was_told: bool) -> Note | None:
        """Says what a run missed, with a button that leads toward it."""
        missed, number = self.progress.effort.missed, self.position + 1
        if not missed or not self.progress.started:
            return None
        lead = "" if self.is_done(self.step) else f"Step {number} isn't done yet.\n"
        if is_own_way and not self._is_at_own_work:  # the same lines again would go in a circle
            text = "It expects other settings than yours. One tap sets them up."
            if self.progress.effort.kept == KEEPING[-1]:
                text = "Its commands can't finish it in this channel. Tell your teacher, and go on."
            return Note(text, self.way_out()).after(lead + bullets(missed))
        if is_off_topic or self._is_at_own_work:
            aside = f"-# That doesn't count for step {number}. {missed[0]}"
            return None if was_told or not lead else Note(aside, None)
        return self.offer("The step's own way goes on with `{line}`.").after(lead + bullets(missed))

    def _missed(self, known: Results, *, is_excused: bool) -> list[str]:
        """Judges a run by the step's goal. Of a goal in two runs, it remembers each half."""
        step, effort = self.step, self.progress.effort
        main, also = (self.goal.missed(parts, known) for parts in (step.done_when, step.also_when))
        if not (main or is_excused):
            main = self._unseen(step, known)
        if not step.also_when:
            return main
        if not also:
            effort.met_also = True
        if not main:
            effort.met_goal = {name: known[name] for name in step.references if name in known}
        return [*(main if effort.met_goal is None else ()), *(() if effort.met_also else also)]

    def _unseen(self, step: Step, known: Results) -> list[str]:
        compares = any("." in name for claim in step.effect for name in claim.references)
        obstacle = why_not_comparable(self.lesson, step, known) if compares else None
        if obstacle:
            return [f"{obstacle.text} Do that step first: `/start {obstacle.to_redo}`."]
        return self.lesson.goals[step.id].unseen(known)

    def _own_options(self, line: str) -> list[str]:
        """The options in a line of the step that are the learner's to choose."""
        given = self.lesson.read(line).options.given()
        return [name for name in self.step.try_first if name in given]

    def _is_own_try(self, call: Call) -> bool:
        """Whether this is the step's next line with the learner's own numbers."""
        command, options = self.lesson.read(self.next_line)
        if not self.step.try_first or self.progress.effort.shown or call.command is not command:
            return False
        own = self._own_options(self.next_line)
        fixed = options.given().keys() - own if own else ()
        return all(getattr(call.options, name) == getattr(options, name) for name in fixed)

    def _is_try(self, step: Step, call: Call, known: Results) -> bool:
        """Whether this is the kind of command that ends the step, whatever came of it."""
        if not step.judged:
            return [call] == list(map(self.lesson.read, step.do))
        last = [self.lesson.read(way[-1]).command.name for way in (step.do, *step.or_do)]
        return call.command.name in (*last, *step.done_by) and step.judged <= known.keys()

    def _finishes(self, step: Step, call: Call, known: Results) -> bool:
        """Whether this one command does the whole of a step that the learner isn't on."""
        goal = self.lesson.goals[step.id]
        return (
            self._is_try(step, call, known)
            and not step.also_when
            and not goal.off_topic(self.state.facts())
            and not goal.missed(step.done_when, known)
            and not self._unseen(step, known)
        )

    def _catch_up(self, call: Call, known: Results, now: datetime) -> Note | None:
        """Finishes an earlier, skipped step, if this command does all of it."""
        for step in self.steps[: self.position]:
            if not self.is_done(step) and self._finishes(step, call, known):
                return self._finish(step, known, now)
        return None

    def _finish(self, step: Step, known: Results, now: datetime) -> Note:
        earlier, kept = (
            self.progress.done.get(step.id),
            to_keep(self.lesson, step, known, self.state),
        )
        self.progress.done[step.id] = DoneStep(at=earlier.at if earlier else now, results=kept)
        found = finding_of(self.lesson, step, known, self.state)
        text = f"✅ **Step {self.steps.index(step) + 1} done.** {found.text}"
        others = [go_to_step(found.to_redo)] if found.to_redo else []
        if found.went_against and step is self.step:
            others.append(Button(label="See the usual run", line=setup_line(step, KEEPING[-1])))
        return Note(text + self._verdict(step, found), onward(step), tuple(others))

    def _verdict(self, step: Step, found: Finding) -> str:
        guess = self.guess_of(step)
        if not step.predict or found.went_against or found.to_redo:
            return ""
        right = next(answer for answer in step.predict.answers if answer.right)
        if not found.is_usual:
            usual = f"\n-# For the step's own example, the right guess is “{right.text}”"
            return usual if guess else ""
        if self.in_public:  # where a wrong guess is nobody else's business
            return f"\n**The answer:** “{right.text}” {right.why}"
        verdict = "You predicted it" if guess is right else "Your guess was different"
        return f"\n**{verdict}:** “{guess.text}” {guess.why}" if guess else ""
