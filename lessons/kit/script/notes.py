"""What the lesson adds to a command's reply: what it showed, or what is missing."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from lessons.kit.commands.shared import KEEPING, SETUP
from lessons.kit.lab import Call
from lessons.kit.reply import LABEL_LIMIT, Button, Results
from lessons.kit.script.conditions import fill, names_in
from lessons.kit.script.finding import EXPLANATION_LIMIT, finding_of
from lessons.kit.script.format import Step
from lessons.kit.script.progress import Effort
from lessons.kit.script.setup import setup_line, skip_line
from lessons.kit.script.tracker import Judged, Tracker
from lessons.kit.text import listed, quoted, shorten

MOST_MISSED = 4


class Note(NamedTuple):
    """What the lesson adds to a command's own reply."""

    text: str  # below it
    button: Button | None  # None leaves the main button to the lab
    others: tuple[Button, ...] = ()
    finding: str = ""  # above it
    step: str = ""  # the id of the step that the finding is about
    simply: str = ""  # the finding in simpler words

    @property
    def buttons(self) -> tuple[Button, ...]:
        return (self.button, *self.others) if self.button else self.others

    def around(self, caption: str) -> str:
        return "\n\n".join(filter(None, [self.finding, caption, self.text]))

    def after(self, done: "Note") -> "Note":
        """Puts a finished step's finding before its own."""
        joined = self._replace(finding="\n".join(filter(None, [done.finding, self.finding])))
        return joined if self.step else joined._replace(step=done.step, simply=done.simply)


def onward(step: Step, label: str = "Next", *, primary: bool = True) -> Button:
    """A button that leaves this step, and no other."""
    return Button(label=label, line=skip_line(step), primary=primary)


def go_to_step(number: int, *, primary: bool = False) -> Button:
    return Button(label=f"Go to step {number}", line=f"/start {number}", primary=primary)


def bullets(sentences: Sequence[str]) -> str:
    return "\n".join(f"- {each}" for each in sentences[:MOST_MISSED])


class NoteWriter(Tracker):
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
            lasting = progress.effort.model_dump(include={"shown", "has_missed"})
            kept = dict(call.options)["keeping"]
            progress.effort = Effort(revising=self.is_done(self.step), kept=kept, **lasting)
            return self.offer() if self.step.do else None
        found = self.judge(call, results, now)
        if found.follows:
            tells = progress.followed in self.own_places[1:] and not found.is_off_topic
            return self._with_finding(self.offer(), bullets(found.missed) if tells else "")
        done = self._done(found.finished, found) if found.finished else None
        advice = self._advice(found)
        if done and advice:
            return advice.after(done) if advice.button else done._replace(text=advice.text)
        return done or advice

    def simply(self, step: Step | None = None, words: str = "") -> str:
        """Puts a step in simpler words: these, or else those that need no run."""
        step = step or self.step
        if not words and step.simply:
            words = shorten(fill(step.simply, self.state.facts()), EXPLANATION_LIMIT)
        heading = f"**Step {self.steps.index(step) + 1}: {step.title}**"
        hint = "" if self.awaits_guess else step.hint
        return "\n".join(filter(None, [heading, *([words] if words else [step.text, hint])]))

    def one_tap(self, *, sets_up: bool = True) -> list[str]:
        """Lists what the step's button runs: any set-up, then its lines up to the learner's own."""
        facts, lines = self.state.facts(), self.lines_from(self.progress.followed)
        is_choosing = any(place <= self.progress.followed for place in self.own_places)
        # A choice of their own is made on their own settings, wherever those can count.
        is_unusual = (
            sets_up and self.goal.unusual(facts) and (self._is_at_own_work or not is_choosing)
        )
        if not self.is_finished and (self.goal.unmet_needs(facts) or is_unusual):
            return [setup_line(self.step), *self.lines_from(0)]
        return lines

    def set_up_warning(self) -> str:
        """Says what the step's button would change first, if anything."""
        if self.one_tap()[:1] != [setup_line(self.step)]:
            return ""
        reasons = bullets(self.goal.to_set_up(self.state.facts()))
        return f"Your tap first sets this step up, and `/undo` takes that back.\n{reasons}"

    def offer(self) -> Note:
        """Offers the step's next move: one tap, or the learner's own try."""
        followed, places = self.progress.followed, self.own_places
        is_their_turn = followed in places and not self.one_tap()
        has_missed = self.progress.effort.has_missed and any(followed <= each for each in places)
        move = self._own_try() if is_their_turn else self._tap()
        if not (is_their_turn or has_missed):
            return move
        shown = Button(label="Show me", line=f"/show-step {self.step.id}", primary=has_missed)
        if not has_missed:
            return move._replace(others=(shown, *move.others))
        return move._replace(
            button=shown,
            others=tuple(e.model_copy(update={"primary": False}) for e in move.buttons),
        )

    def _tap(self) -> Note:
        lines, warning = self.one_tap(), self.set_up_warning()
        lines = lines[bool(warning) :]
        label, line = ", ".join(lines), f"/do-step {self.step.id}"
        typed = listed([f"`{each}`" for each in lines], "then")
        if not warning:
            button = Button.typing(lines[0], primary=True)
            if lines[1:]:
                label = label if len(label) <= LABEL_LIMIT else f"Run the {len(lines)} commands"
                button = Button(label=label, line=line, primary=True)
            return Note(f"-# Tap the button, or type {typed}.", button)
        label = f"Set up, then {label}" if lines else "Set it up"
        label = label if len(label) <= LABEL_LIMIT else "Set it up and run it"
        button = Button(label=label, line=line, primary=True)
        text = f"{warning}\n\n-# Then it runs {typed}." if lines else warning
        if self.goal.unmet_needs(self.state.facts()) or not self.one_tap(sets_up=False):
            return Note(text, button)
        return Note(text, button, (Button(label="Keep my settings", line=f"{line} set_up:no"),))

    def _own_try(self) -> Note:
        line = self.next_line
        command, asked = self.lesson.read(line).command, self._own_options(line)
        rest = command.write({n: each for n, each in command.bind(line).items() if n not in asked})
        own = Button.asking("Try my own", rest, *asked, primary=True)
        if self.progress.effort.has_missed:
            return Note(
                "Try again, or let me show you one way.", own, self.to_compare_with().buttons
            )
        text = f"**Your turn.** Tap **Try my own**, or type {quoted(rest)} and your value."
        if not command.options[asked[0]].required:  # so it is typed with its name
            options = listed([f"`{name}`" for name in asked])
            text = f"**Your turn.** Tap **Try my own**, or type {quoted(rest)} and your {options}."
        elif rest != (bare := f"/{command.name}"):
            others = quoted(rest.removeprefix(bare))
            text = f"**Your turn.** Tap **Try my own**, or type `{bare}`, your value and {others}."
        if unusual := self.goal.unusual(self.state.facts()):
            text += (
                "\n\nOn your settings, this step may not show its effect. "
                f"**Show me** sets up the usual ones first.\n{bullets(unusual)}"
            )
        return Note(text, own)

    def to_compare_with(self) -> Note:
        """Points to the earlier step that theirs builds on, unless it was done on this data."""
        obstacle = self.obstacle_to(self.step, has_run=self.progress.effort.has_missed)
        if not (obstacle and obstacle.to_redo):
            return Note("", None)
        return Note(f"{obstacle.text} Do that one first.", None, (go_to_step(obstacle.to_redo),))

    def _with_finding(self, note: Note, finding: str) -> Note:
        simply = "\n".join(filter(None, [self.simply(), finding]))
        return note._replace(finding=finding, step=self.step.id, simply=simply)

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

    def _advice(self, found: Judged) -> Note | None:
        """Says what a run missed, with a button that leads toward it."""
        missed, number = found.missed, self.position + 1
        if not missed or not self.progress.started:
            return None
        lead = "" if self.is_done(self.step) else f"Step {number} isn't done yet.\n"
        if found.is_own_way and not self._is_at_own_work:  # the same lines again would be a loop
            text = "It expects other settings than yours. One tap sets them up."
            if self.progress.effort.kept == KEEPING[-1]:
                text = "Its commands can't finish it in this channel. Tell your teacher, and go on."
            return self._with_finding(Note(text, self.way_out()), lead + bullets(missed))
        if found.is_off_topic or self._is_at_own_work:
            aside = f"-# That doesn't count for step {number}. {missed[0]}"
            return None if found.was_told or not lead else Note(aside, None)
        return self._with_finding(self.offer(), lead + bullets(missed))

    def _done(self, step: Step, judged: Judged) -> Note:
        found = finding_of(self.lesson, step, judged.known, self.state)
        text = f"✅ **Step {self.steps.index(step) + 1} done.** {found.text}"
        others = [go_to_step(found.to_redo)] if found.to_redo else []
        if found.went_against and step is self.step:
            others.append(Button(label="See the usual run", line=setup_line(step, KEEPING[-1])))
        if step.predict and not (found.went_against or found.to_redo):
            is_own_way = judged.is_own_way and step is self.step
            is_example = is_own_way and not self.goal.unusual(self.state.facts())
            fits = found.is_usual and (is_example or step.predict.any_numbers)
            text += self._verdict(step, is_its_example=fits)
        simply = f"{self.simply(step)}\n{found.text}"
        if step.worked and found.is_usual and set(names_in(step.worked)) <= judged.known.keys():
            simply = self.simply(step, shorten(fill(step.worked, judged.known), EXPLANATION_LIMIT))
        return Note("", onward(step), tuple(others), text, step.id, simply)

    def _verdict(self, step: Step, *, is_its_example: bool) -> str:
        """Answers the step's prediction, which is about its own example and not about any run."""
        if (guess := self.guess_of(step)) is None:
            return ""
        lead = "You predicted it" if guess.right else "Your guess was different"
        if not is_its_example:
            lead = f"For the step's own example, {lead.lower()}"
        return f"\n**{lead}:** “{guess.text}” {guess.why}"
