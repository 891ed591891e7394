"""What the lesson adds under a command's reply: what it showed, or what is missing."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from lessons.kit.commands.shared import KEEPING, SETUP
from lessons.kit.lab import Call
from lessons.kit.reply import Button, Results
from lessons.kit.script.finding import finding_of
from lessons.kit.script.format import Step
from lessons.kit.script.progress import Effort
from lessons.kit.script.setup import setup_line, skip_line
from lessons.kit.script.tracker import Judged, Tracker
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


def bullets(sentences: Sequence[str]) -> str:
    return "\n".join(f"- {each}" for each in sentences[:MOST_MISSED])


class NoteWriter(Tracker):
    in_public = False  # where a wrong guess is nobody else's business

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
        found = self.judge(call, results, now)
        if found.follows:
            tells = found.missed and not found.is_off_topic and self._own_options(self.next_line)
            return self.offer().after(bullets(found.missed)) if tells else self.offer()
        done = self._done(found.finished, found) if found.finished else None
        advice = self._advice(found)
        if done and advice:
            return (advice if advice.button else done._replace(text=advice.text)).after(done.text)
        return done or advice

    def offer(self, wording: str = "Now try `{line}`.") -> Note:
        """Offers the step's next move: setting it up, the learner's own try, or its next line."""
        facts, move = self.state.facts(), self._next_move(wording)
        if unmet := self.goal.unmet_needs(facts):
            text = f"This step needs something first.\n{bullets(unmet)}\n\n"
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
            return Note(text, self.way_out()).after(lead + bullets(missed))
        if found.is_off_topic or self._is_at_own_work:
            aside = f"-# That doesn't count for step {number}. {missed[0]}"
            return None if found.was_told or not lead else Note(aside, None)
        return self.offer("The step's own way goes on with `{line}`.").after(lead + bullets(missed))

    def _done(self, step: Step, judged: Judged) -> Note:
        found = finding_of(self.lesson, step, judged.known, self.state)
        text = f"✅ **Step {self.steps.index(step) + 1} done.** {found.text}"
        others = [go_to_step(found.to_redo)] if found.to_redo else []
        if found.went_against and step is self.step:
            others.append(Button(label="See the usual run", line=setup_line(step, KEEPING[-1])))
        if step.predict and not (found.went_against or found.to_redo):
            is_own_way = judged.is_own_way and step is self.step
            is_usual = found.is_usual and not self.goal.unusual(self.state.facts())
            text += self._verdict(step, is_its_example=is_own_way and is_usual)
        return Note(text, onward(step), tuple(others))

    def _verdict(self, step: Step, *, is_its_example: bool) -> str:
        """Answers the step's prediction, which is about its own example and not about any run."""
        assert step.predict
        right = next(each for each in step.predict.answers if each.right)
        lead, guess = "The answer", right if self.in_public else self.guess_of(step)
        if guess is None:
            return ""
        if not self.in_public:
            lead = "You predicted it" if guess.right else "Your guess was different"
        if not is_its_example:
            lead = f"For the step's own example, {lead.lower()}"
        return f"\n**{lead}:** “{guess.text}” {guess.why}"
