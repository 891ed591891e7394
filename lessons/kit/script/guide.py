"""Leads a learner through a script: the replies to /start, /next, /hint and /progress."""

from datetime import datetime

from lessons.kit.reply import Button, Refusal, Reply, Results
from lessons.kit.script.format import Step
from lessons.kit.script.notes import NoteWriter, bullets, go_to_step, onward
from lessons.kit.script.parts import Answer
from lessons.kit.script.progress import Chosen
from lessons.kit.script.quiz import CHANGED, lettered, position_of
from lessons.kit.text import listed, quoted

HINT = Button(label="Hint", line="/hint")
EXERCISES = Button(label="Exercises", line="/exercise")
MOST_LEFT = 3  # skipped steps that get a button at the end


class Guide(NoteWriter):
    learner = ""  # decides the order of a prediction's answers

    @property
    def results(self) -> Results:
        done = sum(map(self.is_done, self.steps))
        return {"step": self.position + 1, "steps": len(self.steps), "steps_done": done}

    @property
    def way_back(self) -> Button | None:
        """The button that leads back to the steps, for a reply that was unrelated to them."""
        if not self.progress.started:
            return Button(label="Start the lesson", line="/start")
        if all(map(self.is_done, self.steps)):
            return None
        if self.is_done(self.step):
            return onward(self.step, primary=False)
        return Button(label=f"Back to step {self.position + 1}", line="/start")

    def check_step_number(self, number: int | None) -> None:
        if number is not None and number > len(self.steps):
            raise Refusal(f"Choose a step from 1 to {len(self.steps)}.")

    def start(self, number: int | None = None) -> Reply:
        self.check_step_number(number)
        left = self.position + 1
        is_jump = (
            self.progress.started and number not in (None, left) and not self.is_done(self.step)
        )
        self.progress.started, self.progress.activity = True, None
        if number is not None:
            self.go_to(number - 1)
        card, script = self.card(), self.lesson.script
        if is_jump:
            back = Button(label=f"Back to step {left}", line=f"/start {left}")
            card = card.changed(buttons=(*card.buttons, back))
        if self.position > 0:
            return card
        return card.changed(
            text=f"## {script.title}\n{script.intro}\n\n{card.text}",
            buttons=(*card.buttons, *self.lesson.lab.choices(self.state, self.lesson.held)),
        )

    def after(self, step_id: str, now: datetime) -> Reply:
        """Handles Next or Skip. A button from another step only shows the current one."""
        if step_id == self.step.id:
            return self.next(now, past_done=not self.progress.effort.revising)
        self.progress.activity = None
        return self.card()

    def next(self, now: datetime, *, past_done: bool = False) -> Reply:
        self.progress.started, self.progress.activity = True, None
        self.mark_read(now)
        for position in range(self.position + 1, len(self.steps)):
            if not (past_done and self.is_done(self.steps[position])):
                self.go_to(position)
                return self.card()
        return self._ending()

    def again(self, step_id: str) -> Reply:
        """Begins their step afresh. A button from another step only shows the current one."""
        if step_id == self.step.id:
            self.go_to(self.position)
        return self.card()

    def elsewhere(self, step: Step) -> tuple[Button, Button]:
        """Makes the buttons for a reply about another step: back to their own, or over to it."""
        back = Button(label=f"Back to step {self.position + 1}", line="/start", primary=True)
        return back, go_to_step(self.steps.index(step) + 1)

    def card(self) -> Reply:
        """Shows the learner's step: first its prediction, if it has one, then what to do."""
        step, is_done = self.step, self.is_done(self.step)
        tick = " ✅" if is_done else ""
        text = f"**Step {self.position + 1} of {len(self.steps)}: {step.title}**{tick}\n{step.text}"
        buttons: tuple[Button, ...]
        if not step.do:
            buttons = (onward(step),)
        elif step.predict and not self.guess_of(step) and not is_done:
            self.progress.asking = self.card_id(step)
            answers = [answer.text for answer in self.answers_of(step)]
            lines, buttons = lettered(self.progress.asking, answers)
            text += f"\n\n**Guess first.** {step.predict.text}\n{lines}"
        elif self.is_finished:
            again = Button(label="Do it again", line=f"/redo-step {step.id}")
            buttons = (onward(step), again)
        else:
            offer = self.offer("Type `{line}`, or tap the button.")
            text += f"\n\n{offer.text}"
            if self.state.way_to_own and self.goal.off_topic(self.state.facts()):
                way_back = quoted(self.state.way_to_own)
                text += f"\n-# If you leave your own work, {way_back} returns to it."
            leave = onward(step, "Next" if is_done else "Skip", primary=False)
            buttons = (*offer.buttons, HINT, leave)
        return Reply(text=text, results=self.results, buttons=buttons)

    def answers_of(self, step: Step) -> list[Answer]:
        """A prediction's answers, in this learner's order."""
        return step.predict.deal(f"{self.learner}/{step.id}").answers if step.predict else []

    def card_id(self, step: Step) -> str:
        seed = f"{self.learner}/{step.id}"
        return step.predict.deal(seed).card_id(step.id) if step.predict else step.id

    def ask_again(self, step: Step) -> Reply:
        if step is not self.step:
            raise Refusal(CHANGED, *self.elsewhere(step))
        card = self.card()
        return card.changed(text=f"{CHANGED}\n\n{card.text}")

    def guess(self, step: Step, letter: str) -> Reply:
        """Records a guess. It can be changed until the step is done."""
        if step.predict is None:
            raise Refusal("This step asks for no guess.")
        if self.is_done(step):
            text = "You have seen this run already, so it's too late to guess."
            raise Refusal(text, onward(step))
        answers = self.answers_of(step)
        guessed = answers[position_of(letter, answers)]
        self.progress.guesses[step.id] = Chosen(choice=guessed.key, answer=guessed.text)
        self.progress.asking = None
        if step is not self.step:
            text = f"Your guess for step {self.steps.index(step) + 1} is noted: “{guessed.text}”"
            return Reply(text=text, results=self.results, buttons=self.elsewhere(step))
        card = self.card()
        return card.changed(text=f"Your guess: “{guessed.text}” Now find out.\n\n{card.text}")

    def show_solution(self, step_id: str) -> Reply:
        if step_id == self.step.id:
            self.progress.effort.shown = True
        return self.card()

    def hint(self) -> Reply:
        card, effort = self.card(), self.progress.effort
        lines = [card.text, ""]
        if (missed := bullets(effort.missed)) not in card.text and not self.is_done(self.step):
            lines.append(f"Your last command didn't finish this step.\n{missed}")
        lines.append(f"💡 {self.step.hint or 'This step is only for reading.'}")
        return card.changed(
            text="\n".join(lines),
            results=card.results | {"missed": list(effort.missed)},
            buttons=tuple(button for button in card.buttons if button != HINT),
        )

    def overview(self) -> Reply:
        script, results = self.lesson.script, self.results
        lines = [f"**{script.title}: {results['steps_done']} of {len(self.steps)} steps done**"]
        for position, step in enumerate(self.steps):
            here = "  ← you are here" if position == self.position else ""
            lines.append(
                f"{'✅' if self.is_done(step) else '⬜'} {position + 1}. {step.title}{here}"
            )
        buttons = [Button(label="Continue", line="/start", primary=True)]
        if script.questions:
            solved = sum(self.progress.solved(question.id) for question in script.questions)
            lines.append(f"\nQuiz: {solved} of {len(script.questions)} solved.")
            buttons.append(Button(label="Quiz", line="/quiz"))
        if script.exercises:
            solved = sum(self.progress.has_solved(each.id) for each in script.exercises)
            lines.append(f"Exercises: {solved} of {len(script.exercises)} solved.")
            buttons.append(EXERCISES)
        return Reply(text="\n".join(lines), results=results, buttons=tuple(buttons))

    def _ending(self) -> Reply:
        script = self.lesson.script
        left = [number for number, step in enumerate(self.steps, 1) if not self.is_done(step)]
        text = f"🎓 **You have finished “{script.title}”**\n{script.outro}"
        if left:
            text = (
                f"**That was the last step of “{script.title}”**\n{script.outro}\n\n"
                f"Steps that are still to do: {listed(list(map(str, left)))}."
            )
        if script.next:
            text += f"\n\nThe next lesson is in **#{script.next}**."
        buttons = [go_to_step(number, primary=number == left[0]) for number in left[:MOST_LEFT]]
        if script.questions:
            buttons.append(Button(label="Quiz", line="/quiz", primary=not left))
        if script.exercises:
            buttons.append(EXERCISES)
        return Reply(text=text, results=self.results, buttons=tuple(buttons))
