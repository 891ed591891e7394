"""Leads a learner through a script: the replies to /start, /next, /hint and /progress."""

from lessons.kit.reply import Button, Refusal, Reply, Results
from lessons.kit.script.format import Step
from lessons.kit.script.quiz import CHANGED, card_id, lettered, position_of
from lessons.kit.script.tracker import NEXT, Tracker

HINT = Button(label="Hint", line="/hint")
SKIP = Button(label="Skip", line="/next")
QUIZ = Button(label="Quiz", line="/quiz", primary=True)


class Guide(Tracker):
    @property
    def results(self) -> Results:
        done = sum(map(self.is_done, self.steps))
        return {"step": self.position + 1, "steps": len(self.steps), "steps_done": done}

    @property
    def way_back(self) -> Button | None:
        """For a reply that had nothing to do with the lesson's steps."""
        if not self.progress.started:
            return Button(label="Start the lesson", line="/start")
        if all(map(self.is_done, self.steps)):
            return None
        if self.is_done(self.step):
            return Button(label="Next", line="/next")
        return Button(label=f"Back to step {self.position + 1}", line="/start")

    def check_step_number(self, number: int | None) -> None:
        if number is not None and number > len(self.steps):
            raise Refusal(f"Choose a step from 1 to {len(self.steps)}.")

    def start(self, number: int | None = None) -> Reply:
        self.check_step_number(number)
        self.progress.started, self.progress.detour = True, None
        if number is not None:
            self.go_to(number - 1)
        card, script = self.card(), self.lesson.script
        if self.position > 0:
            return card
        return card.changed(text=f"## {script.title}\n{script.intro}\n\n{card.text}")

    def next(self) -> Reply:
        self.progress.detour = None
        if self.position + 1 < len(self.steps):
            self.go_to(self.position + 1)
            return self.card()
        left = [position for position, step in enumerate(self.steps) if not self.is_done(step)]
        if not left:
            return self._ending()
        self.go_to(left[0])
        card = self.card()
        return card.changed(text=f"That was the last step. This one is still to do.\n\n{card.text}")

    def card(self) -> Reply:
        """The learner's step: first its prediction, if it has one, and then what to do."""
        step, finished = self.step, self.progress.followed >= len(self.step.do)
        tick = " ✅" if self.is_done(step) else ""
        text = f"**Step {self.position + 1} of {len(self.steps)}: {step.title}**{tick}\n{step.text}"
        if step.predict and not self.guess_of(step) and not self.is_done(step):
            self.progress.asking = self.card_id(step)
            answers = [answer.text for answer in step.predict.answers]
            lines, buttons = lettered(self.progress.asking, answers)
            text += f"\n\n**Guess first.** {step.predict.text}\n{lines}"
        elif finished:
            buttons = (NEXT, Button(label="Do it again", line=f"/start {self.position + 1}"))
        else:
            text += f"\n\nType `{self.next_line}`, or tap the button."
            onward = Button(label="Next", line="/next") if self.is_done(step) else SKIP
            buttons = (Button.typing(self.next_line, primary=True), HINT, onward)
        return Reply(text=text, results=self.results, buttons=buttons)

    def card_id(self, step: Step) -> str:
        if step.predict is None:
            return step.id
        return card_id(step.id, step.predict.text, [each.text for each in step.predict.answers])

    def ask_again(self, step: Step) -> Reply:
        if step is not self.step:
            self.go_to(self.steps.index(step))
        card = self.card()
        return card.changed(text=f"{CHANGED}\n\n{card.text}")

    def guess(self, step: Step, letter: str) -> Reply:
        if step.predict is None:
            raise Refusal("This step asks for no guess.")
        if self.is_done(step):
            raise Refusal("You have seen this run already, so it's too late to guess.", NEXT)
        # The first guess stands, so a double tap counts once.
        chosen = step.predict.answers[position_of(letter, step.predict.answers)]
        guessed = (self.guess_of(step) or chosen).text
        self.progress.guesses[step.id], self.progress.asking = guessed, None
        if step is not self.step:
            self.go_to(self.steps.index(step))
        card = self.card()
        return card.changed(text=f"Your guess: “{guessed}” Now find out.\n\n{card.text}")

    def hint(self) -> Reply:
        card = self.card()
        buttons = tuple(button for button in card.buttons if button != HINT)
        return card.changed(text=f"{card.text}\n\n💡 {self.step.hint}", buttons=buttons)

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
        return Reply(text="\n".join(lines), results=results, buttons=tuple(buttons))

    def _ending(self) -> Reply:
        script = self.lesson.script
        text = f"🎓 **You have finished “{script.title}”**\n{script.outro}"
        if script.next:
            text += f"\n\nThe next lesson is in **#{script.next}**."
        return Reply(text=text, results=self.results, buttons=(QUIZ,) if script.questions else ())
